package main

import (
	"encoding/json"
	"os"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/compare"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func (u *user) firstAgent(out string) results.AgentSummary {
	u.t.Helper()
	summary, err := results.ReadSummary(u.path(out))
	if err != nil {
		u.t.Fatal(err)
	}
	return summary.Agents[0]
}

func TestAgainstStopsEachAgentWhenItsAnswerIsKnown(t *testing.T) {
	u := newUser(t)
	u.run(0, "run", "--capability", "2", "--out", "base")
	run := func(code int, flags ...string) *process {
		return u.run(code, append([]string{"run", "--capability", "2"}, flags...)...)
	}

	p := run(exitWorse, "--agent", "lexical", "--agent", "gold", "--against", "base", "--base-agent", "gold", "--margin", "20", "--out", "new")
	mustContain(t, &p.stdout, "lexical is worse than gold in base", "gold is within 20 points", "Stopping saved", "stopped, ")
	stopped := u.firstAgent("new")
	if c := stopped.Overall.Coverage; !stopped.Overall.Complete || c.Scored != c.Total || c.Total+stopped.Against.Saved != 120 || c.Total > stopped.Against.Counted*9/8+32 {
		t.Errorf("coverage %+v, with %+v", c, stopped.Against)
	}

	var result compare.Result
	p = u.run(exitWorse, "compare", "base", "new", "--base-agent", "gold", "--new-agent", "lexical", "--fail-if-worse", "--json")
	if err := json.Unmarshal([]byte(p.stdout.String()), &result); err != nil {
		t.Fatal(err)
	}
	if pair := result.Pairs[0]; *pair.By != "sequence" || *pair.Metrics[0].P != stopped.Against.Metrics[0].P || len(result.Warnings) > 0 {
		t.Errorf("compare has %+v and warns of %v; want the run's own finding", pair.Finding, result.Warnings)
	}
	mustContain(t, &u.run(0, "compare", "base", "new", "--base-agent", "gold", "--fail-if-worse").stdout, "Within the margin")
	mustContain(t, &u.run(0, "compare", "new", "base").stdout, "widened to hold at any stop")

	// An agent that is not given would be paid for.
	mustContain(t, &run(1, "--agent", "lexical", "--out", "new").stderr, "gold has episodes left to play")
	run(0, "--agent", "lexical", "--agent", "gold", "--out", "new")
	if all := u.firstAgent("new"); all.Against != nil || all.Overall.Coverage.Scored != 120 {
		t.Errorf("without the flag: %+v", all.Overall.Coverage)
	}

	mustContain(t, &run(0, "--agent", "lexical", "--limit", "1", "--against", "base", "--out", "few").stdout, "played all 4 tasks with nothing shown early")
	u.run(0, "compare", "base", "few", "--fail-if-worse")
	u.run(exitWorse, "run", "--agent", "lexical", "--capability", "2", "--sample", "90", "--against", "base", "--base-agent", "gold", "--out", "sampled")
	if a := u.firstAgent("sampled").Against; a.Tasks != 90 || a.Saved == 0 {
		t.Errorf("of a sample: %+v", a)
	}
	p = u.run(0, "run", "--agent", "gold", "--limit", "1", "--against", "few", "--out", "wider")
	if a := u.firstAgent("wider"); a.Overall.Coverage.Total != 4 || a.Against.Unpaired != 12 {
		t.Errorf("want only the base's 4 tasks played:\n%s", &p.stdout)
	}
}

func TestAgainstRefusesBeforeAnythingIsPaidFor(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	u.run(0, "run", "--capability", "2", "--limit", "1", "--out", "base")
	for want, tc := range map[string]struct {
		code  int
		flags []string
	}{
		"give --base-agent":         {exitUsage, nil},
		`did you mean "gold"?`:      {exitUsage, []string{"--base-agent", "gol"}},
		"the judges differ":         {exitFailed, []string{"--judge", "openai/judge"}},
		"has scored none":           {exitFailed, []string{"--base-agent", "gold", "--capability", "3"}},
		"--margin is NaN":           {exitUsage, []string{"--margin", "NaN"}},
		"that --against reads":      {exitUsage, []string{"--out", "base/"}},
		"the --out folder of a run": {exitFailed, []string{"--against", "absent"}},
	} {
		mustContain(t, &u.run(tc.code, append([]string{"run", "--model", "openai/m", "--against", "base"}, tc.flags...)...).stderr, want)
	}
	if calls := len(server.Take()); calls > 0 {
		t.Errorf("%d model calls were made", calls)
	}
}

func TestAgainstDecidesAlikeAfterACrashAndOnACluster(t *testing.T) {
	var calls atomic.Int32
	var hang atomic.Bool
	hung, oracle := make(chan struct{}), newOracle(t, source.Location{})
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		switch {
		case req.IsProbe():
		case hang.Load() && calls.Add(1) == 12:
			close(hung)
			<-req.Context.Done()
		case len(req.Question())%3 == 0:
			return fakemodel.Say("Seven.")
		}
		return oracle.respond(req)
	})
	u.run(0, "run", "--agent", "gold", "--capability", "2", "--out", "base")
	command := func(flags ...string) []string {
		return append([]string{"run", "--model", "openai/m", "--capability", "2", "--against", "base"}, flags...)
	}
	u.run(exitWorse, command("--out", "plain")...)
	wantSame := func(out string) {
		t.Helper()
		got, want := u.firstAgent(out).Against, u.firstAgent("plain").Against
		if got.Saved == 0 || got.Counted != want.Counted || !reflect.DeepEqual(got.Metrics, want.Metrics) {
			t.Errorf("%s has %+v; want %+v", out, got, want)
		}
	}

	hang.Store(true)
	p := u.start(command("--out", "crashed", "--concurrency", "3")...)
	p.awaitSignal(hung, "a call that hangs")
	p.signal(os.Kill)
	p.wait(-1)
	u.run(exitWorse, command("--out", "crashed", "--concurrency", "2")...)
	wantSame("crashed")

	c := startStanding(u, "executor-1", "executor-2")
	u.run(0, command("--cluster", c.address, "--name", "night", "--detach")...)
	mustContain(t, &u.run(0, "runs", "watch", "night", "--cluster", c.address).stdout, "against base: worse")
	u.run(0, "runs", "export", "night", "--cluster", c.address, "--out", "night")
	wantSame("night")
	u.run(exitWorse, "compare", "base", "night", "--fail-if-worse")
}

func TestNeitherABudgetNorHolesGiveAVerdict(t *testing.T) {
	u, _ := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Seven.") })
	u.run(0, "run", "--agent", "gold", "--capability", "2", "--limit", "10", "--out", "base")
	run := func(code int, flags ...string) *process {
		return u.run(code, append([]string{"run", "--capability", "2", "--limit", "10", "--against", "base"}, flags...)...)
	}
	writeFile(t, u.path("sweep.yaml"), "{model: [openai/m], out: paid, concurrency: 1, endpoints: {openai: {price: {input: 50, output: 500}}}}")
	p := run(exitHoles, "--config", "sweep.yaml", "--budget", "0.07")
	mustContain(t, &p.stdout, "has no verdict against gold in base yet")
	mustContain(t, &p.stderr, "raise --budget")
	mustContain(t, &run(exitWorse, "--config", "sweep.yaml", "--budget", "5").stdout, "episodes, or about $")

	writeFile(t, u.path("down.sh"), "exit 75")
	run(exitHoles, "--agent", "exec:sh down.sh", "--out", "down")
	if a := u.firstAgent("down").Against; a.Verdict != results.Undecided {
		t.Errorf("with only holes: %+v", a)
	}
}
