package aggregate

import (
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// settle takes what only the run's status knows: the pauses, and all that was
// paid, which includes attempts that left no record and judges since replaced.
func settle(s *results.Summary, status *vakrav1.RunStatus) {
	var total int64
	for i := range s.Agents {
		agent := &s.Agents[i]
		progress := progressOf(status, agent.Agent)
		if !agent.Overall.Complete {
			agent.Paused = results.TextOrNil(progress.GetPaused())
			for j, r := range agent.HoleReasons {
				agent.HoleReasons[j].IsPause = agent.Paused != nil && r.Reason == brief(*agent.Paused)
			}
		}
		usage := agent.Overall.Usage
		own, judge := usage.Agent.UnpricedCalls+usage.Faults.UnpricedCalls, usage.Judge.UnpricedCalls
		agent.Spent, agent.JudgeSpent = paid(progress.GetAgentNanos(), own), paid(progress.GetJudgeNanos(), judge)
		total += progress.GetAgentNanos() + progress.GetJudgeNanos()
		s.UnpricedCalls += own + judge
	}
	s.Spent = paid(total, s.UnpricedCalls)
}

// progressOf is nil for an agent that status lacks.
func progressOf(status *vakrav1.RunStatus, agent string) *vakrav1.AgentProgress {
	for _, progress := range status.GetAgents() {
		if progress.GetAgent() == agent {
			return progress
		}
	}
	return nil
}

// paid is nil where calls were made and none had a price, since they were not free.
func paid(nanos, unpricedCalls int64) *float64 {
	if nanos == 0 && unpricedCalls > 0 {
		return nil
	}
	return new(usd.Dollars(nanos))
}
