package broker

import (
	"context"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// limited returns the context of a try, which ends when the try has had its time, and
// records it as sent. Suspension of this process and a server's queue do not count.
func (e *Endpoint) limited(ctx context.Context, t *turn, request call, limit time.Duration) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	r, q := t.replica, &t.replica.queue
	e.mu.Lock()
	defer e.mu.Unlock()
	t.flight.probe = request.probe == nil
	q.send(&t.flight, awake.Now())
	e.wake()

	var timer *awake.Timer
	// after calls f with the lock, unless the try has ended.
	after := func(wait time.Duration, f func()) {
		timer = awake.AfterFunc(wait, func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			if ctx.Err() == nil {
				f()
			}
		})
	}
	var expire func()
	expire = func() {
		if more := q.more(&t.flight, awake.Now(), limit+request.unsure); more > 0 {
			after(more, expire)
		} else {
			cancel(context.DeadlineExceeded)
		}
	}
	early := request.allowance/suspectShare - request.unsure
	if t.flight.probe {
		early = q.tolerated(request.allowance)
	}
	after(min(early, limit/2), func() {
		switch q.note(&t.flight); {
		case q.slots > 0:
		case !t.flight.probe && !q.cleared(&t.flight, request.allowance):
			e.testQueue(r, request)
		case t.flight.probe && t.flight.level > 1 && early <= limit/2:
			q.holdTo(1) // until it is back, more calls would only lengthen the queue
		}
		after(limit-awake.Since(t.flight.sent), expire)
	})
	return ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		timer.Stop()
		cancel(nil)
	}
}

// testQueue sends the request's probe among the calls in flight, unless one is out.
// It needs the lock.
func (e *Endpoint) testQueue(r *replica, request call) {
	if r.testing != nil {
		return
	}
	done, limit := make(chan struct{}), e.probeLimit(e.settings)
	var headStart time.Duration // for the call that has just filled the last slot
	if r.testing = done; r.queue.slots > 0 {
		headStart = r.queue.transit()
	}
	go func() {
		_ = await.Sleep(e.broker.life, headStart) // the try reports the broker's end
		t, err := e.try(e.broker.life, request.probe(), r, limit)
		e.mu.Lock()
		defer e.mu.Unlock()
		if err != nil || t.fault != nil {
			r.queue.rest = leastRest * r.queue.slots
		}
		r.testing = nil
		close(done)
	}()
}

// queued reports whether the time that t ran out of may have gone in a queue. If so,
// the next try meets none.
func (e *Endpoint) queued(t *turn, request call) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	q := &t.replica.queue
	if q.slots == 0 && t.flight.level > 1 && !q.cleared(&t.flight, request.allowance) {
		q.holdTo(1) // no probe could be sent among the calls
	}
	return q.slots > 0 && !t.flight.spared && (t.flight.level > 1 || request.unsure > 0)
}

// timeOf is [queue.charge], and says whether the server is known to queue. Only the probe
// that stands in the same queue shows how a try there was served. If its episode goes on,
// it waits for that, as its next call would. If not, it is charged the least.
func (e *Endpoint) timeOf(ctx context.Context, t *turn, goesOn bool) (own, unsure time.Duration, queues bool) {
	q := &t.replica.queue
	e.mu.Lock()
	defer e.mu.Unlock()
	if q.slots > 0 && t.flight.level > q.slots && t.replica.testing != nil {
		if !goesOn {
			return t.flight.served / q.slowdown(t.flight.level), 0, true
		}
		e.mu.Unlock()
		_ = e.awaitTest(ctx, t.replica) // a caller that has left is charged nothing anyway
		e.mu.Lock()
	}
	own, unsure = q.charge(&t.flight)
	return own, unsure, q.slots > 0
}

// awaitTest returns once no probe of r's queue is out.
func (e *Endpoint) awaitTest(ctx context.Context, r *replica) error {
	e.mu.Lock()
	done := r.testing
	e.mu.Unlock()
	if done == nil {
		return nil
	}
	return await.Closed(ctx, done)
}
