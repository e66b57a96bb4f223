package main

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// At these prices, each of the fake model's replies costs a cent.
const centACall = "endpoints:\n  openai:\n    price: {input: 100, output: 0}\n"

func (u *user) exported(out string) *results.Summary {
	u.t.Helper()
	summary, err := results.ReadSummary(u.path(out))
	if err != nil {
		u.t.Fatal(err)
	}
	return summary
}

func TestASweepFileReachesTheModelsAndTheManifest(t *testing.T) {
	u, _ := withModels(t, newOracle(t, source.Location{}).respond)
	writeFile(t, u.path("lab", "sweep.yaml"), centACall+`
domain: ferry_line
capability: [2]
limit: 9
out: night
judge: {model: openai/judge, votes: 3, sampling: {temperature: 0.5}}
defaults: {max_tokens: "512", max_steps: 7}
agents:
  - gold
  - {name: warm, model: openai/careful, revision: step-9, temperature: null, extra_body: {top_k: 20}}
`)
	p := u.run(0, "run", "--config", "lab/sweep.yaml", "--limit", "2")
	mustContain(t, &p.stdout, "COST", "$0.04", "Judge: openai/judge (best of 3, temperature 0.5)")
	wantTally(t, u.episodes("lab/night"), map[string]int{"gold answered 1": 2, "warm answered 1": 2})
	got, _ := json.Marshal(u.exported("lab/night").Manifest.Settings.Agents[1])
	want := `{"name":"warm","kind":"react","model":"openai/careful","revision":"step-9","design":"react","max_tokens":512,` +
		`"extra_body":{"top_k":20},"max_steps":7,"timeout_s":300,"top_k_tools":128}`
	if string(got) != want {
		t.Errorf("the manifest has\n%s\nwant\n%s", got, want)
	}
	if _, err := os.Stat(u.path("lab", "night", ".vakra", "replies")); err == nil {
		t.Error("a complete run kept its replies")
	}
}

func TestAWrongSweepFileIsRefusedAtItsLine(t *testing.T) {
	const secret = "sk-live-0123456789abcdef"
	for name, tc := range map[string]struct{ file, want string }{
		"a misspelt flag":              {"limit: 1\nepoch: 2", `:2: unknown key "epoch"; did you mean "epochs"?`},
		"an empty file":                {"", ":1: the file has no settings"},
		"a misspelt setting":           {"agents:\n- model: openai/a\n  temprature: 1", `:3: unknown key "temprature"; did you mean "temperature"?`},
		"a number out of range":        {"\nepochs: 0", ":2: epochs is 0"},
		"a setting out of range":       {"defaults: {top_p: 7}", ":1: top_p is 7; want 0 to 1"},
		"a key in both spellings":      {"max_steps: 1\nmax-steps: 2", ":2: max-steps is already set on line 1"},
		"an unknown provider":          {"agents:\n- opnai/a", ":2: opnai/a: unknown provider"},
		"a misspelt baseline":          {"agents: [lexcal]", `did you mean "lexical"?`},
		"an unknown design":            {"design: [react, planer]", `:1: unknown design "planer"`},
		"one name twice":               {"agents:\n- openai/a\n- {model: openai/a, seed: 1}", ":3: openai/a is given twice"},
		"sampling for a baseline":      {"agents: [{name: gold, seed: 1}]", "seed has no effect on gold"},
		"an even vote":                 {"judge: {model: openai/j, votes: 2}", ":1: --judge-votes is 2; want an odd number"},
		"votes for the rules":          {"judge_votes: 3", "needs a model as --judge"},
		"a budget with a comma":        {"budget: 1,50", ":1: budget: want US dollars"},
		"endpoints with a cluster":     {"cluster: 127.0.0.1:1\n" + centACall, ":2: endpoints sets up the embedded gateway"},
		"a key under an unknown name":  {"api_key: " + secret, `:1: unknown key "api_key"`},
		"a key in place of a mapping":  {"endpoints: {lab: " + secret + "}", ":1: lab is"},
		"a key that runs into its key": {"defaults: {api_key:" + secret + "}", ":1: unknown key"},
	} {
		t.Run(name, func(t *testing.T) {
			path := t.TempDir() + "/sweep.yaml"
			writeFile(t, path, tc.file)
			var out strings.Builder
			root := rootCommand()
			root.SetArgs([]string{"run", "--dry-run", "--config", path})
			root.SetOut(&out)
			root.SetErr(&out)
			if code := execute(t.Context(), root); code != exitUsage || strings.Contains(out.String(), secret) {
				t.Errorf("exit code %d; want %d, and no secret in:\n%s", code, exitUsage, &out)
			}
			mustContain(t, &out, tc.want)
		})
	}
}

