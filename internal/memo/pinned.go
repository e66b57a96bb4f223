package memo

import "context"

// Pinned keeps values that are large and slow to load. It is safe for concurrent use.
//
// Those in use are never dropped, so they alone can exceed the budget: refusing a load
// would make an episode's result depend on its neighbours.
type Pinned[K comparable, V any] struct{ lru[K, V] }

// Load makes a value, and says how many bytes it takes.
type Load[V any] = func(context.Context) (value V, size int, err error)

// NewPinned returns one that keeps up to maxBytes.
func NewPinned[K comparable, V any](maxBytes int) *Pinned[K, V] {
	return &Pinned[K, V]{lru[K, V]{budget: maxBytes}}
}

// Hold returns the value for key, which is kept until release is called. Callers share
// one load, which goes on as long as any of them waits. A load that fails is not remembered.
//
// The load can outlive the caller that began it, so begin must read whatever lasts
// only as long as that call.
func (p *Pinned[K, V]) Hold(ctx context.Context, key K, begin func() Load[V]) (value V, release func(), err error) {
	p.mu.Lock()
	e, first := p.find(key)
	if e.users++; e.place != nil {
		p.idle.Remove(e.place)
		e.place = nil
	}
	if p.mu.Unlock(); first {
		var detached context.Context
		detached, e.cancel = context.WithCancel(context.WithoutCancel(ctx))
		go p.fill(detached, e, begin())
	}
	select {
	case <-e.done:
		err = e.err
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		p.release(e)
		return value, nil, err
	}
	return e.value, func() { p.release(e) }, nil
}

func (p *Pinned[K, V]) fill(ctx context.Context, e *entry[K, V], load Load[V]) {
	defer e.cancel()
	value, size, err := load(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	defer close(e.done)
	if e.value, e.err = value, err; err != nil {
		p.drop(e)
	} else if p.entries[e.key] == e {
		e.bytes, p.bytes = size, p.bytes+size
		p.evict()
	}
}

func (p *Pinned[K, V]) release(e *entry[K, V]) {
	p.mu.Lock()
	e.users--
	last := e.users == 0
	if last && p.entries[e.key] == e {
		select {
		case <-e.done:
			e.place = p.idle.PushBack(e)
			p.evict()
		default:
			p.drop(e)
		}
	}
	if p.mu.Unlock(); last {
		// No load may outlive its callers, who are then free to close what it reads.
		e.cancel()
		<-e.done
	}
}

// Forget drops the values that are stale. Whoever holds one goes on with it. One that
// is still loading is shown as the zero value.
func (p *Pinned[K, V]) Forget(stale func(K, V) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, e := range p.entries {
		if stale(key, e.value) {
			p.drop(e)
		}
	}
}

// Count returns how many values are kept or loading, how many of them nobody holds, and their size.
func (p *Pinned[K, V]) Count() (values, idle, bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.entries), p.idle.Len(), p.bytes
}
