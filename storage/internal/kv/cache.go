package kv

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// entryBytes is about what Badger adds to a key and its value.
const entryBytes = 32

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Cache is a store of independent entries, with a cap. Beyond the cap, or on a
// full disk, it drops the oldest quarter. It is safe for concurrent use.
type Cache struct {
	db     *DB
	prefix []byte
	max    int64

	mu   sync.Mutex
	held int64 // at least the bytes under prefix
}

// OpenCache opens or creates the cache in dir. Only keys under prefix are ever dropped.
func OpenCache(dir string, format int, prefix string, maxBytes int64) (*Cache, error) {
	db, err := Options{Format: format, LogBytes: 32 << 20}.Open(dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{db: db, prefix: []byte(prefix), max: maxBytes}
	if err := c.Tidy(); err != nil && !errors.Is(err, ErrFull) { // what it holds can still be read
		return nil, errors.Join(err, db.Close())
	}
	return c, nil
}

// Close closes the cache.
func (c *Cache) Close() error { return c.db.Close() }

// sum ends each value. Badger's own checksum does not cover the key, so after the
// loss of a file of the log it can hand out another key's value.
func sum(key string, value []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.Checksum([]byte(key), castagnoli), castagnoli, value))
}

// Get returns each key's value, or nil for one that is missing or damaged.
func (c *Cache) Get(keys ...string) ([][]byte, error) {
	values := make([][]byte, len(keys))
	err := c.db.View(func(txn *badger.Txn) error {
		for i, key := range keys {
			item, err := txn.Get([]byte(key))
			if errors.Is(err, badger.ErrKeyNotFound) {
				continue
			} else if err != nil {
				return err
			}
			value, _ := Value(item) // nil if it is lost
			if end := len(value) - crc32.Size; end >= 0 && slices.Equal(value[end:], sum(key, value[:end])) {
				values[i] = value[:end]
			}
		}
		return nil
	})
	if errors.Is(err, ErrDamaged) {
		err = nil
	}
	return values, err
}

// Put keeps values for their lifetime, or for good if that is zero. They survive
// the death of the process, not a power cut.
func (c *Cache) Put(keys []string, values [][]byte, lifetime time.Duration) error {
	var size int64
	for i, key := range keys {
		size += int64(len(key) + len(values[i]) + entryBytes)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// On a disk that others have filled, the newest entries are worth more than the little space they take.
	if c.held+size > c.max || c.db.Room() < size && c.held > memTableBytes {
		if err := c.trim(min(c.held, c.max-size) / 4 * 3); err != nil {
			return err
		}
	}
	err := c.db.batch(Reserve+size, false, func(batch *badger.WriteBatch) error {
		for i, key := range keys {
			entry := badger.NewEntry([]byte(key), slices.Concat(values[i], sum(key, values[i])))
			if lifetime > 0 {
				entry = entry.WithTTL(lifetime)
			}
			if err := batch.SetEntry(entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		c.held += size
	}
	return err
}

// Tidy gives back the disk of expired entries, and enforces a cap that was lowered.
func (c *Cache) Tidy() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.trim(c.max)
}

// trim drops the oldest entries until at most keep bytes are left.
func (c *Cache) trim(keep int64) error {
	type entry struct {
		version uint64 // rises with each write
		size    int64
	}
	var entries []entry
	size := func(item *badger.Item) int64 { return item.KeySize() + item.ValueSize() + entryBytes }
	c.held = 0
	err := c.db.Items(c.prefix, func(item *badger.Item) error {
		entries, c.held = append(entries, entry{item.Version(), size(item)}), c.held+size(item)
		return nil
	})
	if err != nil {
		return err
	}
	if c.held <= keep || c.held == 0 {
		return c.db.Tidy(c.held)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.version, b.version) })
	var last uint64
	for left := c.held; left > keep && len(entries) > 0; entries = entries[1:] {
		last, left = entries[0].version, left-entries[0].size
	}
	var keys [][]byte
	var dropped int64
	err = c.db.Items(c.prefix, func(item *badger.Item) error {
		if item.Version() <= last {
			keys, dropped = append(keys, item.KeyCopy(nil)), dropped+size(item)
		}
		return nil
	})
	if err == nil {
		err = c.db.Delete(keys)
	}
	if err != nil {
		return err
	}
	c.held -= dropped
	return c.db.Reclaim()
}