func TestADryRunEstimatesAndTouchesNothing(t *testing.T) {
	server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("OK") })
	cache := t.TempDir()
	u := newUser(t, "OPENAI_BASE_URL="+server.URL, "VAKRA_CACHE_DIR="+cache)
	writeFile(t, u.path("sweep.yaml"), centACall)
	inputTokens := func(more ...string) (tokens float64) {
		p := u.run(0, append([]string{"run", "--dry-run", "--config", "sweep.yaml", "--model", "openai/a", "--design", "react,planner",
			"--agent", "remote:mine", "--judge", "openai/j", "--domain", "ferry_line", "--capability", "2", "--limit", "5"}, more...)...)
		mustContain(t, &p.stdout, "openai/a+planner", "remote:mine", "judge: openai/j", "$", "Method:")
		var episodes, calls int
		_, row, _ := strings.Cut(p.stdout.String(), "openai/a ")
		if _, err := fmt.Sscanf(row, "%d %d %fk", &episodes, &calls, &tokens); err != nil || calls != 2*episodes {
			t.Errorf("want two calls for each task of one step (%v):\n%s", err, &p.stdout)
		}
		return tokens
	}
	once, twice, short := inputTokens(), inputTokens("--epochs", "2"), inputTokens("--top-k-tools", "2")
	if twice < 1.98*once || twice > 2.02*once || short >= once {
		t.Errorf("%vk tokens, %vk in two epochs, %vk with a shortlist; want double, then fewer", once, twice, short)
	}
	written, _ := os.ReadDir(u.dir)
	cached, _ := os.ReadDir(cache)
	if calls := server.Take(); len(written) != 1 || len(cached) != 0 || len(calls) != 0 {
		t.Errorf("a dry run left %v and %v, and made %d calls", written, cached, len(calls))
	}
}

func TestARunStoppedByItsBudgetGoesOnWhenItIsRaised(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	writeFile(t, u.path("sweep.yaml"), centACall+"budget: 0.05\nconcurrency: 1\n")
	p := u.run(exitHoles, ten("--config", "sweep.yaml")...)
	mustContain(t, &p.stderr, "to go on, raise --budget")
	mustContain(t, &p.stdout, "paused: ", "of a budget of $0.05")

	u.run(0, ten("--config", "sweep.yaml", "--budget", "10")...)
	summary := u.exported("out")
	usage := summary.Agents[0].Overall.Usage
	if want := float64(len(server.Take())) / 100; *summary.Spent != want || *summary.Budget != 10 || usage.Faults.ModelCalls != 0 {
		t.Errorf("spent %v of %v, with %d calls lost; want %v of 10, and none", *summary.Spent, *summary.Budget, usage.Faults.ModelCalls, want)
	}
}

func TestRejudgingNeedsNeitherAgentsNorTheSuite(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	u.run(0, "suite", "init", "mine")
	u.run(0, "run", "--suite", "mine", "--model", "openai/careful", "--agent", "gold", "--out", "out")
	byRules := u.episodes("out")
	server.Take()
	if err := os.RemoveAll(u.path("mine")); err != nil {
		t.Fatal(err)
	}
	u.run(0, "runs", "rejudge", "out", "--judge", "openai/judge")
	p := u.run(0, "runs", "rejudge", "out", "--judge-votes", "3")
	mustContain(t, &p.stdout, "Judge: openai/judge (best of 3)")
	for _, req := range server.Take() {
		if req.Model != "judge" {
			t.Fatalf("rejudging called %s", req.Model)
		}
	}
	u.run(0, "runs", "rejudge", "out", "--judge", "rules")
	if got := u.episodes("out"); !reflect.DeepEqual(got, byRules) {
		t.Errorf("back with the rules, the episodes are %v; want %v", tally(got), tally(byRules))
	}
	mustContain(t, &u.run(exitFailed, "runs", "rejudge", "nowhere").stderr, "holds no run")
}

func TestANewcomersSlipIsToldItsFix(t *testing.T) {
	u := newUser(t)
	writeFile(t, u.path("sweep.yaml"), "agents: [{name: tuned, model: openai/a}]")
	writeFile(t, u.path("out", "summary.json"), "{}")
	writeFile(t, u.path("out", "submission", "gold", "zoo.json"), "[]")
	writeFile(t, u.path("out", ".vakra", "run.json"), `{"format": 1, "name": "night", "embedded": false}`)
	for _, tc := range []struct {
		command string
		code    int
		want    string
	}{
		{"run --dry-run --config sweep.yaml --agent tunde", exitUsage, `did you mean "tuned"?`},
		{"run --dry-run --design planner", exitUsage, "--design applies only to models"},
		{"score --predictions out --out scored", exitFailed, "point --predictions at out/submission/gold"},
		{"runs rejudge out", exitFailed, "lives on a cluster; pass --cluster\n"},
	} {
		mustContain(t, &u.run(tc.code, strings.Fields(tc.command)...).stderr, tc.want)
	}
}

func TestACapOnResponsesCutsOnlyWhatTheModelIsShown(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	writeFile(t, u.path("sweep.yaml"), "defaults: {max_response_bytes: 3}")
	u.run(0, ten("--config", "sweep.yaml")...)
	cut, shown := regexp.MustCompile(`(?s)^.{1,3}\n\(cut: \d+ more bytes\)$`), 0
	for e, err := range results.Episodes(u.path("out")) {
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range e.Messages {
			if m.Role == "tool" {
				if shown++; !cut.MatchString(m.Content) || len(e.Calls[0].Response) <= 3 || !strings.HasPrefix(e.Calls[0].Response, m.Content[:3]) {
					t.Errorf("the transcript has %q of %q; want three bytes and a note, and the call whole", m.Content, e.Calls[0].Response)
				}
			}
		}
	}
	sent := 0
	for _, req := range server.Take() {
		if cut.MatchString(req.Messages[len(req.Messages)-1].Content) {
			sent++
		}
	}
	if got := u.exported("out").Manifest.Settings.Agents[0].GetReact().GetMaxResponseBytes(); got != 3 || shown < 10 || sent != shown {
		t.Errorf("the manifest has a cap of %d, the transcripts %d responses and the model got %d cut; want 3, and all of 10 or more", got, shown, sent)
	}
	mustContain(t, &u.run(exitFailed, ten("--config", "sweep.yaml", "--max-response-bytes", "9")...).stderr, "max-response-bytes was 3 and is now 9")
}
