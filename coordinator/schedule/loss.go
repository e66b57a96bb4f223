package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// MaxKills is how often an executor may die under a lone episode before the
	// episode is set aside. Once could be chance.
	MaxKills = 2
	// MaxLosses ends the retries of an episode that harms something else, such as
	// its gateway.
	MaxLosses = 20
	// suspectAfter is how many executors an episode may outlive before it is a
	// suspect with no other evidence, as when it stalls them.
	suspectAfter = 3
	// holdFor is how long an executor is kept free of new work after a suspect last
	// asked for it. Should its agent stop asking, the executor is not lost to the rest.
	holdFor = 2 * time.Second
)

// loss is how an attempt was lost.
type loss int

const (
	bystander    loss = iota // the episode cannot have caused it
	withExecutor             // its executor left etcd, for all that is known by itself
	midCall                  // its executor died while working for it
)

// Lose frees a claim whose executor could no longer be reached, at no cost to the
// episode's attempts. A claim that is already void is ignored.
//
// A suspect is an episode that the executor was working for at that moment. It is
// played again alone, after the rest of its agent's episodes, so that it can take
// none of them down. If executors die under it there too, it becomes a hole, and
// the run's other episodes of that task are played alone from the start.
func (s *Scheduler) Lose(id, reason string, suspect bool, now time.Time) {
	c := s.claims[id]
	if c == nil {
		return
	}
	c.executor.restUntil = now.Add(restAfterRefusal)
	how := bystander
	if suspect && !c.executor.draining {
		how = midCall
	}
	s.lose(c, how, cmp.Or(reason, noReason))
}

// TakeBack is [Scheduler.Lose] for a claim whose agent was gone before it had the task.
// Its executor is sound, and goes on taking work.
func (s *Scheduler) TakeBack(id, reason string) {
	if c := s.claims[id]; c != nil {
		s.lose(c, bystander, cmp.Or(reason, noReason))
	}
}

func (s *Scheduler) lose(c *Claim, how loss, reason string) {
	if !c.begun {
		s.free(c, reason)
		return
	}
	r, e := c.agent.run, &c.agent.episodes[c.episode]
	task := r.task(c.episode).TaskRef
	e.attempts -= min(e.attempts, 1) // a claim that outlived a load was not counted
	e.lost++
	if how != bystander {
		if e.outlived++; c.executor.lone == c {
			e.kills++
		}
		e.suspect = e.suspect || how == midCall || e.outlived >= suspectAfter
	}
	switch {
	case e.kills >= MaxKills, e.kills > 0 && r.deadly[task]:
		r.deadly[task] = true
		s.abandon(c, "set aside: it kills its executor even when played alone ("+reason+")")
	case e.lost >= MaxLosses:
		s.abandon(c, fmt.Sprintf("lost %d times with a part of the cluster (%s)", e.lost, reason))
	default:
		c.begun = false // so that its executor is not held against it
		s.free(c, reason)
	}
}

// nextAlone takes a suspect for an empty executor, once its agent has nothing else
// to begin. If none is empty, one is left to run empty.
func (s *Scheduler) nextAlone(a *agent, now time.Time) (int, *executor) {
	a.suspects = slices.DeleteFunc(a.suspects, func(i int32) bool { return a.episodes[i].state != pending })
	if len(a.suspects) == 0 || a.course == nil && len(a.suspects) < int(a.counts[pending]) || a.course != nil && a.nextInCourse() >= 0 {
		return 0, nil
	}
	i := int(a.suspects[0])
	shard := a.run.task(i).shard
	allows := a.run.allowsServers(shard)
	if allows != nil && !slices.ContainsFunc(s.executors, allows) {
		allows = nil // the executor's refusal becomes the reason for its hole
	}
	var best *executor
	for _, e := range s.executors {
		if e.usable(now) && (allows == nil || allows(e)) && (best == nil || e.soonerEmpty(best, now)) {
			best = e
		}
	}
	switch {
	case best == nil:
		return 0, nil
	case best.load == 0:
		for _, e := range s.executors {
			e.heldUntil = time.Time{} // other suspects ask again
		}
		a.suspects = a.suspects[1:]
		return i, a.run.settle(shard, best)
	case !slices.ContainsFunc(s.executors, func(e *executor) bool { return e.lone != nil }):
		best.heldUntil = now.Add(holdFor)
	}
	return 0, nil
}

// soonerEmpty prefers an executor that is already held, so that only one is.
func (e *executor) soonerEmpty(other *executor, now time.Time) bool {
	if held := now.Before(e.heldUntil); e.load > 0 && other.load > 0 && held != now.Before(other.heldUntil) {
		return held
	}
	return e.load < other.load
}
