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

// throttlePatience is how long a model may refuse every call for its rate.
const throttlePatience = 10 * time.Minute

// call is any kind of request to a provider.
type call struct {
	run      string // empty for embeddings and rehearsals, which take turns as one more run
	size     throttle.Size
	wary     bool        // it was lost in an outage
	meter    model.Meter // may be nil
	prefixes prefixes
	followed time.Duration // how long it has waited for other calls to read its tools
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
	prefixes     prefixes
	first        *read // nil unless it is the replica's first call with its tools

	fault   *model.Error
	waited  bool // it is a probe, and slower than on an idle server
	crowded bool // it met an overload while others were in flight
	spare   bool // another replica is fit to take it
	lively  bool // the model has just answered another call
}

// try waits its turn and makes one call, to the replica given if the model still
// has it, or else to the one picked. What the server said is in the turn; an error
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

// send makes the call that t was admitted for.
func (e *Endpoint) send(ctx context.Context, t *turn, request call, limit time.Duration) error {
	limited, stop := e.limited(ctx, t, request, limit)
	defer stop()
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
	if usage.GetCachedInputTokens()+usage.GetCacheWriteTokens() > 0 {
		e.caches.Store(true)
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

// leave frees a turn's place, and records what came of it.
func (e *Endpoint) leave(t *turn, result throttle.Result) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now, r := time.Now(), t.replica
	if r.busy--; t.fault != nil && t.fault.Kind == model.OutOfTime && !t.flight.probe {
		r.heldUntil = now.Add(recheck) // until its caller has asked for a probe
	}
	r.cached.end(t.prefixes, t.first, result.Outcome == throttle.Answered, now)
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
