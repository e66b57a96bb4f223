package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/broker/throttle"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// throttlePatience is how long a model may refuse every call for its rate.
	throttlePatience = 10 * time.Minute
	// recheck is how soon a waiting call sees new settings.
	recheck = time.Second
)

// call is any kind of request to a provider.
type call struct {
	run   string // empty for embeddings and rehearsals, which take turns as one more run
	size  throttle.Size
	wary  bool        // it was lost in an outage
	meter model.Meter // may be nil
	// These are as in [model.Request].
	allowance, unsure time.Duration
	// probe gives the smallest request like this one. It is nil if this is one.
	probe func() call
	send  func(context.Context, model.Provider) (*vakrav1.Usage, error)
}

// turn is one try's passage through the gate.
type turn struct {
	try      *throttle.Try
	settings *endpoints.Model
	replica  *replica
	// failedProbes is the replica's count when the turn began.
	failedProbes int
	ticket       string // the meter's
	flight       flight

	fault   *model.Error
	waited  bool // it is a probe, and slower than on an idle server
	crowded bool // it met an overload while others were in flight
	spare   bool // another replica is fit to take it
	lively  bool // the model has just answered another call
}

// try waits its turn and makes one call, to the replica given if the model still
// has it, or else to the least busy. What the server said is in the turn; an error
// ends the call.
func (e *Endpoint) try(ctx context.Context, request call, to *replica, limit time.Duration) (*turn, error) {
	t, err := e.enter(ctx, request, to)
	if err != nil {
		return nil, err
	}
	return t, e.send(ctx, t, request, limit)
}

// enter returns when a try may be sent. The caller must then call send.
func (e *Endpoint) enter(ctx context.Context, request call, to *replica) (*turn, error) {
	t, err := e.queue(ctx, request, to)
	if err != nil {
		return nil, err
	}
	if request.meter != nil && request.probe != nil {
		t.ticket, err = request.meter.Reserve(ctx, max(likelyCost(t.settings.Price, request), e.dearest.Load()))
	}
	for err == nil {
		if permit := e.broker.cfg.Permit; permit != nil {
			if err = permit(ctx); err != nil {
				break
			}
		}
		e.mu.Lock()
		wait := e.limits.Depart(time.Now(), t.try)
		e.mu.Unlock()
		if wait <= 0 {
			if err = e.broker.sockets.Acquire(ctx, 1); err == nil {
				return t, nil
			}
			break
		}
		err = await.Sleep(ctx, min(wait, recheck))
	}
	e.leave(t, throttle.Result{Outcome: throttle.Withdrawn})
	if t.ticket != "" {
		request.meter.Charge(t.ticket, 0)
	}
	return nil, err
}

