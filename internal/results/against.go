package results

import "github.com/vakra-cluster/vakra/internal/results/stats"

// Against is what holding an agent against a base has shown.
type Against struct {
	// Out and Agent name the base, and Digest is that of its scores.
	Out       string `json:"out"`
	Agent     string `json:"agent"`
	Digest    string `json:"digest"`
	BaseHoles int    `json:"base_holes"`
	// Margin is from 0 to 1.
	Margin float64 `json:"margin"`
	// Verdict is "worse", "better", "within", [Unclear] or [Undecided].
	Verdict string `json:"verdict"`
	// Early says that the confidence sequence gave it, and not the gate's test of all tasks.
	Early bool `json:"early"`
	// Tasks are the run's that the base has scored. The verdict rests on the first Counted,
	// in which CountedHoles episodes had no score.
	Tasks        int `json:"tasks"`
	Counted      int `json:"counted_tasks"`
	CountedHoles int `json:"counted_holes"`
	// These episodes were not played, and are in no other count: they came after the stop, or the base lacks their task.
	Saved    int `json:"saved_episodes"`
	Unpaired int `json:"unpaired_episodes"`
	// SavedUSD is an estimate from those that were played, or nil if they cost nothing.
	SavedUSD *float64 `json:"saved_usd"`
	// Metrics is empty while the verdict is [Undecided].
	Metrics []AgainstMetric `json:"metrics"`
}

// The verdicts besides those of [stats.Shown]. An agent is undecided if it has yet to finish.
const (
	Unclear   = "unclear"
	Undecided = "undecided"
)

// AgainstMetric is the agent's "score" or "strict" less the base's.
type AgainstMetric struct {
	Metric  string  `json:"metric"`
	Verdict string  `json:"verdict"`
	Change  float64 `json:"change"`
	// Test has a p-value that is adjusted for the metrics and the agents.
	stats.Test
}

// StoppedEarly reports whether the agent's figures are of a sample whose end its own results chose.
func (a AgentSummary) StoppedEarly() bool { return a.Against != nil && a.Against.Saved > 0 }

// Skipped counts the run's episodes that the agent did not need to play.
func (a AgentSummary) Skipped() int {
	if a.Against == nil {
		return 0
	}
	return a.Against.Saved + a.Against.Unpaired
}
