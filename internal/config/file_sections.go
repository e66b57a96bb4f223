package config

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// readLayer reads a mapping of an agent's settings, without its name and model.
func readLayer(n *yamlfile.Node, what string, known []string) (layer, error) {
	if err := checkKeys(n, what, known); err != nil {
		return nil, err
	}
	l := slices.DeleteFunc(layer(slices.Clone(n.Fields)), func(f yamlfile.Field) bool { return !slices.Contains(defaultsKeys, keyOf(f)) })
	return l, l.check()
}

func (o *Options) readAgents(f yamlfile.Field) error {
	if f.Value.Kind != yamlfile.List {
		return f.Errorf(`agents is not a list; put "- " before each agent`)
	}
	for _, item := range f.Value.Items {
		e := entry{player: strings.TrimSpace(item.Text), at: item.Pos}
		if item.Kind != yamlfile.Scalar {
			if err := e.read(item); err != nil {
				return err
			}
		}
		if e.player == "" || item.IsNull() {
			return item.Errorf("the agent has no model; give a model such as openai/gpt-6.2-sol, or gold, lexical or remote:NAME")
		}
		o.listed = append(o.listed, e)
	}
	return nil
}

func (e *entry) read(item *yamlfile.Node) (err error) {
	if e.own, err = readLayer(item, "an agent", agentKeys); err != nil {
		return err
	}
	if err := cmp.Or(item.Get("name").DecodeAs("name", &e.name), item.Get("model").DecodeAs("model", &e.player)); err != nil {
		return err
	}
	if e.name, e.player = strings.TrimSpace(e.name), strings.TrimSpace(e.player); e.player == "" {
		e.player, e.name = e.name, "" // the name alone says what it is, as on the command line
	}
	for _, f := range e.own {
		if _, has := runspec.Find(runspec.Blank(e.kind()), keyOf(f)); e.kind() == "gold" || e.kind() != "" && !has {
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
			err = layer{field}.apply(sampling)
		case field.Key == "votes" && chosen && !field.Value.IsNull():
			err = o.setFlag(flags.Lookup("judge-votes"), field)
		}
		if err != nil {
			return err
		}
	}
	if chosen {
		o.judgeSampling = sampling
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
