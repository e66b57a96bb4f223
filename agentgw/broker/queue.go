package broker

import (
	"container/list"
	"slices"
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
	// freed is when a request last ended, and lastAnswer when a call was last answered.
	freed, lastAnswer time.Duration
	// parallel says that two answers came closer together than one slot could give them.
	parallel bool

	// idle is the least time that a probe has taken. Until one was sent alone, calls count too.
	idle      time.Duration
	idleKnown bool
	// swift is the most requests in flight among which a probe was as fast as alone.
	swift int
	// probes are those in flight.
	probes []*flight
	// passed is a probe that lost too little time to matter: of the recent ones, that in most company.
	passed flight
	// slots is the most calls that the server is sent at once. Zero is no limit.
	slots int
	// share is a clock that runs slower while calls may share the server's cores. It was read at shareAt.
	share, shareAt time.Duration
	// rest counts the calls until the next probe for one more slot.
	rest, restRounds int
}

// flight is a request that was sent.
type flight struct {
	probe bool
	sent  time.Duration
	// took is its whole time in flight, and served the least that it was out of any queue.
	took, served time.Duration
	// shareFrom is the queue's share clock when it was sent or seen to be served, and shareTo at its end.
	shareFrom, shareTo time.Duration
	// level is the requests in flight, with this one, at the most that was seen.
	level int
	// ahead is how many earlier requests were in flight when that was last counted.
	ahead int
	// freedAfter has, for a probe, how long after it was sent each earlier request ended.
	freedAfter []time.Duration
	// racing counts, for a probe, the requests sent so shortly before that it may have passed them on the way.
	racing int
	// spared says that it was seen to be out of a queue that is known, so its time is its own.
	spared bool
	place  *list.Element
}

// readShare must come before any change to the calls in flight.
func (q *queue) readShare(now time.Duration) time.Duration {
	sharers := q.calls
	if q.slots > 0 && !q.parallel {
		sharers = min(sharers, q.slots)
	}
	q.share, q.shareAt = q.share+(now-q.shareAt)/q.slowdown(sharers), now
	return q.share
}

func (q *queue) send(f *flight, now time.Duration) {
	f.shareFrom = q.readShare(now)
	f.sent, f.ahead, f.place = now, q.flying.Len(), q.flying.PushBack(f)
	if f.level = q.flying.Len(); f.probe {
		q.probes = append(q.probes, f)
		for at := f.place.Prev(); at != nil && now-at.Value.(*flight).sent < q.transit()/2; at = at.Prev() {
			f.racing++
		}
	} else {
		q.calls++
		q.rest--
	}
}

func (q *queue) land(f *flight, now time.Duration, answered bool) {
	if f.shareTo = q.readShare(now); f.probe {
		f.ahead, q.probes = q.countAhead(f), slices.DeleteFunc(q.probes, func(p *flight) bool { return p == f })
	} else {
		q.note(f)
		q.calls--
	}
	for _, probe := range q.probes {
		if f.sent <= probe.sent {
			probe.freedAfter = append(probe.freedAfter, now-probe.sent)
		}
	}
	// No request leaves a queue but when another ends, so it was served since then.
	f.took, f.served = now-f.sent, now-max(f.sent, q.freed)
	q.flying.Remove(f.place)
	if q.freed = now; !answered || f.probe {
		return
	}
	q.parallel = q.parallel || f.served < f.took && f.served < q.idle/2 && q.lastAnswer == now-f.served
	if q.lastAnswer = now; !q.idleKnown && (q.idle == 0 || f.took < q.idle) {
		q.idle = f.took
	}
}

// charge returns the time that is a landed request's own, and the part of that which a
// queue may yet turn out to have taken.
func (q *queue) charge(f *flight) (own, unsure time.Duration) {
	switch {
	case q.slots == 0:
		return f.took, f.took - f.served/q.slowdown(q.sharers(f))
	case f.level > q.slots && !f.spared:
		return f.served / q.slowdown(q.sharers(f)), 0
	}
	return max(f.shareTo-f.shareFrom, f.served/q.slowdown(q.sharers(f))), 0
}

