// Package throttle decides when the next call to one model may be sent. It keeps
// the limits that were configured, and finds those that the server only shows
// by refusing.
//
// The package does no I/O and reads no clock: callers pass the time in. Values are
// not safe for concurrent use. Whose turn it is, is the caller's to decide.
package throttle

import (
	"time"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
)

// Outcome is how a try ended.
type Outcome int

// The outcomes.
const (
	Answered   Outcome = iota // the server did the work
	Failed                    // in a way that says nothing about load
	Refused                   // for a limit: a 429
	Overloaded                // for load, or so the server says
	Withdrawn                 // it was never sent
)

// Size is what is known of a request's tokens before it is sent.
type Size struct {
	Bytes int
	// MaxOutput is the most tokens in the reply, or zero if that is not known.
	MaxOutput int64
	// Probe marks a request that is not like the others, and teaches nothing of them.
	Probe bool
}

// Result is what came of a try.
type Result struct {
	Outcome    Outcome
	RetryAfter time.Duration
	// Input and Output are tokens. Both are zero if the server reported none.
	Input, Output int64
}

// Try is a call that was let through.
type Try struct {
	size   Size
	tokens float64 // estimated, until the server has said

	sent    time.Time
	level   int // calls in flight with this one
	took    time.Duration
	outcome Outcome
	finder  *finder
	burst   int // how many bursts of refusals had begun before it was sent
	answers int // and how many calls had been answered
}

// Controller is the limits of one model.
type Controller struct {
	limits   endpoints.Limits
	backoff  time.Duration
	inFlight int
	finder   *finder
	guess    estimator
	// admitted paces turns. departed paces the same tries again as they leave,
	// since a delay between the two would otherwise bunch them.
	admitted, departed quota
}

// New returns a controller with no limits. backoff scales the pause after a
// refusal that names no wait.
func New(backoff time.Duration) *Controller {
	return &Controller{backoff: backoff, finder: newFinder(backoff)}
}

// Configure sets the limits, and forgets what the server had shown of its own.
// Calls already sent still count.
func (c *Controller) Configure(limits endpoints.Limits) {
	c.limits, c.finder = limits, newFinder(c.backoff)
}

// Admit lets a try through, or returns nil and how long to wait before asking
// again. The end of another try is a reason to ask sooner.
func (c *Controller) Admit(now time.Time, size Size) (*Try, time.Duration) {
	most := c.limits.Concurrency
	if c.limits.TokensPerMinute > 0 && !c.guess.taught {
		most = 1 // the first estimate may be far off
	}
	if most > 0 && c.inFlight >= most {
		return nil, untilATryEnds
	}
	tokens := c.guess.tokens(size)
	if wait := c.admitted.wait(now, c.limits, tokens); wait > 0 {
		return nil, wait
	}
	if wait := c.finder.wait(now, c.inFlight); wait > 0 {
		return nil, wait
	}
	c.inFlight++
	try := &Try{size: size, tokens: tokens, sent: now, level: c.inFlight, finder: c.finder}
	c.admitted.charge(now, c.limits, try)
	c.finder.sent(try)
	return try, 0
}

// Depart is asked just before an admitted try is sent. It returns zero, or how
// long to wait before asking again.
func (c *Controller) Depart(now time.Time, try *Try) time.Duration {
	if wait := c.departed.wait(now, c.limits, try.tokens); wait > 0 {
		return wait
	}
	c.departed.charge(now, c.limits, try)
	return 0
}

// Done must follow each admitted try, once.
func (c *Controller) Done(now time.Time, try *Try, result Result) {
	c.inFlight--
	try.outcome, try.took = result.Outcome, now.Sub(try.sent)
	if result.Outcome == Answered {
		c.guess.learn(try.size, result)
	}
	if used := float64(result.Input + result.Output); used > 0 || result.Outcome == Withdrawn {
		c.admitted.correct(try, used)
		c.departed.correct(try, used)
		try.tokens = used
	}
	if try.finder == c.finder {
		c.finder.done(now, try, result.RetryAfter, c.inFlight)
	}
}

// Concurrency is the most calls in flight, as configured or as the server has
// shown. It is infinite if neither sets a limit.
func (c *Controller) Concurrency() float64 {
	if c.limits.Concurrency > 0 {
		return min(float64(c.limits.Concurrency), c.finder.window)
	}
	return c.finder.window
}

// InFlight is how many admitted tries are not done.
func (c *Controller) InFlight() int { return c.inFlight }

// untilATryEnds is the wait when no passing of time would help.
const untilATryEnds = time.Hour

func seconds(s float64) time.Duration {
	return time.Duration(min(s, 1e9) * float64(time.Second))
}
