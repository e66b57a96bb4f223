package sweep

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// checkSettings tries every setting, so that a wrong one is refused even where a
// flag or another layer would hide it.
func (o *Options) checkSettings(n *yamlfile.Node, what string, known []string) error {
	if err := checkKeys(n, what, known); err != nil {
		return err
	}
	trial := o.baseSettings()
	for _, f := range n.Fields {
		if slices.Contains(defaultsKeys, keyOf(f)) {
			if err := trial.set(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Options) readAgents(f yamlfile.Field) error {
	if f.Value.Kind != yamlfile.List {
		return f.Errorf(`agents is not a list; put "- " before each agent`)
	}
	for _, item := range f.Value.Items {
		e := entry{player: strings.TrimSpace(item.Text), node: item}
		if item.Kind != yamlfile.Scalar {
			if err := o.readAgent(&e); err != nil {
				return err
			}
		}
		if e.player == "" || item.IsNull() {
			return item.Errorf("the agent has no model; give a model such as openai/gpt-6.2-sol, or gold, lexical or remote:NAME")
		}
		o.config.agents = append(o.config.agents, e)
	}
	return nil
}

func (o *Options) readAgent(e *entry) error {
	if err := o.checkSettings(e.node, "an agent", agentKeys); err != nil {
		return err
	}
	for key, into := range map[string]*string{"name": &e.name, "model": &e.player} {
		if value := e.node.Get(key); value != nil {
			if err := value.DecodeAs(key, into); err != nil {
				return err
			}
			*into = strings.TrimSpace(*into)
		}
	}
	if e.player == "" { // the name alone says what it is, as on the command line
		e.player, e.name = e.name, ""
	}
	if e.isModel() {
		return nil
	}
	usable := []string{"name", "model"}
	if e.player != goldAgent {
		usable = append(usable, "max_steps")
	}
	if strings.HasPrefix(e.player, remotePrefix) {
		usable = append(usable, "timeout")
	}
	for _, f := range e.node.Fields {
		if !slices.Contains(usable, keyOf(f)) {
			return f.Errorf("%s has no effect on %s; remove it", f.Key, e.player)
		}
	}
	return nil
}

// readJudge takes a name or a mapping. The mapping's votes and sampling are for
// its model, so they go if the command line names another.
func (o *Options) readJudge(f yamlfile.Field, flags *pflag.FlagSet) error {
	if f.Value.Kind == yamlfile.Scalar {
		return o.setFlag(flags.Lookup("judge"), f)
	}
	if err := checkKeys(f.Value, f.Key, slices.Concat([]string{"model", "votes", "sampling"}, samplingKeys)); err != nil {
		return err
	}
	fields, model := f.Value.Fields, f.Value.Get("model")
	if model.IsNull() {
		return f.Errorf("the judge has no model; add model: PROVIDER/NAME")
	}
	if nested := f.Value.Get("sampling"); !nested.IsNull() {
		if err := checkKeys(nested, "sampling", samplingKeys); err != nil {
			return err
		}
		fields = slices.Concat(fields, nested.Fields)
	}
	if err := o.setFlag(flags.Lookup("judge"), yamlfile.Field{Pos: model.Pos, Key: "model", Value: model}); err != nil {
		return err
	}
	chosen, sampling := o.Judge == strings.TrimSpace(model.Text), runspec.DefaultSampling()
	for _, field := range fields {
		var err error
		switch isSampling := slices.Contains(samplingKeys, keyOf(field)); {
		case isSampling && model.Text == score.RulesName:
			err = field.Errorf("%s has no effect on the rules judge; remove it", field.Key)
		case isSampling:
			err = setSampling(sampling, field)
		case field.Key == "votes" && chosen && !field.Value.IsNull():
			err = o.setFlag(flags.Lookup("judge-votes"), field)
		}
		if err != nil {
			return err
		}
	}
	if chosen {
		o.config.judgeSampling = sampling
	}
	return nil
}

// readToolFaults spells a mapping of rates as the flag has them.
func (o *Options) readToolFaults(f yamlfile.Field, flags *pflag.FlagSet) error {
	if err := checkKeys(f.Value, f.Key, faultKeys); err != nil {
		return err
	}
	var items []string
	for _, field := range f.Value.Fields {
		if field.Value.Kind != yamlfile.Scalar {
			return field.Errorf("%s is not a number; write it as %[1]s: 0.1", field.Key)
		} else if !field.Value.IsNull() {
			items = append(items, field.Key+"="+field.Value.Text)
		}
	}
	f.Value = &yamlfile.Node{Pos: f.Pos, Text: strings.Join(items, ","), Quoted: true}
	return o.setFlag(flags.Lookup("tool-faults"), f)
}
