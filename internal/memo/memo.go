// Package memo remembers work that a sweep asks for many times, and lets callers
// that ask together share one execution.
//
// It drops what was used longest ago. A sweep's agents pass a task at about the same
// time and then never again, so a cache that admits by frequency, as otter does,
// keeps the wrong things.
//
// Values are shared, so nobody may change one.
package memo

import (
	"context"
	"errors"
)

// In place of a value's size in bytes, work can return one of these.
const (
	// Unshared is for a value that another execution might not give.
	Unshared = -1
	// Unkept is for one that only those who are already waiting may have.
	Unkept = 0
)

// entryBytes is about what an entry takes besides its key and value.
const entryBytes = 256

// Memo is safe for concurrent use. A nil *Memo does all work afresh, and the zero
// value keeps nothing.
type Memo[K comparable, V any] struct{ lru[K, V] }

var errUnshared = errors.New("the value is its own caller's")

// New returns a memo that keeps up to maxBytes.
func New[K comparable, V any](maxBytes int) *Memo[K, V] {
	return &Memo[K, V]{lru[K, V]{budget: maxBytes}}
}

// Value is [Memo.Get] for work that cannot fail and ends soon.
func (m *Memo[K, V]) Value(key K, work func() (value V, size int)) V {
	value, _ := m.Get(context.Background(), key, func() (V, int, error) {
		value, size := work()
		return value, size, nil
	})
	return value
}

// Get returns the value for key, calling work unless it is kept or on its way. An error
// is only its own caller's: those who waited then do the work themselves.
func (m *Memo[K, V]) Get(ctx context.Context, key K, work func() (value V, size int, err error)) (value V, err error) {
	if m == nil {
		value, _, err = work()
		return value, err
	}
	m.mu.Lock()
	e, first := m.find(key)
	if e.place != nil {
		m.idle.MoveToBack(e.place)
		m.mu.Unlock()
		return e.value, nil
	}
	if m.mu.Unlock(); first {
		size := Unshared
		defer func() { m.settle(e, value, size, err) }() // even after a panic
		value, size, err = work()
		return value, err
	}
	select {
	case <-e.done:
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if e.err == nil {
		return e.value, nil
	}
	value, _, err = work()
	return value, err
}

func (m *Memo[K, V]) settle(e *entry[K, V], value V, size int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer close(e.done)
	if e.value, e.err = value, err; size == Unshared {
		e.err = errUnshared
	}
	if e.err != nil || size == Unkept || size+entryBytes > m.budget {
		m.drop(e)
		return
	}
	e.place, e.bytes = m.idle.PushBack(e), size+entryBytes
	m.bytes += e.bytes
	m.evict()
}
