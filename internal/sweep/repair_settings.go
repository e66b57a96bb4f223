package sweep

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// adopt gives o the settings of the repaired run, but for those given for the repair.
func (o *Options) adopt(r *repair, warn func(string)) error {
	manifest := r.summary.Manifest
	inherit(o, "out", &o.Out, "")
	inherit(o, "name", &o.Name, "")
	inherit(o, "capability", &o.Capabilities, nil)
	inherit(o, "domain", &o.Domains, nil)
	inherit(o, "task", &o.Tasks, nil)
	inherit(o, "limit", &o.Limit, 0)
	inherit(o, "seed", &o.Seed, &manifest.Settings.Seed)
	inherit(o, "concurrency", &o.Concurrency, max(1, int(manifest.Settings.Concurrency)))
	inherit(o, "embedder", &o.Embedder, manifest.Embedder())
	o.Epochs = manifest.Settings.Epochs
	if !o.forRepair("judge") {
		judge := manifest.Judge
		o.Judge, o.config.judgeSampling = cmp.Or(judge.Model, judge.Name), judge.Sampling.Spec()
		inherit(o, "judge-votes", &o.JudgeVotes, max(1, int(judge.Votes)))
	} else if inherit(o, "judge-votes", &o.JudgeVotes, 1); o.judge().GetName() != manifest.Judge.Name {
		warn(fmt.Sprintf("%s was judged by %s, so with another judge an episode may pass that the repair did not help", r.shown, manifest.Judge.Name))
	}
	if r.origin.Endpoints != "" && o.Cluster == "" && !o.hasEndpoints() {
		// A folder may come from anyone, so it never says where keys are sent.
		warn(fmt.Sprintf("%s was run with the endpoints of %s; to use them again, give that file as --config", r.shown, r.origin.Endpoints))
	}
	if err := cmp.Or(o.checkJudge(), o.adoptSuite(r)); err != nil {
		return err
	}
	return o.adoptAgents(r, warn)
}

func inherit[T any](o *Options, flag string, setting *T, value T) {
	if !o.forRepair(flag) {
		*setting = value
	}
}

func (o *Options) adoptSuite(r *repair) error {
	name, from := r.summary.Manifest.Suite.Name, r.origin
	split, _ := upstream.SplitOfSuite(name)
	if from.Suite == "" && strings.HasPrefix(name, source.PushedPrefix) {
		from.Suite = name
	}
	if from.Suite != "" || name == builtin.Name {
		inherit(o, "suite", &o.Suite, from.Suite)
		inherit(o, "data", &o.Data, from.Data)
	}
	if o.Suite == "" && name != builtin.Name {
		return fmt.Errorf("%s is a run of the suite %q, and does not say where that is; give it with --suite", r.shown, name)
	}
	if _, _, pushed := o.Pushed(); pushed || native.IsSuite(o.Suite) { // neither takes a dataset
		inherit(o, "data", &o.Data, "")
		split = ""
	}
	inherit(o, "split", &o.Split, split)
	return o.checkPushed()
}

// adoptAgents takes the run's agents, or those of them that were asked for by
// name or by model.
func (o *Options) adoptAgents(r *repair, warn func(string)) error {
	asked := o.repairEntries()
	var names []string
	found := map[string]bool{}
	for _, was := range r.summary.Manifest.Settings.Agents {
		names = append(names, was.Name)
		i := slices.IndexFunc(asked, func(e entry) bool { return cmp.Or(e.name, e.player) == was.Name })
		if i < 0 {
			i = slices.IndexFunc(asked, func(e entry) bool { return e.name == "" && e.player == was.Model })
		}
		var own *yamlfile.Node
		switch {
		case was.ToolFaults != nil: // its clean agent is the one to repair
			names = names[:len(names)-1]
			continue
		case i >= 0:
			own, found[cmp.Or(asked[i].name, asked[i].player)] = asked[i].node, true
		case len(asked) > 0:
			continue
		}
		agent, err := o.repairedAgent(was, own)
		if err != nil {
			return err
		} else if agent == nil {
			warn(fmt.Sprintf("leaving out %s: an agent of the kind %s cannot go on from given steps", was.Name, was.Kind))
			continue
		}
		r.agents = append(r.agents, agent)
	}
	for _, e := range asked {
		if name := cmp.Or(e.name, e.player); !found[name] {
			return fmt.Errorf("with --repair, --model and --agent choose among the agents of %s, and it has no %q; %s", r.shown, name, nearest.Hint(name, names))
		}
	}
	if len(r.agents) == 0 {
		return fmt.Errorf("%s has no agent that can be repaired; that takes a model, a baseline or a remote agent", r.shown)
	}
	return nil
}

// repairEntries lists the agents asked for, without what the repaired run's own file says.
func (o *Options) repairEntries() []entry {
	entries := o.entries()
	switch _, fileRepairs := o.config.places["repair"]; {
	case fileRepairs:
		return entries
	case !o.config.typed["agent"] && !o.config.typed["model"]:
		return nil
	}
	for i := range entries {
		entries[i].node = nil
	}
	return entries
}

// repairedAgent is an agent as it was, under the settings given for the repair. It
// is nil for a kind that cannot be played again.
func (o *Options) repairedAgent(was results.AgentSettings, own *yamlfile.Node) (*vakrav1.AgentSpec, error) {
	agent := was.Spec()
	if agent == nil || agent.GetGold() != nil {
		return agent, nil
	}
	s := &settings{maxSteps: agent.GetMaxSteps(), react: agent.GetReact()}
	if s.react == nil {
		s.react = &vakrav1.ReactAgent{Sampling: &vakrav1.Sampling{}, Timeout: agent.GetRemote().GetTimeout()}
	}
	flags := o.baseSettings().react
	override(o, "max-steps", &s.maxSteps, int32(o.MaxSteps))
	override(o, "timeout", &s.react.Timeout, flags.GetTimeout())
	override(o, "top-k-tools", &s.react.TopKTools, flags.GetTopKTools())
	override(o, "tool-embedder", &s.react.ToolEmbedder, flags.GetToolEmbedder())
	override(o, "temperature", &s.react.Sampling.Temperature, o.Temperature)
	override(o, "temperature", &s.react.Sampling.DefaultTemperature, false)
	override(o, "max-tokens", &s.react.Sampling.MaxTokens, o.MaxTokens)
	override(o, "seed", &s.react.Sampling.Seed, o.Seed)
	if _, fileRepairs := o.config.places["repair"]; fileRepairs {
		if err := o.layer(s, own); err != nil {
			return nil, err
		}
	}
	if agent.MaxSteps = s.maxSteps; agent.GetRemote() != nil {
		agent.GetRemote().Timeout = s.react.GetTimeout()
	}
	return agent, nil
}

func override[T any](o *Options, flag string, setting *T, value T) {
	if o.forRepair(flag) {
		*setting = value
	}
}
