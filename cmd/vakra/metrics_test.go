package main

import (
	"encoding/json"
	"io"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"

	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// observed is a role with its metrics port open.
type observed struct {
	*process
	url string
}

func (c *standing) startObserved(name string, flags ...string) observed {
	c.user.t.Helper()
	return findPort(c.start(name, append(flags, "--metrics", "127.0.0.1:0")...))
}

func findPort(p *process) observed {
	p.t.Helper()
	line := p.await("serving metrics")
	return observed{p, "http://" + regexp.MustCompile(`address\W+([0-9.:]+)`).FindStringSubmatch(line)[1]}
}

func (o observed) get(path string) (code int, body string) {
	o.t.Helper()
	reply, err := http.Get(o.url + path)
	if err != nil {
		o.t.Fatalf("%v\n%s", err, &o.stderr)
	}
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	if err != nil {
		o.t.Fatal(err)
	}
	return reply.StatusCode, string(data)
}

// value returns a series as a scrape has it, or -1 if it is absent.
func (o observed) value(series string) float64 {
	_, page := o.get("/metrics")
	_, rest, _ := strings.Cut(page, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return -1
}

// awaitValues polls, since nothing announces that a metric has changed.
func (o observed) awaitValues(want map[string]float64) {
	o.t.Helper()
	poll, deadline := time.Tick(20*time.Millisecond), time.Now().Add(stuck)
	for series, value := range want {
		for got := o.value(series); got != value; got = o.value(series) {
			if (<-poll).After(deadline) {
				o.t.Fatalf("%s = %v; want %v", series, got, value)
			}
		}
	}
}

func (o observed) wantProbes(ready int) {
	o.t.Helper()
	for path, want := range map[string]int{"/healthz": http.StatusOK, "/readyz": ready} {
		if got, _ := o.get(path); got != want {
			o.t.Errorf("%v: %s gives %d; want %d", o.cmd.Args[1:], path, got, want)
		}
	}
}

// startInProcessEtcd returns a cluster that has no roles yet, and the way to stop its etcd.
func startInProcessEtcd(u *user) (*standing, func()) {
	etcd, err := localetcd.Start(u.t.Context(), u.t.TempDir())
	if err != nil {
		u.t.Fatal(err)
	}
	stop := sync.OnceFunc(etcd.Close)
	u.t.Cleanup(stop)
	return &standing{user: u, etcd: etcd.Endpoints()[0], address: freeAddress(u.t), roles: map[string]*process{}}, stop
}

func TestMetricsFollowARun(t *testing.T) {
	s := newStall(t, 4)
	u, server := withModels(t, s.respond)
	writeFile(t, u.path("endpoints.yaml"), "endpoints: {openai: {price: {input: 50, output: 500}, limits: {concurrency: 3}}}")
	c, _ := startInProcessEtcd(u)
	leader, executor := c.startObserved("coordinator"), c.startObserved("executor")
	gateway := c.startObserved("gateway", "--config", "endpoints.yaml", "--drain", "1h")
	leader.await("leading")
	standby := findPort(u.start("coordinator", "--etcd", c.etcd, "--dir", "standby", "--archive", "archive", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"))
	standby.awaitValues(map[string]float64{"vakra_ready": 1, "vakra_leader": 0, `vakra_episodes{state="queued"}`: -1})
	standby.wantProbes(http.StatusOK)

	const model = `{model="openai/careful"}`
	u.run(0, ten("--cluster", c.address, "--concurrency", "2", "--name", "ten", "--detach")...)
	leader.awaitValues(map[string]float64{
		"vakra_leader": 1, `vakra_nodes{kind="executor"}`: 1, `vakra_runs{state="running"}`: 1, `vakra_results_total{outcome="committed"}`: 4,
		`vakra_episodes{state="queued"}`: 4, `vakra_episodes{state="running"}`: 2, "vakra_episodes_startable": 0,
	})
	executor.awaitValues(map[string]float64{"vakra_executor_episodes": 2})
	gateway.awaitValues(map[string]float64{
		"vakra_gateway_episodes": 2, "vakra_model_requests_in_flight" + model: 2, "vakra_model_concurrency_limit" + model: 3, "vakra_model_paused" + model: 0,
	})
	u.run(0, "runs", "pause", "ten", "--cluster", c.address)
	leader.awaitValues(map[string]float64{`vakra_episodes{state="queued"}`: 0, `vakra_episodes{state="paused"}`: 4})

	gateway.signal(syscall.SIGTERM)
	gateway.awaitValues(map[string]float64{"vakra_ready": 0})
	gateway.wantProbes(http.StatusServiceUnavailable)
	answered := float64(len(slices.DeleteFunc(server.Take(), func(req *fakemodel.Request) bool { return !req.IsProbe() && !s.allowed[req.Question()] })))
	gateway.awaitValues(map[string]float64{
		`vakra_model_requests_total{model="openai/careful",outcome="ok"}`:    answered,
		`vakra_model_tokens_total{direction="input",model="openai/careful"}`: 100 * answered,
	})
	if cost := gateway.value("vakra_model_cost_usd_total" + model); math.Abs(cost-answered/100) > 1e-9 {
		t.Errorf("%v calls of a cent cost %v", answered, cost)
	}
	for _, series := range []string{`vakra_tool_calls_total{outcome="ok"}`, "vakra_executor_held_bytes", "vakra_executor_fetched_bytes_total"} {
		if got := executor.value(series); got < 4 {
			t.Errorf("%s = %v", series, got)
		}
	}
	wantDocumentedMetrics(t, s, leader, executor, gateway)

	gateway.kill()
	leader.awaitValues(map[string]float64{`vakra_attempts_lost_total{reason="gateway_gone"}`: 2, `vakra_episodes{state="paused"}`: 6})
	executor.awaitValues(map[string]float64{"vakra_executor_episodes": 0})
}

// wantDocumentedMetrics checks the names that the roles expose against Prometheus's
// rules and the manual, and that nothing private is among their labels.
func wantDocumentedMetrics(t *testing.T, s *stall, roles ...observed) {
	t.Helper()
	exposed := map[string]bool{}
	for _, role := range roles {
		_, page := role.get("/metrics")
		if problems, err := promlint.New(strings.NewReader(page)).Lint(); err != nil || len(problems) > 0 {
			t.Errorf("promlint: %v %v", problems, err)
		}
		for _, match := range regexp.MustCompile(`(?m)^# TYPE ((?:vakra|grpc)_\w+)`).FindAllStringSubmatch(page, -1) {
			exposed[match[1]] = true
		}
		for _, private := range append(slices.Collect(maps.Keys(s.oracle)), testKey) {
			if strings.Contains(page+role.stderr.String(), private) {
				t.Errorf("%v shows %q", role.cmd.Args[1:], private)
			}
		}
	}
	const reference = "docs/reference/metrics.md"
	listed := map[string]bool{}
	for _, page := range []string{reference, "docs/reference/symptoms.md", "docs/operating/monitoring.md", "docs/operating/cluster.md"} {
		text, err := os.ReadFile(filepath.Join(testkit.Root(t), page))
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range regexp.MustCompile(`\b(?:vakra|grpc)_\w+`).FindAllString(string(text), -1) {
			name = strings.TrimSuffix(name, "_bucket")
			listed[name] = listed[name] || page == reference
			if !exposed[name] {
				t.Errorf("%s has %s, which no role exposes", page, name)
			}
		}
	}
	for name := range exposed {
		if !listed[name] && strings.HasPrefix(name, "vakra_") {
			t.Errorf("%s lacks %s", reference, name)
		}
	}
}

func TestAnEtcdOutageLeavesARoleAliveAndNotReady(t *testing.T) {
	t.Parallel() // it waits for a lease to run out
	c, stopEtcd := startInProcessEtcd(newUser(t))
	executor := c.startObserved("executor", "--log-format", "json", "--log-level", "debug")
	executor.awaitValues(map[string]float64{"vakra_ready": 1})
	executor.wantProbes(http.StatusOK)
	stopEtcd()
	executor.await("not in the cluster")
	executor.wantProbes(http.StatusServiceUnavailable)
	c.stop("executor")

	libraries := map[string]bool{}
	for line := range strings.Lines(executor.stderr.String()) {
		var record struct{ Level, Msg, Role, Node, Library string }
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Role != "executor" || record.Node == "" {
			t.Errorf("the line %s lacks its role or node: %v", line, err)
		}
		libraries[record.Library] = true
	}
	if !libraries["badger"] || !libraries["grpc"] || !libraries["etcd"] {
		t.Errorf("the log has lines of %v", libraries)
	}
}

func TestBadTelemetrySettingsAreRefusedByName(t *testing.T) {
	u := newUser(t)
	mustContain(t, &u.run(exitUsage, "gateway", "--log-format", "xml").stderr, "--log-format", "text or json")
	mustContain(t, &u.run(exitUsage, "gateway", "--log-level", "loud").stderr, "--log-level", "debug, info")
	mustContain(t, &u.run(exitFailed, "gateway", "--metrics", "9090").stderr, "another address with --metrics")
	u.env = append(u.env, "OTEL_TRACES_EXPORTER=zipkin")
	mustContain(t, &u.run(exitFailed, "gateway").stderr, "OTEL_TRACES_EXPORTER must be")
}
