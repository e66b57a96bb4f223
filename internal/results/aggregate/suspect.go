package aggregate

import (
	"cmp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// leastWitnesses is how many agents must fail a task: one's failure is its own.
const leastWitnesses = 2

// suspicion gathers, agent by agent, what a run says against each task's gold.
// It goes by strict, since an exact match scores 1 even if gold's answer is wrong.
type suspicion struct {
	plan   *plan
	agents map[string]*vakrav1.AgentSpec // those whose failures are evidence
	tasks  []doubt                       // as in plan.tasks
	// witnesses counts the agents with a score, and goldRan says whether gold has one.
	witnesses int
	goldRan   bool
}

type doubt struct {
	agents, episodes   int
	passed, goldFailed bool
}

func broken(g *results.Gold) bool {
	return g != nil && slices.ContainsFunc(g.Steps, func(step results.GoldStep) bool { return !step.OK })
}

func newSuspicion(spec *vakrav1.RunSpec, p *plan) *suspicion {
	s := &suspicion{plan: p, agents: map[string]*vakrav1.AgentSpec{}, tasks: make([]doubt, len(p.tasks))}
	for _, agent := range spec.GetAgents() {
		if results.ExperimentOf(spec, agent) == nil {
			s.agents[agent.GetName()] = agent
		}
	}
	return s
}

func (s *suspicion) add(name string, t *tally) {
	// Gold is replayed for every episode, so this needs no witness.
	for i, task := range t.tasks {
		s.tasks[i].goldFailed = s.tasks[i].goldFailed || task.brokenGold
	}
	agent, ok := s.agents[name]
	if !ok || !slices.ContainsFunc(t.tasks, func(task taskTally) bool { return task.scored > 0 }) {
		return
	}
	isGold := agent.GetGold() != nil
	if isGold {
		s.goldRan = true
	} else {
		s.witnesses++
	}
	for i, task := range t.tasks {
		switch d := &s.tasks[i]; {
		case task.strict > 0:
			// Gold agrees with itself even when it answers another question.
			d.passed = d.passed || !isGold
		case task.scored > 0:
			d.agents++
			d.episodes += task.scored
			d.goldFailed = d.goldFailed || isGold
		}
	}
}

// suspects is nil if the run cannot tell.
func (s *suspicion) suspects() []results.SuspectTask {
	var suspects []results.SuspectTask
	if s.goldRan || s.witnesses >= leastWitnesses {
		suspects = []results.SuspectTask{}
	}
	for key, i := range s.plan.index {
		d, reason := s.tasks[i], results.EveryAgentFails
		if d.goldFailed {
			reason = results.GoldFails
		} else if d.passed || d.agents < leastWitnesses {
			continue
		}
		suspects = append(suspects, results.SuspectTask{Capability: key.capability, Domain: key.domain, Task: key.id, Reason: reason, Agents: d.agents, Episodes: d.episodes})
	}
	slices.SortFunc(suspects, func(a, b results.SuspectTask) int {
		return cmp.Or(cmp.Compare(a.Capability, b.Capability), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Task, b.Task))
	})
	return suspects
}
