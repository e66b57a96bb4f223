package deploy

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// These are the faults that an API server lets through.
func TestTheManifestsAgreeWithThemselves(t *testing.T) {
	for name, dir := range everyBuild(t) {
		t.Run(name, func(t *testing.T) {
			m := render(t, dir)
			for _, o := range m.objects {
				if o.Kind == "Secret" {
					t.Errorf("the Secret %s is committed", o.Metadata.Name)
				}
				if o.Kind != "Namespace" && o.Metadata.Namespace != "vakra" {
					t.Errorf("%s %s is outside the namespace", o.Kind, o.Metadata.Name)
				}
			}
			checkSelectors(t, m)
			checkNetwork(t, m)
			for _, w := range m.workloads() {
				p := decode[pod](t, w.Template)
				t.Run(p.component(), func(t *testing.T) {
					checkAccess(t, m, p)
					if !p.isAgent() { // whose memory is not Go's
						checkMemory(t, p)
					}
					checkDisk(t, w, p)
					checkDrain(t, p)
					if p.component() != "sweep" && !p.isAgent() {
						checkPorts(t, p)
					}
				})
			}
		})
	}
}

// checkSelectors wants each selector to pick the pods of its own name, and no others.
func checkSelectors(t *testing.T, m manifests) {
	pods := m.pods()
	picks := func(what, want string, s selector) {
		for component, p := range pods {
			if s.matches(p.Metadata.Labels) != (component == want) {
				t.Errorf("the selector of %s %s is wrong about the %s pods", what, want, component)
			}
		}
	}
	for name, s := range specs[service](m, "Service") {
		name = strings.TrimSuffix(name, "-pods")
		picks("the Service", name, selector{MatchLabels: s.Selector})
		for _, port := range s.Ports {
			if got := pods[name].container().port(port.TargetPort); got != port.Port {
				t.Errorf("port %d of the Service %s leads to %d", port.Port, name, got)
			}
		}
	}
	budgets := specs[struct{ Selector selector }](m, "PodDisruptionBudget")
	for component, p := range pods {
		if component == "sweep" || p.isAgent() {
			continue
		}
		picks("the disruption budget", component, budgets[component].Selector)
		for _, spread := range p.Spec.TopologySpreadConstraints {
			picks("the spreading of", component, spread.LabelSelector)
		}
	}
	deployments := specs[struct{ Replicas *int }](m, "Deployment")
	for name, scaler := range specs[struct{ ScaleTargetRef reference }](m, "HorizontalPodAutoscaler") {
		if target, ok := deployments[scaler.ScaleTargetRef.Name]; !ok || target.Replicas != nil {
			t.Errorf("the autoscaler %s needs a Deployment with no replicas of its own", name)
		}
	}
}

// checkAccess wants a pod to hold its own secrets and no others.
func checkAccess(t *testing.T, m manifests, p pod) {
	var secrets, configMaps []string
	for _, v := range p.Spec.Volumes {
		if v.Secret != nil {
			secrets = append(secrets, v.Secret.SecretName)
		} else if v.ConfigMap != nil {
			configMaps = append(configMaps, v.ConfigMap.Name)
		}
	}
	for _, from := range p.container().EnvFrom {
		if from.SecretRef != nil {
			secrets = append(secrets, from.SecretRef.Name)
		} else {
			configMaps = append(configMaps, from.ConfigMapRef.Name)
		}
	}
	for _, v := range p.container().Env {
		if v.ValueFrom != nil && v.ValueFrom.SecretKeyRef != nil {
			secrets = append(secrets, v.ValueFrom.SecretKeyRef.Name)
		}
	}
	slices.Sort(secrets)
	want := map[string][]string{
		"etcd":          {"etcd-tls"},
		"coordinator":   {"bucket", "coordinator-tls", "tokens"},
		"executor":      {"executor-tls"},
		"gateway":       {"gateway-tls", "providers", "tokens"},
		"env":           {"env"},
		"sweep":         {"bucket", "operator"},
		"command-agent": {"command-agent"},
		"python-agent":  {"python-agent"},
	}[p.component()]
	if !slices.Equal(slices.Compact(secrets), want) {
		t.Errorf("secrets = %v; want %v", secrets, want)
	}
	for _, name := range configMaps {
		if !slices.ContainsFunc(m.objects, func(o object) bool { return o.Kind == "ConfigMap" && o.Metadata.Name == name }) {
			t.Errorf("there is no ConfigMap %s", name)
		}
	}
	if token := p.Spec.AutomountServiceAccountToken; token == nil || *token {
		t.Error("it gets a service account's token")
	}
	if !p.container().SecurityContext.ReadOnlyRootFilesystem {
		t.Error("its root is writable")
	}
	if slices.Contains(p.container().Args, "--insecure") {
		t.Error("it is --insecure")
	}
}

// checkPorts wants the declared ports to be those that the arguments listen on.
func checkPorts(t *testing.T, p pod) {
	c := p.container()
	var listened, declared []string
	for _, arg := range c.Args {
		if at := strings.Index(arg, anyAddress); at >= 0 {
			_, port, err := net.SplitHostPort(arg[at:])
			must(t, err)
			listened = append(listened, port)
		}
	}
	for _, port := range c.Ports {
		declared = append(declared, strconv.Itoa(port.ContainerPort))
	}
	slices.Sort(listened)
	if slices.Sort(declared); !slices.Equal(listened, declared) {
		t.Errorf("it listens on %v and declares %v", listened, declared)
	}
	metrics := c.port("metrics")
	for _, probe := range []*probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		if probe == nil || c.port(probe.HTTPGet.Port) != metrics {
			t.Errorf("the probe %+v is not on the metrics port", probe)
		}
	}
	if got := p.Metadata.Annotations["prometheus.io/port"]; got != strconv.Itoa(metrics) {
		t.Errorf("Prometheus is sent to port %s; want %d", got, metrics)
	}
}
