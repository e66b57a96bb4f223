package builder

import (
	"context"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/chains"
)

const (
	// walks is how often a recipe is tried in a round, and patience how many rounds in a row may give nothing.
	walks, patience = 12, 25
	// patienceWhenShort holds until there are as many as were asked for.
	patienceWhenShort = 80
	// fewAlike is how many tasks may take the same way with other values, while there are other ways.
	fewAlike = 2
	// One answer may be that of one task in so many: of all (or of two, while they are few), and of those that end in the same call.
	oneInAll, oneInLike = 30, 5
	// oneRefusalIn tasks may be unanswerable.
	oneRefusalIn = 6
)

// drafts are the tasks of one capability that wait for their proof.
type drafts struct {
	tasks []*task
	texts map[string]bool
	// These count the tasks by their way, their last call, their answer, and the last two together.
	ways, ends, answers map[string]int
	endings             map[[2]string]int
	refusals            int
}

// search is the state of one recipe.
type search struct {
	recipe
	alike, misses int
}

// draft takes the recipes in turn, until it has enough or none gives more.
func (d *domain) draft(ctx context.Context, capability int, recipes []recipe) []*task {
	if !d.wants(capability) {
		return nil
	}
	all := &drafts{texts: map[string]bool{}, ways: map[string]int{}, ends: map[string]int{}, answers: map[string]int{}, endings: map[[2]string]int{}}
	var searches []*search
	for _, r := range recipes {
		searches = append(searches, &search{recipe: r, alike: fewAlike})
	}
	for wanted := d.Generate + d.Generate/3 + 8; len(searches) > 0 && len(all.tasks) < wanted && d.db.Fault() == nil && ctx.Err() == nil; {
		short := !slices.ContainsFunc(searches, func(s *search) bool { return !s.spare })
		for _, s := range searches {
			if !s.spare || short {
				d.round(ctx, capability, s, all)
			}
		}
		limit := patience
		if len(all.tasks) < d.Generate {
			limit = patienceWhenShort
		}
		searches = slices.DeleteFunc(searches, func(s *search) bool { return s.misses >= limit })
	}
	return all.tasks
}

// round tries for one more task. If it finds only ways that are full, the next round allows more on each.
func (d *domain) round(ctx context.Context, capability int, s *search, all *drafts) {
	crowded := false
	for range walks {
		chain, ok := d.walker.Walk(ctx, s.sources, s.turns)
		if !ok {
			continue
		}
		text, way := fmt.Sprint(chain.History, chain.Question), fmt.Sprint(s.recipe, chain.Way)
		end, answer := ending(chain)
		if all.texts[text] || all.answers[answer]*oneInAll > max(oneInAll, len(all.tasks)) || all.endings[[2]string{end, answer}]*oneInLike > all.ends[end] {
			continue
		}
		if all.ways[way] >= s.alike {
			crowded = true
			continue
		}
		t := &task{Task: suite.Task{Capability: capability, Query: chain.Question, History: chain.History, TurnID: len(chain.History)}, chain: chain}
		if !d.setPolicy(t, s.recipe, len(all.tasks)) || t.breaksItsRule() && all.refusals*oneRefusalIn > len(all.tasks) {
			continue
		}
		if all.texts[text] = true; d.shortcut(ctx, t) || !d.link(t) {
			continue
		}
		if t.breaksItsRule() {
			all.refusals++
		}
		all.tasks, s.misses = append(all.tasks, t), 0
		all.ways[way]++
		all.ends[end]++
		all.answers[answer]++
		all.endings[[2]string{end, answer}]++
		return
	}
	if crowded {
		s.alike += s.alike/2 + 1
	} else {
		s.misses++
	}
}

func ending(chain *chains.Chain) (call, answer string) {
	last := chain.Links[len(chain.Links)-1]
	return last.Way(), fmt.Sprint(last.Rows)
}
