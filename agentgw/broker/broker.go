// Package broker makes model calls for agents, judges and retrievers. It keeps
// each model within its limits, and tells the model's failures from everyone else's.
//
// A call that fails is tried again with backoff. If that does not help, a probe
// shows whether the fault is this request's or the server's. In an outage all
// callers wait together, and the wait costs them no time or attempt.
//
// A reply counts only if the model had its whole prompt (window.go), room to answer
// (reply.go) and its own time (queue.go).
package broker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/openfiles"
)

// DefaultPatience is how long an outage is waited out unless set.
const DefaultPatience = time.Minute

// Models gives each model's settings. [endpoints.Catalog] is one.
type Models interface {
	// Resolve returns the same pointer until the settings change. An error is of
	// kind [model.Misconfigured].
	Resolve(name string, use endpoints.Purpose) (*endpoints.Model, error)
}

// Config is a broker's settings. All but Models have a default.
type Config struct {
	Models Models
	// Patience is how long a server may be down before its model is given up on.
	Patience time.Duration
	// Permit, if set, is asked before each request, off any clock. It may wait, or refuse.
	Permit func(context.Context) error
	// Backoff is the first wait between tries. It doubles each time.
	Backoff time.Duration
	Log     *slog.Logger
}

// Broker is safe for concurrent use.
type Broker struct {
	cfg Config
	// life bounds the probes that callers share, which no one caller owns.
	life context.Context
	stop context.CancelFunc
	// sockets has a place for each call in flight, so that they cannot use up the open files.
	sockets *semaphore.Weighted
	// jitter draws a wait below its argument. Simulations replace it with a seeded one.
	jitter func(time.Duration) time.Duration

	mu        sync.Mutex
	endpoints map[endpointKey]*Endpoint
}

type endpointKey struct {
	name string
	use  endpoints.Purpose
}

// New returns a broker. It contacts no server until asked to.
func New(cfg Config) *Broker {
	cfg.Patience = cmp.Or(cfg.Patience, DefaultPatience)
	cfg.Backoff = cmp.Or(cfg.Backoff, 250*time.Millisecond)
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	b := &Broker{cfg: cfg, jitter: rand.N[time.Duration], endpoints: map[endpointKey]*Endpoint{}}
	b.sockets = semaphore.NewWeighted(int64(openfiles.ForModels()))
	b.life, b.stop = context.WithCancel(context.Background())
	return b
}

// Close ends shared waits.
func (b *Broker) Close() {
	b.stop()
}

// Endpoint returns the way to a model named PROVIDER/NAME. An error is of kind
// [model.Misconfigured].
func (b *Broker) Endpoint(name string) (*Endpoint, error) {
	return b.endpoint(endpointKey{name, endpoints.Chat})
}

func (b *Broker) endpoint(key endpointKey) (*Endpoint, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	e := b.endpoints[key]
	if e == nil {
		e = newEndpoint(b, key.name, key.use)
	}
	if _, err := e.resolve(); err != nil {
		return nil, err
	}
	b.endpoints[key] = e
	return e, nil
}

// Halts reports whether err means that no other call to its model will work for now.
func Halts(err error) bool {
	e, ok := errors.AsType[*model.Error](err)
	return ok && (e.Kind == model.Misconfigured || e.Kind == model.Unavailable)
}
