// Package schedule decides which episode is played or judged next, and where.
//
//	           claim             result              verdict
//	pending ---------> claimed ---------> played -----------> judged
//	   ^                  |                  |  (no gold: it ends here)
//	   +------ fault -----+                  |
//	                      | last attempt, or | last attempt
//	                      | the agent's word |
//	                      v                  v
//	                    hole             unjudged
//
// A result is taken in any state before played, whichever claim it came from.
// Loading a run again reopens its holes and unjudged episodes. An attempt that is
// lost with a part of the cluster is not counted; see [Scheduler.Lose].
//
// The package does no I/O and reads no clock. Callers pass the time in, and
// report a result or verdict only once it is committed. A [Scheduler] is not
// safe for concurrent use.
package schedule

import (
	"slices"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// MaxAttempts is how often an episode is begun before it becomes a hole.
	MaxAttempts = 3
	// MaxJudgeAttempts is lower: at temperature 0, an unreadable reply comes again.
	MaxJudgeAttempts = 2
	// BeginWithin is how long a claim lasts if no stream follows.
	BeginWithin = 30 * time.Second
	// restAfterRefusal spares an executor that could not be reached. A dead one
	// stays in etcd until its lease runs out.
	restAfterRefusal = time.Second
)

// noReason stands in for an empty reason, which would read as no fault at all.
const noReason = "no reason was given"

// Scheduler holds the state of all runs.
type Scheduler struct {
	newID     func() string
	runs      map[string]*run
	agents    []*agent // of all runs, in the order that they take turns
	turn      int
	executors []*executor     // by id, so that placement is repeatable
	gateways  map[string]bool // by id, whether it takes work
	claims    map[string]*Claim
	// strayQueue is the last that a remote agent asked for and no run had.
	strayQueue string
	granted    int // claims so far
	changes    int // of the executors
}

// New returns an empty scheduler. newID makes claim ids, which must be unguessable.
func New(newID func() string) *Scheduler {
	return &Scheduler{newID: newID, runs: map[string]*run{}, claims: map[string]*Claim{}}
}

// Load adds a run, paused and with every episode pending, or resets a known one
// to that. The caller then replays what is committed. Live claims and judgements carry
// over, so a new spec may only add to the old.
func (s *Scheduler) Load(spec *vakrav1.RunSpec) {
	r := newRun(spec)
	if old := s.runs[spec.GetName()]; old != nil {
		r.load = old.load
		r.keepJudging(old)
		s.agents = slices.DeleteFunc(s.agents, func(a *agent) bool { return a.run == old })
	}
	s.runs[spec.GetName()], s.agents = r, append(s.agents, r.agents...)
	for _, c := range s.claims {
		if c.Key.GetRun() == spec.GetName() {
			c.agent, c.episode = r.find(c.Key)
			c.agent.move(c.episode, claimed)
			c.agent.episodes[c.episode].claim = c
			if c.ended {
				c.agent.ended++
			}
		}
	}
}

// Remove forgets a run, and voids its claims.
func (s *Scheduler) Remove(name string) {
	r := s.runs[name]
	for _, c := range s.claimsWhere(func(c *Claim) bool { return c.agent.run == r }) {
		s.drop(c)
	}
	s.agents = slices.DeleteFunc(s.agents, func(a *agent) bool { return a.run == r })
	delete(s.runs, name)
}

// Spec returns a run's spec, or nil if the run is unknown.
func (s *Scheduler) Spec(name string) *vakrav1.RunSpec {
	if r := s.runs[name]; r != nil {
		return r.spec
	}
	return nil
}

// Knows reports whether the episode belongs to a run.
func (s *Scheduler) Knows(key *vakrav1.EpisodeKey) bool {
	a, _ := s.find(key)
	return a != nil
}

// Needless reports whether a model call for an episode, or for its judge, can no longer count.
func (s *Scheduler) Needless(key *vakrav1.EpisodeKey, judge bool) bool {
	a, i := s.find(key)
	if a == nil {
		return false
	}
	state := a.episodes[i].state
	return a.run.cancelled || state == passed || state == failed || !judge && state.hasResult()
}

func (s *Scheduler) find(key *vakrav1.EpisodeKey) (*agent, int) {
	if r := s.runs[key.GetRun()]; r != nil {
		return r.find(key)
	}
	return nil, 0
}

// SetPaused stops or starts the handing out of a known run's work. What is in
// flight goes on.
func (s *Scheduler) SetPaused(name string, paused bool) {
	s.runs[name].paused = paused
}

// Played records a committed result.
func (s *Scheduler) Played(key *vakrav1.EpisodeKey) {
	a, i := s.find(key)
	if a == nil || a.episodes[i].state.hasResult() {
		return
	}
	if c := a.episodes[i].claim; c != nil {
		s.drop(c)
	}
	delete(a.reasons, i)
	delete(a.causes, i)
	a.episodes[i].attempts = 0 // from here on they count the judge's
	if a.halted == "" {
		a.trouble = a.run.judgeHalted // a result mends all but that
	}
	if !a.run.task(i).GetHasGold() {
		a.move(i, unscored)
		return
	}
	a.move(i, played)
	a.run.toJudge = append(a.run.toJudge, episodeRef{a, i})
}
