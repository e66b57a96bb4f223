// Package embedding gives texts their vectors, and pays for each text once.
//
// Vectors are kept by the weights that made them, not by the model's name alone.
// The weights are known by the vector of [broker.Canary], which goes with every
// batch. While all is found in the store, it is sent alone from time to time.
package embedding

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/storage/vectorcache"
)

const (
	// trustFor is how long weights are taken to be unchanged. A run's probe ends
	// that at once, but it reaches only one gateway.
	trustFor = time.Minute
	// maxChanges is how often one request starts again on new weights.
	maxChanges = 3
)

// ErrClosed means that the gateway is stopping.
var ErrClosed = errors.New("the gateway is stopping")

var errNewWeights = errors.New("the model's weights changed")

// Cache is safe for concurrent use.
type Cache struct {
	broker *broker.Broker
	store  *vectorcache.Store
	// life bounds the calls that requests share, which no one request owns.
	life context.Context
	stop context.CancelFunc
	busy sync.WaitGroup // all that uses the store

	mu      sync.Mutex
	seen    map[string]sighting // by model
	flights map[flightKey]place
}

// sighting is the weights that a model last showed.
type sighting struct {
	weights vectorcache.Weights
	at      time.Time
}

// New returns a cache on store, which stays the caller's to close.
func New(b *broker.Broker, store *vectorcache.Store) *Cache {
	c := &Cache{broker: b, store: store, seen: map[string]sighting{}, flights: map[flightKey]place{}}
	c.life, c.stop = context.WithCancel(context.Background())
	return c
}

// Close ends the calls in progress, and returns once the store is no longer used.
func (c *Cache) Close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.busy.Wait()
}

// Probe is [broker.Embedder.Probe]. It also has the weights identified afresh.
func (c *Cache) Probe(ctx context.Context, name string, meter model.Meter) (notReady string, err error) {
	embedder, err := c.broker.Embedder(name)
	if err != nil {
		return "", err
	}
	c.mu.Lock()
	delete(c.seen, name)
	c.mu.Unlock()
	return embedder.Probe(ctx, meter)
}

// Embed returns a vector for each text, all from the same weights. They may be
// shared and must not be changed. meter pays for the texts that nobody has asked for yet.
func (c *Cache) Embed(ctx context.Context, name string, meter model.Meter, texts []string) ([][]float32, error) {
	if !c.enter() {
		return nil, ErrClosed
	}
	defer c.busy.Done()
	for range maxChanges {
		weights, err := c.weights(ctx, name, meter)
		if err != nil {
			return nil, err
		}
		if vectors, err := c.gather(ctx, name, meter, weights, texts); !errors.Is(err, errNewWeights) {
			return vectors, err
		}
	}
	return nil, &model.Error{Kind: model.Unavailable, Message: fmt.Sprintf(
		"%s keeps giving one text different vectors; serve a single version of the model at its address", name)}
}

func (c *Cache) enter() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return false
	}
	c.busy.Add(1)
	return true
}

// weights asks the model, unless it was seen lately.
func (c *Cache) weights(ctx context.Context, name string, meter model.Meter) (vectorcache.Weights, error) {
	c.mu.Lock()
	if seen, ok := c.seen[name]; ok && time.Since(seen.at) < trustFor {
		c.mu.Unlock()
		return seen.weights, nil
	}
	key := flightKey{model: name}
	if _, flying := c.flights[key]; !flying {
		f := newFlight()
		c.flights[key] = place{flight: f}
		c.launch(f, []flightKey{key}, func() (err error) {
			f.weights, _, err = c.ask(name, meter, nil)
			return err
		})
	}
	f := c.flights[key].flight
	c.mu.Unlock()
	if err := f.wait(ctx); err != nil {
		return vectorcache.Weights{}, err
	}
	return f.weights, nil
}

// ask calls the model, and keeps the vectors under the weights that answered.
func (c *Cache) ask(name string, meter model.Meter, texts []string) (weights vectorcache.Weights, vectors [][]float32, err error) {
	embedder, err := c.broker.Embedder(name)
	if err != nil {
		return weights, nil, err
	}
	if vectors, err = embedder.Embed(c.life, meter, append([]string{broker.Canary}, texts...)); err != nil {
		return weights, nil, err
	}
	if weights, err = c.store.Identify(name, vectors[0]); err != nil {
		return weights, nil, err
	}
	c.mu.Lock()
	c.seen[name] = sighting{weights, time.Now()}
	c.mu.Unlock()
	return weights, vectors[1:], c.store.Put(weights, texts, vectors[1:])
}
