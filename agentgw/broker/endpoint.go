package broker

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/vakra-cluster/vakra/agentgw/broker/throttle"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

const (
	// maxTries is how often a request meets a passing fault before the server is probed.
	maxTries = 5
	// maxCrowded is how often it may meet an overload that our other calls may have caused.
	maxCrowded = 20
	// quickRetries is how many tries follow sooner while other calls succeed.
	quickRetries = 2
	// maxBackoffs is where the wait between tries stops doubling.
	maxBackoffs = 5
	// maxOutages stops a request that itself brings the server down.
	maxOutages = 3
)

// Endpoint is one model. It is safe for concurrent use.
type Endpoint struct {
	broker   *Broker
	name     string
	use      endpoints.Purpose
	watching singleflight.Group
	line     line
	batches  *semaphore.Weighted // an embedder's, in flight
	// These tell the caller at the line's front, and a probe, of a try's end.
	freed, freedForProbe chan struct{}
	// hasSpoken says that a reply has had text.
	hasSpoken atomic.Bool
	// caches says that calls are placed by what servers have cached: the model has replicas, or its usage has shown a cache.
	caches atomic.Bool
	// dearest is zero until a call has been billed.
	dearest atomic.Int64

	mu             sync.Mutex
	settings       *endpoints.Model
	replicas       []*replica
	limits         *throttle.Controller
	fittings       map[fitKey]fitting
	answered       time.Time
	throttledSince time.Time // zero once a call ends in any other way
	givenUp        error     // holds until the next run's probe, new settings or givenUpUntil
	givenUpUntil   time.Time
}

func newEndpoint(b *Broker, name string, use endpoints.Purpose) *Endpoint {
	return &Endpoint{
		broker: b, name: name, use: use, batches: semaphore.NewWeighted(embedsAtOnce),
		freed: make(chan struct{}, 1), freedForProbe: make(chan struct{}, 1), limits: throttle.New(b.cfg.Backoff),
	}
}

// resolve returns the model's settings as they are now.
func (e *Endpoint) resolve() (*endpoints.Model, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	err := e.reload()
	return e.settings, err
}

// reload gives the model a fresh start if its settings have changed. It needs the lock.
func (e *Endpoint) reload() error {
	settings, err := e.broker.cfg.Models.Resolve(e.name, e.use)
	if err != nil || settings == e.settings {
		return err
	}
	replicas := make([]*replica, len(settings.Replicas))
	for i, server := range settings.Replicas {
		replicas[i] = &replica{server: server, freed: make(chan struct{}, 1)}
	}
	e.settings, e.replicas, e.givenUp, e.throttledSince = settings, replicas, nil, time.Time{}
	e.caches.Store(len(replicas) > 1)
	e.fittings = map[fitKey]fitting{}
	e.limits.Configure(settings.Limits)
	return nil
}

// persist repeats request until it works or is past mending. It returns the last try,
// if the error is that try's own.
func (e *Endpoint) persist(ctx context.Context, limit time.Duration, request call) (*turn, error) {
	var failures, moves, crowded, outages, strangers int
	for {
		t, err := e.try(ctx, request, nil, limit)
		if err != nil {
			return nil, err
		}
		var wait time.Duration
		switch fault := t.fault; {
		case fault == nil:
			return t, nil
		case fault.Kind == model.Throttled: // the gate does the waiting
		case Halts(fault) && e.outdated(t):
		case t.spare && moves < len(t.settings.Replicas)-1:
			moves++
		case t.crowded && crowded < maxCrowded:
			crowded++
			wait = e.retryWait(t, min(crowded, quickRetries+1))
		case fault.Kind == model.Passing && failures+1 < maxTries:
			failures++
			wait = e.retryWait(t, failures)
		case fault.Kind == model.Passing, fault.Kind == model.OutOfTime:
			// A server that hangs looks like a slow model, and must not be scored as one.
			// An outage that another caller saw counts too, even if it is over by now.
			busy, err := e.awaitServer(ctx, request, t.replica)
			switch {
			case err != nil:
				return nil, err
			case e.wentDown(t):
				request.wary = true
				if failures, moves, outages = 0, 0, outages+1; outages == maxOutages+len(t.settings.Replicas)-1 {
					return nil, e.explain(t.settings, model.Passing, "the server keeps going down: "+fault.Message)
				}
			case fault.Kind == model.OutOfTime && e.queued(t, request):
			case fault.Kind == model.OutOfTime && busy:
				if strangers++; strangers > 1 {
					return t, e.blameStrangers(ctx, t, request)
				}
			default:
				return t, e.explain(t.settings, fault.Kind, fault.Message)
			}
		default:
			return t, e.explain(t.settings, fault.Kind, fault.Message)
		}
		if wait > 0 {
			if err := await.Sleep(ctx, wait); err != nil {
				return nil, err
			}
		}
	}
}

// blameStrangers is the error of a call that has twice run out of time at a server that
// was busy with none of our calls. It may only have gone on with the call itself.
func (e *Endpoint) blameStrangers(ctx context.Context, t *turn, request call) error {
	stillBusy, err := e.awaitServer(ctx, request, t.replica)
	switch {
	case err != nil:
		return err
	case stillBusy:
		return e.explain(t.settings, model.Passing, t.fault.Message+", while its server was busy with other clients")
	}
	return e.explain(t.settings, model.OutOfTime, t.fault.Message)
}

// outdated reports whether the settings have changed since t began.
func (e *Endpoint) outdated(t *turn) bool {
	settings, _ := e.resolve() // an error is the next try's to report
	return settings != t.settings
}

func (e *Endpoint) patience(settings *endpoints.Model) time.Duration {
	return cmp.Or(settings.Patience, e.broker.cfg.Patience)
}

// retryWait is the wait after t, a call's nth failure.
func (e *Endpoint) retryWait(t *turn, n int) time.Duration {
	wait := e.backoff(n)
	if t.lively && n <= quickRetries {
		wait /= 8
	}
	return max(wait, min(t.fault.RetryAfter, time.Minute))
}

// backoff is the wait after the nth failure: half fixed and half random.
func (e *Endpoint) backoff(n int) time.Duration {
	wait := e.broker.cfg.Backoff << min(n-1, maxBackoffs)
	return wait/2 + e.broker.jitter(wait/2+1)
}

// explain names the model in an error, and the settings to check if they are at fault.
func (e *Endpoint) explain(settings *endpoints.Model, kind model.Kind, message string) *model.Error {
	if message = e.name + ": " + message; kind == model.Misconfigured && settings.Hint != "" {
		message += "; " + settings.Hint
	}
	return &model.Error{Kind: kind, Message: message}
}
