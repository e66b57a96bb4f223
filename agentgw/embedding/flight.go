package embedding

import (
	"context"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/storage/vectorcache"
)

// batchSize leaves room for the canary.
const batchSize = broker.EmbedBatch - 1

// flight is a call to a model that any request may wait for. It goes on if they
// all leave, since it is being paid for and its vectors are kept.
type flight struct {
	done    chan struct{} // closed when the rest is set
	weights vectorcache.Weights
	vectors [][]float32
	err     error
}

// flightKey is a text on its way. With the model alone, it is the canary.
type flightKey struct {
	model   string
	weights vectorcache.Weights
	text    string
}

// place is where a text's vector will be.
type place struct {
	flight *flight
	index  int
}

func newFlight() *flight { return &flight{done: make(chan struct{})} }

func (f *flight) wait(ctx context.Context) error {
	if err := await.Closed(ctx, f.done); err != nil {
		return err
	}
	return f.err
}

// launch runs a flight, and then forgets its keys: their vectors are in the
// store by then, or are to be asked for again.
func (c *Cache) launch(f *flight, keys []flightKey, run func() error) {
	c.busy.Go(func() {
		if f.err = run(); f.err != nil && c.life.Err() != nil {
			f.err = ErrClosed
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, key := range keys {
			delete(c.flights, key)
		}
		close(f.done)
	})
}

// gather finds each text in the store or on a flight.
func (c *Cache) gather(ctx context.Context, name string, meter model.Meter, weights vectorcache.Weights, texts []string) ([][]float32, error) {
	vectors, err := c.store.Get(weights, texts)
	if err != nil {
		return nil, err
	}
	missing, positions := lacking(texts, vectors)
	for i, p := range c.board(name, meter, weights, missing) {
		if err := p.flight.wait(ctx); err != nil {
			return nil, err
		}
		vectors[positions[i]] = p.flight.vectors[p.index]
	}
	return vectors, nil
}

// board gives each text a place, on a new flight unless it is on one.
func (c *Cache) board(name string, meter model.Meter, weights vectorcache.Weights, texts []string) []place {
	c.mu.Lock()
	defer c.mu.Unlock()
	places := make([]place, len(texts))
	var fresh []string
	var f *flight
	for i, text := range texts {
		key := flightKey{name, weights, text}
		if _, flying := c.flights[key]; !flying {
			if len(fresh)%batchSize == 0 {
				f = newFlight()
			}
			c.flights[key], fresh = place{f, len(fresh) % batchSize}, append(fresh, text)
		}
		places[i] = c.flights[key]
	}
	for batch := range slices.Chunk(fresh, batchSize) {
		keys := make([]flightKey, len(batch))
		for i, text := range batch {
			keys[i] = flightKey{name, weights, text}
		}
		f := c.flights[keys[0]].flight
		c.launch(f, keys, func() (err error) {
			f.vectors, err = c.fetch(name, meter, weights, batch)
			return err
		})
	}
	return places
}

// fetch looks in the store again, since a flight may have ended after the first look.
func (c *Cache) fetch(name string, meter model.Meter, weights vectorcache.Weights, texts []string) ([][]float32, error) {
	vectors, err := c.store.Get(weights, texts)
	if err != nil {
		return nil, err
	}
	missing, positions := lacking(texts, vectors)
	if len(missing) == 0 {
		return vectors, nil
	}
	answered, computed, err := c.ask(name, meter, missing)
	if err != nil {
		return nil, err
	}
	if answered != weights {
		return nil, errNewWeights
	}
	for i, position := range positions {
		vectors[position] = computed[i]
	}
	return vectors, nil
}

// lacking returns the texts that have no vector, and their positions.
func lacking(texts []string, vectors [][]float32) (missing []string, positions []int) {
	for i, vector := range vectors {
		if vector == nil {
			missing, positions = append(missing, texts[i]), append(positions, i)
		}
	}
	return missing, positions
}
