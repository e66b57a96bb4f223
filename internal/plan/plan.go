// Package plan finds which episodes a spec means. It reads the suite, chooses tasks or a
// repair's failures, cuts their content into chunks, and estimates what they will cost.
// It submits nothing, so whatever is wrong with the user's files is found before anything
// is paid for.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// Request is a run without its tasks, and how to choose them.
type Request struct {
	Spec *vakrav1.RunSpec
	Selection
	// Sample, unless it is zero, is how many of the selected tasks are played.
	Sample     int
	SampleSeed int64
	// GoldOptional leaves the gold agent out if it has nothing to replay.
	GoldOptional bool
	// Predictions is a submission's folder, which then stands in place of the agents.
	Predictions string
	// Answers, if set, stand in place of the agents, and make the run a check of its judge.
	Answers Answers
	// Failed, if set, makes the run a repair.
	Failed *Failed
	// Prices returns a model's price, or nil if it has none. It refuses a name that no gateway could find.
	Prices func(model string) (*endpoints.Price, error)
}

// Plan is a run ready to submit: its spec, and where its content can be read.
type Plan struct {
	Spec    *vakrav1.RunSpec
	Sources chunk.Sources
	Samples []*vakrav1.PromptSample

	// These are by name, so that what domains share is cut once.
	databases, collections map[string]*vakrav1.File
	noDocuments            error // why the first missing collection is
	open                   []io.Closer
}

func newPlan(spec *vakrav1.RunSpec) *Plan {
	return &Plan{Spec: spec, databases: map[string]*vakrav1.File{}, collections: map[string]*vakrav1.File{}}
}

// Make completes the request's spec. The caller must close the plan.
func Make(ctx context.Context, r Request, src suite.Source, display *console.Display) (*Plan, error) {
	p := newPlan(r.Spec)
	if err := p.fill(ctx, r, src, display); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Plan) fill(ctx context.Context, r Request, src suite.Source, display *console.Display) (err error) {
	var predictions *submission
	if r.Predictions != "" {
		if predictions, err = readSubmission(r.Predictions, src, r.Capabilities); err != nil {
			return err
		}
		if r.unplayable = predictions.unplayable(); len(r.Capabilities) == 0 {
			r.Capabilities = predictions.capabilities()
		}
	}
	var domains []*domain
	if r.Answers != nil {
		domains, err = p.addAnswers(ctx, r, src, display.Warn)
	} else {
		domains, err = r.chooseWork(ctx, src, display.Warn)
	}
	if err != nil {
		return err
	}
	for _, d := range domains {
		if err := p.addShard(ctx, src, d, display); err != nil {
			return err
		}
	}
	p.warn(domains, r.Failed == nil && r.Answers == nil, display.Warn)
	if r.Failed != nil {
		err = r.Failed.checkSuite(p.Spec)
	} else if predictions != nil {
		var agent *vakrav1.PredictionsAgent
		agent, err = predictions.pack(&p.Sources, domains, display.Warn)
		p.Spec.Agents = []*vakrav1.AgentSpec{{Name: predictions.name(), Kind: &vakrav1.AgentSpec_Predictions{Predictions: agent}}}
	}
	mostTools := int32(0)
	for _, agent := range p.Spec.GetAgents() {
		if loop := runspec.Loop(agent); loop != nil {
			mostTools = max(mostTools, cmp.Or(loop.GetTopKTools(), math.MaxInt32))
		}
	}
	if mostTools > 0 {
		p.Samples = samplePrompts(ctx, src, domains, int(mostTools))
	}
	return err
}

// chooseWork reads the selected tasks or, in a repair, those that failed. It gives the
// spec all that follows from them but its shards.
func (r Request) chooseWork(ctx context.Context, src suite.Source, warn func(string)) (domains []*domain, err error) {
	if r.excluded, err = r.resolveExclusions(src, warn); err != nil {
		return nil, err
	}
	if err := r.holdOut(ctx, src, warn); err != nil {
		return nil, err
	}
	if r.Spec.ExcludedDomains = r.ExcludeDomains; r.FailedIn != "" {
		if r.Spec.FailedIn, err = r.readFailures(ctx, warn); err != nil {
			return nil, err
		}
	}
	if r.Spec.Suite = src.Name(); r.Failed != nil {
		domains, err = r.Failed.choose(r.Spec, src, r.Selection, warn)
	} else {
		var o omitted
		domains, o, err = r.choose(src, warn)
		r.Spec.LeftOut, r.Spec.Excluded = o.oversized, o.excluded
	}
	if err != nil {
		return nil, err
	}
	chosen := 0
	for _, d := range domains {
		chosen += len(d.chosen)
	}
	if chosen < len(r.failed) {
		warn(fmt.Sprintf("%d tasks failed in %s, and only %d of them are among those selected", len(r.failed), r.FailedIn, chosen))
	}
	// This goes by the whole selection, so that a sample can grow.
	if !slices.ContainsFunc(domains, func(d *domain) bool { return len(d.tools.Retrievers) > 0 }) {
		r.Spec.Embedder = "" // it would be probed and recorded for nothing
	}
	if r.Sample > 0 {
		if domains, r.Spec.Sample, err = drawSample(domains, r.Sample, r.SampleSeed); err != nil {
			return nil, err
		} else if r.Sample > chosen {
			warn(fmt.Sprintf("--sample %d is more than the %d selected tasks, so all are played", r.Sample, chosen))
		}
	}
	hasGold := slices.ContainsFunc(domains, func(d *domain) bool {
		return slices.ContainsFunc(d.chosen, func(task suite.Task) bool { return task.Gold != nil })
	})
	if isGold := func(a *vakrav1.AgentSpec) bool { return a.GetGold() != nil }; !hasGold && slices.ContainsFunc(r.Spec.GetAgents(), isGold) {
		if !r.GoldOptional && r.Predictions == "" {
			return nil, errors.New("--agent gold has nothing to replay, since these tasks come without gold; VAKRA has gold in --split train")
		}
		r.Spec.Agents = slices.DeleteFunc(r.Spec.Agents, isGold)
	}
	return domains, addPrompts(r.Spec.GetJudge(), src)
}

// addPrompts gives even the rules judge the suite's prompts, if they can be read,
// so that a model can judge the run later without the suite.
func addPrompts(judge *vakrav1.JudgeSpec, src suite.Source) error {
	prompts, err := src.JudgePrompts()
	if err == nil {
		judge.CorrectnessPrompt, judge.GroundednessPrompt = prompts.Correctness, prompts.Groundedness
	} else if !score.IsRules(judge.GetName()) {
		return err
	}
	return nil
}

// Close lets go of the files that the sources read.
func (p *Plan) Close() {
	for _, file := range p.open {
		_ = file.Close() // they were only read
	}
}
