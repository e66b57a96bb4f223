package schedule

import (
	"cmp"
	"maps"
	"slices"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type executor struct {
	id, address string
	holds       map[string]bool // domain digests
	servers     []string        // MCP servers that it allows
	load        int             // live claims
	restUntil   time.Time
	gone        bool
	draining    bool
	lone        *Claim    // of a suspect, which has the executor to itself
	heldUntil   time.Time // it is left to run empty, for a suspect
}

// usable reports whether the executor can be given a suspect, once it is empty.
func (e *executor) usable(now time.Time) bool {
	return !e.draining && e.lone == nil && !now.Before(e.restUntil)
}

// open reports whether the executor can be given any other episode.
func (e *executor) open(now time.Time) bool { return e.usable(now) && !now.Before(e.heldUntil) }

// SetExecutors replaces the live executors. Claims on those that left are freed.
func (s *Scheduler) SetExecutors(nodes []*vakrav1.Node) {
	known := map[string]*executor{}
	for _, e := range s.executors {
		known[e.id], e.gone = e, true
	}
	s.executors, s.changes = nil, s.changes+1
	for _, node := range nodes {
		e := cmp.Or(known[node.GetId()], &executor{id: node.GetId(), address: node.GetAddress()})
		e.gone, e.draining, e.holds, e.servers = false, node.GetDraining(), map[string]bool{}, node.GetMcpServers()
		for _, digest := range node.GetDomains() {
			e.holds[digest] = true
		}
		s.executors = append(s.executors, e)
	}
	slices.SortFunc(s.executors, func(a, b *executor) int { return cmp.Compare(a.id, b.id) })
	for _, c := range s.claimsWhere(func(c *Claim) bool { return c.executor.gone }) {
		how := withExecutor
		if c.executor.draining {
			how = bystander
		}
		s.lose(c, how, "executor "+c.executor.address+" left the cluster")
	}
}

// SetGateways replaces the live gateways. Claims of those that left are freed.
func (s *Scheduler) SetGateways(nodes []*vakrav1.Node) {
	s.gateways = map[string]bool{}
	for _, node := range nodes {
		s.gateways[node.GetId()] = !node.GetDraining()
	}
	for _, c := range s.claimsWhere(func(c *Claim) bool { _, live := s.gateways[c.gateway]; return !live }) {
		s.lose(c, bystander, "the episode's gateway left the cluster")
	}
}

// anyGateway reports whether some gateway takes work.
func (s *Scheduler) anyGateway() bool {
	return slices.Contains(slices.Collect(maps.Values(s.gateways)), true)
}

// next takes an agent's next episode from its queues, and picks its executor.
func (s *Scheduler) next(a *agent, now time.Time) (int, *executor) {
	i, from, to := 0, 0, len(a.queues)
	if a.course != nil {
		if i = a.nextInCourse(); i < 0 {
			return 0, nil
		}
		from, to = a.run.task(i).shard, a.run.task(i).shard+1
	}
	shard, on := s.place(a, from, to, now)
	if on == nil {
		return 0, nil
	}
	if a.course == nil {
		i, a.queues[shard] = int(a.queues[shard][0]), a.queues[shard][1:]
	}
	if a.failedOn[i] == on {
		on = s.elsewhere(a.run, shard, on, now)
	}
	return i, on
}

// place picks the shard of an agent's next episode among a range of them, and its executor. It
// looks for work for the least loaded executor, moving as little data as it can.
func (s *Scheduler) place(a *agent, from, to int, now time.Time) (int, *executor) {
	anyOne := func(*executor) bool { return true }
	idlest := leastLoaded(s.executors, now, anyOne)
	if idlest == nil {
		return 0, nil
	}
	r := a.run
	r.findHolders(s)
	// widest is the shard that most needs one more executor, among those worth copying.
	unplaced, longest, widest := -1, -1, -1
	share := func(shard int) int { return len(a.queues[shard]) * 1000 / max(len(r.places[shard].holders), 1) }
	for shard := from; shard < to; shard++ {
		backlog := a.backlog(shard)
		if backlog == 0 {
			continue
		}
		// A shard whose servers nobody allows is placed like any other, and the
		// executor's refusal becomes the reason for its holes.
		if allows := r.allowsServers(shard); allows != nil && slices.ContainsFunc(s.executors, allows) {
			if on := leastLoaded(s.executors, now, allows); on != nil {
				return shard, r.settle(shard, on)
			}
			continue
		}
		if r.has(shard, idlest) {
			return shard, r.settle(shard, idlest)
		}
		if unplaced < 0 && !slices.ContainsFunc(r.places[shard].holders, func(e *executor) bool { return e.open(now) }) {
			unplaced = shard
		}
		if longest < 0 || backlog > len(a.queues[longest]) {
			longest = shard
		}
		if idlest.load == 0 && r.worthCopying(shard, backlog) && (widest < 0 || share(shard) > share(widest)) {
			widest = shard
		}
	}
	switch {
	case longest < 0:
		return 0, nil
	case unplaced >= 0:
		return unplaced, r.settle(unplaced, idlest)
	case widest >= 0:
		return widest, r.settle(widest, idlest)
	}
	return longest, r.settle(longest, leastLoaded(r.places[longest].holders, now, anyOne))
}

// elsewhere picks another executor for an episode's last attempt, if there is one.
// An executor that fails every episode at once, as on a full disk, is always the
// least loaded, and would otherwise turn all of its shards into holes.
func (s *Scheduler) elsewhere(r *run, shard int, failed *executor, now time.Time) *executor {
	allows := r.allowsServers(shard)
	other := func(e *executor) bool { return e != failed && (allows == nil || allows(e)) }
	return r.settle(shard, cmp.Or(
		leastLoaded(s.executors, now, func(e *executor) bool { return other(e) && r.has(shard, e) }),
		leastLoaded(s.executors, now, other),
		failed))
}

func leastLoaded(executors []*executor, now time.Time, fits func(*executor) bool) *executor {
	var best *executor
	for _, e := range executors {
		if (best == nil || e.load < best.load) && e.open(now) && fits(e) {
			best = e
		}
	}
	return best
}

// allowsServers tests whether an executor allows all of a shard's MCP servers.
// It is nil if the shard needs none.
func (r *run) allowsServers(shard int) func(*executor) bool {
	needed := r.spec.GetShards()[shard].GetMcpServers()
	if len(needed) == 0 {
		return nil
	}
	return func(e *executor) bool {
		return !slices.ContainsFunc(needed, func(name string) bool { return !slices.Contains(e.servers, name) })
	}
}
