package results

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// Unpredicted counts the scored episodes whose tasks the agent, a submission, lacks.
func (a AgentSummary) Unpredicted() int { return a.Overall.Failures[diagnose.NoPrediction] }

// DescribeUnpredicted says what those do to its score.
func (a AgentSummary) DescribeUnpredicted() string {
	return fmt.Sprintf("Tasks are missing from the submission %s: it has no prediction for %d of %s. They count as unanswered, as on VAKRA's leaderboard; "+
		"select only its tasks, as with --domain, to score what it covers.", a.Agent, a.Unpredicted(), plain.Count(a.Overall.Coverage.Scored, "scored episode"))
}
