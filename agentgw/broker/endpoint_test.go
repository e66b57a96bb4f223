package broker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

const limit = 5 * time.Minute

func TestComplete(t *testing.T) {
	type steps = []step
	throttled, exhausted := refuses(model.Throttled, 30*time.Second), slices.Repeat(steps{fails}, maxTries)
	slowFailure := step{takes: 4 * time.Minute, fault: fails.fault}
	for name, tc := range map[string]struct {
		calls, probes steps
		kind          model.Kind
		tries         int
		charged       time.Duration
	}{
		"failed tries cost no time":             {steps{slowFailure, slowFailure, answers}, nil, replied, 3, time.Second},
		"rate limits cost no time and no tries": {append(slices.Repeat(steps{throttled}, 12), fails, answers), nil, replied, 14, time.Second},
		"an overflow is not retried":            {steps{refuses(model.ContextOverflow, 0)}, nil, model.ContextOverflow, 1, 0},
		"a rejection is not retried":            {steps{refuses(model.Rejected, 0)}, nil, model.Rejected, 1, 0},
		"a spent quota is not retried":          {steps{refuses(model.Unavailable, 0)}, nil, model.Unavailable, 1, 0},
		"a wait of hours halts at once":         {steps{refuses(model.Throttled, 2*time.Hour)}, nil, model.Unavailable, 1, 0},
		"endless throttling halts":              {steps{refuses(model.Throttled, 6*time.Minute)}, nil, model.Unavailable, 2, 0},
		"throttles far apart are not endless":   {steps{throttled, slowFailure, slowFailure, slowFailure, throttled, answers}, nil, replied, 6, time.Second},

		"a request that alone fails is given back":  {steps{fails}, steps{answers}, model.Passing, maxTries, 0},
		"an outage is waited out":                   {append(exhausted, answers), steps{fails, fails, answers}, replied, maxTries + 1, time.Second},
		"a long outage halts":                       {steps{fails}, steps{fails}, model.Unavailable, maxTries, 0},
		"a request that downs the server is let go": {steps{fails}, steps{fails, answers, fails, answers, fails, answers}, model.Passing, maxOutages * maxTries, 0},

		"a slow model is out of time":             {steps{hangs}, steps{answers}, model.OutOfTime, 1, limit},
		"a hung server is not a slow model":       {steps{hangs}, steps{hangs}, model.Unavailable, 1, 0},
		"a hung server that restarts is retried":  {steps{hangs, answers}, steps{fails, answers}, replied, 2, time.Second},
		"a throttled probe does not clear a hang": {steps{hangs}, steps{throttled, hangs}, model.Unavailable, 1, 0},
		"a refused key does not clear a hang":     {steps{hangs}, steps{refuses(model.Misconfigured, 0)}, model.Misconfigured, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &script{calls: tc.calls, probes: tc.probes}
				_, charged, err := s.endpoint(t).Complete(t.Context(), &model.Request{}, limit)
				if kindOf(t, err) != tc.kind || len(s.called) != tc.tries || charged != tc.charged {
					t.Errorf("kind %d (%v) after %d tries, charged %v; want kind %d after %d, charged %v",
						kindOf(t, err), err, len(s.called), charged, tc.kind, tc.tries, tc.charged)
				}
			})
		})
	}
}

func TestBackoffDoublesUpToACeiling(t *testing.T) {
	e := (&script{}).endpoint(t)
	for n, most := range map[int]time.Duration{1: 250 * time.Millisecond, 2: 500 * time.Millisecond, 6: 8 * time.Second, 100: 8 * time.Second} {
		if got := e.backoff(n); got < most/2 || got > most {
			t.Errorf("backoff(%d) = %v; want %v to %v", n, got, most/2, most)
		}
	}
}

// start makes a call in the background, and returns when it is waiting or over.
func start(t *testing.T, callers *sync.WaitGroup, e *Endpoint, want model.Kind) {
	callers.Go(func() {
		if _, _, err := e.Complete(t.Context(), &model.Request{}, limit); kindOf(t, err) != want {
			t.Errorf("Complete = %v; want kind %d", err, want)
		}
	})
	synctest.Wait()
}

func TestRetryAfterHoldsBackEveryCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{refuses(model.Throttled, time.Minute), answers}}
		e := s.endpoint(t)
		var callers sync.WaitGroup
		for range 4 {
			start(t, &callers, e, replied)
		}
		callers.Wait()
		if len(s.called) != 5 || s.called[1].Before(s.called[0].Add(time.Minute)) {
			t.Errorf("calls at %v; want one, and four more a minute later", s.called)
		}
	})
}

func TestCallersShareOneProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{hangs}, probes: []step{answers}}
		e := s.endpoint(t)
		var callers sync.WaitGroup
		for range 4 {
			start(t, &callers, e, model.OutOfTime)
		}
		if callers.Wait(); len(s.probed) != 1 {
			t.Errorf("%d probes; want 1", len(s.probed))
		}
	})
}

func TestCallLostInAnOutageThatIsOverIsNotATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{hangs, fails, fails, fails, fails, fails, answers}, probes: []step{fails, answers}}
		e := s.endpoint(t)
		var callers sync.WaitGroup
		start(t, &callers, e, replied) // hangs until long after the server is back
		start(t, &callers, e, replied) // sees the outage
		callers.Wait()
	})
}

func TestModelGivenUpOnIsLeftAloneUntilTheNextRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{hangs, answers}, probes: []step{hangs, answers}}
		e := s.endpoint(t)
		for range 2 {
			if _, _, err := e.Complete(t.Context(), &model.Request{}, limit); !Halts(err) || len(s.called) != 1 {
				t.Fatalf("Complete = %v after %d calls; want a halt after 1", err, len(s.called))
			}
		}
		if found, err := e.Probe(t.Context(), Trial{}); found.NotReady != "" || err != nil {
			t.Fatalf("Probe = %v, %v", found, err)
		}
		if _, _, err := e.Complete(t.Context(), &model.Request{}, limit); err != nil {
			t.Errorf("Complete after a probe = %v", err)
		}
	})
}

func TestCancellingEndsEveryWait(t *testing.T) {
	for name, s := range map[string]*script{
		"for a reply":      {calls: []step{hangs}},
		"for a rate limit": {calls: []step{refuses(model.Throttled, time.Minute)}},
		"between tries":    {calls: []step{refuses(model.Passing, time.Minute)}},
		"in an outage":     {calls: []step{fails}, probes: []step{hangs}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				fresh := &script{calls: s.calls, probes: s.probes}
				if _, _, err := fresh.endpoint(t).Complete(ctx, &model.Request{}, limit); !errors.Is(err, context.DeadlineExceeded) {
					t.Errorf("Complete = %v; want the context's error", err)
				}
			})
		})
	}
}
