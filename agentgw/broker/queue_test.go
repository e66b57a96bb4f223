package broker

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// queueing is a server that never refuses. A call's text says how much work it is.
type queueing struct {
	slots int64
	// probe is a probe's work, and noise the most that is added to any request.
	probe, noise time.Duration
	// shares slows each request by the number being served. stubborn finishes those whose client has left.
	shares, stubborn bool

	taken   *semaphore.Weighted
	serving atomic.Int64
	mu      sync.Mutex
	random  *rand.Rand
}

func (s *queueing) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	work, err := time.ParseDuration(req.Messages[0].GetContent())
	if err != nil {
		work = s.probe
	}
	s.mu.Lock()
	work += time.Duration(s.random.Float64() * s.random.Float64() * float64(s.noise))
	s.mu.Unlock()
	life, done := ctx, make(chan error, 1)
	if s.stubborn {
		life = context.WithoutCancel(ctx)
	}
	go func() { done <- s.serve(life, work) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	return &model.Reply{Message: &vakrav1.Message{ToolCalls: []*vakrav1.ToolCall{{Name: "f"}}}, Usage: &vakrav1.Usage{InputTokens: 1, OutputTokens: 1}}, nil
}

func (s *queueing) serve(ctx context.Context, work time.Duration) error {
	if err := s.taken.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.taken.Release(1)
	s.serving.Add(1)
	defer s.serving.Add(-1)
	if !s.shares {
		return await.Sleep(ctx, work)
	}
	for step := s.probe / 2; work > 0; work -= step / time.Duration(s.serving.Load()) {
		if err := await.Sleep(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// play is an episode's clock, as an agent and package calls keep it.
func play(t *testing.T, e *Endpoint, allowance time.Duration, calls []time.Duration) model.Kind {
	var spent, unsure time.Duration
	for _, work := range calls {
		if spent >= allowance {
			return model.OutOfTime
		}
		reply, took, err := e.Complete(t.Context(), &model.Request{Messages: []*vakrav1.Message{{Content: work.String()}}, Allowance: allowance, Unsure: unsure}, allowance-spent)
		if err != nil {
			return kindOf(t, err)
		}
		spent, unsure = spent+took, unsure+reply.Unsure
	}
	return replied
}

func TestEpisodesEndAsOnAnIdleServer(t *testing.T) {
	const ms, sec, many = time.Millisecond, time.Second, 1000
	type calls = []time.Duration
	all := func(c ...time.Duration) func(int) calls { return func(int) calls { return c } }
	someHang := func(c ...time.Duration) func(int) calls {
		return func(i int) calls {
			if i%8 == 3 {
				return calls{c[0], time.Hour}
			}
			return c
		}
	}
	for name, tc := range map[string]struct {
		server    *queueing
		limits    endpoints.Limits
		allowance time.Duration
		episode   func(i int) calls
		// longest bounds the sweep, as a multiple of what the server's slots need.
		longest float64
	}{
		"one slot":                                 {&queueing{slots: 1, probe: 300 * ms}, endpoints.Limits{}, 3 * sec, all(300*ms, 300*ms, 300*ms), 1.1},
		"one slot that finishes what left":         {&queueing{slots: 1, probe: 300 * ms, stubborn: true}, endpoints.Limits{}, 3 * sec, all(300*ms, 300*ms), 1.1},
		"one slot, and little time to spare":       {&queueing{slots: 1, probe: 300 * ms}, endpoints.Limits{}, sec, all(300*ms, 300*ms, 300*ms), 1.2},
		"one slot and a slow model":                {&queueing{slots: 1, probe: 2 * sec}, endpoints.Limits{}, 3 * sec, all(2*sec, 2*sec), 2},
		"one slot and a model just too slow":       {&queueing{slots: 1, probe: 1200 * ms}, endpoints.Limits{}, 3 * sec, all(1200*ms, 1200*ms, 1200*ms), 1.5},
		"cores that calls share, within the limit": {&queueing{slots: many, probe: 300 * ms, shares: true}, endpoints.Limits{}, 10 * sec, all(300*ms, 300*ms, 300*ms), 1.5},
		"one slot that some calls hog":             {&queueing{slots: 1, probe: 100 * ms}, endpoints.Limits{}, 3 * sec, someHang(300*ms, 300*ms), 1.5},
		"one slot under a higher limit":            {&queueing{slots: 1, probe: 100 * ms}, endpoints.Limits{Concurrency: 4}, 3 * sec, someHang(300*ms, 300*ms), 1.5},
		"one slot of a laptop":                     {&queueing{slots: 1, probe: sec, noise: 2 * sec}, endpoints.Limits{}, 300 * sec, someHang(20*sec, 70*sec), 1.3},
		"four slots":                               {&queueing{slots: 4, probe: 300 * ms}, endpoints.Limits{}, 3 * sec, all(300*ms, 300*ms, 300*ms), 1.5},
		"four slots that some calls hog":           {&queueing{slots: 4, probe: 50 * ms}, endpoints.Limits{}, 3 * sec, someHang(sec, sec), 2.5},
		"cores that all calls share":               {&queueing{slots: many, probe: 300 * ms, shares: true}, endpoints.Limits{}, 3 * sec, all(300*ms, 300*ms), 1.5},
		"four slots that share cores":              {&queueing{slots: 4, probe: sec, shares: true}, endpoints.Limits{}, 300 * sec, all(60*sec, 60*sec), 1.3},
		"and some calls that never end":            {&queueing{slots: 4, probe: sec, shares: true}, endpoints.Limits{}, 300 * sec, someHang(20*sec, 20*sec), 1.5},
		"no queue and a slow model":                {&queueing{slots: many, probe: 2 * sec}, endpoints.Limits{}, 3 * sec, all(2*sec, 2*sec), 2.5},
		"no queue and calls that hang":             {&queueing{slots: many, probe: 100 * ms}, endpoints.Limits{}, 3 * sec, someHang(sec, sec), 1.6},
		"a provider whose times vary":              {&queueing{slots: many, probe: 400 * ms, noise: 2 * sec}, endpoints.Limits{}, 300 * sec, all(50*sec, 50*sec, 50*sec), 1.05},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const episodes, atOnce = 128, 32
				s := tc.server
				s.taken, s.random = semaphore.NewWeighted(s.slots), rand.New(rand.NewPCG(1, 2))
				e, _ := endpointOn(t, &endpoints.Model{Replicas: []model.Provider{s}, Limits: tc.limits})
				if _, err := e.Probe(t.Context(), Trial{Timeout: tc.allowance}); err != nil {
					t.Fatal(err)
				}
				var players sync.WaitGroup
				var need time.Duration
				var wrong sync.Map
				start, seats := time.Now(), make(chan struct{}, atOnce)
				for i := range episodes {
					var work time.Duration
					for _, call := range tc.episode(i) {
						work += call
					}
					want := map[bool]model.Kind{true: model.OutOfTime, false: replied}[work > tc.allowance]
					need += min(work, tc.allowance)
					seats <- struct{}{}
					time.Sleep(time.Microsecond) // so that calls arrive in the order sent
					players.Go(func() {
						if got := play(t, e, tc.allowance, tc.episode(i)); got != want {
							wrong.Store(i, fmt.Sprintf("kind %d, not %d", got, want))
						}
						<-seats
					})
				}
				players.Wait()
				for i, what := range wrong.Range {
					t.Errorf("episode %d ended in %s", i, what)
				}
				if !s.shares {
					need /= time.Duration(min(s.slots, atOnce))
				}
				times := float64(time.Since(start)) / float64(need)
				if t.Logf("%.2f times the least time", times); times > tc.longest {
					t.Errorf("the sweep took %.2f times what the server needs; want at most %v", times, tc.longest)
				}
				time.Sleep(time.Hour) // for requests whose client left
			})
		})
	}
}

func TestAProbeInLessCompanyLeavesCallsCleared(t *testing.T) {
	var q queue
	call := &flight{level: 4}
	q.learn(flight{probe: true, level: 5, sent: limit / 8, took: time.Second}, limit)
	q.learn(flight{probe: true, level: 2, sent: limit, took: time.Second}, limit)
	if !q.cleared(call, limit) {
		t.Error("a call is no longer cleared by the probe that passed beside it")
	}
	later := &flight{level: 3, sent: 2 * limit}
	if q.learn(flight{probe: true, level: 2, sent: 2 * limit, took: time.Second}, limit); !q.cleared(later, limit) {
		t.Error("a probe that is too old to clear a call has kept out a new one")
	}
}
