package deploy

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

const anyAddress = "0.0.0.0"

// substitutions is all that differs between what a container would be given and
// what its process is. Ports are kept.
func (n *node) substitutions(p *running) *strings.Replacer {
	// A pod has an address of its own on loopback, and must listen on no other.
	pairs := []string{anyAddress, p.ip}
	// A service's name is an address on loopback.
	pairs = append(pairs, n.names()...)
	// A volume is a folder.
	for _, mount := range p.container().VolumeMounts {
		pairs = append(pairs, mount.MountPath, n.folder(p, mount.Name))
	}
	return strings.NewReplacer(pairs...)
}

// command does for a pod what a kubelet does: it fills the volumes, gathers the
// variables and expands them.
func (n *node) command(p *running) (*exec.Cmd, error) {
	c := p.container()
	for _, v := range p.Spec.Volumes {
		if err := n.fill(p, v); err != nil {
			return nil, err
		}
	}
	variables, err := n.variables(p)
	if err != nil {
		return nil, err
	}
	program := n.images[strings.Join(append([]string{c.Image}, c.Command...), " ")]
	if program == "" {
		return nil, fmt.Errorf("no image %s has the command %q", c.Image, c.Command)
	}
	substitute := n.substitutions(p).Replace
	cmd := exec.Command(program)
	for _, arg := range c.Args {
		cmd.Args = append(cmd.Args, substitute(expand(arg, variables)))
	}
	// A root that is read-only: nothing can be made at home, or in /tmp unless that is a volume.
	temporary := substitute("/tmp")
	if temporary == "/tmp" {
		temporary = os.DevNull
	}
	cmd.Dir, cmd.Env = "/proc", []string{"HOME=/proc/self", "TMPDIR=" + temporary, etcdOnArm}
	if p.isAgent() { // what its image would have
		cmd.Env = append(cmd.Env, "PATH="+os.Getenv("PATH"), "PYTHONPATH="+filepath.Join(testkit.Root(n.t), "python/src"), "PYTHONDONTWRITEBYTECODE=1")
	}
	for name, value := range variables {
		cmd.Env = append(cmd.Env, name+"="+substitute(value))
	}
	return cmd, nil
}

func (n *node) variables(p *running) (map[string]string, error) {
	variables := map[string]string{}
	for _, from := range p.container().EnvFrom {
		kind, source := "configmaps", from.ConfigMapRef
		if source == nil {
			kind, source = "secrets", from.SecretRef
		}
		// The guide makes the optional ones too, so one that is missing is misnamed.
		data, err := n.data(kind, source.Name)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			variables[name] = value
		}
	}
	fields := map[string]string{"metadata.name": p.Metadata.Name, "metadata.namespace": p.Metadata.Namespace, "status.podIP": p.ip}
	for key, value := range p.Metadata.Labels {
		fields["metadata.labels['"+key+"']"] = value
	}
	for _, v := range p.container().Env {
		value := expand(v.Value, variables)
		if from := v.ValueFrom; from != nil && from.SecretKeyRef != nil {
			data, err := n.data("secrets", from.SecretKeyRef.Name)
			if value = data[from.SecretKeyRef.Key]; value == "" {
				return nil, errors.Join(fmt.Errorf("%s: the Secret lacks its key", v.Name), err)
			}
		} else if from != nil {
			var ok bool
			if value, ok = fields[v.ValueFrom.FieldRef.FieldPath]; !ok {
				return nil, fmt.Errorf("%s: the pod has no field %q", v.Name, v.ValueFrom.FieldRef.FieldPath)
			}
		}
		variables[v.Name] = value
	}
	return variables, nil
}

var variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand follows Kubernetes: $$ is $, and an unknown $(NAME) stays as it is.
func expand(text string, variables map[string]string) string {
	return variableReference.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$$" {
			return "$"
		}
		if value, ok := variables[found[2:len(found)-1]]; ok {
			return value
		}
		return found
	})
}

// folder is where a volume is. Only a claim's outlives its pod.
func (n *node) folder(p *running, name string) string {
	for _, v := range p.Spec.Volumes {
		if v.Name == name && v.PersistentVolumeClaim != nil {
			return filepath.Join(n.dir, v.PersistentVolumeClaim.ClaimName)
		}
	}
	return filepath.Join(n.dir, p.Metadata.UID, name)
}

func (n *node) fill(p *running, v volume) (err error) {
	var files map[string]string
	mode := fs.FileMode(0o644)
	switch {
	case v.Secret != nil:
		mode = fs.FileMode(v.Secret.DefaultMode)
		files, err = n.data("secrets", v.Secret.SecretName)
	case v.ConfigMap != nil:
		files, err = n.data("configmaps", v.ConfigMap.Name)
	case v.EmptyDir == nil && v.PersistentVolumeClaim == nil:
		err = fmt.Errorf("the volume %s is of a kind that the tests do not know", v.Name)
	}
	if err != nil {
		return err
	}
	dir := n.folder(p, v.Name)
	for name, content := range files {
		if err := writeFile(filepath.Join(dir, name), []byte(content), mode); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o755)
}

// data returns the content of a ConfigMap or a Secret.
func (n *node) data(kind, name string) (map[string]string, error) {
	var o object
	if err := n.api.call(http.MethodGet, namespace+"/"+kind+"/"+name, nil, &o); err != nil || kind != "secrets" {
		return o.Data, err
	}
	for key, encoded := range o.Data {
		value, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, err
		}
		o.Data[key] = string(value)
	}
	return o.Data, nil
}
