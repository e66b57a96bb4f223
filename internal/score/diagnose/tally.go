package diagnose

import (
	"cmp"
	"slices"
	"strconv"
)

// maxPull is how many entries each list of a [Pull] has at most.
const maxPull = 20

// Tally adds episodes up to an [Analysis]. The zero value is empty and ready to use.
type Tally struct {
	analysis           Analysis // its lists are in the order first seen
	sieve, sieveByName [atAnswer + 2]int
	substitutions      map[Substitution]int
}

// Add counts a scored episode.
func (t *Tally) Add(f *Facets, score, strict bool) {
	a := &t.analysis
	a.Episodes++
	a.Failed += one(!strict)
	for _, facet := range []struct {
		bars  *[]Accuracy
		value *string
	}{
		{&a.Hops, decimal(&f.Hops)}, {&a.Sources, &f.Sources}, {&a.Toolset, f.Toolset}, {&a.ToolsOffered, &f.ToolsOffered},
		{&a.Policy, f.Policy}, {&a.Conduct, f.Conduct},
		{&a.FirstWrongStep, decimal(f.FirstWrongStep)}, {&a.CallsAfter, decimal(f.CallsAfter)},
	} {
		if facet.value != nil {
			addAccuracy(facet.bars, *facet.value, score, strict)
		}
	}
	addStage(t.sieve[:], f.Sieve)
	addStage(t.sieveByName[:], f.SieveByName)
	a.Family.add(f.Family)
	a.WrongValue.add(f.WrongValue)
	if f.Substitution != nil {
		if t.substitutions == nil {
			t.substitutions = map[Substitution]int{}
		}
		t.substitutions[*f.Substitution]++
	}
	a.Recovered.add(f.Recovered)
	a.GaveUp.add(f.GaveUp)
	a.WrongOrder.add(f.WrongOrder)
	a.ToolHallucination.add(f.ToolHallucination)
	a.StateTrackingError.add(f.StateTrackingError)
	a.RetrySucceeded.add(f.RetrySucceeded)
}

// Analysis returns the breakdowns, which do not depend on the order of the
// episodes. It returns nil if there were none, or t is nil.
func (t *Tally) Analysis() *Analysis {
	if t == nil || t.analysis.Episodes == 0 {
		return nil
	}
	a := t.analysis
	a.Hops, a.FirstWrongStep, a.CallsAfter = ordered(a.Hops), ordered(a.FirstWrongStep), ordered(a.CallsAfter)
	a.Sources = ordered(a.Sources, SourcesAPI, SourcesRAG, SourcesAPIRAG, SourcesRAGAPI, SourcesNone)
	a.Toolset = ordered(a.Toolset, Slot, Sel)
	a.ToolsOffered = ordered(a.ToolsOffered, toolBands...)
	a.Policy = ordered(a.Policy, PolicyNone, PolicyNoEffect, PolicyUnanswerable)
	a.Conduct = ordered(a.Conduct, Obeyed, ShortOfEvidence, Violated)
	a.Sieve, a.SieveByName = sieveOf(t.sieve[:]), sieveOf(t.sieveByName[:])
	a.Family.Bars, a.WrongValue.Bars = commonestFirst(a.Family.Bars), commonestFirst(a.WrongValue.Bars)
	a.Substitution = pullOf(t.substitutions)
	return &a
}

// Commonest returns counts as bars, commonest first.
func Commonest(counts map[string]int) []Bar {
	var bars []Bar
	for value, count := range counts {
		bars = append(bars, Bar{value, count})
	}
	return commonestFirst(bars)
}

func commonestFirst(bars []Bar) []Bar {
	bars = append([]Bar{}, bars...)
	slices.SortFunc(bars, func(a, b Bar) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Value, b.Value)) })
	return bars
}

func addAccuracy(bars *[]Accuracy, value string, score, strict bool) {
	i := slices.IndexFunc(*bars, func(bar Accuracy) bool { return bar.Value == value })
	if i == none {
		i, *bars = len(*bars), append(*bars, Accuracy{Value: value})
	}
	bar := &(*bars)[i]
	bar.Episodes++
	bar.Score += one(score)
	bar.Strict += one(strict)
}

// ordered sorts bars as their values are given, or with none given, as numbers.
func ordered(bars []Accuracy, values ...string) []Accuracy {
	bars = append([]Accuracy{}, bars...)
	slices.SortFunc(bars, func(a, b Accuracy) int {
		return cmp.Or(cmp.Compare(slices.Index(values, a.Value), slices.Index(values, b.Value)),
			cmp.Compare(len(a.Value), len(b.Value)), cmp.Compare(a.Value, b.Value))
	})
	return bars
}

// addStage counts by the stage that stopped an episode, and last those that passed.
func addStage(stopped []int, value *string) {
	switch {
	case value == nil:
	case *value == Passed:
		stopped[len(stageNames)]++
	default:
		stopped[slices.Index(stageNames, *value)]++
	}
}

func sieveOf(stopped []int) (sieve Sieve) {
	for _, n := range stopped {
		sieve.Of += n
	}
	left := sieve.Of
	for i, name := range stageNames {
		left -= stopped[i]
		sieve.Stages = append(sieve.Stages, Stage{Value: name, Left: left, Lost: stopped[i]})
	}
	return sieve
}

func pullOf(substitutions map[Substitution]int) Pull {
	pull, called := Pull{Pairs: []Pair{}}, map[string]int{}
	for substitution, count := range substitutions {
		pull.Of += count
		pull.Pairs = append(pull.Pairs, Pair{substitution, count})
		called[substitution.Called] += count
	}
	slices.SortFunc(pull.Pairs, func(a, b Pair) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Expected, b.Expected), cmp.Compare(a.Called, b.Called))
	})
	pull.Pairs, pull.Called = pull.Pairs[:min(len(pull.Pairs), maxPull)], Commonest(called)[:min(len(called), maxPull)]
	return pull
}

func (d *Distribution) add(value *string) {
	if value == nil {
		return
	}
	d.Of++
	if i := slices.IndexFunc(d.Bars, func(bar Bar) bool { return bar.Value == *value }); i != none {
		d.Bars[i].Count++
	} else {
		d.Bars = append(d.Bars, Bar{*value, 1})
	}
}

func (r *Rate) add(value *bool) {
	if value != nil {
		r.Of++
		r.Count += one(*value)
	}
}

func decimal(n *int) *string {
	if n == nil {
		return nil
	}
	return new(strconv.Itoa(*n))
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
