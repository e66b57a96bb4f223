// Package replycache keeps model replies in Badger, so that what was paid for
// once is not paid for again. The caller makes the keys.
//
// It only saves money: its folder can be lost, and replies expire after a week.
// Beyond its cap the oldest go first, so those of episodes in flight go last.
package replycache

import (
	"cmp"
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/internal/kv"
)

const (
	format   = 1
	prefix   = "r/"
	lifetime = 7 * 24 * time.Hour
)

// DefaultMaxBytes is the cap unless one is set.
const DefaultMaxBytes = 1 << 30

// Cache is safe for concurrent use. A nil *Cache keeps nothing.
type Cache struct {
	db *kv.Cache

	writing sync.Mutex
	mu      sync.Mutex
	next    *group
}

// group is the replies that come during one write, and share the next. A write costs
// about the same for one as for many.
type group struct {
	keys    []string
	values  [][]byte
	written chan struct{}
	err     error
}

// Open opens or creates the cache in dir, with a cap of maxBytes or, for 0, the default.
func Open(dir string, maxBytes int64) (*Cache, error) {
	db, err := kv.OpenCache(dir, format, prefix, cmp.Or(maxBytes, DefaultMaxBytes))
	if err != nil {
		return nil, err
	}
	return &Cache{db: db}, nil
}

// Close closes the cache.
func (c *Cache) Close() error {
	if c == nil {
		return nil
	}
	return c.db.Close()
}

// Get returns the reply under key, or nil. One that cannot be read is not there.
func (c *Cache) Get(key string) *vakrav1.CompleteResponse {
	if c == nil || key == "" {
		return nil
	}
	reply := &vakrav1.CompleteResponse{}
	values, err := c.db.Get(prefix + key)
	if err != nil || proto.Unmarshal(values[0], reply) != nil || reply.GetReply() == nil {
		return nil
	}
	return reply
}

// Put keeps a reply. It survives the death of the process, not a power cut.
func (c *Cache) Put(key string, reply *vakrav1.CompleteResponse) error {
	if c == nil || key == "" {
		return nil
	}
	value, err := proto.Marshal(reply)
	if err != nil {
		return err
	}
	c.mu.Lock()
	first := c.next == nil
	if first {
		c.next = &group{written: make(chan struct{})}
	}
	g := c.next
	g.keys, g.values = append(g.keys, prefix+key), append(g.values, value)
	if c.mu.Unlock(); first {
		c.write(g)
	}
	<-g.written
	return g.err
}

func (c *Cache) write(g *group) {
	defer close(g.written)
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mu.Lock()
	c.next = nil
	c.mu.Unlock()
	g.err = c.db.Put(g.keys, g.values, lifetime)
}

// Tidy gives back the disk of expired replies from time to time, until ctx ends.
func (c *Cache) Tidy(ctx context.Context) error {
	for tick := time.Tick(time.Hour); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
		if c == nil {
			continue
		}
		if err := c.db.Tidy(); err != nil {
			kv.Log.Warningf("cannot tidy the reply cache: %v", err)
		}
	}
}
