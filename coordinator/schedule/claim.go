package schedule

import (
	"cmp"
	"slices"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Claim is one attempt at an episode. Its exported fields never change.
type Claim struct {
	ID              string
	Key             *vakrav1.EpisodeKey
	Agent           *vakrav1.AgentSpec
	Shard           *vakrav1.Shard
	ExecutorAddress string
	// GivenSteps is how many of gold's steps a repair gives the agent.
	GivenSteps int32

	gateway  string
	executor *executor
	agent    *agent
	episode  int
	serial   int // the order of granting
	granted  time.Time
	begun    bool
	ended    bool // its result is on its way
}

// Want narrows a claim. The zero value is any episode that a gateway plays itself.
type Want struct {
	// Queue asks for the remote agents that claim by this name, and no others.
	Queue string
	// Run, if set, asks for that run alone.
	Run string
}

func (w Want) fits(a *agent) bool {
	return a.spec.GetRemote().GetQueue() == w.Queue && (w.Run == "" || w.Run == a.run.spec.GetName())
}

// Finished reports whether some run has the wanted agent, and none has an episode
// left for it. One in flight may still come back.
func (s *Scheduler) Finished(want Want) bool {
	known := false
	for _, a := range s.agents {
		if !want.fits(a) {
			continue
		}
		if known = true; a.counts[claimed] > 0 || a.halted == "" && a.counts[pending] > 0 {
			return false
		}
	}
	return known
}

// Claim grants a gateway up to room episodes. Each goes to the run with the fewest
// in flight, so runs share scarce room evenly whatever their size. Among equals,
// agents take turns, each within its run's concurrency, so a slow one never holds
// up the rest.
func (s *Scheduler) Claim(gateway string, want Want, room int, now time.Time) []*Claim {
	if !s.gateways[gateway] { // it is unknown, or draining
		return nil
	}
	if want.Queue != "" && !slices.ContainsFunc(s.agents, want.fits) {
		s.strayQueue = want.Queue
	}
	var line []*agent
	for i := range s.agents {
		if a := s.agents[(s.turn+1+i)%len(s.agents)]; want.fits(a) && a.wantsClaim() {
			line = append(line, a)
		}
	}
	var claims []*Claim
	for len(claims) < room && len(line) > 0 {
		a := slices.MinFunc(line, func(a, b *agent) int { return cmp.Compare(a.run.load, b.run.load) })
		line = slices.DeleteFunc(line, func(other *agent) bool { return other == a })
		c := s.grant(a, gateway, now)
		if c == nil {
			continue
		}
		claims, s.turn = append(claims, c), slices.Index(s.agents, a)
		if a.wantsClaim() {
			line = append(line, a)
		}
	}
	return claims
}

func (a *agent) wantsClaim() bool {
	return !a.run.paused && a.halted == "" && a.counts[pending] > 0 && a.room() > 0
}

// room is how many more episodes the agent may begin. Those that have ended leave their
// places, but only as many as it has, so that play stops when nothing can be committed.
func (a *agent) room() int32 {
	places := a.run.spec.GetConcurrency()
	return places - a.counts[claimed] + min(a.ended, places)
}

func (s *Scheduler) grant(a *agent, gateway string, now time.Time) *Claim {
	i, on := s.next(a, now)
	if on == nil {
		if i, on = s.nextAlone(a, now); on == nil {
			return nil
		}
	}
	shard := a.run.task(i).shard
	s.granted++
	c := &Claim{
		ID: s.newID(), Key: a.key(i), Agent: a.spec, Shard: a.run.spec.GetShards()[shard], ExecutorAddress: on.address,
		GivenSteps: a.given[i],
		gateway:    gateway, executor: on, agent: a, episode: i, serial: s.granted, granted: now,
	}
	a.move(i, claimed)
	a.episodes[i].claim, s.claims[c.ID] = c, c
	on.load++
	a.run.load++
	if a.episodes[i].suspect {
		on.lone = c
	}
	return c
}

// Begin marks a claim as taken up by its executor, which starts an attempt. It
// returns nil if the claim is void or was begun before.
func (s *Scheduler) Begin(id string) *Claim {
	c := s.claims[id]
	if c == nil || c.begun {
		return nil
	}
	c.begun = true
	c.agent.episodes[c.episode].attempts++
	return c
}

// End notes that a claim's agent has finished, so that its model need not wait for the
// commit. In all else the claim stays live. It reports whether that was news.
func (s *Scheduler) End(id string) bool {
	c := s.claims[id]
	if c == nil || c.ended {
		return false
	}
	c.ended = true
	c.agent.ended++
	return true
}

// Release frees a claim that ended in a fault. With halt, the agent plays no
// more. A claim that is already void is ignored.
//
// A hole that the agent reports is one at once. Further attempts would let it try a
// task again whenever it did not like what it had seen.
func (s *Scheduler) Release(id, reason string, cause vakrav1.HoleCause, halt bool, now time.Time) {
	c := s.claims[id]
	if c == nil {
		return
	}
	reason = cmp.Or(reason, noReason)
	if !c.begun {
		c.executor.restUntil = now.Add(restAfterRefusal)
	}
	if halt {
		c.agent.halted = reason
	}
	if cause == vakrav1.HoleCause_HOLE_CAUSE_REPORTED {
		s.abandon(c, reason)
	} else {
		s.free(c, reason)
	}
	if c.agent.episodes[c.episode].state == hole {
		c.agent.causes[c.episode] = cause
	}
}

// Expire frees the claims that no stream followed.
func (s *Scheduler) Expire(now time.Time) {
	for _, c := range s.claimsWhere(func(c *Claim) bool { return !c.begun && now.Sub(c.granted) >= BeginWithin }) {
		s.free(c, "the claim was not taken up in time")
	}
}

// claimsWhere lists live claims, oldest first, so that the same events always
// give the same queues.
func (s *Scheduler) claimsWhere(wanted func(*Claim) bool) []*Claim {
	var claims []*Claim
	for _, c := range s.claims {
		if wanted(c) {
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, func(a, b *Claim) int { return cmp.Compare(a.serial, b.serial) })
	return claims
}

// free puts a claim's episode at the back of its queue, or gives up on it.
func (s *Scheduler) free(c *Claim, reason string) {
	a := c.agent
	if a.episodes[c.episode].attempts >= MaxAttempts {
		s.abandon(c, reason)
		return
	}
	s.drop(c)
	a.trouble = reason
	if c.begun && a.episodes[c.episode].attempts == MaxAttempts-1 {
		a.failedOn[c.episode] = c.executor
	}
	a.move(c.episode, pending)
	a.enqueue(c.episode)
}

// abandon makes a hole of a claim's episode.
func (s *Scheduler) abandon(c *Claim, reason string) {
	s.drop(c)
	c.agent.move(c.episode, hole)
	c.agent.trouble, c.agent.reasons[c.episode] = reason, reason
}

func (s *Scheduler) drop(c *Claim) {
	delete(s.claims, c.ID)
	c.agent.episodes[c.episode].claim = nil
	c.agent.run.load--
	if c.ended {
		c.agent.ended--
	}
	if c.executor.load--; c.executor.lone == c {
		c.executor.lone = nil
	}
}
