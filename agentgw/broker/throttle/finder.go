package throttle

import (
	"math"
	"time"
)

var unlimited = math.Inf(1)

// finder holds calls to the limit that a server has shown: a window of calls in
// flight, or a rate. This file applies and raises that limit; infer.go sets it.
type finder struct {
	backoff time.Duration
	history history
	answers int
	latency time.Duration // of replies, smoothed; zero until there is one

	belief belief
	window float64
	rate   float64   // calls a second
	paced  time.Time // when the last call was due

	// From growAt on, a limit that holds calls back is raised by step every tick.
	growAt time.Time
	tick   time.Duration
	step   float64
	raised bool    // since the last burst
	safe   float64 // the window or rate before it was raised
	misses int     // raises in a row that found no wider window
	cuts   int     // bursts with no raise before them, since the limit last held

	quietUntil time.Time
	bursts     int
	open       *burst // not yet learned from
	last       burst  // the latest that was
	// depth is how many calls the server takes at once, after a rest.
	depth float64
	// firstLevel is that of the burst that began the search, or zero once a burst
	// has shown that it was no limit on calls in flight.
	firstLevel int
	// droughtSince is the first of the bursts with no call taken between them.
	droughtSince time.Time
}

// burst is a refusal, with those of the other calls then in flight. It is one
// signal, and is read when its pause ends and they have all come in.
type burst struct {
	at    time.Time
	pause time.Duration
	level int // calls in flight that were not refused
}

func newFinder(backoff time.Duration) *finder {
	return &finder{backoff: backoff, window: unlimited, rate: unlimited}
}

// wait returns how long the next call must wait, or zero.
func (f *finder) wait(now time.Time, inFlight int) time.Duration {
	if now.Before(f.quietUntil) {
		return f.quietUntil.Sub(now)
	}
	if f.open != nil {
		f.learn(now, *f.open)
		f.open, f.paced = nil, f.history.lastTaken() // a refused call used none of the rate
	}
	full, early := float64(inFlight+1) > f.window, f.due().After(now)
	if !full && !early {
		return 0
	}
	if !now.Before(f.growAt) {
		f.grow(now, full)
		return f.wait(now, inFlight)
	}
	if full {
		return f.growAt.Sub(now)
	}
	return min(f.growAt.Sub(now), f.due().Sub(now))
}

func (f *finder) due() time.Time { return f.paced.Add(seconds(1 / f.rate)) }

// grow raises the limit that holds calls back, by more each time.
func (f *finder) grow(now time.Time, full bool) {
	const mostStep, speedUp = 0.5, 1.5
	switch {
	case f.belief == unsure && full:
		// The window binds before the pace was refused, so it was the limit.
		f.holdWindow(now, f.window, f.last.pause)
		return
	case f.belief == unsure:
		f.rate *= 1 + f.step
	case full:
		f.window += max(1, math.Floor(f.window*f.step))
		f.step = min(mostStep, f.step*speedUp)
	default:
		f.rate *= 1 + f.step
		f.step = min(mostStep, f.step*speedUp)
		f.tick, f.cuts = rateTick(f.rate, f.last.pause), 0
	}
	f.raised, f.growAt = true, now.Add(f.tick)
}

func (f *finder) sent(try *Try) {
	// A timer that fires late must not lower the rate.
	const slack = 5 * time.Millisecond
	if f.paced = f.due(); try.sent.Sub(f.paced) > slack {
		f.paced = try.sent
	}
	try.burst, try.answers = f.bursts, f.answers
	f.history.add(try)
}

func (f *finder) done(now time.Time, try *Try, retryAfter time.Duration, inFlight int) {
	switch try.outcome {
	case Answered:
		f.answers++
		if took := max(1, try.took); f.latency == 0 {
			f.latency = took
		} else {
			f.latency += (took - f.latency) / 8
		}
	case Refused:
		f.refused(now, try, retryAfter, inFlight)
	case Overloaded:
		// One low reading sets the window, so it must never be below what the server held.
		// Each of those calls is still in flight, or has been answered since the try was sent.
		if level := inFlight + f.answers - try.answers; float64(level) < f.window && f.history.overloadedAbove(level) {
			f.holdWindow(now, float64(level), f.backoff)
		}
	case Failed, Withdrawn:
	}
}

func (f *finder) refused(now time.Time, try *Try, retryAfter time.Duration, inFlight int) {
	// With no wait named, pauses start short and lengthen while nothing gets through.
	const droughtShare, mostBackoffs = 8, 32
	pause := retryAfter
	switch {
	case try.burst == f.bursts:
		if f.bursts++; f.droughtSince.IsZero() || f.history.takenSince(f.last.at) > 0 {
			f.droughtSince = now
		}
		if pause <= 0 {
			pause = min(max(f.backoff/2, now.Sub(f.droughtSince)/droughtShare), mostBackoffs*f.backoff)
		}
		f.open = &burst{at: now, pause: pause, level: try.company(inFlight)}
	case f.open != nil:
		f.open.level = max(0, f.open.level-1)
	}
	if until := now.Add(pause); until.After(f.quietUntil) {
		f.quietUntil = until
	}
}

// company is how many other calls the server may have held when it turned t away.
// Those still in flight are too few, if some ended while its answer travelled.
func (t *Try) company(inFlight int) int { return max(inFlight, t.level-1) }
