package sweep

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var (
	samplingKeys = []string{"temperature", "top_p", "max_tokens", "seed", "reasoning_effort", "reasoning_budget", "extra_body"}
	defaultsKeys = slices.Concat(samplingKeys, []string{
		"revision", "design", "system_prompt", "max_steps", "timeout", "top_k_tools", "tool_embedder", "repair_tool_names",
	})
	agentKeys = append([]string{"name", "model"}, defaultsKeys...)
)

// settings are what can differ between the agents of a run.
type settings struct {
	designs  []string
	maxSteps int32
	react    *vakrav1.ReactAgent
}

func (o *Options) baseSettings() *settings {
	return &settings{designs: o.Designs, maxSteps: int32(o.MaxSteps), react: &vakrav1.ReactAgent{
		Sampling: &vakrav1.Sampling{Temperature: o.Temperature, DefaultTemperature: o.Temperature != nil && !o.config.given("temperature"), Seed: o.Seed, MaxTokens: o.MaxTokens},
		Timeout:  durationpb.New(o.Timeout), TopKTools: int32(o.TopKTools), ToolEmbedder: o.ToolEmbedder,
	}}
}

// settingsOf puts the file's defaults over the flags' values, and the agent's own
// settings over those. Neither replaces a flag on the command line.
func (o *Options) settingsOf(e entry) (*settings, error) {
	s := o.baseSettings()
	return s, o.layer(s, e.node)
}

func (o *Options) layer(s *settings, own *yamlfile.Node) error {
	for _, layer := range []*yamlfile.Node{o.config.defaults, own} {
		if layer == nil {
			continue
		}
		for _, f := range layer.Fields {
			if slices.Contains(defaultsKeys, keyOf(f)) && !o.config.typed[flagOf(f)] {
				if err := s.set(f); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// set takes one of defaultsKeys. A null clears a setting that can be absent, and
// leaves any other as it was.
func (s *settings) set(f yamlfile.Field) (err error) {
	switch keyOf(f) {
	case "revision":
		return replace(f, &s.react.Revision)
	case "system_prompt":
		return replace(f, &s.react.SystemPrompt)
	case "tool_embedder":
		return replace(f, &s.react.ToolEmbedder)
	case "repair_tool_names":
		err := replace(f, &s.react.RepairToolNames)
		s.react.KeepToolNames = !s.react.GetRepairToolNames() && !f.Value.IsNull()
		return err
	case "max_steps":
		return decodeWithin(f, &s.maxSteps, 1, most)
	case "top_k_tools":
		return decodeWithin(f, &s.react.TopKTools, 0, most)
	case "timeout":
		timeout := s.react.GetTimeout().AsDuration()
		err := decodeWithin(f, &timeout, time.Nanosecond, 10_000*time.Hour)
		s.react.Timeout = durationpb.New(timeout)
		return err
	case "design":
		if f.Value.IsNull() {
			return nil
		}
		if s.designs, err = words(f); err != nil {
			return err
		}
		if err := checkDesigns(s.designs); err != nil {
			return f.Errorf("%w", err)
		}
		return nil
	}
	return setSampling(s.react.GetSampling(), f)
}

// setSampling takes one of samplingKeys. A null leaves the setting unsent.
func setSampling(s *vakrav1.Sampling, f yamlfile.Field) error {
	const mostTokens = 1 << 31
	switch keyOf(f) {
	case "temperature":
		if s.DefaultTemperature = false; f.Value.Text == "none" { // as the flag has it
			s.Temperature = nil
			return nil
		}
		return replaceWithin(f, &s.Temperature, 0, 100)
	case "top_p":
		return replaceWithin(f, &s.TopP, 0, 1)
	case "max_tokens":
		return replaceWithin(f, &s.MaxTokens, 1, mostTokens)
	case "reasoning_budget":
		return replaceWithin(f, &s.ReasoningBudget, 0, mostTokens)
	case "seed":
		return replace(f, &s.Seed)
	case "reasoning_effort":
		return replace(f, &s.ReasoningEffort)
	}
	s.ExtraBody = ""
	if f.Value.Kind != yamlfile.Mapping && !f.Value.IsNull() {
		return f.Errorf("%s is not a mapping; write the request's further fields as name: value", f.Key)
	}
	if err := refuseKeys(f.Value); err != nil {
		return err
	}
	if len(f.Value.Fields) > 0 {
		s.ExtraBody = pyjson.Dumps(f.Value.Value())
	}
	return nil
}

// replace never writes through a pointer, which other agents may share.
func replace[T any](f yamlfile.Field, into *T) error {
	*into = *new(T)
	return f.Value.DecodeAs(f.Key, into)
}

type number interface{ ~int32 | ~int64 | ~float64 }

func decodeWithin[T number](f yamlfile.Field, into *T, least, most T) error {
	if err := f.Value.DecodeAs(f.Key, into); err != nil {
		return err
	}
	if !f.Value.IsNull() && (*into < least || *into > most) {
		return f.Errorf("%s is %v; want %v to %v", f.Key, *into, least, most)
	}
	return nil
}

func replaceWithin[T number](f yamlfile.Field, into **T, least, most T) error {
	if *into = nil; f.Value.IsNull() {
		return nil
	}
	*into = new(T)
	return decodeWithin(f, *into, least, most)
}

// words reads a list, or text with commas as on the command line.
func words(f yamlfile.Field) ([]string, error) {
	items, err := texts(f)
	var all []string
	for _, item := range items {
		for word := range strings.SplitSeq(item, ",") {
			all = append(all, strings.TrimSpace(word))
		}
	}
	return all, err
}

// texts reads a list, or its only item.
func texts(f yamlfile.Field) (items []string, err error) {
	if f.Value.Kind == yamlfile.Scalar {
		return []string{f.Value.Text}, nil
	}
	err = f.Value.DecodeAs(f.Key, &items)
	return items, err
}

// refuseKeys keeps secrets out of extra_body, which is part of the spec and so of every output.
func refuseKeys(n *yamlfile.Node) error {
	for _, f := range n.Fields {
		if f.Value.Kind == yamlfile.Scalar && secret.Is(f.Key, f.Value.Text) {
			return f.Errorf("%s holds a secret, and extra_body is written to the run's outputs; give it to the endpoint with key_env or headers_env", f.Key)
		}
		if err := refuseKeys(f.Value); err != nil {
			return err
		}
	}
	for _, item := range n.Items {
		if err := refuseKeys(item); err != nil {
			return err
		}
	}
	return nil
}
