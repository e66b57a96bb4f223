package broker

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

var (
	full = flag.Bool("full", false, "simulate faster servers too")
	seed = flag.Uint64("seed", 0, "the seed of the simulated servers")
)

const (
	callers = 32
	// connecting is the most that the first calls take to arrive, which blurs the first burst.
	connecting = 100 * time.Millisecond
	fast, slow = 20 * time.Millisecond, 5 * time.Second
)

type limitKind string

const (
	inFlight    limitKind = "in flight"
	bucket      limitKind = "bucket"         // holds a second's worth
	smallBucket limitKind = "shallow bucket" // holds a fifth of that, and at least 2
	fixedWindow limitKind = "fixed window"
)

// hidden describes a server that refuses calls above a limit.
type hidden struct {
	kind       limitKind
	limit      float64
	reply      time.Duration
	spread     float64 // replies take up to this share more or less; at 0, callers move in step
	retryAfter time.Duration
	// From changeAt on, if set, the limit is times as high.
	changeAt time.Duration
	times    float64
	overload bool    // it refuses with a 503
	failing  float64 // the share of calls that get fault
	fault    *model.Error
}

func (h hidden) String() string {
	return fmt.Sprintf("%s %v,%v±%v,wait %v", h.kind, h.limit, h.reply, h.spread, h.retryAfter)
}

// simulated is that server, a millisecond or so away.
type simulated struct {
	hidden
	start    time.Time
	from, to time.Duration // the time that is measured

	mu             sync.Mutex
	random         *rand.Rand
	phase          time.Duration
	busy, drawn    float64
	lastCall       time.Duration
	work           float64 // calls taken, or seconds of them under a limit in flight
	taken, refused int
}

func (s *simulated) limitAt(now time.Duration) float64 {
	if s.changeAt > 0 && now >= s.changeAt {
		return s.limit * s.times
	}
	return s.limit
}

func (s *simulated) take(now time.Duration) (takes time.Duration, fault *model.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	limit, room := s.limitAt(now), false
	switch s.kind {
	case inFlight:
		room = s.busy < limit
	case fixedWindow:
		if (now+s.phase)/time.Second != (s.lastCall+s.phase)/time.Second {
			s.drawn = 0
		}
		room = s.drawn < limit
	case bucket, smallBucket:
		s.drawn = max(0, s.drawn-limit*(now-s.lastCall).Seconds())
		room = s.drawn+1 <= limit && (s.kind == bucket || s.drawn+1 <= max(2, limit/5))
	}
	s.lastCall = now
	switch {
	case s.random.Float64() < s.failing:
		return 0, s.fault
	case !room && s.overload:
		s.refused++
		return 0, &model.Error{Kind: model.Passing, Overloaded: true}
	case !room:
		s.refused++
		return 0, &model.Error{Kind: model.Throttled, RetryAfter: s.retryAfter}
	}
	takes = time.Duration(float64(s.reply) * (1 + s.spread*(2*s.random.Float64()-1)))
	s.busy, s.drawn, s.taken = s.busy+1, s.drawn+1, s.taken+1
	if s.kind == inFlight {
		s.work += max(0, min(now+takes, s.to)-max(now, s.from)).Seconds()
	} else if now >= s.from {
		s.work++
	}
	return takes, nil
}

func (s *simulated) Complete(ctx context.Context, _ *model.Request) (*model.Reply, error) {
	s.mu.Lock()
	most := time.Millisecond
	if s.spread > 0 && time.Since(s.start) < connecting {
		most = connecting
	}
	transit := time.Duration(s.random.Int64N(int64(most)))
	s.mu.Unlock()
	time.Sleep(transit)
	takes, fault := s.take(time.Since(s.start))
	if fault != nil {
		time.Sleep(time.Millisecond)
		return nil, fault
	}
	err := await.Sleep(ctx, takes)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy--
	return &model.Reply{}, err
}

// figures are the shares of the limit that was used, and of tries that were refused.
type figures struct {
	used, refused float64
	lost          int // calls that ended in an error
}

// sweep keeps every caller busy until to, and measures from from.
func sweep(t *testing.T, h hidden, seed uint64, from, to time.Duration) (got figures) {
	synctest.Test(t, func(t *testing.T) {
		s := &simulated{hidden: h, start: time.Now(), from: from, to: to, random: rand.New(rand.NewPCG(seed, uint64(h.limit)))}
		s.phase = time.Duration(s.random.Int64N(int64(time.Second)))
		e, _ := endpointOn(t, &endpoints.Model{Replicas: []model.Provider{s}})
		// Callers that wake at one instant run in any order, so the draw depends only on the time.
		e.broker.jitter = func(most time.Duration) time.Duration {
			return time.Duration(rand.New(rand.NewPCG(seed, uint64(time.Since(s.start)))).Int64N(int64(most)))
		}
		ctx, cancel := context.WithTimeout(t.Context(), to)
		defer cancel()
		var group sync.WaitGroup
		for i := range uint64(callers) {
			group.Go(func() {
				// Callers start apart, and run a tool between calls.
				random := rand.New(rand.NewPCG(seed, i))
				for pause := 200 * time.Millisecond; ctx.Err() == nil; pause = 10 * time.Millisecond {
					time.Sleep(time.Duration(h.spread * random.Float64() * float64(pause)))
					if _, _, err := e.Complete(ctx, &model.Request{}, limit); err != nil && ctx.Err() == nil {
						s.mu.Lock()
						got.lost++
						s.mu.Unlock()
					}
				}
			})
		}
		group.Wait()
		got.used = s.work / (s.limitAt(to) * (to - from).Seconds())
		got.refused = float64(s.refused) / float64(s.refused+s.taken)
	})
	return got
}

