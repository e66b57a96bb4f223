package config

import (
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

func readAgents(f yamlfile.Field) (entries []entry, err error) {
	if f.Value.Kind != yamlfile.List {
		return nil, f.Errorf(`agents is not a list; put "- " before each agent`)
	}
	for _, item := range f.Value.Items {
		e := entry{player: strings.TrimSpace(item.Text), at: item.Pos}
		if item.Kind != yamlfile.Scalar {
			if err := e.read(item); err != nil {
				return nil, err
			}
		}
		if e.player == "" || item.IsNull() {
			return nil, item.Errorf("the agent has no model; give a model such as openai/gpt-6.2-sol, or gold, lexical, exec:COMMAND or remote:NAME")
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// readRepairedAgents keeps the agents of a repaired run's own file, for their commands alone.
func (o *Options) readRepairedAgents(f yamlfile.Field) error {
	if keyOf(f) == "agents" {
		entries, err := readAgents(f)
		o.ofRepaired = append(o.ofRepaired, entries...)
		return err
	}
	lists, err := texts(f)
	for _, list := range lists {
		for _, player := range splitAgents(list) {
			o.ofRepaired = append(o.ofRepaired, entry{player: player})
		}
	}
	return err
}

func (e *entry) read(item *yamlfile.Node) (err error) {
	if e.own, err = readLayer(item, "an agent", agentKeys); err != nil {
		return err
	}
	for key, into := range map[string]*string{"name": &e.name, "agent": &e.player, "model": &e.model} {
		if err := item.Get(key).DecodeAs(key, into); err != nil {
			return err
		}
		*into = strings.TrimSpace(*into)
	}
	switch {
	case e.player == "" && e.model == "":
		e.player, e.name = e.name, "" // the name alone says what it is, as on the command line
	case e.player == "":
		e.player, e.model = e.model, ""
	case e.kind() != "remote" && (e.model != "" || e.kind() == "react"):
		return item.Get("agent").Errorf("agent takes exec:COMMAND or remote:NAME, or gold or lexical with no model; for the built-in loop, give model alone")
	}
	if env := item.Get("env"); !env.IsNull() && !e.isCommand() {
		return env.Errorf("env has no effect on %s, which vakra does not start; remove it", e.called())
	} else if err := env.DecodeAs("env", &e.env); err != nil {
		return env.Errorf("env is not a mapping of variables; write each as NAME: value") // the error would quote it
	}
	for _, f := range e.own {
		if _, has := runspec.Find(runspec.Blank(e.kind()), keyOf(f)); e.kind() == "gold" || e.kind() != "" && !has {
			return f.Errorf("%s has no effect on %s; remove it", f.Key, e.called())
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
