package chunkstore

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dgraph-io/badger/v4"

	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

const (
	// domainPrefix and a domain's digest lead to when it was last used, as a count.
	domainPrefix = "d/"
	// listPrefix and a domain's digest lead to its chunks' digests, with spaces between.
	listPrefix = "l/"
)

type domain struct {
	chunks []string
	used   uint64
}

// takeStock reads what an earlier process left, and holds it to the cap.
func (s *Store) takeStock() error {
	s.sizes, s.pins, s.domains = Sizes{}, map[string]pin{}, map[string]*domain{}
	err := s.db.Items(nil, func(item *badger.Item) error {
		key := string(item.Key())
		if digest, ok := strings.CutPrefix(key, chunkPrefix); ok {
			s.sizes[digest] = max(0, item.ValueSize()-8) // an estimate, and what fitted before must fit now
		} else if digest, ok := strings.CutPrefix(key, domainPrefix); ok {
			d := &domain{}
			if value, _ := kv.Value(item); len(value) == 8 {
				d.used = binary.BigEndian.Uint64(value)
			}
			s.domains[digest], s.clock = d, max(s.clock, d.used)
		} else if digest, ok := strings.CutPrefix(key, listPrefix); ok && s.domains[digest] != nil {
			value, _ := kv.Value(item) // without its list, a domain is only evicted sooner
			s.domains[digest].chunks = strings.Fields(string(value))
		}
		return nil
	})
	if err == nil {
		err = s.makeRoom(nil)
	}
	if err == nil {
		err = s.db.Tidy(s.sizes.total())
	}
	if errors.Is(err, kv.ErrFull) || errors.Is(err, kv.ErrDamaged) {
		return nil // it can still be read, or has been emptied
	}
	return err
}

// MarkDomain records that all of a domain's chunks are held, and that it is in use.
func (s *Store) MarkDomain(digest string, chunks Sizes) {
	d := &domain{chunks: slices.Sorted(maps.Keys(chunks))}
	s.mu.Lock()
	known := s.domains[digest] != nil && slices.Equal(s.domains[digest].chunks, d.chunks)
	s.domains[digest] = d
	s.mu.Unlock()
	if !known {
		_ = s.db.Update(func(txn *badger.Txn) error { // see SaveUse
			return txn.Set([]byte(listPrefix+digest), []byte(strings.Join(d.chunks, " ")))
		})
	}
	s.Touch(digest)
	s.SaveUse(digest)
}

// Touch makes a domain the last to be evicted. It does no I/O.
func (s *Store) Touch(digest string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.domains[digest]; d != nil {
		s.clock++
		d.used = s.clock
	}
}

// SaveUse keeps a domain's last use for the next process. That only orders
// evictions, so a failure is no reason to refuse a domain that can be read.
func (s *Store) SaveUse(digest string) {
	s.mu.Lock()
	var used []byte
	if d := s.domains[digest]; d != nil {
		used = binary.BigEndian.AppendUint64(nil, d.used)
	}
	s.mu.Unlock()
	if used != nil {
		_ = s.db.Update(func(txn *badger.Txn) error { return txn.Set([]byte(domainPrefix+digest), used) })
	}
}

// Domains lists, in order, the digests given to [Store.MarkDomain] and not evicted since.
func (s *Store) Domains() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.domains))
}

// remove deletes chunks, and the domains that had any. The caller holds mu.
func (s *Store) remove(chunks map[string]bool) error {
	var keys [][]byte
	var domains []string
	for digest, d := range s.domains {
		if len(d.chunks) == 0 || slices.ContainsFunc(d.chunks, func(digest string) bool { return chunks[digest] }) {
			domains, keys = append(domains, digest), append(keys, []byte(domainPrefix+digest), []byte(listPrefix+digest))
		}
	}
	for digest := range chunks {
		keys = append(keys, []byte(chunkPrefix+digest))
		s.checked.Delete(digest)
	}
	if err := s.db.Delete(keys); err != nil {
		return err
	}
	for _, digest := range domains {
		delete(s.domains, digest)
	}
	maps.DeleteFunc(s.sizes, func(digest string, _ int64) bool { return chunks[digest] })
	return nil
}