// servers lists limits of a kind that the callers can reach.
func servers(kind limitKind, reply, retryAfter time.Duration) (all []hidden) {
	limits := []float64{2, 3, 8, 24}
	if kind != inFlight && reply == slow {
		limits = []float64{1, 2, 5}
	} else if kind != inFlight {
		limits = []float64{5, 20, 50, 300}
	}
	for _, limit := range limits {
		for _, spread := range []float64{0, 0.5} {
			all = append(all, hidden{kind: kind, limit: limit, reply: reply, spread: spread, retryAfter: retryAfter})
		}
	}
	return all
}

// trial is a run, in which the limit is multiplied by times after 30 s.
type trial struct {
	name     string
	from, to time.Duration
	times    float64
}

// suits leaves out limits that the callers cannot reach or that are not whole, and
// runs of more calls than a test has time for.
func (r trial) suits(h hidden) bool {
	perSecond, budget := h.limit*max(1, r.times), 2500.0
	if h.kind == inFlight {
		perSecond /= h.reply.Seconds()
	}
	if *full {
		budget = 31_000
	}
	if h.spread == 0 && r.to > time.Minute && (!*full || perSecond > 50) {
		return false
	}
	changed := h.limit * r.times
	return perSecond*h.reply.Seconds() <= callers && changed == float64(int(changed)) && perSecond*r.to.Seconds() <= budget
}

// TestHiddenLimitIsUsed logs the table of docs/benchmarks.md when run with -v -full.
func TestHiddenLimitIsUsed(t *testing.T) {
	for _, kind := range []limitKind{inFlight, bucket, fixedWindow, smallBucket} {
		for _, reply := range []time.Duration{fast, slow} {
			for _, retryAfter := range []time.Duration{0, time.Second} {
				row, refused := fmt.Sprintf("| %s | %v | %v |", kind, reply, retryAfter), 0.0
				for _, run := range []trial{
					{"short", 0, 20 * time.Second, 1},
					{"long", 0, 5 * time.Minute, 1},
					{"doubled", 90 * time.Second, 150 * time.Second, 2},
					{"halved", 90 * time.Second, 150 * time.Second, 0.5},
				} {
					var used []float64
					for _, h := range servers(kind, reply, retryAfter) {
						h.changeAt, h.times = 30*time.Second, run.times
						if run.suits(h) {
							got := sweep(t, h, *seed, run.from, run.to)
							if used = append(used, got.used); run.name == "long" {
								refused = max(refused, got.refused)
							}
							if got.used < bar(h, run) || got.lost > 0 {
								t.Errorf("%v, %s: %+v", h, run.name, got)
							}
						}
					}
					if len(used) > 0 {
						row += fmt.Sprintf(" %.0f%% |", 100*slices.Min(used))
					}
				}
				if *full {
					t.Logf("%s %.0f%% |", row, 100*refused)
				}
			}
		}
	}
}

// bar is the least share of its limit that a server must be used to. A shallow
// bucket saves nothing up during a Retry-After, and finding its rate takes two.
func bar(h hidden, run trial) float64 {
	if h.kind == smallBucket && h.retryAfter > 0 && run.name == "short" {
		return 0.5
	}
	return 0.85
}

func TestRandomFailuresDoNotThrottle(t *testing.T) {
	for _, reply := range []time.Duration{200 * time.Millisecond, slow} {
		h := hidden{kind: inFlight, limit: callers, reply: reply, spread: 0.5, failing: 0.2, fault: &model.Error{Kind: model.Passing}}
		plain := sweep(t, h, 1, 0, time.Minute)
		h.fault = &model.Error{Kind: model.Passing, Overloaded: true}
		overloaded := sweep(t, h, 1, 0, time.Minute)
		t.Logf("replies of %v: 500s %+v, 503s %+v", reply, plain, overloaded)
		if plain.used < 0.65 || overloaded.used < 0.9*plain.used {
			t.Errorf("replies of %v: used %.2f under 500s and %.2f under 503s; want only the backoff lost", reply, plain.used, overloaded.used)
		}
	}
}

func TestOverloadNarrowsTheWindow(t *testing.T) {
	for _, reply := range []time.Duration{fast, slow} {
		for _, most := range []float64{2, 8, 24} {
			h := hidden{kind: inFlight, limit: most, reply: reply, spread: 0.5, overload: true}
			got := sweep(t, h, 1, 0, 20*time.Second)
			if t.Logf("%v: %+v", h, got); got.used < 0.85 || got.lost > 0 {
				t.Errorf("%v: %+v; want 85%% used and no call lost", h, got)
			}
		}
	}
}
