package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

// Pair is one agent held against another.
type Pair struct {
	Base    Side    `json:"base"`
	New     Side    `json:"new"`
	Verdict Verdict `json:"verdict"`
	// P is what the verdict rests on, adjusted for the number of pairs, and By is
	// its test, "task" or "domain". They and Overall are nil if the verdict is [Untested].
	P            *float64     `json:"p"`
	By           *string      `json:"by"`
	Overall      *Figures     `json:"overall"`
	Capabilities []Capability `json:"capabilities"`
	// These are the tasks whose share of passes fell and rose, by most first.
	Worse  []Flip `json:"worse"`
	Better []Flip `json:"better"`
}

// Side is an agent of a run.
type Side struct {
	Folder string `json:"folder"`
	Agent  string `json:"agent"`
	// Experiment is "tool_faults" or nil.
	Experiment *string `json:"experiment"`
	// Holes counts episodes, and Unpaired the tasks that only this side scored.
	Holes    int `json:"holes"`
	Unpaired int `json:"unpaired_tasks"`
	// These are as in [results.Counts].
	HoleCauses        map[string]int `json:"hole_causes"`
	PlayedAfterReport int            `json:"played_after_report"`
}

func (s Side) String() string { return s.Agent + " in " + s.Folder }

// Figures are over the tasks that both sides scored, weighted as on the leaderboard.
type Figures struct {
	Tasks   int     `json:"tasks"`
	Domains int     `json:"domains"`
	Base    float64 `json:"base"`
	New     float64 `json:"new"`
	// Change is New less Base.
	Change stats.Difference `json:"change"`
}

// Capability is a part of [Pair.Overall].
type Capability struct {
	Capability int `json:"capability"`
	Figures
}

// Flip is a task on which the sides differ.
type Flip struct {
	results.Task
	Base Outcome `json:"base"`
	New  Outcome `json:"new"`
}

// Outcome counts a task's epochs. Failure is that of the first that failed.
type Outcome struct {
	Passed  int     `json:"passed"`
	Scored  int     `json:"scored"`
	Failure *string `json:"failure"`
}

func (o Outcome) share() float64 { return float64(o.Passed) / float64(o.Scored) }

func (f Flip) change() float64 { return f.New.share() - f.Base.share() }

// paired is a task that both sides scored.
type paired struct {
	Flip
	weight int
}

func newPair(base, next *folder, m match) Pair {
	pair := Pair{Verdict: Untested, Capabilities: []Capability{}, Worse: []Flip{}, Better: []Flip{}}
	var all []paired
	byCapability := map[int][]paired{}
	for _, t := range base.tasks {
		flip := Flip{t.Task, base.outcome(m.base.Agent, t.Task), next.outcome(m.next.Agent, t.Task)}
		if flip.Base.Scored == 0 || flip.New.Scored == 0 {
			continue
		}
		// The suites may differ in what a task's gold uses.
		p := paired{flip, max(t.weight, next.tasks[next.index[t.Task]].weight)}
		all, byCapability[t.Capability] = append(all, p), append(byCapability[t.Capability], p)
		if change := flip.change(); change < 0 {
			pair.Worse = append(pair.Worse, flip)
		} else if change > 0 {
			pair.Better = append(pair.Better, flip)
		}
	}
	pair.Base, pair.New = newSide(base, m.base, len(all)), newSide(next, m.next, len(all))
	if len(all) > 0 {
		pair.Overall = new(newFigures(all))
	}
	for _, capability := range slices.Sorted(maps.Keys(byCapability)) {
		pair.Capabilities = append(pair.Capabilities, Capability{capability, newFigures(byCapability[capability])})
	}
	for _, flips := range [][]Flip{pair.Worse, pair.Better} {
		slices.SortStableFunc(flips, func(a, b Flip) int { return cmp.Compare(math.Abs(b.change()), math.Abs(a.change())) })
	}
	return pair
}

func newSide(f *folder, agent *results.AgentSummary, paired int) Side {
	return Side{
		Folder: f.dir, Agent: agent.Agent, Experiment: agent.Experiment,
		Holes: agent.Overall.Coverage.Holes(), Unpaired: f.scoredTasks(agent.Agent) - paired,
		HoleCauses: agent.Overall.HoleCauses, PlayedAfterReport: agent.Overall.PlayedAfterReport,
	}
}

func newFigures(tasks []paired) Figures {
	sample, domains := make([]stats.Task, len(tasks)), map[string]bool{}
	of := func(value func(Flip) float64) []stats.Task {
		for i, t := range tasks {
			sample[i] = stats.Task{Capability: int32(t.Capability), Domain: t.Domain, Weight: float64(t.weight), Value: value(t.Flip)}
		}
		return sample
	}
	for _, t := range tasks {
		domains[t.Domain] = true
	}
	return Figures{
		Tasks: len(tasks), Domains: len(domains),
		Base:   stats.Mean(of(func(f Flip) float64 { return f.Base.share() })),
		New:    stats.Mean(of(func(f Flip) float64 { return f.New.share() })),
		Change: stats.Paired(of(Flip.change)),
	}
}
