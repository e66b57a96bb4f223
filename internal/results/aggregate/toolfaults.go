package aggregate

import (
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var faultKinds = [...]string{"timeout", "error", "cut"}

// faultTally gathers a [results.FaultSummary] for each agent with tool faults.
type faultTally struct {
	plan    *plan
	faulted []*vakrav1.AgentSpec
	// sides has those agents and their clean ones, by name.
	sides map[string]*side
}

// side is one agent's part in a comparison.
type side struct {
	outcomes []outcome // by task, then epoch
	calls    int
	kinds    [len(faultKinds)]results.FaultKind
}

// outcome is kept small: a sweep has up to a million.
type outcome struct {
	scored        bool
	score, strict uint8
	met           [len(faultKinds)]bool
}

func newFaultTally(spec *vakrav1.RunSpec, p *plan) *faultTally {
	t := &faultTally{plan: p, sides: map[string]*side{}}
	for _, agent := range spec.GetAgents() {
		if agent.GetToolFaults() != nil {
			t.faulted = append(t.faulted, agent)
			t.sides[agent.GetName()] = &side{outcomes: make([]outcome, p.episodes())}
			t.sides[agent.GetCleanAgent()] = &side{outcomes: make([]outcome, p.episodes())}
		}
	}
	return t
}

func (t *faultTally) add(task int, e *results.Episode) {
	s := t.sides[e.Agent]
	if s == nil {
		return
	}
	o := &s.outcomes[task*t.plan.epochs+int(e.Epoch)-1]
	if e.Score != nil {
		o.scored, o.score, o.strict = true, uint8(*e.Score), uint8(*e.Strict)
	}
	s.calls += len(e.Calls)
	for i, call := range e.Calls {
		if k := slices.Index(faultKinds[:], call.ToolFault); k >= 0 {
			retried, mended := sequel(call, e.Calls[i+1:])
			o.met[k] = true
			s.kinds[k].Injected++
			s.kinds[k].Retried += oneIf(retried)
			s.kinds[k].Mended += oneIf(mended)
		}
	}
}

// sequel says whether a call was made again, and whether it then went through whole.
func sequel(call results.Call, later []results.Call) (retried, mended bool) {
	arguments := canonical(call)
	for _, next := range later {
		if next.Name == call.Name && canonical(next) == arguments {
			if retried = true; next.OK && next.ToolFault == "" {
				return true, true
			}
		}
	}
	return retried, false
}

// canonical gives a call's arguments whatever their order and spacing.
func canonical(call results.Call) string {
	parsed, err := pyjson.Parse(string(call.Arguments))
	if err != nil {
		return string(call.Arguments)
	}
	return pyjson.DumpsCanonical(parsed)
}

func (t *faultTally) summarize() []results.FaultSummary {
	summaries := []results.FaultSummary{}
	for _, agent := range t.faulted {
		clean, faulted := t.sides[agent.GetCleanAgent()], t.sides[agent.GetName()]
		summary := results.FaultSummary{
			Agent: agent.GetName(), CleanAgent: agent.GetCleanAgent(), Calls: faulted.calls,
			Score:    t.effect(clean, faulted, func(o outcome) uint8 { return o.score }),
			Strict:   t.effect(clean, faulted, func(o outcome) uint8 { return o.strict }),
			Recovery: t.recovery(clean, faulted, func(o outcome) bool { return slices.Contains(o.met[:], true) }),
		}
		for k, kind := range faulted.kinds {
			kind.Kind, kind.Recovery = faultKinds[k], t.recovery(clean, faulted, func(o outcome) bool { return o.met[k] })
			summary.Kinds = append(summary.Kinds, kind)
		}
		summaries = append(summaries, summary)
	}
	return summaries
}

func (t *faultTally) recovery(clean, faulted *side, met func(outcome) bool) results.Share {
	var recovered shareTally
	for i, o := range faulted.outcomes {
		if task := i / t.plan.epochs; o.scored && met(o) && clean.outcomes[i].strict == 1 {
			recovered.add(task, t.plan.tasks[task].domain, t.plan.tasks[task].standsFor, int(o.strict))
		}
	}
	return recovered.share()
}

// effect weighs tasks as the leaderboard does, so without holes Clean is the
// clean agent's own figure.
func (t *faultTally) effect(clean, faulted *side, points func(outcome) uint8) *results.FaultEffect {
	mean := func(s *side, task int) (float64, bool) {
		var sum, scored float64
		for _, o := range s.outcomes[task*t.plan.epochs:][:t.plan.epochs] {
			if o.scored {
				sum, scored = sum+float64(points(o)), scored+1
			}
		}
		return sum / max(1, scored), scored > 0
	}
	var before, after, changes []stats.Task
	for i, task := range t.plan.tasks {
		was, hasClean := mean(clean, i)
		is, hasFaulted := mean(faulted, i)
		if hasClean && hasFaulted {
			with := func(value float64) stats.Task {
				return stats.Task{Capability: task.capability, Domain: task.domain, Weight: task.weight, Value: value}
			}
			before, after, changes = append(before, with(was)), append(after, with(is)), append(changes, with(is-was))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	change := stats.Paired(changes)
	return &results.FaultEffect{
		Tasks: len(changes), Clean: stats.Mean(before), Faulted: stats.Mean(after),
		Change: results.Estimate{Value: change.Value, Low: change.ByTask.Low, High: change.ByTask.High}, P: change.ByTask.P,
	}
}
