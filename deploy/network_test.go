package deploy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

// links is every connection that the policies should allow, as "from to port".
// The test of a sweep also holds the processes' real connections against it.
var links = []string{
	"etcd etcd 2379", "etcd etcd 2380",
	"coordinator etcd 2379", "coordinator coordinator 7400", "coordinator gateway 7400",
	"executor etcd 2379", "executor coordinator 7400", "executor gateway 7400",
	"gateway etcd 2379", "gateway coordinator 7400", "gateway executor 7400", "gateway gateway 7400",
	"sweep coordinator 7400", "command-agent gateway 7300", "python-agent gateway 7300",

	"coordinator * 443", "coordinator bucket *", "sweep * 443", "sweep bucket *", "gateway * 443", "gateway models *",
	"operators coordinator 7400", "agents gateway 7300", "trainers env 7300", "monitoring env 9090", "* dns 53",
	"coordinator identity 80", "coordinator identity6 80", "sweep identity 80", "sweep identity6 80",

	"monitoring etcd 2381", "monitoring coordinator 9090", "monitoring executor 9090", "monitoring gateway 9090",
	"coordinator monitoring 4317", "executor monitoring 4317", "gateway monitoring 4317",
}

func isLink(from, to string, port int) bool {
	return slices.ContainsFunc(links, func(link string) bool {
		return slices.EqualFunc(strings.Fields(link), []string{from, to, fmt.Sprint(port)}, func(want, got string) bool { return want == "*" || want == got })
	})
}

// party is one end of a connection.
type party struct {
	ours      *pod   // in our namespace, where the policies hold
	namespace labels // nil outside the cluster
	labels    labels
	address   netip.Addr // only compared with the policies' blocks, and never dialled
}

func outsiders() map[string]party {
	parties := map[string]party{
		"internet":   {},
		"identity":   {address: netip.MustParseAddr("169.254.170.23")},
		"identity6":  {address: netip.MustParseAddr("fd00:ec2::23")},
		"link-local": {address: netip.MustParseAddr("169.254.170.22")},
		"dns":        {namespace: labels{"kubernetes.io/metadata.name": "kube-system"}, labels: labels{"k8s-app": "kube-dns"}},
		// Our labels open nothing from another namespace.
		"neighbour": {namespace: labels{}, labels: labels{componentLabel: "gateway"}},
	}
	for _, name := range []string{"bucket", "models", "operators", "agents", "trainers", "monitoring"} {
		parties[name] = party{namespace: labels{"vakra/" + name: "allow"}}
	}
	return parties
}

type policy struct {
	PodSelector     selector
	PolicyTypes     []string
	Ingress, Egress []rule
}

type rule struct {
	From, To []peer
	Ports    []struct {
		Port     any
		Protocol string
	}
}

type peer struct {
	PodSelector, NamespaceSelector *selector
	IPBlock                        *struct{ CIDR netip.Prefix }
}

func (p peer) matches(other party) bool {
	if p.IPBlock != nil {
		return p.IPBlock.CIDR.Contains(other.address)
	}
	inNamespace := other.ours != nil
	if p.NamespaceSelector != nil {
		inNamespace = other.namespace != nil && p.NamespaceSelector.matches(other.namespace)
	}
	return inNamespace && (p.PodSelector == nil || p.PodSelector.matches(other.labels))
}

func (r rule) allows(other, server party, port int) bool {
	open := len(r.Ports) == 0
	for _, p := range r.Ports {
		named := server.ours != nil && server.ours.container().port(p.Port) == port
		open = open || cmp.Or(p.Protocol, "TCP") == "TCP" && (named || p.Port == float64(port))
	}
	peers := slices.Concat(r.From, r.To)
	return open && (len(peers) == 0 || slices.ContainsFunc(peers, func(p peer) bool { return p.matches(other) }))
}

// lets applies Kubernetes' rules at one end of a TCP connection: a pod that no
// policy selects is open, and otherwise any one rule suffices.
func lets(policies map[string]policy, direction string, self, other party, port int) bool {
	isolated := false
	for _, p := range policies {
		if self.ours == nil || !p.PodSelector.matches(self.labels) || !slices.Contains(p.PolicyTypes, direction) {
			continue
		}
		isolated = true
		rules, server := p.Ingress, self
		if direction == "Egress" {
			rules, server = p.Egress, other
		}
		if slices.ContainsFunc(rules, func(r rule) bool { return r.allows(other, server, port) }) {
			return true
		}
	}
	return !isolated
}

// checkNetwork wants the policies to open the links and nothing else.
func checkNetwork(t *testing.T, m manifests) {
	policies, parties := specs[policy](m, "NetworkPolicy"), outsiders()
	for component, p := range m.pods() {
		parties[component] = party{ours: &p, namespace: labels{}, labels: p.Metadata.Labels}
	}
	parties["stray"] = party{ours: &pod{}, namespace: labels{}}
	parties["stray"].ours.Spec.Containers = []container{{}}
	for from, client := range parties {
		for to, server := range parties {
			if client.ours == nil && server.ours == nil {
				continue
			}
			for _, port := range []int{53, 80, 443, 2379, 2380, 2381, 4317, 7300, 7400, 8000, 9090} {
				want := isLink(from, to, port) && (port != 443 || server.ours == nil)
				if got := lets(policies, "Egress", client, server, port) && lets(policies, "Ingress", server, client, port); got != want {
					t.Errorf("from %s to %s on port %d: allowed = %v; want %v", from, to, port, got, want)
				}
			}
		}
	}
}
