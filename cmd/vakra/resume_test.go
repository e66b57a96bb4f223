package main

import (
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// stall answers the first few tasks, and hangs on the next until it is lifted.
type stall struct {
	oracle
	after   int
	reached chan struct{}
	lifted  chan struct{}

	mu      sync.Mutex
	allowed map[string]bool
	note    func()
}

func newStall(t *testing.T, after int) *stall {
	s := &stall{
		oracle: newOracle(t, source.Location{}), after: after,
		reached: make(chan struct{}), lifted: make(chan struct{}), allowed: map[string]bool{},
	}
	s.note = sync.OnceFunc(func() { close(s.reached) })
	return s
}

func (s *stall) respond(req *fakemodel.Request) fakemodel.Response {
	s.mu.Lock()
	if !req.IsProbe() && len(s.allowed) < s.after {
		s.allowed[req.Question()] = true
	}
	free := req.IsProbe() || s.allowed[req.Question()]
	s.mu.Unlock()
	if !free {
		s.note()
		select {
		case <-s.lifted:
		case <-req.Context.Done():
		}
	}
	return s.oracle.respond(req)
}

// wantNoRepeats checks that no task that was answered is asked again.
func (s *stall) wantNoRepeats(t *testing.T, later []*fakemodel.Request) {
	t.Helper()
	asked := questions(later)
	for question := range s.allowed {
		if asked[question] {
			t.Errorf("a finished task was paid for again: %s", question)
		}
	}
}

func TestR1AStoppedRunResumesWithoutPayingTwice(t *testing.T) {
	for name, tc := range map[string]struct {
		signal os.Signal
		code   int
	}{
		"Ctrl-C":  {os.Interrupt, exitInterrupted},
		"kill -9": {os.Kill, -1},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStall(t, 5)
			u, server := withModels(t, s.respond)
			// One at a time, the sixth task begins only once the fifth is committed.
			args := ten("--concurrency", "1")
			p := u.start(args...)
			p.awaitSignal(s.reached, "the sixth task")
			mustContain(t, &u.run(exitFailed, args...).stderr, "another vakra is running")
			p.signal(tc.signal)
			if p.wait(tc.code); tc.code == exitInterrupted {
				mustContain(t, &p.stderr, "to resume")
				if got := len(u.episodes("out")); got != 5 {
					t.Errorf("%d episodes were written; want the 5 that finished", got)
				}
			}

			server.Take()
			close(s.lifted)
			mustContain(t, &u.run(0, args...).stderr, "Resuming")
			s.wantNoRepeats(t, server.Take())
			wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})

			u.run(0, args...)
			if calls := server.Take(); len(calls) > 0 {
				t.Errorf("a finished run made %d model calls", len(calls))
			}
		})
	}
}

// twoBroken returns models that fail on the first two tasks until they are mended.
func twoBroken(t *testing.T, failure fakemodel.Response) (respond func(*fakemodel.Request) fakemodel.Response, mended *atomic.Bool) {
	o := newOracle(t, source.Location{})
	var broken sync.Map
	var count atomic.Int32
	mended = new(atomic.Bool)
	return func(req *fakemodel.Request) fakemodel.Response {
		if !req.IsProbe() && !mended.Load() {
			if _, known := broken.Load(req.Question()); !known {
				broken.Store(req.Question(), count.Add(1) <= 2)
			}
			if isBroken, _ := broken.Load(req.Question()); isBroken.(bool) {
				return failure
			}
		}
		return o.respond(req)
	}, mended
}

var filtered = fakemodel.Fail(http.StatusBadRequest, "content_filter", "The prompt was filtered.")

func TestR2RunningAgainRetriesOnlyTheHoles(t *testing.T) {
	t.Parallel()
	for reason, failure := range map[string]fakemodel.Response{
		"filtered":  filtered,
		"timed out": fakemodel.Fail(http.StatusGatewayTimeout, "gateway_timeout", "The upstream timed out."),
	} {
		t.Run(reason, func(t *testing.T) {
			respond, mended := twoBroken(t, failure)
			u, server := withModels(t, respond)
			mustContain(t, &u.run(exitHoles, ten()...).stdout, "between 80% and 100%", reason)
			wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 8, "openai/careful infra_error -": 2})
			mustContain(t, &u.run(exitHoles, "runs", "watch", "out").stdout, "8/10 episodes done, 2 holes")

			server.Take()
			mended.Store(true)
			u.run(0, ten()...)
			if asked := questions(server.Take()); len(asked) != 2 {
				t.Errorf("the second command asked about %d tasks; want the 2 holes", len(asked))
			}
			wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
		})
	}
}

func TestR3SpendCarriesOverFailedAttemptsIncluded(t *testing.T) {
	o := newOracle(t, source.Location{})
	var mended atomic.Bool
	var paid atomic.Int32
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if len(req.Observations()) > 0 && !mended.Load() {
			return filtered // each attempt fails after one call that was paid for
		}
		paid.Add(1)
		return o.respond(req)
	})
	writeFile(t, u.path("sweep.yaml"), centACall)
	wantSpent := func(code int, more ...string) {
		t.Helper()
		before := paid.Load()
		u.run(code, ten(append(more, "--config", "sweep.yaml")...)...)
		if got, want := *u.exported("out").Spent, float64(paid.Load())/100; got != want || paid.Load() == before {
			t.Errorf("with %v the run has spent $%v; want the $%v of all its calls, %d of them new", more, got, want, paid.Load()-before)
		}
	}
	wantSpent(exitHoles)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful infra_error -": 10})
	mended.Store(true)
	wantSpent(0, "--model", "openai/other")
	wantSpent(0, "--model", "openai/other", "--epochs", "2")
}

func TestR3ARunGrowsButDoesNotChange(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	u.run(0, ten()...)
	server.Take()
	for flag, value := range map[string]string{"seed": "7", "temperature": "0.5", "max-steps": "3", "limit": "6"} {
		mustContain(t, &u.run(exitFailed, ten("--"+flag, value)...).stderr, flag, "--out")
	}
	writeFile(t, u.path("sweep.yaml"), "defaults: {system_prompt: Be brief.}")
	mustContain(t, &u.run(exitFailed, ten("--config", "sweep.yaml")...).stderr, "system-prompt")
	if calls := server.Take(); len(calls) > 0 {
		t.Errorf("a refused run made %d model calls", len(calls))
	}
	u.run(0, ten("--agent", "gold", "--epochs", "2")...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 20, "gold answered 1": 20})
}

func TestAJudgesOutageIsJudgedLater(t *testing.T) {
	o := newOracle(t, source.Location{})
	var up atomic.Bool
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Model == "judge" && !up.Load() {
			return fakemodel.Fail(http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota.")
		}
		return o.respond(req)
	})
	u.run(exitHoles, ten("--judge", "openai/judge")...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered -": 10})

	server.Take()
	up.Store(true)
	for _, judge := range []string{"openai/judge", "rules"} {
		mustContain(t, &u.run(0, ten("--judge", judge)...).stdout, "Judge: "+judge)
		wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
	}
	if asked := questions(server.Take()); len(asked) > 0 {
		t.Errorf("judging again ran the agent on %d tasks", len(asked))
	}
}
