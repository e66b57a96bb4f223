package vectorcache

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// memoryBytes holds some 170,000 vectors of 768 numbers.
const memoryBytes = 512 << 20

// InMemory returns a store that ends with the process, and drops the least used
// vectors when it is full.
func InMemory() *Store {
	return &Store{backend: memory{otter.Must(&otter.Options[string, []byte]{
		MaximumWeight: memoryBytes,
		Weigher:       func(key string, value []byte) uint32 { return uint32(len(key) + len(value)) },
	})}}
}

type memory struct {
	cache *otter.Cache[string, []byte]
}

func (m memory) Get(keys ...string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	for i, key := range keys {
		values[i], _ = m.cache.GetIfPresent(key)
	}
	return values, nil
}

func (m memory) Put(keys []string, values [][]byte, _ time.Duration) error {
	for i, key := range keys {
		m.cache.Set(key, values[i])
	}
	return nil
}

func (m memory) Close() error {
	m.cache.StopAllGoroutines()
	return nil
}
