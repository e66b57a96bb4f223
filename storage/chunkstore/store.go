// Package chunkstore keeps an executor's chunks in Badger, and reads them back
// as files that SQLite can open.
//
// Chunks are kept across runs, up to a cap. No byte is handed out unchecked: a
// chunk is held against its digest as it arrives and when a later process first
// uses it, and each page that is read from disk against a checksum taken then.
// The store is a cache, and its folder can be deleted.
package chunkstore

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"
	"github.com/maypok86/otter/v2"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

const (
	format      = 1
	chunkPrefix = "c/"
	// flushBytes bounds the memory of an ingest: a write batch keeps all its
	// values until it is flushed.
	flushBytes = 16 << 20
)

// DefaultMaxBytes is the cap unless one is set.
const DefaultMaxBytes = 40 << 30

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Store is safe for concurrent use.
type Store struct {
	db         *kv.DB
	dir        string
	cacheBytes int64
	pages      *otter.Cache[pageKey, []byte]
	// checked has, for each digest that this process has seen to be right, a
	// []uint32 of its pages' checksums. Badger's own would be worked out over the
	// whole chunk for every page read.
	checked sync.Map
	damage  atomic.Int64
	holdings
}

// Open opens or creates the store in dir, with a page cache of cacheBytes and a
// cap of maxBytes or, for 0, the default.
func Open(dir string, cacheBytes, maxBytes int64) (*Store, error) {
	s := &Store{dir: dir, cacheBytes: cacheBytes}
	s.max = cmp.Or(maxBytes, DefaultMaxBytes)
	var err error
	if s.db, err = (kv.Options{Format: format, LogBytes: 32 << 20, Unchecked: true, Emptied: s.distrust}).Open(dir); err != nil {
		return nil, err
	}
	if err := s.takeStock(); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store in %s: %w", dir, err), s.db.Close())
	}
	s.pages = otter.Must(&otter.Options[pageKey, []byte]{MaximumSize: int(max(1, cacheBytes/pageSize))})
	return s, nil
}

// Close closes the store. Its files can no longer be read.
func (s *Store) Close() error {
	s.pages.StopAllGoroutines()
	return s.db.Close()
}

// Damage counts the times that a chunk thought sound was not. When it has risen,
// what [Store.Missing] said before no longer holds.
func (s *Store) Damage() int64 { return s.damage.Load() }

// distrust has everything checked again, since damage seldom stops at one chunk.
func (s *Store) distrust() {
	s.checked.Clear()
	s.damage.Add(1)
}

// Missing returns those of digests that are not held, each once. A chunk that
// was damaged on disk is not held, so ingesting it again repairs the store.
func (s *Store) Missing(digests []string) ([]string, error) {
	var missing []string
	seen := make(map[string]bool, len(digests))
	for _, digest := range digests {
		if _, ok := s.checked.Load(digest); ok || seen[digest] {
			continue
		}
		seen[digest] = true
		if _, err := s.read(nil, digest, 0, 0); errors.Is(err, kv.ErrDamaged) {
			missing = append(missing, digest)
		} else if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// Ingest checks and stores chunks. What came before an error is kept, so a
// broken transfer goes on from where it stopped. A chunk's data must not change
// until Ingest returns.
func (s *Store) Ingest(chunks iter.Seq2[*vakrav1.Chunk, error]) error {
	var pending []*vakrav1.Chunk
	size := 0
	for c, err := range chunks {
		if err == nil {
			err = chunk.Verify(c)
		}
		if err != nil {
			_ = s.write(pending) // the first error is the one to report
			return err
		}
		pending, size = append(pending, c), size+len(c.GetData())
		if size >= flushBytes {
			if err := s.write(pending); err != nil {
				return err
			}
			pending, size = nil, 0
		}
	}
	return s.write(pending)
}

func (s *Store) write(chunks []*vakrav1.Chunk) error {
	if len(chunks) == 0 {
		return nil
	}
	var size int64
	for _, c := range chunks {
		size += int64(len(c.GetData()))
	}
	err := s.db.Batch(size, func(batch *badger.WriteBatch) error {
		for _, c := range chunks {
			if err := batch.Set([]byte(chunkPrefix+c.GetDigest()), c.GetData()); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("store chunks: %w", err)
	}
	for _, c := range chunks {
		s.checked.Store(c.GetDigest(), pageSums(c.GetData()))
		s.mu.Lock()
		s.sizes[c.GetDigest()] = int64(len(c.GetData()))
		s.mu.Unlock()
	}
	return nil
}

func pageSums(data []byte) []uint32 {
	sums := make([]uint32, 0, (len(data)+pageSize-1)/pageSize)
	for page := range slices.Chunk(data, pageSize) {
		sums = append(sums, crc32.Checksum(page, castagnoli))
	}
	return sums
}

// Chunk returns a whole chunk.
func (s *Store) Chunk(digest string) ([]byte, error) { return s.read(nil, digest, 0, 1<<30) }

// read returns what a chunk has of a range of its pages, in buffer if that has room. If the
// chunk is not held, or not as it was, the error is a [kv.ErrDamaged].
func (s *Store) read(buffer []byte, digest string, first, count int) (data []byte, err error) {
	known, trusted := s.checked.Load(digest)
	sums, _ := known.([]uint32)
	err = s.db.View(func(txn *badger.Txn) error {
		item, err := txn.Get([]byte(chunkPrefix + digest))
		if errors.Is(err, badger.ErrKeyNotFound) {
			return errUnsound
		} else if err != nil {
			return err
		}
		return item.Value(func(value []byte) error {
			if !trusted {
				// The sums come first, so that they cannot be of bytes that changed after the digest was taken.
				if sums = pageSums(value); chunk.Digest(value) != digest {
					return errUnsound
				}
				s.checked.Store(digest, sums)
			}
			data = append(buffer[:0], value[min(first*pageSize, len(value)):min((first+count)*pageSize, len(value))]...)
			if !slices.Equal(pageSums(data), sums[min(first, len(sums)):min(first+count, len(sums))]) {
				trusted = true
				return errUnsound
			}
			return nil
		})
	})
	if errors.Is(err, errUnsound) {
		if trusted {
			s.distrust()
		}
		err = fmt.Errorf("%s: %w: the chunk is lost or has changed", s.dir, kv.ErrDamaged)
	}
	if errors.Is(err, kv.ErrDamaged) {
		return nil, fmt.Errorf("read chunk %s: %w; the next attempt fetches it afresh", digest, err)
	} else if err != nil {
		return nil, fmt.Errorf("read chunk %s: %w", digest, err)
	}
	return data, nil
}

var errUnsound = errors.New("not the chunk")