// queue serves runs in turn. Only the caller at the front of the line asks the limits.
// A probe passes the line, which may be waiting for what it finds.
func (e *Endpoint) queue(ctx context.Context, request call, to *replica) (*turn, error) {
	freed := e.freedForProbe
	if request.probe != nil {
		leave, err := e.line.join(ctx, request.run)
		if err != nil {
			return nil, err
		}
		defer leave()
		freed = e.freed
	}
	for {
		t, wait, err := e.admit(request, to)
		if t != nil || err != nil {
			return t, err
		}
		select {
		case <-time.After(min(wait, recheck)):
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (e *Endpoint) admit(request call, to *replica) (*turn, time.Duration, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.reload(); err != nil {
		return nil, 0, err
	}
	if e.givenUp != nil && time.Now().Before(e.givenUpUntil) {
		return nil, 0, e.givenUp
	}
	now := time.Now()
	if !slices.Contains(e.replicas, to) {
		to = leastBusy(e.replicas, now, request.wary)
	}
	if request.probe != nil && to.full(now) {
		if to.queue.rest <= 0 && to.watchers == 0 && to.queue.calls == to.queue.slots {
			e.testQueue(to, request)
		}
		return nil, recheck, nil
	}
	if request.probe != nil && e.dearest.Load() == 0 && e.limits.InFlight() > 0 && request.meter != nil && request.meter.Limited() && likelyCost(e.settings.Price, request) > 0 {
		return nil, recheck, nil // the first estimate may be far off
	}
	try, wait := e.limits.Admit(now, request.size)
	if try == nil {
		return nil, wait, nil
	}
	to.busy, to.picked = to.busy+1, now
	if to.failures > 0 {
		to.restUntil = now.Add(e.backoff(to.failures)) // one call is enough to test it
	}
	return &turn{try: try, settings: e.settings, replica: to, failedProbes: to.failedProbes}, 0, nil
}

// send makes the call that t was admitted for.
func (e *Endpoint) send(ctx context.Context, t *turn, request call, limit time.Duration) error {
	limited, stop := e.limited(ctx, t, request, limit)
	defer stop()
	e.wake()
	usage, err := request.send(limited, t.replica.server)
	e.broker.sockets.Release(1)
	e.land(t, request, err == nil)
	result := throttle.Result{Input: usage.GetInputTokens(), Output: usage.GetOutputTokens()}
	if err != nil {
		var known bool
		if t.fault, known = errors.AsType[*model.Error](err); !known || ctx.Err() != nil {
			t.fault = &model.Error{Kind: model.OutOfTime, Message: fmt.Sprintf("no reply within %s", limit.Round(time.Millisecond))}
		}
		usage, result = billed(request, t.fault), throttle.Result{Outcome: throttle.Failed}
		if t.fault.Kind == model.Throttled {
			result = throttle.Result{Outcome: throttle.Refused, RetryAfter: t.fault.RetryAfter}
		} else if t.fault.Overloaded && !t.fault.Loading {
			result.Outcome = throttle.Overloaded
		}
	}
	if usage != nil {
		if t.settings.Price.Apply(usage); !request.size.Probe {
			e.noteCost(usage.GetCostNanos())
		}
	}
	e.count(limited, t.flight.took, usage, err)
	e.leave(t, result)
	if cost := usage.GetCostNanos(); request.meter != nil && (cost > 0 || t.ticket != "") {
		request.meter.Charge(t.ticket, cost)
	}
	if err == nil {
		return nil
	}
	return ctx.Err()
}

// land tells the replica's queue of a try's end.
func (e *Endpoint) land(t *turn, request call, answered bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	q := &t.replica.queue
	if q.land(&t.flight, awake.Now(), answered); answered && t.flight.probe {
		t.waited = q.learn(t.flight, request.allowance)
	}
}

// wake has waiting calls look at the limits again.
func (e *Endpoint) wake() {
	for _, freed := range [...]chan struct{}{e.freed, e.freedForProbe} {
		select {
		case freed <- struct{}{}:
		default:
		}
	}
}

// leave frees a turn's place, and records what came of it.
func (e *Endpoint) leave(t *turn, result throttle.Result) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now, r := time.Now(), t.replica
	if r.busy--; t.fault != nil && t.fault.Kind == model.OutOfTime && !t.flight.probe {
		r.heldUntil = now.Add(recheck) // until its caller has asked for a probe
	}
	switch {
	case serverFault(t.fault):
		r.failures++
		r.restUntil = now.Add(max(min(t.fault.RetryAfter, time.Minute), e.backoff(r.failures)))
		t.spare = slices.ContainsFunc(e.replicas, func(other *replica) bool { return !other.resting(now) })
		if t.spare && result.Outcome == throttle.Overloaded {
			result.Outcome = throttle.Failed // one replica's load is not the model's
		}
	case result.Outcome == throttle.Answered:
		r.failures, r.restUntil, r.down, e.answered = 0, time.Time{}, false, now
	}
	if result.Outcome != throttle.Withdrawn && t.settings == e.settings {
		result.RetryAfter = e.watchRefusals(now, t)
	}
	e.limits.Done(now, t.try, result)
	t.crowded, t.lively = result.Outcome == throttle.Overloaded && e.limits.InFlight() > 0, now.Sub(e.answered) < time.Second
	e.wake()
}

// watchRefusals gives up on a model that only refuses. It returns the wait that all
// callers are to share.
func (e *Endpoint) watchRefusals(now time.Time, t *turn) time.Duration {
	if t.fault == nil || t.fault.Kind != model.Throttled {
		e.throttledSince = time.Time{}
		return 0
	}
	if e.throttledSince.IsZero() {
		e.throttledSince = now
	}
	patience := max(throttlePatience, e.patience(t.settings))
	if t.fault.RetryAfter <= patience-now.Sub(e.throttledSince) {
		return t.fault.RetryAfter
	}
	e.pause(e.explain(t.settings, model.Unavailable, fmt.Sprintf("its rate limit lets no call through for over %s: %s", patience, t.fault.Message)))
	return 0 // so that the next run's probe can ask
}
