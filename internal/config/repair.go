package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/outdir"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// ofTheRun reports whether a key of the file says what a run plays. With --repair on the
// command line, a file that asks for no repair itself is taken to be the repaired run's
// own, whose manifest says that better. Its suite is only a last resort.
func ofTheRun(key string) bool {
	return slices.Contains(defaultsKeys, key) || slices.Contains([]string{
		"out", "name", "split", "capability", "domain", "task", "exclude", "limit", "epochs", "concurrency", "embedder",
		"judge", "judge_votes", "tool_faults", "model", "agent", "agent_model", "agents", "defaults",
		"sample", "sample_seed", "exclude_domain", "exclude_run", "failed_in", "failed_agent", "against", "margin", "base_agent",
	}, key)
}

func (o *Options) checkRepair() error {
	if o.Repair == "" {
		return nil
	}
	for _, flag := range []string{"epochs", "design", "tool-faults", "sample", "failed-in"} {
		if o.given(flag) {
			return o.blame(flag, fmt.Errorf("--%s cannot go with --repair, which plays each failed episode once more, as the same agent; leave it out", flag))
		}
	}
	return o.checkOtherRun("repair", o.Repair)
}

// Origin says where this command found its files.
func (o *Options) Origin() outdir.Origin {
	absolute := func(path string) string {
		if whole, err := filepath.Abs(path); err == nil && path != "" {
			return whole
		}
		return path
	}
	from := outdir.Origin{Suite: o.Suite, Data: absolute(o.Data), Split: o.Split}
	if _, _, pushed := o.Pushed(); !pushed {
		from.Suite = absolute(o.Suite)
	}
	if o.inFile(endpoints.Section) {
		from.Endpoints = absolute(o.Config)
	}
	return from
}

// Adopt puts the settings of the repaired run under those given for the repair.
func (o *Options) Adopt(was results.Manifest, from outdir.Origin, warn func(string)) error {
	run := was.Settings
	o.Spec.Epochs, o.Spec.Seed, o.Spec.Concurrency, o.Spec.Embedder = int32(run.Epochs), run.Seed, max(1, run.Concurrency), was.Embedder()
	if !o.given("judge") {
		if o.Judge = cmp.Or(was.Judge.Model, was.Judge.Name); was.Judge.Sampling != nil {
			o.judgeSampling = was.Judge.Sampling.Sampling
		}
		inherit(o, "judge-votes", &o.JudgeVotes, max(1, int(was.Judge.Votes)))
	}
	if err := cmp.Or(o.fillRun(), o.adoptSuite(was.Suite.Name, from)); err != nil {
		return err
	}
	if err := o.checkRepairsJudge(was.Judge, warn); err != nil {
		return err
	}
	if from.Endpoints != "" && o.Cluster == "" && !o.inFile(endpoints.Section) {
		// A folder may come from anyone, so it never says where keys are sent.
		warn(fmt.Sprintf("%s was run with the endpoints of %s; to use them again, give that file as --config", o.Repair, from.Endpoints))
	}
	return o.adoptAgents(run.Agents, warn)
}

// checkRepairsJudge lets another judge than the run's pass only if it was asked for: what
// that judge alone accepts would count as mended.
func (o *Options) checkRepairsJudge(was results.JudgeManifest, warn func(string)) error {
	switch name, version := score.SplitJudge(o.Spec.GetJudge().GetName()); {
	case name == was.Name && version == was.Version:
	case o.given("judge"):
		warn(fmt.Sprintf("%s was judged by %s, so with another judge an episode may pass that the repair did not help", o.Repair, was.Label()))
	case version != was.Version:
		return fmt.Errorf("%s was judged by version %d of the rules, and this vakra has version %d, so an episode could pass that the repair did not help; "+
			"first judge it again, which is free: vakra runs rejudge %[1]s (or give --judge rules to repair it as it is)", o.Repair, was.Version, version)
	}
	return nil
}

func inherit[T any](o *Options, flag string, option *T, value T) {
	if !o.given(flag) {
		*option = value
	}
}

func (o *Options) adoptSuite(name string, from outdir.Origin) error {
	split, _ := upstream.SplitOfSuite(name)
	if from.Suite == "" && strings.HasPrefix(name, source.PushedPrefix) {
		from.Suite = name
	}
	if from.Suite != "" || name == builtin.Name {
		inherit(o, "suite", &o.Suite, from.Suite)
		inherit(o, "data", &o.Data, from.Data)
	}
	if o.Suite == "" && name != builtin.Name {
		return fmt.Errorf("%s is a run of the suite %q, and does not say where that is; give it with --suite", o.Repair, name)
	}
	if _, _, pushed := o.Pushed(); pushed || native.IsSuite(o.Suite) { // neither takes a dataset
		inherit(o, "data", &o.Data, "")
		split = ""
		if src, err := native.Open(o.Suite); err == nil && src.IsSplit() {
			split = native.PartOfSuite(name)
		}
	}
	inherit(o, "split", &o.Split, split)
	return o.checkPushed()
}

// adoptAgents takes the run's agents, or those of them that were asked for by
// name or by model.
func (o *Options) adoptAgents(agents []results.AgentSettings, warn func(string)) error {
	asked, found := o.entries(), map[string]bool{}
	var names []string
	for _, was := range agents {
		if was.GetToolFaults() != nil { // its clean agent is the one to repair
			continue
		}
		names = append(names, was.GetName())
		i := slices.IndexFunc(asked, func(e entry) bool { return e.runs(was.AgentSpec) && (e.name == "" || e.name == was.GetName()) })
		if i < 0 {
			i = slices.IndexFunc(asked, func(e entry) bool { return e.called() == was.GetName() })
		}
		if i < 0 {
			i = slices.IndexFunc(asked, func(e entry) bool { return e.name == "" && e.player == was.GetReact().GetModel() })
		}
		var own entry
		if i >= 0 {
			own, found[asked[i].called()] = asked[i], true
		} else if len(asked) > 0 {
			continue
		}
		if was.GetKind() == nil || was.GetPredictions() != nil || was.GetReact().GetDesign() < 0 {
			warn(fmt.Sprintf("leaving out %s: an agent of its kind or design cannot go on from given steps", was.GetName()))
			continue
		}
		if err := o.adoptCommand(was.AgentSpec, own); err != nil {
			return err
		}
		agent := proto.CloneOf(was.AgentSpec)
		if err := cmp.Or(o.settle(agent, own), o.add(agent)); err != nil {
			return err
		}
	}
	for _, e := range asked {
		if !found[e.called()] {
			return fmt.Errorf("with --repair, --model and --agent choose among the agents of %s, and it has no %q; %s", o.Repair, e.called(), nearest.Hint(e.called(), names))
		}
	}
	if len(o.Spec.GetAgents()) == 0 {
		return fmt.Errorf("%s has no agent that can be repaired; that takes a model, a baseline, a command or a remote agent", o.Repair)
	}
	return o.settleCommands()
}