// sharers is how many requests may have been served together with one that queued.
func (q *queue) sharers(f *flight) int {
	if q.parallel {
		return f.level
	}
	return q.slots
}

// note counts the calls that were sent after f, which may have reached the server before it.
func (q *queue) note(f *flight) {
	if !f.probe {
		f.level = max(f.level, q.calls)
	}
}

func (q *queue) countAhead(f *flight) (n int) {
	for at := f.place.Prev(); at != nil; at = at.Prev() {
		n++
	}
	return n
}

func (q *queue) slowdown(level int) time.Duration {
	if level <= max(1, q.swift) {
		return 1
	}
	return time.Duration(min(level, mostSlowdown))
}

// more returns how much longer a request may take, now that its time is up. allowed
// is that time with what the episode would be given back.
func (q *queue) more(f *flight, now, allowed time.Duration) time.Duration {
	if q.note(f); q.slots == 0 {
		return 0
	}
	if f.spared = f.spared || f.level <= q.slots; f.spared {
		if left := allowed - (q.readShare(now) - f.shareFrom); left > 0 {
			return max(left, allowed/materialShare)
		}
		return 0
	}
	ahead := q.countAhead(f)
	if ahead == f.ahead {
		return 0
	}
	// The queue moves, and to give up its place would waste the wait.
	if f.ahead = ahead; ahead < q.slots && len(q.probes) == 0 { // with a probe out, slots may be a guess
		f.spared, f.shareFrom = true, q.readShare(now)
	}
	return allowed
}

// cleared reports whether a probe has lately shown that there is no queue at f's level.
func (q *queue) cleared(f *flight, allowance time.Duration) bool {
	return f.level <= max(1, q.swift) || 2*q.passed.level > f.level && q.passed.sent >= f.sent-allowance
}

// tolerated is the longest that a probe may take without showing a wait that matters.
func (q *queue) tolerated(allowance time.Duration) time.Duration {
	return q.idle + max(q.idle/2, allowance/materialShare, jitter)
}

// learn takes in a probe that was answered, and reports whether it had to wait.
func (q *queue) learn(probe flight, allowance time.Duration) (waited bool) {
	took := probe.took
	waited = took > q.tolerated(allowance)
	// It may have had the place of a request that ended before it must have begun.
	early, _ := slices.BinarySearch(probe.freedAfter, took-q.idle+time.Millisecond)
	beside, overtaken := probe.level-early-probe.racing, max(0, probe.ahead-probe.racing)
	switch {
	case probe.level == 1:
		if waited = waited && q.idleKnown; !q.idleKnown {
			q.idle, q.idleKnown = took, true
		}
	case took <= q.idle+max(q.idle/4, jitter) && beside+beside/8 > q.slots:
		q.pass(probe, allowance)
		q.swift, q.restRounds = max(q.swift, beside), 0
		if q.slots > 0 {
			q.slots = beside + beside/8
		}
	case q.slots == 0 && !waited:
		q.pass(probe, allowance)
	case waited && (q.slots == 0 || probe.level <= q.slots):
		q.holdTo(overtaken + 1)
	case overtaken+1 > q.slots:
		q.slots = overtaken + 1 // they were all being served when it was
	default:
		q.restRounds = min(max(2*q.restRounds, leastRest), mostRest)
		q.rest = q.restRounds * q.slots
	}
	if q.idle == 0 || took < q.idle {
		q.idle = took
	}
	return waited
}

func (q *queue) pass(probe flight, allowance time.Duration) {
	if probe.level >= q.passed.level || q.passed.sent < probe.sent-allowance {
		q.passed = probe
	}
}

// transit is how long a request may take to reach the server's queue.
func (q *queue) transit() time.Duration { return max(q.idle/2, jitter/5) }

func (q *queue) holdTo(slots int) { q.slots, q.swift = slots, min(q.swift, slots) }

// forget is for a server that may have been started anew, with other settings.
func (q *queue) forget() {
	q.slots, q.swift, q.rest, q.restRounds, q.passed, q.idleKnown, q.parallel = 0, 0, 0, 0, flight{}, false, false
}
