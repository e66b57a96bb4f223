package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// meter watches a model's calls. Its latency stands for the model's own work.
type meter struct {
	latency time.Duration
	limit   int // calls in flight above which it throttles, if not 0

	mu                     sync.Mutex
	inFlight, most, served int
	first, last            time.Time
}

func (m *meter) serve(req *fakemodel.Request, respond func(*fakemodel.Request) fakemodel.Response) fakemodel.Response {
	if req.IsProbe() {
		return respond(req)
	}
	m.mu.Lock()
	if m.limit > 0 && m.inFlight == m.limit {
		defer m.mu.Unlock()
		return fakemodel.Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Too many requests at once.")
	}
	if m.inFlight++; m.first.IsZero() {
		m.first = time.Now()
	}
	m.most = max(m.most, m.inFlight)
	m.mu.Unlock()
	time.Sleep(m.latency)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inFlight, m.served, m.last = m.inFlight-1, m.served+1, time.Now()
	return respond(req)
}

// count may be called between two runs, whose order the race detector cannot see.
func (m *meter) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.served
}

func TestTroubledProvidersScoreAsHealthyOnesDo(t *testing.T) {
	o := newOracle(t, source.Location{})
	slow, throttled := &meter{latency: 300 * time.Millisecond}, &meter{latency: 100 * time.Millisecond, limit: 6}
	var troubled atomic.Bool
	var dice sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		dice.Lock()
		unlucky := random.IntN(5) == 0
		dice.Unlock()
		name := req.Model
		req.Model = "hasty" // so that there are failures to reproduce too
		switch {
		case !troubled.Load():
		case name == "slow":
			return slow.serve(req, o.respond)
		case name == "throttled":
			return throttled.serve(req, o.respond)
		case name == "flaky" && unlucky:
			return fakemodel.Fail(http.StatusInternalServerError, "server_error", "Failed for "+testKey)
		case name == "broke":
			return fakemodel.Fail(http.StatusTooManyRequests, "insufficient_quota", "No quota is left for "+testKey)
		}
		return o.respond(req)
	})
	writeFile(t, u.path("sweep.yaml"), fmt.Sprintf(`
endpoints:
  messages: {format: messages, url: %s, key_env: OPENAI_API_KEY}
  responses: {format: responses, url: %s, key_env: OPENAI_API_KEY}
agents: [messages/slow, openai/throttled, responses/flaky, openai/broke]
`, server.Root, server.URL))
	args := []string{"run", "--config", "sweep.yaml", "--capability", "2,3", "--out"}
	u.run(0, append(args, "healthy")...)
	troubled.Store(true)
	p := u.run(exitHoles, append(args, "troubled")...)

	healthy, episodes := u.episodes("healthy"), u.episodes("troubled")
	three := len(healthy) / 4 * 3
	wantSameOutcomes(t, episodes[:three], healthy[:three])
	wantTally(t, episodes[three:], map[string]int{"openai/broke infra_error -": len(healthy) / 4})
	mustContain(t, &p.stdout, "paused: openai/broke", "quota")
	wantNowhere(u, []string{testKey}, p)
	busy := time.Duration(throttled.served) * throttled.latency
	t.Logf("the throttled model ran at %.0f%% of its limit", 100*float64(busy)/float64(throttled.limit)/float64(throttled.last.Sub(throttled.first)))
}

// pricedConfig makes each of the fake's calls, 100 tokens in and 10 out, cost a cent.
const pricedConfig = `
endpoints:
  openai:
    price: {input: 50, output: 500}
    models:
      narrow: {limits: {concurrency: 3}}
      paced: {limits: {requests_per_minute: 1200}}
`

func TestTwoGatewaysShareAModelsLimitsAndARunsBudget(t *testing.T) {
	o := newOracle(t, source.Location{})
	meters := map[string]*meter{"narrow": {latency: 30 * time.Millisecond}, "paced": {}, "dear": {latency: 30 * time.Millisecond}}
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response { return meters[req.Model].serve(req, o.respond) })
	writeFile(t, u.path("endpoints.yaml"), pricedConfig)
	c := startStanding(u, "executor")
	c.stop("gateway")
	for _, name := range []string{"gateway-1", "gateway-2"} {
		c.start(name, "--config", "endpoints.yaml").await("joined the cluster")
	}

	// Two runs, each of which would fill the limits alone.
	args := []string{"run", "--cluster", c.address, "--capability", "2", "--limit", "5", "--model", "openai/narrow", "--model", "openai/paced", "--out"}
	first, second := u.start(append(args, "first")...), u.start(append(args, "second")...)
	first.wait(0)
	second.wait(0)
	if most := meters["narrow"].most; most > 3 {
		t.Errorf("%d calls were in flight; the limit is 3", most)
	}
	// A slow machine only lowers the rate. The slack is for a first call that arrives late.
	paced := meters["paced"]
	if allowed := 20*paced.last.Sub(paced.first).Seconds() + 10; float64(paced.served) > allowed {
		t.Errorf("%d calls were made where the rate allows %.0f", paced.served, allowed)
	}

	const inFlight = 4
	args = []string{"run", "--cluster", c.address, "--capability", "2", "--limit", "10", "--model", "openai/dear", "--concurrency", fmt.Sprint(inFlight), "--out", "dear", "--budget"}
	mustContain(t, &u.run(exitHoles, append(args, "0.25")...).stdout, "--budget")
	if calls := meters["dear"].count(); calls < 20 || calls > 25 {
		t.Errorf("a budget of 25 calls, probes among them, paid for %d others, with %d in flight", calls, inFlight)
	}
	u.run(0, append(args, "5")...)
	wantTally(t, u.episodes("dear"), map[string]int{"openai/dear answered 1": 40})
	if calls := meters["dear"].count(); calls != 80 {
		t.Errorf("40 episodes of 2 calls took %d; a call that was paid for before the pause should be replayed", calls)
	}
	var roles []*process
	for name := range c.roles {
		roles = append(roles, c.stop(name))
	}
	wantNowhere(u, []string{testKey}, roles...)
}

func TestAGatewayTakesUpAChangedConfig(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	writeFile(t, u.path("endpoints.yaml"), "endpoints: {}\n")
	c := startStanding(u, "executor")
	c.stop("gateway")
	gateway := c.start("gateway", "--config", "endpoints.yaml")
	gateway.await("joined the cluster")
	args := []string{"run", "--cluster", c.address, "--capability", "2", "--limit", "1", "--model", "lab/careful", "--out", "out"}
	mustContain(t, &u.run(exitFailed, args...).stderr, "unknown provider")
	writeFile(t, u.path("endpoints.yaml"), "endpoints: {lab: {url: "+server.URL+"}}\n")
	gateway.await("reloaded the config")
	u.run(0, args...)
	wantTally(t, u.episodes("out"), map[string]int{"lab/careful answered 1": 4})
}

func TestAKilledRunReplaysTheCallsItPaidFor(t *testing.T) {
	o := newOracle(t, source.Location{})
	var lifted atomic.Bool
	reached := make(chan struct{}, 1)
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if len(req.Observations()) == 1 && !lifted.Load() {
			reached <- struct{}{}
			<-req.Context.Done()
		}
		return o.respond(req)
	})
	args := []string{"run", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--model", "openai/careful", "--out", "out"}
	p := u.start(args...)
	p.awaitSignal(reached, "the second call")
	p.kill()
	server.Take()
	lifted.Store(true)
	u.run(0, args...)
	for _, req := range server.Take() {
		if !req.IsProbe() && len(req.Observations()) == 0 {
			t.Error("the episode's first call was paid for again")
		}
	}
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 1})
}
