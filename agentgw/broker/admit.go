package broker

import (
	"context"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// A call first stands in its model's line, whose front asks the limits and picks a replica.
// If that replica cannot take it yet, the call steps aside, so that it holds up no call for
// another: into the replica's own line if it is full, or behind the call that is reading its tools.

// recheck is how soon a waiting call sees new settings.
const recheck = time.Second

// delay says why a call was not admitted. With no replica, it asks again after wait.
type delay struct {
	wait time.Duration
	// at has counted the call as queued, or as a follower if behind is set.
	at     *replica
	behind *read
}

// queue returns once the limits and a replica have room. A probe passes the lines, which
// may be waiting for what it finds.
func (e *Endpoint) queue(ctx context.Context, request call, to *replica) (*turn, error) {
	if request.probe == nil {
		t, _, err := e.ask(ctx, request, to, e.freedForProbe)
		return t, err
	}
	for d := (delay{}); ; {
		if d.behind != nil {
			request.followed += e.follow(ctx, d)
			d = delay{}
		}
		t, next, err := e.stand(ctx, request, d.at)
		if d = next; t != nil || err != nil {
			return t, err
		}
	}
}

// stand waits in a replica's line, or with none in the model's.
func (e *Endpoint) stand(ctx context.Context, request call, at *replica) (*turn, delay, error) {
	line, freed := &e.line, e.freed
	if at != nil {
		line, freed = &at.line, at.freed
		defer e.uncount(&at.queued)
	}
	leave, err := line.join(ctx, request.run)
	if err != nil {
		return nil, delay{}, err
	}
	defer leave()
	return e.ask(ctx, request, at, freed)
}

func (e *Endpoint) follow(ctx context.Context, d delay) (took time.Duration) {
	start := time.Now()
	defer e.uncount(&d.at.followers)
	ctx, cancel := context.WithDeadline(ctx, d.behind.until)
	defer cancel()
	_ = await.Closed(ctx, d.behind.over) // the line reports a caller's end
	return time.Since(start)
}

func (e *Endpoint) uncount(waiting *int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	*waiting--
}

// ask returns when the call is admitted, or has to step aside.
func (e *Endpoint) ask(ctx context.Context, request call, at *replica, freed <-chan struct{}) (*turn, delay, error) {
	for {
		t, d, err := e.admit(request, at)
		if t != nil || d.at != nil || err != nil {
			return t, d, err
		}
		select {
		case <-time.After(min(d.wait, recheck)):
		case <-freed:
		case <-ctx.Done():
			return nil, delay{}, ctx.Err()
		}
	}
}

// admit takes the replica that a probe is for, or in whose line a call is first. It may be nil.
func (e *Endpoint) admit(request call, at *replica) (*turn, delay, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.reload(); err != nil {
		return nil, delay{}, err
	}
	now, to := time.Now(), at
	if e.givenUp != nil && now.Before(e.givenUpUntil) {
		return nil, delay{}, e.givenUp
	}
	if !slices.Contains(e.replicas, at) {
		to = pick(e.replicas, request, now)
	} else if request.probe != nil {
		to = at.orBetter(e.replicas, request, now)
	}
	if d, held := e.hold(request, at, to, now); held {
		return nil, d, nil
	}
	try, wait := e.limits.Admit(now, request.size)
	if try == nil {
		return nil, delay{wait: wait}, nil
	}
	to.busy, to.picked = to.busy+1, now
	if to.failures > 0 {
		to.restUntil = now.Add(e.backoff(to.failures)) // one call is enough to test it
	}
	return &turn{
		try: try, settings: e.settings, replica: to, failedProbes: to.failedProbes,
		prefixes: request.prefixes, first: to.cached.begin(request.prefixes, now),
	}, delay{}, nil
}

// hold reports whether a call must wait for more than the limits. It needs the lock.
func (e *Endpoint) hold(request call, at, to *replica, now time.Time) (delay, bool) {
	switch first := to.cached.reading[request.prefixes.tools]; {
	case request.probe == nil:
		return delay{}, false
	case first != nil && request.followed < longestRead && now.Before(first.until):
		to.followers++
		return delay{at: to, behind: first}, true
	case to != at && to.crowded(now):
		to.queued++
		return delay{at: to}, true
	case to.full(now):
		if to.queue.rest <= 0 && to.watchers == 0 && to.queue.calls == to.queue.slots {
			e.testQueue(to, request)
		}
		return delay{wait: recheck}, true
	}
	// The first estimate of a cost may be far off.
	unsure := e.dearest.Load() == 0 && request.meter != nil && request.meter.Limited() && likelyCost(e.settings.Price, request) > 0
	return delay{wait: recheck}, unsure && e.limits.InFlight() > 0
}

// wake has the calls at the lines' fronts ask again. It needs the lock.
func (e *Endpoint) wake() {
	signal := func(freed chan struct{}) {
		select {
		case freed <- struct{}{}:
		default:
		}
	}
	signal(e.freed)
	signal(e.freedForProbe)
	for _, r := range e.replicas {
		signal(r.freed)
	}
}
