package deploy

import (
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

// The types hold the few fields that the tests read. The API server checks the
// rest, and Kubernetes' own Go types would add minutes to a first build.

const componentLabel = "app.kubernetes.io/component"

type labels = map[string]string

type metadata struct {
	Name, Namespace, UID, DeletionTimestamp string
	Labels, Annotations                     labels
}

// object is a resource of any kind.
type object struct {
	Kind     string
	Metadata metadata
	Spec     json.RawMessage
	Data     map[string]string
}

type pod struct {
	Metadata metadata
	Spec     struct {
		AutomountServiceAccountToken  *bool
		TerminationGracePeriodSeconds int
		RestartPolicy                 string
		Containers                    []container
		Volumes                       []volume
		TopologySpreadConstraints     []struct{ LabelSelector selector }
	}
}

type container struct {
	Name, Image   string
	Command, Args []string
	Env           []struct {
		Name, Value string
		ValueFrom   *struct {
			FieldRef     struct{ FieldPath string }
			SecretKeyRef *struct{ Name, Key string }
		}
	}
	EnvFrom []struct{ ConfigMapRef, SecretRef *reference }
	Ports   []struct {
		Name          string
		ContainerPort int
	}
	VolumeMounts                                []struct{ Name, MountPath string }
	StartupProbe, LivenessProbe, ReadinessProbe *probe
	Resources                                   resources
	SecurityContext                             struct{ ReadOnlyRootFilesystem bool }
}

type resources struct{ Requests, Limits map[string]string }

type reference struct {
	Name     string
	Optional bool
}

type volume struct {
	Name                  string
	EmptyDir              *struct{ SizeLimit string }
	PersistentVolumeClaim *struct{ ClaimName string }
	ConfigMap             *reference
	Secret                *struct {
		SecretName  string
		DefaultMode uint32
	}
}

type probe struct {
	HTTPGet struct {
		Path string
		Port any
	}
}

type service struct {
	ClusterIP, SessionAffinity string
	Selector                   labels
	Ports                      []struct {
		Port       int
		TargetPort any
	}
}

type selector struct {
	MatchLabels      labels
	MatchExpressions []struct {
		Key, Operator string
		Values        []string
	}
}

func (s selector) matches(have labels) bool {
	for key, value := range s.MatchLabels {
		if have[key] != value {
			return false
		}
	}
	for _, e := range s.MatchExpressions {
		if e.Operator != "In" {
			panic("the tests know no operator " + e.Operator)
		}
		if !slices.Contains(e.Values, have[e.Key]) {
			return false
		}
	}
	return true
}

func (p pod) component() string { return p.Metadata.Labels[componentLabel] }

func (p pod) isAgent() bool { return strings.HasSuffix(p.component(), "-agent") }

func (p pod) container() container { return p.Spec.Containers[0] }

// port returns the number of a port given by name or number, or 0 if the
// container declares none such.
func (c container) port(port any) int {
	for _, p := range c.Ports {
		if port == p.Name || port == float64(p.ContainerPort) {
			return p.ContainerPort
		}
	}
	return 0
}

// flag returns the value of --name=value, or "".
func (c container) flag(name string) string {
	for _, arg := range c.Args {
		if value, ok := strings.CutPrefix(arg, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

func (c container) variable(name string) string {
	for _, v := range c.Env {
		if v.Name == name {
			return v.Value
		}
	}
	return ""
}

// mebibytes reads a size such as 2Gi or 1536MiB.
func mebibytes(t *testing.T, size string) int {
	t.Helper()
	digits := strings.TrimRight(size, "MGiB")
	n, err := strconv.Atoi(digits)
	unit := map[string]int{"Mi": 1, "Gi": 1024}[strings.TrimSuffix(size[len(digits):], "B")]
	if err != nil || unit == 0 {
		t.Fatalf("%q is no size in Mi or Gi", size)
	}
	return n * unit
}

// manifests is what kustomize made of one folder.
type manifests struct {
	t       *testing.T
	text    string
	objects []object
}

func render(t *testing.T, dir string) manifests {
	t.Helper()
	dependOn(t, "k8s")
	text, err := output(exec.Command(testkit.Program(t, "kustomize"), "build", dir))
	must(t, err)
	m := manifests{t: t, text: text}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return m
		} else if err != nil {
			t.Fatal(err)
		}
		data, err := json.Marshal(document)
		must(t, err)
		m.objects = append(m.objects, decode[object](t, data))
	}
}

// everyBuild returns the base, each overlay, and the base with each component.
func everyBuild(t *testing.T) map[string]string {
	builds := map[string]string{"base": "k8s/base"}
	overlays, err := filepath.Glob("k8s/overlays/*")
	must(t, err)
	for _, dir := range overlays {
		builds[filepath.Base(dir)] = dir
	}
	withBase := func(rest string) string {
		site := newSite(t)
		must(t, writeFile(filepath.Join(site, "mine/kustomization.yaml"), []byte("resources:\n- ../deploy/k8s/base\n"+rest+"\n"), 0o644))
		return filepath.Join(site, "mine")
	}
	builds["agents"] = withBase("- ../deploy/k8s/overlays/agents") // it joins a cluster
	builds["env"] = withBase("- ../deploy/k8s/overlays/env")       // and this may
	components, err := filepath.Glob("k8s/components/*")
	must(t, err)
	for _, dir := range components {
		builds[filepath.Base(dir)] = withBase("components: [../deploy/" + dir + "]")
	}
	return builds
}

func decode[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	must(t, json.Unmarshal(data, &value))
	return value
}

// specs returns the specs of one kind, by name.
func specs[T any](m manifests, kind string) map[string]T {
	found := map[string]T{}
	for _, o := range m.objects {
		if o.Kind == kind {
			found[o.Metadata.Name] = decode[T](m.t, o.Spec)
		}
	}
	return found
}

// workload is the spec of anything that makes pods.
type workload struct {
	Template             json.RawMessage
	JobTemplate          *struct{ Spec workload }
	VolumeClaimTemplates []struct {
		Metadata metadata
		Spec     struct{ Resources resources }
	}
}

func (m manifests) workloads() (found []workload) {
	for _, kind := range []string{"Deployment", "StatefulSet", "Job", "CronJob"} {
		for _, w := range specs[workload](m, kind) {
			if w.JobTemplate != nil {
				w = w.JobTemplate.Spec
			}
			found = append(found, w)
		}
	}
	return found
}

// pods returns the pod templates, by component.
func (m manifests) pods() map[string]pod {
	found := map[string]pod{}
	for _, w := range m.workloads() {
		p := decode[pod](m.t, w.Template)
		found[p.component()] = p
	}
	return found
}
