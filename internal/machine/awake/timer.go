package awake

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Timer is one of Go's timers, which is set again if it fires before its awake time
// has passed. It costs nothing while it waits.
type Timer struct {
	mu    sync.Mutex
	timer *time.Timer // nil once it is stopped or has fired
}

// AfterFunc calls f on its own goroutine after d of awake time.
func AfterFunc(d time.Duration, f func()) *Timer {
	t, start := &Timer{}, Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = time.AfterFunc(d, func() {
		if t.due(d - Since(start)) {
			f()
		}
	})
	return t
}

func (t *Timer) due(left time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.timer == nil:
		return false
	case left > 0:
		t.timer.Reset(left)
		return false
	}
	t.timer = nil
	return true
}

// Stop reports whether it kept the function from being called.
func (t *Timer) Stop() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer == nil {
		return false
	}
	t.timer.Stop()
	t.timer = nil
	return true
}

// WithTimeout is [context.WithTimeout] in awake time. The context has no Deadline
// of its own, since that is not known in advance; so gRPC sends none to a peer.
func WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return WithTimeoutCause(parent, d, context.DeadlineExceeded)
}

// WithTimeoutCause is [WithTimeout], with the cause that running out of time gives.
func WithTimeoutCause(parent context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	inner, cancel := context.WithCancelCause(parent)
	if d <= 0 {
		cancel(cause)
	}
	signal, release := context.WithCancel(inner)
	timer := AfterFunc(d, func() { cancel(cause) })
	return &timed{inner, signal, cause}, func() {
		timer.Stop()
		cancel(nil)
		release()
	}
}

// timed reports a cancellation for its cause as an exceeded deadline. Its Done is
// another context's: package context would otherwise tie a child straight to the
// embedded one, and the child would say that it was cancelled.
type timed struct {
	context.Context
	signal context.Context
	cause  error
}

func (c *timed) Done() <-chan struct{} { return c.signal.Done() }

func (c *timed) Err() error {
	err := c.signal.Err()
	if err != nil && errors.Is(context.Cause(c.signal), c.cause) {
		return context.DeadlineExceeded
	}
	return err
}

// AfterFunc saves each child a goroutine.
func (c *timed) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(c.signal, f) }
