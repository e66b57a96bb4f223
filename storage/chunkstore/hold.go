package chunkstore

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

// ErrCrowded means that the chunks will fit once others are released.
var ErrCrowded = errors.New("the chunks in use leave no room")

// holdings is what the store has, and what must stay.
type holdings struct {
	max    int64
	making sync.Mutex // one caller makes room at a time

	mu      sync.Mutex
	sizes   Sizes // of the chunks on disk
	pins    map[string]pin
	domains map[string]*domain
	clock   uint64 // the latest use of a domain
}

type pin struct {
	count int
	size  int64
}

// Sizes gives the length of chunks, by digest.
type Sizes map[string]int64

// Add adds a file's chunks.
func (s Sizes) Add(file *vakrav1.File) {
	for i, digest := range file.GetChunks() {
		s[digest] = chunk.Length(file, int64(i))
	}
}

func (s Sizes) total() (total int64) {
	for _, size := range s {
		total += size
	}
	return total
}

// Held is the length of all chunks on disk, as the cap counts them.
func (s *Store) Held() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sizes.total()
}

// Pin keeps chunks, held or still to come, from being evicted until release is
// called. It makes no room for them, so it is for what is small and brief.
func (s *Store) Pin(chunks Sizes) (release func()) {
	change := func(by int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for digest, size := range chunks {
			p := pin{s.pins[digest].count + by, max(size, s.pins[digest].size)}
			if s.pins[digest] = p; p.count == 0 {
				delete(s.pins, digest)
			}
		}
	}
	change(1)
	return sync.OnceFunc(func() { change(-1) })
}

// Hold is [Store.Pin], and makes room under the cap and on the disk by evicting
// the domains that were used longest ago.
func (s *Store) Hold(chunks Sizes) (release func(), err error) {
	if size := chunks.total(); size > s.max {
		return nil, fmt.Errorf("it takes %s, and this executor may keep %s; raise --max-disk or VAKRA_MAX_DISK", kv.Bytes(size), kv.Bytes(s.max))
	}
	s.making.Lock()
	defer s.making.Unlock()
	release = s.Pin(chunks)
	if err := s.makeRoom(chunks); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// makeRoom goes round until all fits, since an eviction may free less disk than it deletes.
func (s *Store) makeRoom(wanted Sizes) error {
	for {
		evicted, err := s.evict(wanted)
		if err != nil || !evicted {
			return err
		}
		if err := s.db.Reclaim(); err != nil && !errors.Is(err, kv.ErrDamaged) { // which has emptied it
			return err
		}
	}
}

// evict deletes what must go for the pinned chunks to fit, if anything.
func (s *Store) evict(wanted Sizes) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	held := s.sizes.total()
	var pinned, coming, lacking int64
	for digest, p := range s.pins {
		size, ok := s.sizes[digest]
		if !ok {
			size, coming, lacking = p.size, coming+p.size, lacking+wanted[digest]
		}
		pinned += size
	}
	limit := s.max
	if lacking > 0 { // what is here can be used however full the disk is
		limit = min(limit, held+s.db.Room())
	}
	switch {
	case held+coming <= limit:
		return false, nil
	case wanted.total() > limit:
		return false, fmt.Errorf("%w: it takes %s, and %s has room for %s; free some space there, or grow the volume",
			kv.ErrFull, kv.Bytes(wanted.total()), s.dir, kv.Bytes(limit))
	case pinned > limit:
		return false, ErrCrowded
	}

	// A chunk is as recent as the latest domain that has it. One that no domain
	// has, such as a part of a broken transfer, goes first.
	used := make(map[string]uint64, len(s.sizes))
	for _, d := range s.domains {
		for _, digest := range d.chunks {
			used[digest] = max(used[digest], d.used)
		}
	}
	gone, excess, last := map[string]bool{}, held+coming-limit, uint64(0)
	for _, digest := range slices.SortedFunc(maps.Keys(s.sizes), func(a, b string) int { return cmp.Compare(used[a], used[b]) }) {
		if excess <= 0 && used[digest] != last { // a domain goes whole
			break
		}
		if s.pins[digest].count == 0 {
			gone[digest], excess, last = true, excess-s.sizes[digest], used[digest]
		}
	}
	return len(gone) > 0, s.remove(gone)
}
