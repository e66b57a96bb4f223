package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func TestDefaultRunNeedsNothing(t *testing.T) {
	u := newUser(t)
	p := u.run(0, "run")
	mustContain(t, &p.stdout, "gold", "lexical", "95% CI", "report.html")
	if strings.Contains(p.stderr.String(), "\x1b") {
		t.Errorf("progress in a pipe has escape codes: %q", &p.stderr)
	}
	folders, _ := filepath.Glob(u.path("runs", "*"))
	if len(folders) != 1 {
		t.Fatalf("runs/ holds %v; want one folder", folders)
	}
	out := filepath.Join("runs", filepath.Base(folders[0]))
	for _, name := range []string{"summary.json", "report.html", "submission/gold", "results/lexical"} {
		if _, err := os.Stat(u.path(out, name)); err != nil {
			t.Error(err)
		}
	}
	wantExports(u, out)
	episodes := u.episodes(out)
	counts, tasks := tally(episodes), len(episodes)/2
	if counts["gold answered 1"] != tasks || tasks < 200 {
		t.Errorf("gold passed %d of %d tasks; want all of 200 or more", counts["gold answered 1"], tasks)
	}
	for capability := 1; capability <= 4; capability++ {
		if !slices.ContainsFunc(episodes, func(e episode) bool { return e.Capability == capability }) {
			t.Errorf("no episode is of capability %d", capability)
		}
	}
	if passed := counts["lexical answered 1"]; passed < tasks/10 || passed > tasks*7/10 {
		t.Errorf("lexical passed %d of %d; want clearly more than none and fewer than all", passed, tasks)
	}

	u.run(0, "run", "--executors", "3", "--concurrency", "5", "--out", "spread")
	wantSameOutcomes(t, u.episodes("spread"), episodes)
}

func TestModelsRunSideBySide(t *testing.T) {
	// Neither model answers until the other has been asked.
	o := newOracle(t, source.Location{})
	asked := map[string]chan struct{}{"careful": make(chan struct{}), "hasty": make(chan struct{})}
	note := map[string]func(){}
	for name, signal := range asked {
		note[name] = sync.OnceFunc(func() { close(signal) })
	}
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if !req.IsProbe() {
			note[req.Model]()
			for _, signal := range asked {
				select {
				case <-signal:
				case <-req.Context.Done():
				}
			}
		}
		return o.respond(req)
	})
	u.run(0, ten("--model", "openai/hasty", "--top-k-tools", "20")...)
	for _, e := range u.episodes("out") {
		want := "1"
		if e.Agent == "openai/hasty" && e.Capability == 3 {
			want = "0 stopped_early"
		}
		if got := strings.TrimSpace(figure(e.Score) + " " + e.Failure); got != want {
			t.Errorf("%s on %s: %s; want %s", e.Agent, e.Task, got, want)
		}
		if e.Tools.Offered != 20 || e.Tools.Available <= 20 {
			t.Errorf("%s: offered %d of %d tools; want a shortlist of 20", e.Task, e.Tools.Offered, e.Tools.Available)
		}
		if len(e.Messages) < 4 || e.Messages[2].Content != e.Calls[0].Response {
			t.Errorf("%s: the transcript lacks the first response: %v", e.Task, e.Messages)
		}
	}
}

func TestAnAgentsOwnFailuresAreScored(t *testing.T) {
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		switch {
		case req.IsProbe():
		case req.Model == "looping":
			return fakemodel.Use("no_such_tool", "{}")
		case req.Model == "wordy":
			return fakemodel.Fail(http.StatusBadRequest, "context_length_exceeded", "The messages are too long.")
		case req.Model == "slow":
			<-req.Context.Done()
		}
		return fakemodel.Say("OK")
	})
	one := []string{"run", "--domain", "ferry_line", "--capability", "2", "--limit", "1"}
	u.run(0, append(one, "--model", "openai/looping", "--model", "openai/wordy", "--max-steps", "4", "--out", "out")...)
	episodes := u.episodes("out")
	wantTally(t, episodes, map[string]int{"openai/looping step_limit 0": 1, "openai/wordy context_overflow 0": 1})
	if got := len(episodes[0].Calls); got != 4 {
		t.Errorf("the looping model made %d calls; want 4", got)
	}
	u.run(0, append(one, "--model", "openai/slow", "--timeout", "50ms", "--out", "slow")...)
	wantTally(t, u.episodes("slow"), map[string]int{"openai/slow timeout 0": 1})
}

func TestAProvidersFailureIsAHole(t *testing.T) {
	o := newOracle(t, source.Location{})
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		switch req.Model {
		case "down":
			return fakemodel.Fail(http.StatusServiceUnavailable, "", "Loading the model for "+testKey)
		case "broke":
			return fakemodel.Fail(http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota.")
		}
		return o.respond(req)
	})
	p := u.run(exitHoles, ten("--model", "openai/down", "--model", "openai/broke", "--patience", "200ms")...)
	mustContain(t, &p.stdout, "ncomplete", "HTTP 503", "quota")
	wantTally(t, u.episodes("out"), map[string]int{
		"openai/careful answered 1": 10, "openai/down infra_error -": 10, "openai/broke infra_error -": 10,
	})
	wantNowhere(u, []string{testKey}, p)
}

