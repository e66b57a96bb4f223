package broker

import (
	"container/list"
	"time"
)

// A server may hold calls in a queue of its own, and time there is not the model's.
// Calls differ too much for their times to show a queue, so a probe is sent among them:
// it is always the same work. If it waits, the server gets only as many calls at once
// as the probe overtook, and time spent in company is charged at its lower bound.
const (
	// jitter is lateness that says nothing of a server.
	jitter = 50 * time.Millisecond
	// materialShare is the part of an episode's time, as a divisor, that a wait must
	// take to matter, and suspectShare the part after which a probe looks for one.
	materialShare, suspectShare = 100, 8
	// mostSlowdown is how many times slower a call may be for sharing the server's cores.
	mostSlowdown = 8
	// leastRest and mostRest are the rounds of calls between probes for one more slot.
	leastRest, mostRest = 4, 64
)

// queue is what is known of one server's. It does no I/O and reads no clock. Times
// are those of package awake. The zero value knows of no queue.
type queue struct {
	flying list.List // of *flight, in the order sent
	calls  int       // how many of them are no probes
	freed  time.Duration

	// idle is the least time that a probe has taken. Until one was sent alone, calls count too.
	idle      time.Duration
	idleKnown bool
	// swift is the most requests in flight among which a probe was as fast as alone.
	swift int
	// passed is the latest probe that lost too little time to matter.
	passed flight
	// slots is the most calls that the server is sent at once. Zero is no limit.
	slots int
	// rest counts the calls until the next probe for one more slot.
	rest, restRounds int
}

// flight is a request that was sent.
type flight struct {
	probe bool
	sent  time.Duration
	// level is the requests in flight, with this one, at its start or its end.
	level int
	// ahead is how many earlier requests were in flight when that was last counted.
	ahead int
	// spared says that its time ran out with a queue already allowed for.
	spared bool
	place  *list.Element
}

func (q *queue) send(f *flight, now time.Duration) {
	f.sent, f.ahead, f.place = now, q.flying.Len(), q.flying.PushBack(f)
	if f.level = q.flying.Len(); !f.probe {
		q.calls++
		q.rest--
	}
}

// land ends a flight, and returns the time that is the request's own and the part of
// that which a queue may yet turn out to have taken.
func (q *queue) land(f *flight, now time.Duration, answered bool) (own, unsure time.Duration) {
	if f.probe {
		f.ahead = q.countAhead(f)
	} else {
		f.level = max(f.level, q.calls)
		q.calls--
	}
	// No request leaves a queue but when another ends, so the time since then is its own.
	took, least := now-f.sent, now-max(f.sent, q.freed)
	q.flying.Remove(f.place)
	q.freed = now
	if answered && !f.probe && !q.idleKnown && (q.idle == 0 || took < q.idle) {
		q.idle = took
	}
	switch {
	case q.slots == 0:
		return took, took - least
	case f.level > q.slots:
		return least, 0
	}
	return took / q.slowdown(f), 0
}

func (q *queue) countAhead(f *flight) (n int) {
	for at := f.place.Prev(); at != nil; at = at.Prev() {
		n++
	}
	return n
}

func (q *queue) slowdown(f *flight) time.Duration {
	if f.level <= q.swift {
		return 1
	}
	return time.Duration(min(f.level, mostSlowdown))
}

// more returns how much longer a request may take, now that its time is up. allowed
// is that time with what the episode would be given back.
func (q *queue) more(f *flight, now, allowed time.Duration) time.Duration {
	if q.slots == 0 {
		return 0
	}
	if !f.probe {
		f.level = max(f.level, q.calls)
	}
	if f.spared = f.level <= q.slots; f.spared {
		return f.sent + allowed*q.slowdown(f) - now
	}
	if ahead := q.countAhead(f); ahead < f.ahead {
		f.ahead = ahead
		return allowed // the queue moves, and to give up its place would waste the wait
	}
	return 0
}

// cleared reports whether a probe has lately shown that there is no queue at f's level.
func (q *queue) cleared(f *flight, allowance time.Duration) bool {
	level := max(f.level, q.calls)
	return level <= max(1, q.swift) || 2*q.passed.level > level && q.passed.sent >= f.sent-allowance
}

// tolerated is the longest that a probe may take without showing a wait that matters.
func (q *queue) tolerated(allowance time.Duration) time.Duration {
	return q.idle + max(q.idle/2, allowance/materialShare, jitter)
}

// learn takes in a probe that was answered, and reports whether it had to wait.
func (q *queue) learn(probe flight, took, allowance time.Duration) (waited bool) {
	waited = took > q.tolerated(allowance)
	switch {
	case probe.level == 1:
		if waited = waited && q.idleKnown; !q.idleKnown {
			q.idle, q.idleKnown = took, true
		}
	case took <= q.idle+max(q.idle/4, jitter):
		q.passed, q.swift, q.restRounds = probe, max(q.swift, probe.level), 0
		if q.slots > 0 {
			q.slots = max(q.slots, probe.level+probe.level/8)
		}
	case q.slots == 0 && !waited:
		q.passed = probe
	case waited && (q.slots == 0 || probe.level <= q.slots):
		q.holdTo(probe.ahead + 1)
	case probe.ahead+1 > q.slots:
		q.slots = probe.ahead + 1 // they were all being served when it was
	default:
		q.restRounds = min(max(2*q.restRounds, leastRest), mostRest)
		q.rest = q.restRounds * q.slots
	}
	if q.idle == 0 || took < q.idle {
		q.idle = took
	}
	return waited
}

func (q *queue) holdTo(slots int) { q.slots, q.swift = slots, min(q.swift, slots) }

// forget is for a server that may have been started anew, with other settings.
func (q *queue) forget() {
	q.slots, q.swift, q.rest, q.restRounds, q.passed, q.idleKnown = 0, 0, 0, 0, flight{}, false
}
