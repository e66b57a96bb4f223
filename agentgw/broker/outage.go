package broker

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

const (
	// outageProbeLimit allows for a server that is up, with a long queue.
	outageProbeLimit = 2 * time.Minute
	// loadingPatience multiplies the patience with a server that says it is loading.
	loadingPatience = 15
)

// awaitServer returns once suspect, or failing that another replica, answers a probe.
// busy says that the probe was slow with none of our calls in its way. Callers that
// ask together share the probes.
func (e *Endpoint) awaitServer(ctx context.Context, request call, suspect *replica) (busy bool, err error) {
	e.mu.Lock()
	suspect.watchers, suspect.heldUntil = suspect.watchers+1, time.Time{}
	e.mu.Unlock()
	defer func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		suspect.watchers--
		e.wake()
	}()
	if err := e.awaitTest(ctx, suspect); err != nil {
		return false, err
	}
	select {
	case outcome := <-e.watching.DoChan(fmt.Sprintf("%p", suspect), func() (any, error) { return e.watch(request.probe(), suspect) }):
		return outcome.Val.(bool), outcome.Err
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (e *Endpoint) probeLimit(settings *endpoints.Model) time.Duration {
	return min(outageProbeLimit, e.patience(settings))
}

// watch probes the replicas in turn until the model itself answers. A refusal for
// the key or the rate comes from a front end, and does not show that the server
// behind it works.
func (e *Endpoint) watch(probe call, suspect *replica) (busy bool, err error) {
	life, since := e.broker.life, awake.Now()
	settings, err := e.resolve()
	if err != nil {
		return false, err
	}
	patience := e.patience(settings)
	var failures, halts int
	var loading bool
	for to := suspect; ; {
		t, err := e.try(life, probe, to, e.probeLimit(settings))
		switch {
		case err != nil:
			return false, err
		case t.replica != to:
			e.markDown(suspect) // new settings replaced it, so its calls are made again
			return false, nil
		case t.fault != nil && t.fault.Kind == model.Throttled:
			continue
		case t.fault != nil && t.fault.Kind == model.OutOfTime && t.flight.ahead > 0:
			since = awake.Now() // one long call may hold the only slot
			continue
		case t.fault == nil, !serverFault(t.fault) && t.fault.Kind != model.OutOfTime:
			return t.waited && t.flight.level == 1, nil // it read the probe, whatever it made of it
		}
		to = e.markDown(to)
		replicas := len(t.settings.Replicas)
		if !Halts(t.fault) {
			halts = 0
		} else if halts++; halts == replicas {
			return false, e.explain(t.settings, t.fault.Kind, t.fault.Message)
		}
		if failures++; failures == 1 {
			e.broker.cfg.Log.Warn("a model's server is down", "model", e.name, "replicas", replicas, "error", t.fault.Message)
		}
		if loading = loading || t.fault.Loading; failures%replicas != 0 {
			continue
		}
		allowed := patienceWith(patience, loading)
		left := allowed - awake.Since(since)
		if left <= 0 {
			return false, e.giveUp(t, allowed)
		}
		if err := await.Sleep(life, min(e.backoff(failures/replicas), left)); err != nil {
			return false, err
		}
	}
}

func patienceWith(patience time.Duration, loading bool) time.Duration {
	if loading {
		return loadingPatience * patience
	}
	return patience
}

// markDown records a failed probe, and returns the next replica to ask.
func (e *Endpoint) markDown(r *replica) *replica {
	e.mu.Lock()
	defer e.mu.Unlock()
	r.failedProbes++
	r.queue.forget()
	r.down, r.failures = true, r.failures+1
	r.restUntil = time.Now().Add(e.backoff(r.failures))
	if i := slices.Index(e.replicas, r); i >= 0 {
		return e.replicas[(i+1)%len(e.replicas)]
	}
	return r
}

// pauseLasts is long enough for every caller to hear of a pause, which stops its
// agent. It must end by itself, since no probe is made for a remote agent's models.
const pauseLasts = 30 * time.Second

// pause refuses all calls for a while. It needs the lock.
func (e *Endpoint) pause(why error) {
	e.givenUp, e.givenUpUntil, e.throttledSince = why, time.Now().Add(pauseLasts), time.Time{}
}

// giveUp pauses the model after the probe t, unless it has new settings by now.
func (e *Endpoint) giveUp(t *turn, waited time.Duration) error {
	state := "its server was down for"
	if n := len(t.settings.Replicas); t.fault.Loading {
		state = "its server was still loading after"
	} else if n > 1 {
		state = fmt.Sprintf("all %d of its servers were down for", n)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if t.settings == e.settings {
		e.pause(e.explain(t.settings, model.Unavailable, fmt.Sprintf("%s %s: %s", state, waited, t.fault.Message)))
	}
	return e.givenUp
}

// wentDown reports whether t's replica has failed a probe since t began.
func (e *Endpoint) wentDown(t *turn) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return t.replica.failedProbes != t.failedProbes
}