func TestWhatIsWrongStopsTheRunBeforeAnyTask(t *testing.T) {
	for name, tc := range map[string]struct {
		args  []string
		spoil map[string]string // files of the example suite; "" removes
		code  int
		want  []string
	}{
		"unknown domain":   {args: []string{"--domain", "fery_line"}, code: exitFailed, want: []string{`"fery_line"`, `did you mean "ferry_line"`}},
		"unknown task":     {args: []string{"--task", "nope"}, code: exitFailed, want: []string{`"nope"`}},
		"bad key":          {args: []string{"--model", "openai/locked"}, code: exitFailed, want: []string{"openai/locked", "401", "OPENAI_API_KEY"}},
		"bad judge":        {args: []string{"--judge", "openai/locked"}, code: exitFailed, want: []string{"openai/locked", "401"}},
		"refused setting":  {args: []string{"--model", "openai/picky"}, code: exitFailed, want: []string{"--temperature none"}},
		"no suite there":   {args: []string{"--suite", "."}, code: exitFailed, want: []string{"suite.yaml", "vakra suite init"}},
		"missing database": {spoil: map[string]string{"database.sqlite": ""}, code: exitFailed, want: []string{"database.sqlite"}},
		"broken database":  {spoil: map[string]string{"database.sqlite": "<html>"}, code: exitFailed, want: []string{"database.sqlite"}},
		"malformed tasks":  {spoil: map[string]string{"tasks.yaml": "- id: a\n  qurey: b\n"}, code: exitFailed, want: []string{"tasks.yaml:2", "query"}},
		"unknown flag":     {args: []string{"--mdl", "x"}, code: exitUsage, want: []string{"--mdl", "--help"}},
		"unknown provider": {args: []string{"--model", "gpt-5"}, code: exitUsage, want: []string{"openai/gpt-5"}},
		"unknown agent":    {args: []string{"--agent", "glod"}, code: exitUsage, want: []string{`did you mean "gold"`}},
		"no epochs":        {args: []string{"--epochs", "0"}, code: exitUsage, want: []string{"--epochs"}},
		"capability 7":     {args: []string{"--capability", "7"}, code: exitUsage, want: []string{"capability 7"}},
	} {
		t.Run(name, func(t *testing.T) {
			u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
				switch req.Model {
				case "locked":
					return fakemodel.Fail(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided.")
				case "picky":
					return fakemodel.Fail(http.StatusBadRequest, "unsupported_value", "'temperature' does not support 0 with this model.")
				}
				return fakemodel.Say("OK")
			})
			args := append([]string{"run", "--model", "openai/fine", "--out", "out"}, tc.args...)
			for file, content := range tc.spoil {
				u.run(0, "suite", "init", "mine")
				paths, _ := filepath.Glob(u.path("mine", "*", file))
				if err := os.Remove(paths[0]); err != nil {
					t.Fatal(err)
				}
				if content != "" {
					writeFile(t, paths[0], content)
				}
				args = append(args, "--suite", "mine")
			}
			mustContain(t, &u.run(tc.code, args...).stderr, tc.want...)
			if asked := questions(server.Take()); len(asked) > 0 {
				t.Errorf("a model was asked %d questions", len(asked))
			}
			if _, err := os.Stat(u.path("out")); err == nil {
				t.Error("an output folder was left behind")
			}
		})
	}
}

func TestTasksWithoutGoldGetASubmissionAndNoScore(t *testing.T) {
	u := newUser(t)
	u.run(0, "suite", "init", "mine")
	u.run(0, "run", "--suite", "mine", "--agent", "gold", "--out", "with")
	with := u.episodes("with")
	wantTally(t, with, map[string]int{"gold answered 1": len(with)})

	writeFile(t, u.path("mine", with[0].Domain, "tasks.yaml"), "- {id: open-1, query: List the books.}\n")
	u.run(0, "run", "--suite", "mine", "--out", "without")
	wantTally(t, u.episodes("without"), map[string]int{"lexical answered -": 1})
	if files, _ := filepath.Glob(u.path("without", "submission", "lexical", "*", "*.json")); len(files) != 1 {
		t.Errorf("the submission has the files %v; want one", files)
	}
	mustContain(t, &u.run(exitFailed, "run", "--suite", "mine", "--agent", "gold").stderr, "without gold")
}

func TestScoreReplaysASubmission(t *testing.T) {
	u := newUser(t)
	u.run(0, "run", "--agent", "lexical", "--domain", "ferry_line", "--out", "played")
	played := u.episodes("played")
	u.run(0, "score", "--predictions", "played/submission/lexical", "--domain", "ferry_line", "--out", "scored")
	wantSameOutcomes(t, u.episodes("scored"), played)

	// One capability's files alone, in a folder whose name says nothing.
	if err := os.Rename(u.path("played/submission/lexical/capability_3_multihop_reasoning"), u.path("mine")); err != nil {
		t.Fatal(err)
	}
	p := u.run(0, "score", "--predictions", "mine", "--domain", "ferry_line,city_library", "--out", "partial")
	mustContain(t, &p.stderr, "have no prediction")
	mustContain(t, &p.stdout, "Tasks are missing from the submission mine", " no_prediction")
	for _, e := range u.episodes("partial") {
		if e.Capability != 3 || (e.Status == "agent_error") != (e.Domain == "city_library") || e.Score == nil {
			t.Errorf("%s of capability %d: %s, score %s", e.Task, e.Capability, e.Status, figure(e.Score))
		}
	}
}
