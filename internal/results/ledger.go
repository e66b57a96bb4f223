package results

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/text/usd"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// settle takes what only the run's status knows: the pauses, and all that was
// paid, which includes attempts that left no record and judges since replaced.
func (s *Summary) settle(status *vakrav1.RunStatus) {
	var total int64
	for i := range s.Agents {
		agent := &s.Agents[i]
		progress := progressOf(status, agent.Agent)
		if !agent.Overall.Complete {
			agent.Paused = textOrNil(progress.GetPaused())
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

// BudgetSpent reports whether the run has a budget, and has reached it.
func (s *Summary) BudgetSpent() bool {
	return s.Budget != nil && s.Spent != nil && *s.Spent >= *s.Budget
}

// describeSpend is empty for a run that has neither paid nor a budget.
func (s *Summary) describeSpend() string {
	if orZero(s.Spent) == 0 && s.Budget == nil {
		return ""
	}
	text := "Spent " + usd.Format(orZero(s.Spent))
	if s.Budget != nil {
		text += " of a budget of " + usd.Format(*s.Budget)
	}
	var judging float64
	var estimated int64
	for _, agent := range s.Agents {
		usage := agent.Overall.Usage
		judging += orZero(agent.JudgeSpent)
		estimated += usage.Agent.EstimatedCalls + usage.Faults.EstimatedCalls + usage.Judge.EstimatedCalls
	}
	if judging > 0 {
		text += ", including " + usd.Format(judging) + " on judging"
	}
	if estimated > 0 {
		text += fmt.Sprintf(". That is an estimate, since the server counted no tokens for %s", plural(int(estimated), "call"))
	}
	if s.UnpricedCalls > 0 {
		text += fmt.Sprintf(". That leaves out %s with no price", plural(int(s.UnpricedCalls), "call"))
	}
	return text + "."
}

func costCell(u Usage) string {
	switch {
	case u.UnpricedCalls > 0:
		return "no price"
	case u.ModelCalls == 0 && u.CostNanos == 0:
		return "-"
	case u.EstimatedCalls > 0:
		return "~" + usd.FormatNanos(u.CostNanos)
	}
	return usd.FormatNanos(u.CostNanos)
}
