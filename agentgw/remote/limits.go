package remote

import (
	"sync"
	"time"
)

// The limits of the agents' port. docs/reference/cluster-limits.md states them.
const (
	// maxRequestBytes leaves room for a conversation that fills any model's context.
	maxRequestBytes = 16 << 20
	// maxSmallBytes bounds a claim, and a health check, which anyone may send.
	maxSmallBytes  = 4 << 10
	maxHeaderBytes = 32 << 10
	// maxReason is how many characters are kept of why an attempt was given back.
	maxReason = 1000
	// maxLog is how many bytes are kept of the end of an agent's log.
	maxLog = 8 << 10

	// maxOpen bounds the open requests of a connection, and those of a token. An
	// episode that is held over gRPC takes one.
	maxOpen          = 1 << 14
	maxOpenInEpisode = 64
	maxOpenHealth    = 16 // on one connection

	// An episode may make modelCallsPerStep for each of its max_steps, and never
	// fewer than leastModelCalls. Only a loop gets there.
	modelCallsPerStep = 10
	leastModelCalls   = 1000

	// A stream that waits for its model says so this often, and never more often than leastBeat.
	streamBeat = 10 * time.Second
	leastBeat  = 100 * time.Millisecond

	logWait        = 10 * time.Second // for the answer of an agent that a limit has stopped
	headerTimeout  = 30 * time.Second // the TLS handshake has as long
	requestTimeout = 2 * time.Minute  // to send one, not to wait for its reply
	idleTimeout    = 10 * time.Minute
)

// openCalls counts the calls under way, by who makes them.
type openCalls struct {
	mu     sync.Mutex
	counts map[any]int
}

// enter returns nil if the caller has its most already.
func (o *openCalls) enter(caller any, most int) (leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.counts[caller] >= most {
		return nil
	}
	if o.counts == nil {
		o.counts = map[any]int{}
	}
	o.counts[caller]++
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.counts[caller]--; o.counts[caller] == 0 {
			delete(o.counts, caller)
		}
	}
}
