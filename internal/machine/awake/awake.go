// Package awake is a clock that stands still while the process is suspended: by
// SIGSTOP, in a frozen cgroup, or under a laptop's lid. Go's monotonic clock runs
// on through the first two, so a limit measured by it would blame an agent for time
// that it never had.
//
// No system says that a process was stopped. The clock takes its own pulse instead,
// and leaves out a long silence. So a suspension still costs up to a quarter of a
// second, and a process that is starved of a core for longer counts as suspended.
//
// Inside a [testing/synctest] bubble it is the bubble's clock, and shares no state.
package awake

import (
	"sync"
	"time"
)

const (
	pulse = 50 * time.Millisecond
	// longestGap is the most that passes between two readings. It is several pulses,
	// so that a busy scheduler does not slow the clock.
	longestGap = 250 * time.Millisecond
	// suspension is a silence that a busy machine does not explain.
	suspension = 2 * time.Second
)

var (
	process     = start()
	bubbleEpoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
)

type clock struct {
	mu      sync.Mutex
	readAt  time.Time
	reading time.Duration
	stops   int
}

func start() *clock {
	c := &clock{readAt: time.Now()}
	c.beat()
	return c
}

// beat leaves no goroutine behind between pulses.
func (c *clock) beat() {
	c.read(time.Now())
	time.AfterFunc(pulse, c.beat)
}

// read drops a suspension itself, so it does not matter who is first to wake.
func (c *clock) read(now time.Time) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if gap := now.Sub(c.readAt); gap > 0 {
		// Under a closed lid only the wall clock goes on.
		if max(gap, now.Round(0).Sub(c.readAt.Round(0))) > suspension {
			c.stops++
		}
		c.readAt, c.reading = now, c.reading+min(gap, longestGap)
	}
	return c.reading
}

// Now is how long the process has been running and awake. It never goes back, and
// never runs faster than Go's timers.
func Now() time.Duration {
	now := time.Now()
	if inBubble(now) {
		return now.Sub(bubbleEpoch)
	}
	return process.read(now)
}

// Since is the awake time that has passed since [Now] returned start.
func Since(start time.Duration) time.Duration { return Now() - start }

// Watch returns a function that reports whether the process has been suspended
// since the call, for more than two seconds at a stretch. Its peers were not, and
// may have given up on it.
func Watch() (suspended func() bool) {
	before := suspensions()
	return func() bool { return suspensions() > before }
}

func suspensions() int {
	now := time.Now()
	if inBubble(now) {
		return 0
	}
	process.read(now)
	process.mu.Lock()
	defer process.mu.Unlock()
	return process.stops
}

func inBubble(now time.Time) bool {
	return now == now.Round(0) //nolint:staticcheck // == sees the monotonic reading, which only a bubble's time lacks
}
