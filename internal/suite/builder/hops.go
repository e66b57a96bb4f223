package builder

import (
	"context"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/chains"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// recipe is a kind of task to look for.
type recipe struct {
	sources []chains.Source
	// turns is how many of the hops are earlier turns.
	turns int
	rule  suite.Rule
	// foreign asks for a policy that does not hold in this domain.
	foreign bool
	// spare is for when the others give no more.
	spare bool
}

func hops(n int) recipe { return recipe{sources: slices.Repeat([]chains.Source{chains.API}, n)} }

// multiHop has more short chains than long ones, as VAKRA has. Nobody would ask one of five steps.
var multiHop = []recipe{hops(2), hops(3), hops(2), hops(4), hops(3), hops(2), {sources: hops(5).sources, spare: true}}

// chainTasks makes capabilities 3 and 4. It draws more than are wanted, since only
// with all the tools known can it be seen that a hop is not needed.
func (d *domain) chainTasks(ctx context.Context, questions []*question) error {
	if d.Generate == 0 || !d.wants(suite.MultiHop) && !d.wants(suite.MultiTurn) {
		return nil
	}
	var plain []chains.Question
	for _, q := range questions {
		if d.byShape[q.query.Shape].used && len(q.unsaid(d.descriptions(q))) == 0 && q.statesAlone() {
			plain = append(plain, chains.Question{Text: q.Text, Query: q.query, Spans: q.spans()})
		}
	}
	d.walker, d.tried = chains.NewWalker(ctx, d.db, plain, d.random("chains")), map[string][][]any{}
	drafts := d.draft(ctx, suite.MultiHop, multiHop)
	toolset := &suite.Toolset{}
	if d.wants(suite.MultiTurn) {
		if len(d.documents) > 0 {
			d.walker.Read(ctx, d.documents)
		} else {
			d.walker.Withhold(ctx)
		}
		if len(d.walker.Passages) > 0 {
			toolset.Retrievers = []suite.Retriever{{Name: suite.RetrieverPrefix + d.name, Collection: d.name}}
		}
		drafts = append(drafts, d.draft(ctx, suite.MultiTurn, dialogs(len(toolset.Retrievers) > 0))...)
	}
	toolset.SQL = d.offered(func(*endpoint) bool { return true })
	box := d.box(toolset)
	defer box.Close()
	made := map[int]int{}
	for _, t := range drafts {
		if made[t.Capability] == d.Generate {
			continue
		}
		t.ID = fmt.Sprintf("%s-%d-%d", d.name, t.Capability, made[t.Capability]+1)
		flaw, err := prove(ctx, box, t, t.checkSteps)
		if err != nil {
			return err
		}
		if flaw != nil || d.shortcut(ctx, t) {
			continue
		}
		for _, s := range t.steps {
			if s.endpoint != nil {
				s.endpoint.used = true
			}
		}
		if t.breaksItsRule() {
			t.Gold = &suite.Gold{Answer: pyjson.Dumps(suite.Refusal)}
		}
		d.tasks, made[t.Capability] = append(d.tasks, t), made[t.Capability]+1
	}
	d.noteShortfall(made)
	return nil
}

func (d *domain) noteShortfall(made map[int]int) {
	for _, capability := range []int{suite.MultiHop, suite.MultiTurn} {
		if d.wants(capability) && made[capability] < d.Generate {
			d.warnings = append(d.warnings, fmt.Sprintf("%s has %d of the %d tasks asked for in capability %d; chains need keys between tables, or columns whose values rows share, and answers that are hard to guess",
				d.name, made[capability], d.Generate, capability))
		}
	}
}

// link gives a chain's task its gold, and the domain the tools that it lacks for that.
func (d *domain) link(t *task) bool {
	var calls []suite.GoldCall
	for _, link := range t.chain.Links {
		for _, given := range link.Given {
			t.given = append(t.given, given.Value)
		}
		if link.Query == nil {
			calls = append(calls, suite.GoldCall{
				Name: suite.RetrieverPrefix + d.name, Arguments: pyjson.Dumps(pyjson.NewObject("question", link.Search)), Passages: []string{link.Passage.Text},
			})
			t.steps, t.origin.SQL = append(t.steps, step{}), append(t.origin.SQL, "")
			continue
		}
		e := d.byShape[link.Query.Shape]
		if e == nil {
			e = d.addEndpoint([]*query.Query{link.Query})
		}
		if !e.Serves(link.Query.Values()) {
			return false
		}
		calls, t.steps, t.origin.SQL = append(calls, e.Call(link.Query.Values())), append(t.steps, step{e, link.Rows}), append(t.origin.SQL, link.Query.Text)
	}
	t.Gold = gold(t.chain.Links[len(calls)-1].Rows, calls...)
	return true
}
