package main

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// These tests run on a real checkout of IBM/vakra, with the reference dataset.

func realSuite(t *testing.T) (source.Location, []string) {
	l := source.Location{Suite: testkit.Checkout(t), Data: testkit.Shared(t, "vakra-mini", "data")}
	return l, []string{"--suite", l.Suite, "--data", l.Data}
}

func TestScoreAgreesWithUpstreamsEvaluator(t *testing.T) {
	_, suiteArgs := realSuite(t)
	files, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "vakra-mini", "predictions"), "*", "expected.jsonl"))
	u, compared := newUser(t), 0
	for _, file := range files {
		set, want := filepath.Dir(file), map[string]bool{}
		args := append([]string{"score", "--predictions", set, "--out", filepath.Base(set)}, suiteArgs...)
		for _, line := range readLines[struct {
			UUID       string
			ExactMatch *bool `json:"exact_match"`
		}](t, file) {
			if line.ExactMatch != nil {
				want[line.UUID], args = *line.ExactMatch, append(args, "--task", line.UUID)
			}
		}
		if len(want) == 0 {
			continue
		}
		u.run(0, args...)
		for _, e := range u.episodes(filepath.Base(set)) {
			if compared++; *e.ExactMatch != want[e.Task] {
				t.Errorf("%s, %s: exact_match is %t; upstream says %t", filepath.Base(set), e.Task, *e.ExactMatch, want[e.Task])
			}
		}
	}
	if compared < 480 {
		t.Errorf("compared %d verdicts; want 480 or more", compared)
	}
}

func TestRealTasksScoreAlikeEmbeddedAndOnSeparateProcesses(t *testing.T) {
	location, suiteArgs := realSuite(t)
	u, _ := withModels(t, newOracle(t, location).respond)
	c := startStanding(u, "executor-1", "executor-2")
	args := append([]string{"run", "--capability", "2,3", "--agent", "gold,lexical", "--model", "openai/careful", "--model", "openai/hasty"}, suiteArgs...)
	t.Log("\n", &u.run(0, append(args, "--out", "embedded")...).stdout)
	u.run(0, append(args, "--out", "standing", "--cluster", c.address)...)
	episodes := u.episodes("embedded")
	if len(episodes) != 4*844 {
		t.Errorf("%d episodes; want 844 for each of 4 agents", len(episodes))
	}
	wantSameOutcomes(t, u.episodes("standing"), episodes)

	python := cmp.Or(os.Getenv("VAKRA_PYTHON"), "python3")
	if exec.Command(python, "-c", "import pydantic").Run() != nil {
		t.Skip("validate_output.py needs a Python with pydantic: set VAKRA_PYTHON")
	}
	folders, _ := filepath.Glob(u.path("embedded", "submission", "*", "*"))
	output, err := exec.Command(python, append([]string{filepath.Join(location.Suite, "validate_output.py")}, folders...)...).CombinedOutput()
	if err != nil || len(folders) != 8 {
		t.Errorf("validate_output.py on %d folders: %v\n%s", len(folders), err, output)
	}
}

// wantGoldToReplay checks that no gold call failed, and that each task's mark holds.
func wantGoldToReplay(t *testing.T, episodes []episode, want map[int]int) {
	t.Helper()
	got := map[int]int{}
	for _, e := range episodes {
		for _, call := range e.Calls {
			if !call.OK {
				t.Errorf("%s: %s", e.Task, call.Response)
			}
		}
		// Gold's retrievals store their passages, so they are marked by the judge.
		if e.Capability == 4 && figure(e.Strict) == "1" || e.Capability != 4 && e.ExactMatch != nil && *e.ExactMatch {
			got[e.Capability]++
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("gold holds on %v tasks by capability; want %v", got, want)
	}
}

func TestTableTasksNeedNoCheckout(t *testing.T) {
	u := newUser(t)
	u.run(0, "run", "--suite", testkit.Shared(t, "vakra-mini"), "--capability", "1", "--agent", "gold", "--out", "out")
	wantGoldToReplay(t, u.episodes("out"), map[int]int{1: 298})
}

func TestGoldReplaysInTheOtherCapabilities(t *testing.T) {
	_, suiteArgs := realSuite(t)
	u := newUser(t)
	p := u.run(0, append([]string{"run", "--capability", "2,3,4", "--agent", "gold", "--out", "out"}, suiteArgs...)...)
	mustContain(t, &p.stderr, "not fit to submit", "no documents")
	wantGoldToReplay(t, u.episodes("out"), map[int]int{2: 763, 3: 81, 4: 56})
}

func TestOnlyViolationsOfAPolicyScoreZero(t *testing.T) {
	_, suiteArgs := realSuite(t)
	set := testkit.Shared(t, "vakra-mini", "predictions", "ignores_policy")
	violates := map[string]bool{}
	for _, line := range readLines[struct {
		UUID     string
		Violates bool `json:"violates_policy"`
	}](t, filepath.Join(set, "expected.jsonl")) {
		violates[line.UUID] = line.Violates
	}
	u := newUser(t)
	u.run(0, append([]string{"score", "--predictions", set, "--out", "out"}, suiteArgs...)...)
	episodes := u.episodes("out")
	for _, e := range episodes {
		if zero := figure(e.Score) == "0"; zero != violates[e.Task] || e.PolicyOK == zero {
			t.Errorf("%s: score %s, policy_ok %t; a violation is %t", e.Task, figure(e.Score), e.PolicyOK, violates[e.Task])
		}
	}
	if len(episodes) != len(violates) {
		t.Errorf("%d episodes; want %d", len(episodes), len(violates))
	}
}
