package memo

import (
	"container/list"
	"context"
	"sync"
)

// lru is values, and the work on those to come. Its methods need the lock.
type lru[K comparable, V any] struct {
	mu            sync.Mutex
	budget, bytes int
	entries       map[K]*entry[K, V]
	idle          list.List // of *entry, least recently used first; only these can be evicted
}

type entry[K comparable, V any] struct {
	key   K
	place *list.Element // in idle
	bytes int           // as counted against the budget

	done  chan struct{} // closed when the work has ended
	value V
	err   error

	// Only a [Pinned] has these.
	users  int // those waiting for the load included
	cancel context.CancelFunc
}

// find returns the key's entry. If that is new, the caller must have its work done.
func (c *lru[K, V]) find(key K) (e *entry[K, V], first bool) {
	if e = c.entries[key]; e != nil {
		return e, false
	}
	if c.entries == nil {
		c.entries = map[K]*entry[K, V]{}
	}
	e = &entry[K, V]{key: key, done: make(chan struct{})}
	c.entries[key] = e
	return e, true
}

func (c *lru[K, V]) evict() {
	for c.bytes > c.budget && c.idle.Len() > 0 {
		c.drop(c.idle.Front().Value.(*entry[K, V]))
	}
}

func (c *lru[K, V]) drop(e *entry[K, V]) {
	if c.entries[e.key] != e {
		return
	}
	delete(c.entries, e.key)
	if c.bytes -= e.bytes; e.place != nil {
		c.idle.Remove(e.place)
	}
}
