package aggregate

import (
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

// estimateOf is nil for no tasks.
func estimateOf(tasks []stats.Task) *results.Estimate {
	if len(tasks) == 0 {
		return nil
	}
	return new(results.Estimate(stats.Rate(tasks)))
}

// rate gathers one pass rate over tasks with gold.
type rate struct {
	// scored has the tasks that give a value. The other two have every task, with
	// its holes filled by failures and by passes.
	scored, lower, upper []stats.Task
	open                 bool
}

// measure is a task's value, if it passed in some of its tries. It reports false
// if the tries are too few.
type measure func(passed, tries int) (float64, bool)

func meanOfTries(passed, tries int) (float64, bool) {
	return float64(passed) / float64(max(1, tries)), tries > 0
}

// add counts a task of which scored epochs have a score, passed of them 1.
func (r *rate) add(task stats.Task, passed, scored, epochs int, value measure) {
	var known bool
	if task.Value, known = value(passed, scored); known {
		r.scored = append(r.scored, task)
	}
	task.Value, _ = value(passed, epochs)
	r.lower = append(r.lower, task)
	task.Value, _ = value(passed+epochs-scored, epochs)
	r.upper = append(r.upper, task)
	r.open = r.open || scored < epochs
}

// estimate is nil if nothing was scored, or if a capability with gold is wholly
// unscored: the mean of the rest is another quantity.
func (r rate) estimate() *results.Estimate {
	capability := func(t stats.Task) int32 { return t.Capability }
	if distinct(r.scored, capability) < distinct(r.lower, capability) {
		return nil
	}
	return estimateOf(r.scored)
}

// bounds is nil if there are no holes.
func (r rate) bounds() *results.Bounds {
	if !r.open {
		return nil
	}
	return &results.Bounds{Lower: stats.Mean(r.lower), Upper: stats.Mean(r.upper)}
}

func (r rate) domains() int {
	return distinct(r.scored, func(t stats.Task) string { return t.Domain })
}

func distinct[K comparable](tasks []stats.Task, key func(stats.Task) K) int {
	seen := map[K]bool{}
	for _, task := range tasks {
		seen[key(task)] = true
	}
	return len(seen)
}
