package broker

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func limited(s model.Provider, limits endpoints.Limits) *endpoints.Model {
	return &endpoints.Model{Replicas: []model.Provider{s}, Limits: limits}
}

func TestCallersGoInOrderAndWaitOffTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{answers}}
		e, _ := endpointOn(t, limited(s, endpoints.Limits{Concurrency: 1}))
		var order []int
		var group sync.WaitGroup
		for i := range 10 {
			group.Go(func() {
				req := &model.Request{Meter: permit(func() error { order = append(order, i); return nil })}
				if _, took, err := e.Complete(t.Context(), req, 2*time.Second); err != nil || took != time.Second {
					t.Errorf("Complete took %v, %v; want a second", took, err)
				}
			})
			synctest.Wait()
		}
		if group.Wait(); !slices.IsSorted(order) || s.called[9].Sub(s.called[0]) != 9*time.Second {
			t.Errorf("callers went in the order %v at %v; want one at a time, as they came", order, s.called)
		}
	})
}

func TestPermitIsAskedAfterTheWaitAndEndsTheCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{refuses(model.Throttled, time.Minute), answers}}
		e, _ := endpointOn(t, limited(s, endpoints.Limits{Concurrency: 1}))
		begin, spent := time.Now(), error(&model.Error{Kind: model.Passing, Message: "no money"})
		_, _, err := e.Complete(t.Context(), &model.Request{Meter: permit(func() error {
			if time.Since(begin) >= time.Minute {
				return spent
			}
			return nil
		})}, limit)
		if !errors.Is(err, spent) || len(s.called) != 1 {
			t.Errorf("Complete = %v after %d tries; want the permit's error after 1", err, len(s.called))
		}
		if _, _, err := e.Complete(t.Context(), &model.Request{}, limit); err != nil {
			t.Errorf("the next call = %v; want its place free", err)
		}
	})
}

func TestRequestRateCountsProbesAndRetriesAndSurvivesSlowPermits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &script{calls: []step{fails, answers, fails, refuses(model.Throttled, 0), answers}, probes: []step{answers}}
		e, _ := endpointOn(t, limited(s, endpoints.Limits{RequestsPerMinute: 120}))
		var group sync.WaitGroup
		for range 20 {
			group.Go(func() {
				_, probeErr := e.Probe(t.Context(), Trial{})
				slow := permit(func() error { time.Sleep(rand.N(2 * time.Second)); return nil })
				if _, _, err := e.Complete(t.Context(), &model.Request{Meter: slow}, limit); err != nil || probeErr != nil {
					t.Error(err, probeErr)
				}
			})
		}
		group.Wait()
		sent := slices.SortedFunc(slices.Values(slices.Concat(s.called, s.probed)), time.Time.Compare)
		for i := 1; i < len(sent); i++ {
			if gap := sent[i].Sub(sent[i-1]); gap < time.Second/2 {
				t.Errorf("request %d came %v after the one before", i, gap)
			}
		}
	})
}

func TestNewSettingsTakeEffectAtOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		old   *script
		first model.Kind
	}{
		"they lift a pause":              {&script{calls: []step{fails}, probes: []step{fails}}, model.Unavailable},
		"they end a Retry-After":         {&script{calls: []step{refuses(model.Throttled, 9*time.Minute)}}, replied},
		"they end the wait in an outage": {&script{calls: []step{{takes: 20 * time.Second, fault: fails.fault}}, probes: []step{fails}}, replied},
		"an old key's refusal is let go": {&script{calls: []step{{takes: 121 * time.Second, fault: &model.Error{Kind: model.Misconfigured}}}}, replied},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				e, config := endpointOn(t, limited(tc.old, endpoints.Limits{}))
				var group sync.WaitGroup
				start(t, &group, e, tc.first)
				time.Sleep(2 * time.Minute)
				config.Store(&endpoints.Model{Replicas: []model.Provider{&script{calls: []step{answers}, probes: []step{answers}}}, Price: &endpoints.Price{Input: 2}})
				changed := time.Now()
				group.Wait()
				reply, _, err := e.Complete(t.Context(), &model.Request{}, limit)
				if err != nil || reply.Usage.GetCostNanos() != 200_000 || reply.Warning != "odd" || time.Since(changed) > 15*time.Second {
					t.Errorf("Complete = %+v, %v after %v; want a prompt reply at the new price", reply, err, time.Since(changed))
				}
			})
		})
	}
}

