package sqlite

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
)

// queryTime is the clock of all of the process's queries.
var queryTime = &shareClock{cores: runtime.GOMAXPROCS(0)}

// shareClock runs slower while more queries run than there are cores. On the wall
// clock, a query that passes alone could be stopped for its neighbours' work, and
// a score would depend on the load. It stands still while the process is suspended.
// Other work on the machine is not allowed for.
type shareClock struct {
	cores int

	mu      sync.Mutex
	running int
	reading time.Duration
	readAt  time.Duration
}

// read returns the clock's time, having added change to the running queries.
func (c *shareClock) read(change int) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := awake.Now()
	if c.running > 0 {
		c.reading += (now - c.readAt) / time.Duration(max(c.running, c.cores)) * time.Duration(c.cores)
	}
	c.readAt, c.running = now, c.running+change
	return c.reading
}

// limit starts a query. Its context ends once it has had limit, or on stop.
func (c *shareClock) limit(parent context.Context, limit time.Duration) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	deadline := c.read(+1) + limit
	if limit <= 0 {
		cancel()
	}
	// The clock never runs fast, so nothing is looked at before the limit.
	timer := time.AfterFunc(limit, func() {
		for left := deadline - c.read(0); left > 0 && ctx.Err() == nil; left = deadline - c.read(0) {
			select {
			case <-time.After(max(left, time.Millisecond)):
			case <-ctx.Done():
			}
		}
		cancel()
	})
	return ctx, func() {
		timer.Stop()
		cancel()
		c.read(-1)
	}
}
