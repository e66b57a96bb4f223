package aggregate

import (
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

func passK(tasks []goldTask, epochs int) []results.PassK {
	if epochs == 1 || len(tasks) == 0 {
		return nil
	}
	entries := make([]results.PassK, epochs)
	for i := range entries {
		k := i + 1
		some, all := rateAt(k, stats.PassAny, tasks, epochs), rateAt(k, stats.PassAll, tasks, epochs)
		entries[i] = results.PassK{K: k, Tasks: len(some.scored), Any: some.estimate(), All: all.estimate(), AnyBounds: some.bounds(), AllBounds: all.bounds()}
	}
	return entries
}

func rateAt(k int, estimator func(passed, tries, k int) float64, tasks []goldTask, epochs int) (r rate) {
	for _, t := range tasks {
		if t.skipped > 0 { // a stop cut its epochs short
			continue
		}
		r.add(t.task, t.passed, t.scored, epochs, func(passed, tries int) (float64, bool) {
			if tries < k {
				return 0, false
			}
			return estimator(passed, tries, k), true
		})
	}
	return r
}
