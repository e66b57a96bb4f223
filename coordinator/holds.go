package coordinator

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// pushLife is how long the chunks of a push that named nothing are kept, so that
// repeating it sends only the rest.
const pushLife = 24 * time.Hour

// holds keeps a pruning off the chunks that are about to be named.
//
// Whoever names a chunk holds it, then looks for it in the archive, and releases it
// after the commit. A pruning spares all that was held at any time since it began, so
// it either reads the name, or spares the chunk, or removed it before the look.
//
// The zero value is ready to use.
type holds struct {
	mu      sync.Mutex
	held    map[string]int
	pushing map[string]time.Time // until when
	spared  map[string]bool      // nil unless a pruning is under way
}

// hold keeps chunks until release is called.
func (h *holds) hold(digests ...string) (release func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.held == nil {
		h.held = map[string]int{}
	}
	for _, digest := range digests {
		h.held[digest]++
	}
	h.spare(digests)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, digest := range digests {
			delete(h.pushing, digest) // its push has come to an end
			if h.held[digest]--; h.held[digest] == 0 {
				delete(h.held, digest)
			}
		}
	}
}

// expect keeps the chunks of a push that begins. It only saves sending them twice:
// a new leader does not know of it.
func (h *holds) expect(digests []string, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pushing == nil {
		h.pushing = map[string]time.Time{}
	}
	h.expire(now)
	for _, digest := range digests {
		h.pushing[digest] = now.Add(pushLife)
	}
	h.spare(digests)
}

func (h *holds) expire(now time.Time) {
	maps.DeleteFunc(h.pushing, func(_ string, until time.Time) bool { return now.After(until) })
}

func (h *holds) spare(digests []string) {
	if h.spared == nil {
		return
	}
	for _, digest := range digests {
		h.spared[digest] = true
	}
}

// beginPruning comes before the names are read. Prunings must not overlap.
func (h *holds) beginPruning(now time.Time) (end func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.expire(now)
	h.spared = map[string]bool{}
	h.spare(slices.AppendSeq(slices.Collect(maps.Keys(h.held)), maps.Keys(h.pushing)))
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.spared = nil
	}
}

// unspared calls remove with those of the chunks that may go. Nothing can be held meanwhile.
func (h *holds) unspared(digests []string, remove func([]string) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return remove(slices.DeleteFunc(slices.Clone(digests), func(digest string) bool { return h.spared[digest] }))
}
