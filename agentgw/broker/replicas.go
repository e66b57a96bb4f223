package broker

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// replica is one of a model's servers. Its endpoint's lock guards it.
type replica struct {
	server       model.Provider
	busy         int
	picked       time.Time
	failures     int // in a row
	restUntil    time.Time
	down         bool // it failed a probe, and has not answered since
	failedProbes int

	queue   queue
	testing chan struct{} // closed when the probe of its queue is back; nil if none is out
	// watchers wait for a probe to show whether it works. If it queues, it gets no call
	// meanwhile, nor before heldUntil: the probe would wait behind that.
	watchers  int
	heldUntil time.Time
	whole     wholePrompt

	cached cached
	// line has the queued calls, and freed tells its front of a try's end. Followers wait for a [read].
	line              line
	freed             chan struct{}
	queued, followers int
}

// full reports whether another call would wait in the server's queue.
func (r *replica) full(now time.Time) bool {
	return r.queue.slots > 0 && r.busy >= r.queue.slots || r.held(now)
}

func (r *replica) held(now time.Time) bool {
	return r.queue.slots > 0 && (r.watchers > 0 || now.Before(r.heldUntil))
}

// resting also holds for a server that is down and has a call to show otherwise,
// since it may hang on every call that it gets.
func (r *replica) resting(now time.Time) bool {
	return now.Before(r.restUntil) || r.down && r.busy > 0
}

// crowded reports whether a call that comes now would have to stand in the replica's line.
func (r *replica) crowded(now time.Time) bool { return r.queued > 0 || r.full(now) }

func (r *replica) load() int { return r.busy + r.queued + r.followers }

// rounds is how often its slots would turn over before a call that comes now had one.
func (r *replica) rounds(now time.Time) float64 {
	if !r.crowded(now) {
		return 0
	}
	return float64(r.queued+1) / float64(max(1, r.queue.slots))
}

// trouble is zero for a sound replica. Of those that rest, it is least for the one that has failed
// least. A wary call was lost in an outage, and tests no replica that may still be broken.
func (r *replica) trouble(wary bool, now time.Time) int {
	switch {
	case r.resting(now) || wary && r.down:
		return 2 + r.failures
	case r.held(now):
		return 1
	}
	return 0
}

// pick returns the replica that has most of a call's prompt cached, unless another is in
// better shape or has much less to do.
func pick(replicas []*replica, request call, now time.Time) *replica {
	order := func(a, b *replica) int {
		return cmp.Or(cmp.Compare(a.trouble(request.wary, now), b.trouble(request.wary, now)),
			cmp.Compare(a.rounds(now), b.rounds(now)), cmp.Compare(a.load(), b.load()), a.picked.Compare(b.picked))
	}
	least := slices.MinFunc(replicas, order)
	var home, holder *replica
	for _, r := range replicas {
		if r.trouble(request.wary, now) > 0 {
			continue
		}
		if episode := request.prefixes.episode; r.cached.has(episode, now) && (home == nil || r.cached.answered[episode].After(home.cached.answered[episode])) {
			home = r
		}
		if r.cached.has(request.prefixes.tools, now) && (holder == nil || order(r, holder) < 0) {
			holder = r
		}
	}
	switch {
	case home != nil && (least.load() > 0 || home.rounds(now) <= 2):
		return home
	case holder != nil && 2*holder.load() <= 3*least.load() && holder.rounds(now) <= 1.5*least.rounds(now):
		return holder
	}
	return least
}

// orBetter is [pick] for the call at the front of r's line, which gives up its place only for a
// replica that takes it at once or is in better shape.
func (r *replica) orBetter(replicas []*replica, request call, now time.Time) *replica {
	other := pick(replicas, request, now)
	if other.trouble(request.wary, now) < r.trouble(request.wary, now) || r.full(now) && !other.crowded(now) {
		return other
	}
	return r
}

// serverFault reports whether another replica might not have failed so.
func serverFault(fault *model.Error) bool {
	return fault != nil && (fault.Kind == model.Passing || Halts(fault))
}

// slotsOf is infinite unless every replica has shown a queue.
func slotsOf(replicas []*replica) (slots float64) {
	for _, r := range replicas {
		slots += cmp.Or(float64(r.queue.slots), math.Inf(1))
	}
	return slots
}
