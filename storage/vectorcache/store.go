// Package vectorcache keeps a gateway's embeddings, by model, weights and text.
//
// A name does not say which weights are behind it, and no server does either. So
// weights are known by the vector that they give to one fixed text, the canary.
//
// The store is a cache: beyond its cap the oldest vectors go, a damaged one is
// not held, and its folder can be deleted.
package vectorcache

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

const (
	format = 1
	// canariesPrefix, a width and a model lead to its canary vectors, end to end.
	canariesPrefix = "w/"
	// vectorPrefix, a fingerprint and a text's SHA-256 lead to a vector.
	vectorPrefix = "v/"
	// maxDrift is how far the canary's vector may move, as a share of its length,
	// under the same weights. Batching and 16-bit arithmetic move it a little.
	maxDrift = 0.03
)

// Store is safe for concurrent use.
type Store struct {
	backend     backend
	identifying sync.Mutex
}

// backend holds bytes by key. A key that is not there has the value nil.
type backend interface {
	Get(keys ...string) ([][]byte, error)
	Put(keys []string, values [][]byte, lifetime time.Duration) error
	Close() error
}

// DefaultMaxBytes holds some 1,300,000 vectors of 768 numbers.
const DefaultMaxBytes = 4 << 30

// Open opens or creates the store in dir, with a cap of maxBytes or, for 0, the default.
func Open(dir string, maxBytes int64) (*Store, error) {
	cache, err := kv.OpenCache(dir, format, vectorPrefix, cmp.Or(maxBytes, DefaultMaxBytes))
	if err != nil {
		return nil, err
	}
	return &Store{backend: cache}, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.backend.Close() }

// Weights identifies a model as it was at some time. It is comparable.
type Weights struct {
	fingerprint [sha256.Size]byte
	width       int
}

// Identify returns the weights that give the canary this vector. They are the
// ones seen before if it is within rounding of theirs.
func (s *Store) Identify(model string, canary []float32) (Weights, error) {
	if len(canary) == 0 {
		return Weights{}, fmt.Errorf("%s gave an empty vector", model)
	}
	s.identifying.Lock()
	defer s.identifying.Unlock()
	key := fmt.Sprintf("%s%d/%s", canariesPrefix, len(canary), model)
	weights := func(canary []float32) Weights {
		return Weights{sha256.Sum256(append([]byte(key+"\x00"), encode(canary)...)), len(canary)}
	}
	held, err := s.backend.Get(key)
	if err != nil {
		return Weights{}, fmt.Errorf("read vectors: %w", err)
	}
	for known := range slices.Chunk(decode(held[0]), len(canary)) {
		if alike(known, canary) {
			return weights(known), nil
		}
	}
	return weights(canary), s.put([]string{key}, [][]byte{slices.Concat(held[0], encode(canary))})
}

// Get returns each text's vector, or nil for one that is not held.
func (s *Store) Get(w Weights, texts []string) ([][]float32, error) {
	values, err := s.backend.Get(w.keys(texts)...)
	if err != nil {
		return nil, fmt.Errorf("read vectors: %w", err)
	}
	vectors := make([][]float32, len(texts))
	for i, value := range values {
		if len(value) == 4*w.width {
			vectors[i] = decode(value)
		}
	}
	return vectors, nil
}

// Put keeps a vector for each text.
func (s *Store) Put(w Weights, texts []string, vectors [][]float32) error {
	values := make([][]byte, len(texts))
	for i, vector := range vectors {
		if len(vector) != w.width {
			return fmt.Errorf("a model with vectors of %d numbers gave one of %d", w.width, len(vector))
		}
		values[i] = encode(vector)
	}
	return s.put(w.keys(texts), values)
}

func (s *Store) put(keys []string, values [][]byte) error {
	if err := s.backend.Put(keys, values, 0); err != nil {
		return fmt.Errorf("store vectors: %w", err)
	}
	return nil
}

func (w Weights) keys(texts []string) []string {
	keys := make([]string, len(texts))
	for i, text := range texts {
		sum := sha256.Sum256([]byte(text))
		keys[i] = vectorPrefix + string(w.fingerprint[:]) + string(sum[:])
	}
	return keys
}

// alike heeds length as well as direction, since distances depend on both.
func alike(a, b []float32) bool {
	if len(a) != len(b) {
		return false
	}
	var apart, length float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		apart, length = apart+(x-y)*(x-y), length+x*x
	}
	return apart <= maxDrift*maxDrift*length
}

func encode(vector []float32) []byte {
	data := make([]byte, 0, 4*len(vector))
	for _, x := range vector {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	return data
}

func decode(data []byte) []float32 {
	vector := make([]float32, len(data)/4)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return vector
}
