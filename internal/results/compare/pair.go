package compare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/runspec"
)

// Pair is one agent held against another.
type Pair struct {
	Base Side `json:"base"`
	New  Side `json:"new"`
	// Finding has the first metric's figures and flips. Its verdict, P and RuledOut are for all metrics.
	Finding
	Metrics []Metric `json:"metrics"`
	// Against is set if the new side was run against this base.
	Against *results.Against `json:"against,omitempty"`

	likeness float64 // of the metrics' tests
	// covered of the base's tasks are paired, of all that it scored. A sampled task counts for all that it stands for.
	covered, ofBase float64
}

// Metric is what was found of "score" or of "strict".
type Metric struct {
	Name string `json:"metric"`
	Finding
}

// Finding is a test and what it rests on. Its pointers are nil if the verdict is [Untested].
type Finding struct {
	Verdict Verdict `json:"verdict"`
	// P is the verdict's, adjusted for the number of metrics and pairs, and By is
	// its test, "task", "domain" or "sequence".
	P  *float64 `json:"p"`
	By *string  `json:"by"`
	// RuledOut is the drop, from 0 to 1, at which that test's interval ends. Any larger is ruled out.
	RuledOut     *float64     `json:"ruled_out_drop"`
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
	results.Part
	// Holes counts episodes, and Unpaired the tasks that only this side scored.
	Holes    int `json:"holes"`
	Unpaired int `json:"unpaired_tasks"`
	// These are as in [results.Counts].
	HoleCauses        map[string]int `json:"hole_causes"`
	PlayedAfterReport int            `json:"played_after_report"`
	// StoppedEarly is [results.AgentSummary.StoppedEarly].
	StoppedEarly bool `json:"stopped_early,omitempty"`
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
	weight float64
}

func newPair(base, next *folder, m match, metrics []string) Pair {
	pair := Pair{likeness: 1}
	var changes [][]stats.Task
	for _, name := range metrics {
		metric := slices.Index(runspec.Metrics[:], name)
		var all []paired
		for _, t := range base.tasks {
			flip := Flip{t.Task, base.outcome(m.base.Agent, metric, t.Task), next.outcome(m.next.Agent, metric, t.Task)}
			if flip.Base.Scored > 0 && metric == 0 {
				pair.ofBase += t.standsFor
			}
			if flip.Base.Scored > 0 && flip.New.Scored > 0 {
				twin := next.tasks[next.index[t.Task]]
				// The suites may differ in what a task's gold uses.
				all = append(all, paired{flip, max(t.weight, twin.weight) * pairStandsFor(base, next, t, twin)})
				if metric == 0 {
					pair.covered += max(t.standsFor, twin.standsFor)
				}
			}
		}
		pair.Metrics, changes = append(pair.Metrics, Metric{name, newFinding(all)}), append(changes, sampleOf(all, Flip.change))
	}
	shared := len(changes[0])
	if len(changes) > 1 && shared > 0 {
		pair.likeness = stats.Likeness(changes[0], changes[1])
	}
	pair.Base, pair.New = newSide(base, m.base, shared), newSide(next, m.next, shared)
	if a := m.next.Against; a != nil && a.Digest == base.digest(m.base.Agent) {
		pair.Against = a
	}
	pair.allowForStops()
	return pair
}

// newFinding leaves the verdict to [Result.decide].
func newFinding(all []paired) Finding {
	f := Finding{Verdict: Untested, Capabilities: []Capability{}, Worse: []Flip{}, Better: []Flip{}}
	byCapability := map[int][]paired{}
	for _, t := range all {
		byCapability[t.Capability] = append(byCapability[t.Capability], t)
		if change := t.change(); change < 0 {
			f.Worse = append(f.Worse, t.Flip)
		} else if change > 0 {
			f.Better = append(f.Better, t.Flip)
		}
	}
	if len(all) > 0 {
		f.Overall = new(newFigures(all))
	}
	for _, capability := range slices.Sorted(maps.Keys(byCapability)) {
		f.Capabilities = append(f.Capabilities, Capability{capability, newFigures(byCapability[capability])})
	}
	for _, flips := range [][]Flip{f.Worse, f.Better} {
		slices.SortStableFunc(flips, func(a, b Flip) int { return cmp.Compare(math.Abs(b.change()), math.Abs(a.change())) })
	}
	return f
}

// conclude gives the pair one verdict. A drop in one metric outranks a gain in the other.
func (p *Pair) conclude() {
	if p.Finding = p.Metrics[0].Finding; p.Verdict == Untested {
		return
	}
	order := []Verdict{Worse, Better, Unclear, Within}
	deciding := slices.MinFunc(p.Metrics, func(a, b Metric) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Verdict), slices.Index(order, b.Verdict)), cmp.Compare(*a.P, *b.P))
	})
	widest := slices.MaxFunc(p.Metrics, func(a, b Metric) int { return cmp.Compare(*a.RuledOut, *b.RuledOut) })
	p.Verdict, p.P, p.RuledOut = deciding.Verdict, deciding.P, widest.RuledOut
}

func (p *Pair) metricsWith(verdict Verdict) (names []string) {
	for _, m := range p.Metrics {
		if m.Verdict == verdict {
			names = append(names, m.Name)
		}
	}
	return names
}

// shared counts the tasks that both sides scored, and all that the base did.
func (p *Pair) shared() (both, ofBase int) {
	if p.Overall != nil {
		both = p.Overall.Tasks
	}
	return both, both + p.Base.Unpaired
}

func newSide(f *folder, agent *results.AgentSummary, paired int) Side {
	return Side{
		Folder: f.dir, Agent: agent.Agent, Experiment: agent.Experiment, Part: f.summary.Manifest.Settings.Part,
		Holes: agent.Overall.Coverage.Holes(), Unpaired: f.scoredTasks(agent.Agent) - paired,
		HoleCauses: agent.Overall.HoleCauses, PlayedAfterReport: agent.Overall.PlayedAfterReport, StoppedEarly: agent.StoppedEarly(),
	}
}

func sampleOf(tasks []paired, value func(Flip) float64) []stats.Task {
	sample := make([]stats.Task, len(tasks))
	for i, t := range tasks {
		sample[i] = stats.Task{Capability: int32(t.Capability), Domain: t.Domain, Weight: t.weight, Value: value(t.Flip)}
	}
	return sample
}

func newFigures(tasks []paired) Figures {
	domains := map[string]bool{}
	for _, t := range tasks {
		domains[t.Domain] = true
	}
	return Figures{
		Tasks: len(tasks), Domains: len(domains),
		Base:   stats.Mean(sampleOf(tasks, func(f Flip) float64 { return f.Base.share() })),
		New:    stats.Mean(sampleOf(tasks, func(f Flip) float64 { return f.New.share() })),
		Change: stats.Paired(sampleOf(tasks, Flip.change)),
	}
}
