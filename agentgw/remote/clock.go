package remote

import (
	"math"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
)

// noLimit is long enough never to come, and short enough to add to.
const noLimit = time.Duration(math.MaxInt64 / 4)

// clock counts time up to a limit, except while it is paused or the process is
// suspended. Pauses may overlap. It is safe for concurrent use.
type clock struct {
	limit  time.Duration
	expire func()

	mu     sync.Mutex
	spent  time.Duration // before since
	since  time.Duration
	pauses int
	timer  *awake.Timer // nil while paused
}

// newClock returns a clock with one pause. It calls expire, on another goroutine
// and perhaps more than once, when it reaches limit. Zero is no limit.
func newClock(limit time.Duration, expire func()) *clock {
	if limit <= 0 {
		limit = noLimit
	}
	return &clock{limit: limit, expire: expire, pauses: 1}
}

// pause stops the clock and returns its reading.
func (c *clock) pause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pauses++; c.pauses == 1 {
		c.timer.Stop()
		c.spent, c.timer = c.spent+awake.Since(c.since), nil
	}
	return c.spent
}

// resume ends a pause, and moves the clock on to reading unless it is past it.
// So model calls that run side by side cost the longest of them, not their sum.
func (c *clock) resume(reading time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent = max(c.spent, reading)
	c.unpause()
}

// renew ends a pause and starts again from zero, as a lease does.
func (c *clock) renew() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent = 0
	c.unpause()
}

func (c *clock) unpause() {
	if c.pauses--; c.pauses == 0 {
		c.since, c.timer = awake.Now(), awake.AfterFunc(c.limit-c.spent, c.expire)
	}
}

// left is the time until the limit.
func (c *clock) left() time.Duration {
	reading := c.pause()
	c.resume(reading)
	return c.limit - reading
}
