package sweep

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// plan is a run ready to submit: its spec, and where its content can be read.
type plan struct {
	spec    *vakrav1.RunSpec
	sources chunk.Sources
	samples []*vakrav1.PromptSample

	// These are by name, so that what domains share is cut once.
	databases, collections map[string]*vakrav1.File
	noDocuments            error // why the first missing collection is
	open                   []io.Closer
}

func newPlan() *plan {
	return &plan{spec: &vakrav1.RunSpec{}, databases: map[string]*vakrav1.File{}, collections: map[string]*vakrav1.File{}}
}

// makePlan reads and checks the suite and all of the user's files. It submits
// nothing, so whatever is wrong with them stops the run before anything is paid for.
func makePlan(ctx context.Context, o *Options, display *console.Display) (*plan, error) {
	p := newPlan()
	p.spec = &vakrav1.RunSpec{
		Epochs: int32(o.Epochs), Concurrency: int32(o.Concurrency), Judge: o.judge(), BudgetNanos: o.BudgetNanos,
	}
	if o.Seed != nil {
		p.spec.Seed = *o.Seed
	}
	if err := p.fill(ctx, o, display); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *plan) fill(ctx context.Context, o *Options, display *console.Display) error {
	src, done, err := o.openSuite(ctx, display)
	if err != nil {
		return err
	}
	defer done()
	p.spec.Suite = src.Name()
	selection := o.Selection
	var predictions *submission
	if o.Predictions != "" {
		if predictions, err = readSubmission(o.Predictions, src, o.Capabilities); err != nil {
			return err
		}
		if selection.unplayable = predictions.unplayable(); len(selection.Capabilities) == 0 {
			selection.Capabilities = predictions.capabilities()
		}
	}
	w, err := o.chooseWork(src, selection, display.Warn)
	if err != nil {
		return err
	}
	domains := w.domains
	p.spec.LeftOut = w.leftOut
	for _, d := range domains {
		if err := p.addShard(ctx, src, d, display); err != nil {
			return err
		}
	}
	if err := addPrompts(p.spec.GetJudge(), src); err != nil {
		return err
	}
	if len(p.collections) > 0 { // otherwise the embedder would be probed and recorded for nothing
		p.spec.Embedder = o.Embedder
	}
	for _, warning := range p.warnings(o, domains) {
		display.Warn(warning)
	}
	switch {
	case o.repair != nil:
		err = o.repair.complete(p.spec, w)
	case predictions == nil:
		p.spec.Agents, err = o.agents(runspec.HasGold(p.spec))
	default:
		var agent *vakrav1.PredictionsAgent
		agent, err = predictions.pack(&p.sources, domains, display.Warn)
		p.spec.Agents = []*vakrav1.AgentSpec{{Name: o.predictionsName(), Kind: &vakrav1.AgentSpec_Predictions{Predictions: agent}}}
	}
	if slices.ContainsFunc(p.spec.GetAgents(), func(a *vakrav1.AgentSpec) bool { return a.GetReact() != nil }) {
		p.samples = samplePrompts(ctx, src, domains, o.TopKTools)
	}
	return err
}

func (p *plan) addShard(ctx context.Context, src suite.Source, d *domain, display *console.Display) (err error) {
	shard := &vakrav1.Shard{Domain: d.name, McpServers: d.tools.Servers}
	files := bundle.Files{Databases: map[string]*vakrav1.File{}, Collections: map[string]*vakrav1.File{}}
	for name, database := range d.databases {
		if pushed, ok := src.(*bundle.Source); ok {
			p.databases[name], err = pushed.DatabaseFile(name)
		} else if p.databases[name] == nil {
			p.databases[name], err = p.addDatabase(ctx, database, display)
		}
		if err != nil {
			return err
		}
		files.Databases[name] = p.databases[name]
		shard.Bytes += p.databases[name].GetSize()
	}
	for _, retriever := range d.tools.Retrievers {
		if files.Collections[retriever.Collection], err = p.addCollection(src, retriever.Collection); err != nil {
			return err
		}
		size := files.Collections[retriever.Collection].GetSize()
		if shard.Bytes += size; size == 0 {
			shard.EmptyRetrievers = append(shard.EmptyRetrievers, retriever.Name)
		}
	}
	if shard.Digest, err = bundle.Pack(&p.sources, d.name, &d.tools, d.tasks, files); err != nil {
		return err
	}
	for _, task := range d.chosen {
		shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{
			Capability: int32(task.Capability), Id: task.ID, HasGold: task.Gold != nil,
			BothSources: task.Capability == suite.MultiTurn && task.Gold.UsesBothSources(&d.tools),
		})
	}
	p.spec.Shards = append(p.spec.Shards, shard)
	return nil
}

// addCollection gives a collection that the user does not have as an empty file.
func (p *plan) addCollection(src suite.Source, name string) (*vakrav1.File, error) {
	if p.collections[name] == nil {
		file, err := p.cutCollection(src, name)
		if err != nil && !errors.Is(err, suite.ErrUnavailable) {
			return nil, err
		}
		p.collections[name], p.noDocuments = cmp.Or(file, &vakrav1.File{}), cmp.Or(p.noDocuments, err)
	}
	return p.collections[name], nil
}

func (p *plan) cutCollection(src suite.Source, name string) (*vakrav1.File, error) {
	if pushed, ok := src.(*bundle.Source); ok {
		return pushed.CollectionFile(name)
	}
	passages, err := src.Documents(name)
	if err != nil {
		return nil, err
	}
	return p.sources.AddBytes("the documents of "+name, suite.EncodePassages(passages)), nil
}

// addPrompts gives even the rules judge the suite's prompts, if they can be read,
// so that a model can judge the run later without the suite.
func addPrompts(judge *vakrav1.JudgeSpec, src suite.Source) error {
	prompts, err := src.JudgePrompts()
	if err == nil {
		judge.CorrectnessPrompt, judge.GroundednessPrompt = prompts.Correctness, prompts.Groundedness
	} else if judge.GetName() != score.RulesName {
		return err
	}
	return nil
}

func (p *plan) close() {
	for _, file := range p.open {
		_ = file.Close() // they were only read
	}
}
