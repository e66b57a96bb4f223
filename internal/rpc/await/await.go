// Package await is how goroutines wait for time, for a change and for each other,
// with a context that can end the wait.
package await

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

var errStoppedEarly = errors.New("a part stopped without being asked to")

// RunAll runs every part until ctx ends or one returns, then stops the rest and
// waits for them. It returns nil if ctx ended first. A part that returns nil
// early is a fault too: an executor without its lease must not keep serving.
func RunAll(parent context.Context, parts ...func(context.Context) error) error {
	ctx, stop := context.WithCancel(parent)
	defer stop()
	var (
		wg    sync.WaitGroup
		once  sync.Once
		first error
	)
	for _, run := range parts {
		wg.Go(func() {
			err := run(ctx)
			once.Do(func() {
				if first = err; parent.Err() != nil {
					first = nil
				} else if err == nil {
					first = errStoppedEarly
				}
			})
			stop()
		})
	}
	wg.Wait()
	return first
}

// Sleep waits for d, or returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Closed waits for a channel to be closed, or returns ctx's error if that ends first.
func Closed(ctx context.Context, event <-chan struct{}) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Signal wakes every goroutine that waits for some state to change. The zero
// value is ready to use.
type Signal struct {
	mu      sync.Mutex
	changed chan struct{}
}

// Next returns a channel that the next Notify closes. Take it before reading the
// state, or a change in between is missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

// Until calls ready at once and after every change, until it returns true or ctx ends.
func (s *Signal) Until(ctx context.Context, ready func() bool) error {
	for next := s.Next(); !ready(); next = s.Next() {
		if err := Closed(ctx, next); err != nil {
			return err
		}
	}
	return nil
}

// Notify wakes the waiters.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Busy counts work in flight. Unlike a WaitGroup, it may gain work while someone
// waits. The zero value is idle.
type Busy struct {
	count atomic.Int64
	idle  Signal
}

// Begin counts one piece of work, until done is called.
func (b *Busy) Begin() (done func()) {
	b.count.Add(1)
	return func() {
		if b.count.Add(-1) == 0 {
			b.idle.Notify()
		}
	}
}

// Wait returns when nothing is in flight, or ctx ends.
func (b *Busy) Wait(ctx context.Context) {
	_ = b.idle.Until(ctx, func() bool { return b.count.Load() == 0 }) // the caller has ctx
}
