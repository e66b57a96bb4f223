package broker

import (
	"hash/maphash"
	"maps"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

const (
	// cachedFor is how long a server is taken to keep a prompt. Anthropic's five minutes are the shortest.
	cachedFor = 5 * time.Minute
	// leastCachedBytes is about the 1,024 tokens below which providers cache nothing.
	leastCachedBytes = 1024 * bytesPerToken
	// longestRead is how long calls wait for the one that reads their tools. A server has
	// cached them well before a long reply ends.
	longestRead = 15 * time.Second
)

// prefixes name the two starts of a prompt that a server may have cached: the list of
// tools, and the episode so far. Zero is none.
type prefixes struct{ tools, episode uint64 }

var episodeSeed = maphash.MakeSeed()

func prefixesOf(req *model.Request) (p prefixes) {
	if key := req.Episode; key != nil {
		p.episode = maphash.Comparable(episodeSeed, struct {
			run, agent, domain, task string
			capability, epoch        int32
		}{key.GetRun(), key.GetAgent(), key.GetDomain(), key.GetTask(), key.GetCapability(), key.GetEpoch()})
	}
	if (&model.Request{Tools: req.Tools}).Bytes() >= leastCachedBytes {
		p.tools = req.ToolsHash()
	}
	return p
}

// cached is what one server is thought to have in its prompt cache. A wrong guess costs
// only time. It reads no clock, and the zero value is empty.
type cached struct {
	answered map[uint64]time.Time
	swept    time.Time
	reading  map[uint64]*read
}

// read is the first call that gives a server a list of tools.
type read struct {
	over  chan struct{}
	until time.Time
}

func (c *cached) has(prefix uint64, now time.Time) bool {
	return c.reading[prefix] != nil || now.Sub(c.answered[prefix]) < cachedFor
}

// begin returns nil unless the call is the first with its tools.
func (c *cached) begin(p prefixes, now time.Time) *read {
	if p.tools == 0 || c.has(p.tools, now) {
		return nil
	}
	if c.reading == nil {
		c.reading = map[uint64]*read{}
	}
	c.reading[p.tools] = &read{over: make(chan struct{}), until: now.Add(longestRead)}
	return c.reading[p.tools]
}

// end takes what begin returned.
func (c *cached) end(p prefixes, first *read, answered bool, now time.Time) {
	if first != nil {
		delete(c.reading, p.tools)
		close(first.over)
	}
	if !answered || p == (prefixes{}) {
		return
	}
	if c.answered == nil {
		c.answered = map[uint64]time.Time{}
	}
	if now.Sub(c.swept) > cachedFor {
		maps.DeleteFunc(c.answered, func(_ uint64, at time.Time) bool { return now.Sub(at) >= cachedFor })
		c.swept = now
	}
	c.answered[p.tools], c.answered[p.episode] = now, now
	delete(c.answered, 0)
}
