// Package config turns the flags of a run and its sweep.yaml into a RunSpec.
//
// It alone knows which value wins. From the strongest:
//
//  1. The command line
//  2. An agent's own settings in the file
//  3. The file's defaults
//  4. The file's top-level keys
//  5. In a repair, what the repaired run had
//  6. The environment, and the defaults of package runspec
//
// It reads no suite: package plan adds the tasks.
package config

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/embedded"
	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/runclient"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Options are what a command that submits a run was told. Its flags are bound to the
// fields, or to an [Options.Setting], and [Options.Read] then fills the spec.
type Options struct {
	plan.Request
	source.Location

	Models, Agents []string
	// AgentModel is the model of commands and remote agents.
	AgentModel string
	// Commands are the run's agents that this process is to start.
	Commands []Command
	// ProviderVariables names those that a command must not inherit.
	ProviderVariables []string
	// Gateway and AgentTokenFile are the way to a gateway, for those commands.
	Gateway, AgentTokenFile string
	// Exclude has tasks, and files of them.
	Exclude []string
	// Repair is the output folder of a run whose failed episodes are to be played again.
	Repair string
	// Against has no Out unless the run is held against a base.
	Against compare.Against
	// ToolFaults is a rate, or rates by kind.
	ToolFaults string
	// Judge is empty for the rules, or in a rejudging for the run's own judge.
	Judge      string
	JudgeVotes int
	Rejudging  bool

	Config         string
	DryRun, Detach bool
	// Out is a folder, or s3://BUCKET/PREFIX.
	Out, Name string
	// Tags are KEY=VALUE, as typed.
	Tags []string

	runclient.Connection
	Embedded embedded.Config

	typed  map[string]bool         // flags on the command line
	places map[string]yamlfile.Pos // flags that the file set, and its endpoints
	// These are the layers of settings that all agents share.
	commandLine, defaults, topLevel layer
	listed                          []entry // the file's agents
	ofRepaired                      []entry // the same, if the file is the repaired run's own
	judgeSampling                   *vakrav1.Sampling
}

// New returns the options of a command with no flags.
func New() *Options {
	return &Options{
		Request: plan.Request{Spec: runspec.Default()}, JudgeVotes: 1, Embedded: embedded.Config{Executors: 1},
		typed: map[string]bool{}, places: map[string]yamlfile.Pos{},
	}
}

// Read completes the options once flags are parsed, and refuses those that are wrong
// whatever the suite. The file may hold any of runFlags, those of "vakra run", so that
// one file serves every command; a command passes over those that it lacks.
func (o *Options) Read(flags, runFlags *pflag.FlagSet) error {
	flags.Visit(func(flag *pflag.Flag) { o.typed[flag.Name] = true })
	if err := o.readFile(flags, runFlags); err != nil {
		return err
	}
	o.Embedded.Endpoints, o.Embedded.Insecure = endpoints.Source{Path: o.Config, Shared: true}, o.Access.Insecure
	for _, step := range []func() error{
		o.checkCluster, o.checkPushed, o.checkNumbers, o.checkNames, o.fillTags, o.checkAgainst, o.checkRepair, o.checkPart, o.fillExclusions, o.fillRun, o.checkModels, o.fillAgents,
	} {
		if err := step(); err != nil {
			return secret.Guess(err)
		}
	}
	return nil
}

// fillRun gives the spec all but its agents.
func (o *Options) fillRun() error {
	o.Spec.Judge = runspec.Judge(cmp.Or(o.Judge, score.RulesName), o.JudgeVotes, o.judgeSampling)
	return cmp.Or(o.checkJudge(), o.flagged().apply(o.Spec))
}

// Rejudged returns a run's spec with the judge and the budget asked for.
func (o *Options) Rejudged(old *vakrav1.RunSpec) (*vakrav1.RunSpec, error) {
	spec, was := runspec.WithCurrentRules(old), old.GetJudge()
	switch {
	case o.Judge != "":
		spec.Judge = o.Spec.GetJudge()
	case o.JudgeVotes > 1 && score.IsRules(was.GetName()):
		return nil, errRulesVote
	case o.given("judge-votes"):
		spec.Judge = runspec.Judge(runspec.JudgeModel(was), o.JudgeVotes, was.GetSampling())
	}
	spec.Judge.CorrectnessPrompt, spec.Judge.GroundednessPrompt = was.GetCorrectnessPrompt(), was.GetGroundednessPrompt()
	if spec.GetAgainst().GetJudge() != spec.GetJudge().GetName() { // the base's scores are another judge's
		spec.Against = nil
	}
	spec.JudgeOnly, spec.BudgetNanos = true, cmp.Or(o.Spec.GetBudgetNanos(), old.GetBudgetNanos())
	return spec, nil
}

// ClusterSource names what gave the cluster, which the user may have forgotten. It is
// empty for an embedded one.
func (o *Options) ClusterSource() string {
	switch {
	case o.Cluster == "":
		return ""
	case o.given("cluster"):
		return "--cluster"
	}
	return runclient.ClusterVariable
}

func (o *Options) inFile(flag string) bool {
	_, ok := o.places[flag]
	return ok
}

func (o *Options) given(flag string) bool { return o.typed[flag] || o.inFile(flag) }

// blame puts the file's line before an error about a flag that the file set.
func (o *Options) blame(flag string, err error) error {
	if at, ok := o.places[flag]; ok && err != nil {
		return at.Errorf("%w", err)
	}
	return err
}
