package results

import (
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results/stats"
)

// PassK is how an agent does when each task is tried K times, by score.
type PassK struct {
	K int `json:"k"`
	// Tasks is how many had at least K scored epochs. The rates cover those.
	Tasks int `json:"tasks"`
	// Any is pass@k, the chance that one of K tries passes, and All is pass^k,
	// the chance that all do. They are nil if a capability has no such task.
	Any *Estimate `json:"pass_at_k"`
	All *Estimate `json:"pass_hat_k"`
	// The bounds are nil unless an episode with gold lacks its score.
	AnyBounds *Bounds `json:"pass_at_k_bounds"`
	AllBounds *Bounds `json:"pass_hat_k_bounds"`
}

func passK(tasks []goldTask, epochs int) []PassK {
	if epochs == 1 || len(tasks) == 0 {
		return nil
	}
	entries := make([]PassK, epochs)
	for i := range entries {
		k := i + 1
		some, all := rateAt(k, stats.PassAny, tasks, epochs), rateAt(k, stats.PassAll, tasks, epochs)
		entries[i] = PassK{K: k, Tasks: len(some.scored), Any: some.estimate(), All: all.estimate(), AnyBounds: some.bounds(), AllBounds: all.bounds()}
	}
	return entries
}

func rateAt(k int, estimator func(passed, tries, k int) float64, tasks []goldTask, epochs int) (r rate) {
	for _, t := range tasks {
		r.add(t.task, t.passed, t.scored, epochs, func(passed, tries int) (float64, bool) {
			if tries < k {
				return 0, false
			}
			return estimator(passed, tries, k), true
		})
	}
	return r
}

// describePassK is a table for the greatest k, or empty if tasks were not repeated.
func describePassK(agents []AgentSummary) string {
	agents = slices.DeleteFunc(slices.Clone(agents), func(a AgentSummary) bool { return a.Overall.PassK == nil })
	if len(agents) == 0 {
		return ""
	}
	k := len(agents[0].Overall.PassK)
	rows := [][]string{{"AGENT", "ONE TRY", fmt.Sprintf("ANY OF %d (pass@%[1]d)", k), fmt.Sprintf("ALL OF %d (pass^%[1]d)", k)}}
	for _, agent := range agents {
		f := agent.Overall
		last := f.PassK[k-1]
		rows = append(rows, []string{agent.Agent, rateCell(f.Score, f.ScoreBounds), intervalCell(last.Any, last.AnyBounds), intervalCell(last.All, last.AllBounds)})
	}
	return Table(rows) + "\n"
}
