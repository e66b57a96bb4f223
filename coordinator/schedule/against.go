package schedule

import (
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// course is the order of an agent that is held against a base. Tasks count in that order
// alone, so where it stops follows from its verdicts, and nothing about it is stored.
type course struct {
	*runspec.Pairing
	tasks  []int  // into the run's, in the order of play
	wanted []bool // as in the run's tasks
}

// setCourse leaves a new agent only the tasks that its base has scored, if it has one.
func (a *agent) setCourse() {
	r, pairing := a.run, runspec.NewPairing(a.run.spec, a.spec.GetName())
	if pairing == nil {
		return
	}
	c := &course{Pairing: pairing, wanted: make([]bool, len(r.tasks))}
	for place, task := range pairing.Tasks {
		t := r.taskIndex[taskKey{task.Capability, task.Domain, pairing.Refs[place].GetId()}]
		c.tasks, c.wanted[t] = append(c.tasks, t), true
	}
	a.course = c
	a.skipUnwanted()
}

// skips reports whether an episode that would go to a state is left out instead.
func (a *agent) skips(episode int, to state) bool {
	return a.course != nil && (to == pending || to == hole) && !a.course.wanted[episode%len(a.run.tasks)]
}

func (a *agent) skipUnwanted() {
	for i, e := range a.episodes {
		if a.skips(i, e.state) {
			a.move(i, skipped)
		}
	}
}

// advance counts the tasks that are next and have ended, and stops the agent once that shows
// something. What is in flight goes on, since it is paid for, but gets no further attempt.
func (a *agent) advance() {
	c := a.course
	if c == nil || !c.Open() {
		return
	}
	for c.Open() {
		var tally runspec.Tally
		for i := c.tasks[c.Added()]; i < len(a.episodes); i += len(a.run.tasks) {
			switch e := a.episodes[i]; e.state {
			case hole, unjudged:
			case passed, failed:
				tally.Scored++
				tally.Passed[0] += oneIf(e.state == passed)
				tally.Passed[1] += oneIf(e.strict)
			default:
				return
			}
		}
		c.Count(tally)
	}
	for _, t := range c.tasks[c.Added():] {
		c.wanted[t] = false
	}
	a.skipUnwanted()
}

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// nextInCourse is the first episode that waits and is no suspect, or -1. It looks only a little
// past the count, or one slow episode would have all the rest played before it could stop them.
func (a *agent) nextInCourse() int {
	c, r := a.course, a.run
	epochs := int(r.spec.GetEpochs())
	ahead := (int(r.spec.GetConcurrency())+epochs-1)/epochs + c.Added()/8
	for _, t := range c.tasks[c.Added():min(c.Added()+ahead, len(c.tasks))] {
		for i := t; i < len(a.episodes); i += len(r.tasks) {
			switch e := &a.episodes[i]; {
			case e.state != pending || e.suspect:
			case r.deadly[r.tasks[t].TaskRef]:
				e.suspect = true
				a.enqueue(i)
			default:
				return i
			}
		}
	}
	return -1
}

func (a *agent) standing() *vakrav1.Standing {
	if a.course == nil {
		return nil
	}
	return &vakrav1.Standing{Counted: int32(a.course.Added()), Shown: string(a.course.Shown()), Skipped: a.counts[skipped]}
}
