package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	goldFails       = "gold_fails"
	everyAgentFails = "every_agent_fails"

	// leastWitnesses is how many agents must fail a task: one's failure is its own.
	leastWitnesses  = 2
	suspectsPrinted = 5
)

// SuspectTask is a task whose gold deserves a look.
type SuspectTask struct {
	Capability int32  `json:"capability"`
	Domain     string `json:"domain"`
	Task       string `json:"task"`
	// Reason is "gold_fails" if one of gold's calls gives an error or the gold
	// agent fails, and otherwise "every_agent_fails".
	Reason string `json:"reason"`
	// Agents and Episodes count the evidence, all of it failures.
	Agents   int `json:"agents"`
	Episodes int `json:"episodes"`
}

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

func (g *Gold) broken() bool {
	return g != nil && slices.ContainsFunc(g.Steps, func(step GoldStep) bool { return !step.OK })
}

func newSuspicion(spec *vakrav1.RunSpec, p *plan) *suspicion {
	s := &suspicion{plan: p, agents: map[string]*vakrav1.AgentSpec{}, tasks: make([]doubt, len(p.tasks))}
	for _, agent := range spec.GetAgents() {
		if spec.GetRepair() == nil && agent.GetToolFaults() == nil {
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
func (s *suspicion) suspects() []SuspectTask {
	var suspects []SuspectTask
	if s.goldRan || s.witnesses >= leastWitnesses {
		suspects = []SuspectTask{}
	}
	for key, i := range s.plan.index {
		switch d := s.tasks[i]; {
		case d.goldFailed:
			suspects = append(suspects, SuspectTask{key.capability, key.domain, key.id, goldFails, d.agents, d.episodes})
		case !d.passed && d.agents >= leastWitnesses:
			suspects = append(suspects, SuspectTask{key.capability, key.domain, key.id, everyAgentFails, d.agents, d.episodes})
		}
	}
	slices.SortFunc(suspects, func(a, b SuspectTask) int {
		return cmp.Or(cmp.Compare(a.Capability, b.Capability), cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Task, b.Task))
	})
	return suspects
}

// describeSuspects names the first few of each reason.
func describeSuspects(suspects []SuspectTask) (text string) {
	for _, kind := range []struct{ reason, format string }{
		{goldFails, "Suspect gold: gold itself fails %s: %s."},
		{everyAgentFails, "Suspect gold, or just hard: every agent under test fails %s: %s."},
	} {
		var names []string
		for _, s := range suspects {
			if s.Reason == kind.reason {
				names = append(names, fmt.Sprintf("%d/%s/%s", s.Capability, s.Domain, s.Task))
			}
		}
		n := len(names)
		if n > suspectsPrinted {
			names = append(names[:suspectsPrinted], fmt.Sprintf("and %d more in %s", n-suspectsPrinted, summaryFile))
		}
		if n > 0 {
			text += Paragraph("", fmt.Sprintf(kind.format, plural(n, "task"), strings.Join(names, ", ")))
		}
	}
	return text
}
