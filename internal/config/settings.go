package config

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The keys of a sweep file follow the proto, but for the fields that are not a user's to set.
var (
	samplingKeys = keysOf(&vakrav1.Sampling{})
	defaultsKeys = keysOf(runspec.Blank("react"))
	agentKeys    = append([]string{"name", "model", "agent", "env"}, defaultsKeys...)
)

func keysOf(message proto.Message) (keys []string) {
	for _, s := range runspec.Settings(message) {
		if !slices.Contains([]string{"name", "model", "clean_agent", "default_temperature", "keep_tool_names"}, s.Name()) {
			keys = append(keys, s.Name())
		}
	}
	return keys
}

// A key is a flag's name, with underscores or with its dashes.
func keyOf(f yamlfile.Field) string  { return strings.ReplaceAll(f.Key, "-", "_") }
func flagOf(f yamlfile.Field) string { return strings.ReplaceAll(f.Key, "_", "-") }

// layer holds settings as they were written, the weakest first.
type layer []yamlfile.Field

// layers lists all that bears on an agent with these settings of its own.
func (o *Options) layers(own layer) layer {
	return slices.Concat(o.topLevel, o.defaults, own, o.commandLine)
}

// flagged lists what bears on the run itself. A seed under defaults is only the models'.
func (o *Options) flagged() layer { return slices.Concat(o.topLevel, o.commandLine) }

// apply gives a run, an agent or a sampling those of the settings that it has.
func (l layer) apply(to proto.Message) error {
	for _, f := range l {
		if s, ok := runspec.Find(to, keyOf(f)); ok {
			if err := set(to, s, f); err != nil {
				return err
			}
		}
	}
	return nil
}

// check tries every setting, so that a wrong one is refused even where another hides it.
func (l layer) check() error {
	_, err := l.designs()
	return cmp.Or(l.apply(runspec.Default()), l.apply(runspec.DefaultAgent("react")), err)
}

func set(in proto.Message, s runspec.Setting, f yamlfile.Field) error {
	switch s.Name() {
	case "design": // a list, which makes an agent of each
		return nil
	case "extra_body":
		return setExtraBody(s, f)
	case "temperature":
		setBool(in, "default_temperature", false)
	case "repair_tool_names": // whose default is true, so the proto has a field for false
		defer func() { setBool(in, "keep_tool_names", !s.IsSet() && !f.Value.IsNull()) }()
	}
	if f.Value.IsNull() || s.Name() == "temperature" && f.Value.Text == "none" {
		// A number that cannot be absent stays as it was.
		if reflect.ValueOf(s.Value()).CanInt() && !s.Optional() {
			return nil
		}
		s.Clear()
		return nil
	}
	if err := s.Decode(func(into any) error { return f.Value.DecodeAs(f.Key, into) }); err != nil {
		return err
	}
	if err := s.Check(f.Key); err != nil {
		return f.Errorf("%w", err)
	}
	return nil
}

func setBool(in proto.Message, name string, value bool) {
	s, _ := runspec.Find(in, name)
	s.Set(value)
}

func setExtraBody(s runspec.Setting, f yamlfile.Field) error {
	if f.Value.Kind != yamlfile.Mapping && !f.Value.IsNull() {
		return f.Errorf("%s is not a mapping; write the request's further fields as name: value", f.Key)
	}
	if s.Clear(); len(f.Value.Fields) > 0 {
		s.Set(pyjson.Dumps(f.Value.Value()))
	}
	return refuseSecrets(f.Value)
}

// refuseSecrets guards extra_body, which is part of the spec and so of every output.
func refuseSecrets(n *yamlfile.Node) error {
	for _, f := range n.Fields {
		if f.Value.Kind == yamlfile.Scalar && secret.Is(f.Key, f.Value.Text) {
			return f.Errorf("%s holds a secret, and extra_body is written to the run's outputs; give it to the endpoint with key_env or headers_env", f.Key)
		}
		if err := refuseSecrets(f.Value); err != nil {
			return err
		}
	}
	for _, item := range n.Items {
		if err := refuseSecrets(item); err != nil {
			return err
		}
	}
	return nil
}

// designs returns the strongest list of designs.
func (l layer) designs() (names []string, err error) {
	known := runspec.Designs()
	names = known[:1]
	for _, f := range l {
		if keyOf(f) != "design" || f.Value.IsNull() {
			continue
		}
		if names, err = words(f); err != nil {
			return nil, err
		} else if len(names) == 0 {
			return nil, f.Errorf("no design is given; %s", nearest.Hint("", known))
		}
		for i, name := range names {
			if !slices.Contains(known, name) {
				return nil, f.Errorf("unknown design %q; %s", name, nearest.Hint(name, known))
			} else if slices.Contains(names[:i], name) {
				return nil, f.Errorf("design %s is given twice; name each once", name)
			}
		}
	}
	return names, nil
}