func TestReplyWithoutAPriceIsMarked(t *testing.T) {
	reply, _, err := (&script{calls: []step{{}}}).endpoint(t).Complete(t.Context(), &model.Request{}, limit)
	if err != nil || reply.Usage.GetUnpricedCalls() != 1 {
		t.Errorf("Complete = %+v, %v; want one unpriced call", reply, err)
	}
}

func replicated(scripts ...*script) *endpoints.Model {
	settings := &endpoints.Model{}
	for _, s := range scripts {
		settings.Replicas = append(settings.Replicas, s)
	}
	return settings
}

func always(s step) *script { return &script{calls: []step{s}, probes: []step{s}} }

func TestLeastBusyReplicaIsCalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy, free := always(step{takes: time.Minute}), always(answers)
		e, _ := endpointOn(t, replicated(busy, free))
		var group sync.WaitGroup
		for range 10 {
			start(t, &group, e, replied)
			time.Sleep(2 * time.Second)
		}
		if group.Wait(); len(busy.called) != 1 {
			t.Errorf("the slow replica got %d calls; want 1", len(busy.called))
		}
	})
}

func TestOneGoodReplicaKeepsTheModelUp(t *testing.T) {
	for name, bad := range map[string]step{"failing": fails, "hung": hangs, "without the model": refuses(model.Misconfigured, 0)} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				scripts := []*script{always(bad), always(bad), always(bad), always(answers)}
				e, _ := endpointOn(t, replicated(scripts...))
				var group sync.WaitGroup
				for range 300 {
					start(t, &group, e, replied)
					time.Sleep(time.Second / 2)
				}
				if group.Wait(); len(scripts[0].called) > 40 {
					t.Errorf("a bad replica got %d of 300 calls; want it rested", len(scripts[0].called))
				}
			})
		})
	}
}

func TestRestedReplicaComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mended := &script{calls: []step{fails, fails, fails, answers}}
		e, _ := endpointOn(t, replicated(mended, always(answers)))
		var group sync.WaitGroup
		for range 100 {
			start(t, &group, e, replied)
			time.Sleep(time.Second / 3)
		}
		if group.Wait(); len(mended.called) < 40 {
			t.Errorf("it got %d of 100 calls; want about half", len(mended.called))
		}
	})
}

func TestProbeAsksAnotherReplica(t *testing.T) {
	e, _ := endpointOn(t, replicated(always(fails), always(step{})))
	if found, err := e.Probe(t.Context(), Trial{}); found.NotReady != "" || err != nil {
		t.Errorf("Probe = %q, %v; want ready", notReady, err)
	}
}

func TestPatience(t *testing.T) {
	loading := step{fault: &model.Error{Kind: model.Passing, Loading: true}}
	for name, tc := range map[string]struct {
		settings  *endpoints.Model
		own, want time.Duration
		reason    string
	}{
		"the gateway's is the default": {replicated(always(fails)), 0, time.Minute, "its server was down for 1m0s: the server's words"},
		"the model's overrides it":     {replicated(always(fails)), time.Hour, time.Hour, "its server was down for 1h0m0s"},
		"loading earns 15 times more":  {replicated(always(loading)), 0, 15 * time.Minute, "its server was still loading after 15m0s"},
		"all replicas must be down":    {replicated(always(fails), always(fails)), 0, time.Minute, "all 2 of its servers were down"},
		"endless refusals have an end": {replicated(always(refuses(model.Throttled, 0))), 0, throttlePatience, "its rate limit lets no call through"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				tc.settings.Patience = tc.own
				e, _ := endpointOn(t, tc.settings)
				begin := time.Now()
				_, _, err := e.Complete(t.Context(), &model.Request{}, limit)
				if waited := time.Since(begin); !Halts(err) || !strings.Contains(err.Error(), tc.reason) || waited < tc.want || waited > tc.want+15*time.Second {
					t.Errorf("Complete = %v after %v; want %q after %v", err, waited, tc.reason, tc.want)
				}
			})
		})
	}
}
