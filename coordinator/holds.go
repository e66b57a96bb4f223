package coordinator

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/storage/chunk"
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
	mu     sync.Mutex
	held   map[string]int
	pushes map[string]push // by the digest of their lists, so a push that is repeated counts once
	spared map[string]bool // nil unless a pruning is under way
}

// push is an upload that has begun. It can bring more than its suite or run will name.
type push struct {
	digests []string // sorted
	until   time.Time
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
	if h.pushes == nil {
		h.pushes = map[string]push{}
	}
	h.expire(now)
	h.pushes[chunk.Digest([]byte(strings.Join(digests, "")))] = push{slices.Sorted(slices.Values(digests)), now.Add(pushLife)}
	h.spare(digests)
}

// arrived forgets the pushes that brought all of these manifests.
func (h *holds) arrived(manifests []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.pushes, func(_ string, p push) bool {
		return len(manifests) > 0 && !slices.ContainsFunc(manifests, func(digest string) bool {
			_, brought := slices.BinarySearch(p.digests, digest)
			return !brought
		})
	})
}

func (h *holds) expire(now time.Time) {
	maps.DeleteFunc(h.pushes, func(_ string, p push) bool { return now.After(p.until) })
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
	h.spare(slices.Collect(maps.Keys(h.held)))
	for _, p := range h.pushes {
		h.spare(p.digests)
	}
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
