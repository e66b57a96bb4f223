package schedule

import (
	"cmp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Judgement is one result to put before a judge.
type Judgement struct {
	Key   *vakrav1.EpisodeKey
	Judge *vakrav1.JudgeSpec
}

// judges reports whether results are being judged. A pause stops only a judge that
// costs money, so that what finishes as a run is interrupted still gets its score.
func (r *run) judges() bool {
	return r.judgeHalted == "" && (!r.paused || score.IsRules(r.spec.GetJudge().GetName()))
}

// Settling reports whether a known run has work under way that even a pause lets finish.
func (s *Scheduler) Settling(name string) bool {
	r := s.runs[name]
	return slices.ContainsFunc(r.agents, func(a *agent) bool {
		return a.counts[claimed]+a.counts[judging] > 0 || r.judges() && a.counts[played] > 0
	})
}

// NextJudgements hands out the results that can be judged now, at most a run's
// concurrency at a time. The rules have no model to spare, so they get that for each
// agent, and keep up with the play. Each must end in Judged or JudgeFailed.
func (s *Scheduler) NextJudgements() []Judgement {
	if !s.anyGateway() {
		return nil
	}
	var next []Judgement
	for _, r := range s.runs {
		if !r.judges() || len(r.toJudge) == 0 {
			continue
		}
		room := r.spec.GetConcurrency()
		if score.IsRules(r.spec.GetJudge().GetName()) {
			room *= int32(len(r.agents))
		}
		for _, a := range r.agents {
			room -= a.counts[judging]
		}
		for ; room > 0 && len(r.toJudge) > 0; r.toJudge = r.toJudge[1:] {
			if a, i := r.toJudge[0].agent, r.toJudge[0].episode; a.episodes[i].state == played {
				a.move(i, judging)
				next, room = append(next, Judgement{a.key(i), r.spec.GetJudge()}), room-1
			}
		}
	}
	return next
}

// keepJudging takes over the judgements that are under way, or they would be paid for twice.
func (r *run) keepJudging(old *run) {
	if old.spec.GetJudge().GetName() != r.spec.GetJudge().GetName() {
		return
	}
	for _, was := range old.agents {
		for i := 0; i < len(was.episodes) && was.counts[judging] > 0; i++ {
			if was.episodes[i].state == judging {
				a, i := r.find(was.key(i))
				a.move(i, judging)
			}
		}
	}
}

// Judged records a committed verdict. One from another judge than the run's is ignored.
func (s *Scheduler) Judged(key *vakrav1.EpisodeKey, judge string, pass, strict bool) {
	a, i := s.find(key)
	if a == nil || judge != a.run.spec.GetJudge().GetName() {
		return
	}
	switch state := a.episodes[i].state; {
	case state != played && state != judging && state != unjudged:
	case pass:
		a.episodes[i].strict = strict
		a.move(i, passed)
	default:
		a.move(i, failed)
	}
}

// JudgeFault is what kept a judgement from ending in a verdict.
type JudgeFault int

// The faults differ in what they cost.
const (
	// Unreachable means that no gateway took the result. It costs no attempt.
	Unreachable JudgeFault = iota
	// Unanswered means that the judge failed on this result.
	Unanswered
	// Down means that the judge will fail on every result, so judging stops.
	Down
)

// JudgeFailed puts a result back in the queue, or gives up on judging it.
func (s *Scheduler) JudgeFailed(j Judgement, fault JudgeFault, reason string) {
	a, i := s.find(j.Key)
	if a == nil || a.run.spec.GetJudge().GetName() != j.Judge.GetName() || a.episodes[i].state != judging {
		return // the run was given another judge meanwhile
	}
	reason = cmp.Or(reason, noReason)
	a.trouble = reason
	switch fault {
	case Unanswered:
		a.episodes[i].attempts++
	case Down:
		a.run.judgeHalted = reason
		for _, other := range a.run.agents {
			if other.course != nil { // it goes on only by verdicts
				other.halted = cmp.Or(other.halted, reason)
			}
		}
	}
	if a.episodes[i].attempts >= MaxJudgeAttempts {
		a.move(i, unjudged)
		a.reasons[i] = reason
		return
	}
	a.move(i, played)
	a.run.toJudge = append(a.run.toJudge, episodeRef{a, i})
}
