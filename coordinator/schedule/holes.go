package schedule

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const cancelledReason = "the run was cancelled"

// GiveUp turns all that is left of a known run into holes.
func (s *Scheduler) GiveUp(name, reason string) {
	r := s.runs[name]
	r.judgeHalted = cmp.Or(r.judgeHalted, reason)
	for _, a := range r.agents {
		a.halted = cmp.Or(a.halted, reason)
	}
}

// Cancel ends a known run and voids its claims. Its results are still judged if
// that costs nothing.
func (s *Scheduler) Cancel(name string) {
	r := s.runs[name]
	for _, c := range s.claimsWhere(func(c *Claim) bool { return c.agent.run == r }) {
		s.abandon(c, cancelledReason)
	}
	judgeHalted := r.judgeHalted
	s.GiveUp(name, cancelledReason)
	if r.cancelled = true; score.IsRules(r.spec.GetJudge().GetName()) {
		r.judgeHalted = judgeHalted
	}
}

// Live reports whether the run with this id is known and was not cancelled.
func (s *Scheduler) Live(id string) bool {
	for _, r := range s.runs {
		if r.spec.GetId() == id {
			return !r.cancelled
		}
	}
	return false
}

// Holes returns what a known run has given up on.
func (s *Scheduler) Holes(name string) *vakrav1.Holes {
	r := s.runs[name]
	holes := &vakrav1.Holes{Agents: map[string]string{}, Judge: r.judgeHalted}
	for _, a := range r.agents {
		if a.halted != "" {
			holes.Agents[a.spec.GetName()] = a.halted
		}
		for _, i := range slices.Sorted(maps.Keys(a.reasons)) {
			switch fault := (&vakrav1.Fault{Key: a.key(i), Reason: a.reasons[i], Cause: a.causes[i]}); a.episodes[i].state {
			case hole:
				holes.Episodes = append(holes.Episodes, fault)
			case unjudged:
				holes.Unjudged = append(holes.Unjudged, fault)
			}
		}
	}
	return holes
}

// Restore gives up again on what [Scheduler.Holes] returned, in a run that was
// just loaded and replayed. A hole that has been filled since stays filled.
func (s *Scheduler) Restore(name string, holes *vakrav1.Holes) {
	r := s.runs[name]
	r.judgeHalted = holes.GetJudge()
	for _, a := range r.agents {
		a.halted = cmp.Or(holes.GetAgents()[a.spec.GetName()], a.halted)
		a.trouble = cmp.Or(holes.GetAgents()[a.spec.GetName()], r.judgeHalted)
	}
	restore := func(faults []*vakrav1.Fault, from, to state) {
		for _, fault := range faults {
			if a, i := r.find(fault.GetKey()); a != nil && a.episodes[i].state == from {
				a.move(i, to)
				a.reasons[i], a.causes[i], a.trouble = fault.GetReason(), fault.GetCause(), cmp.Or(a.trouble, fault.GetReason())
			}
		}
	}
	restore(holes.GetEpisodes(), pending, hole)
	restore(holes.GetUnjudged(), played, unjudged)
}
