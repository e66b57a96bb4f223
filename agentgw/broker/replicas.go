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
}

// full reports whether another call would wait in the server's queue.
func (r *replica) full(now time.Time) bool {
	return r.queue.slots > 0 && (r.busy >= r.queue.slots || r.watchers > 0 || now.Before(r.heldUntil))
}

// resting also holds for a server that is down and has a call to show otherwise,
// since it may hang on every call that it gets.
func (r *replica) resting(now time.Time) bool {
	return now.Before(r.restUntil) || r.down && r.busy > 0
}

// leastBusy picks among the replicas that are not resting, and not full if any is so. If all rest, it picks
// the one that has failed least. A wary call was lost in an outage, and tests no replica
// that may still be broken.
func leastBusy(replicas []*replica, now time.Time, wary bool) *replica {
	rank := func(r *replica) int {
		if r.resting(now) || wary && r.down {
			return 2 + r.failures
		}
		if r.full(now) {
			return 1
		}
		return 0
	}
	return slices.MinFunc(replicas, func(a, b *replica) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.busy, b.busy), a.picked.Compare(b.picked))
	})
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
