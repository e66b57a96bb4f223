package results_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func fraction(s results.Share) string { return fmt.Sprintf("%d/%d", s.Passed, s.Episodes) }

func printed(t *testing.T, s *results.Summary) string {
	t.Helper()
	var out strings.Builder
	if err := console.WriteLeaderboard(&out, s); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestARepairHasSharesAndNoScores(t *testing.T) {
	r := newRun("a", "PP PF F. PP HP")
	r.spec.Repair = &vakrav1.Repair{Run: "night", LeftOut: map[string]int32{"gold makes no call": 2}}
	// The last epoch of the third task had passed, and is no part of the repair.
	r.records = slices.Delete(r.records, 5, 6)
	for i, record := range r.records {
		e := &vakrav1.RepairedEpisode{Key: record.GetKey(), Failure: "wrong_value", FailureStep: 1, GivenSteps: 1, GoldSteps: 2}
		if i >= 5 {
			e.Failure, e.FailureStep, e.GivenSteps = "extraction_error", 0, 2
		}
		r.spec.Repair.Episodes = append(r.spec.Repair.Episodes, e)
	}
	dir := t.TempDir()
	summary := r.export(t, dir)

	agent := summary.Repair.Agents[0]
	got := fmt.Sprintln(fraction(agent.StepsLeft), fraction(agent.AllGiven))
	for _, g := range slices.Concat(agent.ByFailure, agent.ByStep) {
		got += fmt.Sprintln(g.Value, fraction(g.StepsLeft), fraction(g.AllGiven))
	}
	if want := "3/5 3/3\nwrong_value 3/5 0/0\nextraction_error 0/0 3/3\n1 3/5 0/0\nnone 0/0 3/3\n"; got != want {
		t.Errorf("the shares are\n%swant\n%s", got, want)
	}
	if rate := agent.StepsLeft.Rate; math.Abs(rate.Value-0.6) > 1e-9 || rate.Low <= 0 || rate.Low >= 0.3 || rate.High <= 0.85 {
		t.Errorf("3 of 5 in three tasks is %+v", rate)
	}
	if f := summary.Agents[0].Overall; f.Score != nil || f.ScoreBounds != nil || f.Complete || f.Coverage.Total != 9 || summary.Comparable {
		t.Errorf("the figures are %+v; want no score, and one hole in 9", f)
	}
	for e, err := range results.Episodes(dir) {
		if err != nil || *e.Experiment != results.RepairExperiment || e.Repair.GoldSteps != 2 {
			t.Errorf("an episode is %+v, %v; want it marked", e, err)
		}
	}
	for _, folder := range []string{results.SubmissionDir, results.ResultsDir} {
		if _, err := os.Stat(filepath.Join(dir, folder)); err == nil {
			t.Errorf("a repair has %s/", folder)
		}
	}
	if text := printed(t, summary); strings.Contains(text, "SCORE") || !strings.Contains(text, "Left out: 2 episodes where gold makes no call.") {
		t.Errorf("the terminal has\n%s", text)
	}
}

func TestToolFaultsAreHeldAgainstTheCleanAgent(t *testing.T) {
	r := newRun("a", "P P P F P P", "a+faults", "P F P F H P")
	r.spec.Agents[1].CleanAgent, r.spec.Agents[1].ToolFaults = "a", &vakrav1.ToolFaults{Timeout: 0.5}
	hit := func(task int, fault vakrav1.ToolFault, arguments string) {
		result := r.records[6+task].GetResult()
		result.Calls = slices.Insert(result.Calls, 0, &vakrav1.Call{Name: "count_teams", Arguments: arguments, ToolFault: fault})
	}
	const timeout, cut = vakrav1.ToolFault_TOOL_FAULT_TIMEOUT, vakrav1.ToolFault_TOOL_FAULT_CUT
	hit(0, timeout, `{"year":1990}`) // the same call follows, and goes through
	hit(1, timeout, `{}`)            // it is made twice, and fails twice
	hit(1, timeout, `{}`)
	hit(2, cut, `{"year": 1}`) // another call follows
	hit(3, cut, `{}`)          // the clean agent fails too
	dir := t.TempDir()
	summary := r.export(t, dir)

	s := summary.ToolFaults[0]
	got := fmt.Sprintf("%d %.1f %.1f %.1f %s", s.Score.Tasks, s.Score.Clean, s.Score.Faulted, s.Score.Change.Value, fraction(s.Recovery))
	for _, k := range s.Kinds {
		got += fmt.Sprint(", ", k.Kind, k.Injected, k.Retried, k.Mended, " ", fraction(k.Recovery))
	}
	if want := "5 0.8 0.6 -0.2 2/3, timeout3 2 1 1/2, error0 0 0 0/0, cut2 0 0 1/1"; got != want {
		t.Errorf("the summary is\n%s\nwant\n%s", got, want)
	}
	if change := s.Score.Change; change.Low >= -0.2 || change.High <= 0 || s.Score.P < 0.05 {
		t.Errorf("one flip in five is %+v, p %v; want no finding", change, s.Score.P)
	}
	if entries, err := os.ReadDir(filepath.Join(dir, results.SubmissionDir)); err != nil || len(entries) != 1 || entries[0].Name() != "a" {
		t.Errorf("the submissions are %v, %v; want the clean agent's alone", entries, err)
	}
	if leaderboard, _, found := strings.Cut(printed(t, summary), "WITH TOOL FAULTS"); !found || strings.Contains(leaderboard, "a+faults") {
		t.Errorf("the leaderboard is\n%s", leaderboard)
	}
}

func TestAManifestGivesItsAgentsBack(t *testing.T) {
	timeout := durationpb.New(1100 * time.Millisecond)
	react := &vakrav1.ReactAgent{
		Model: "openai/m", Timeout: timeout, TopKTools: 9, ToolEmbedder: "openai/e", Revision: "r", SystemPrompt: "Go.",
		RepairToolNames: true, KeepToolNames: true, Design: vakrav1.Design_DESIGN_PLANNER,
		Sampling: &vakrav1.Sampling{
			Temperature: new(0.0), Seed: new(int64(1)), TopP: new(0.5), MaxTokens: new(int64(2)),
			ReasoningEffort: "low", ReasoningBudget: new(int64(3)), ExtraBody: `{"top_k": 20}`,
		},
	}
	for _, want := range []*vakrav1.AgentSpec{
		{Name: "m", MaxSteps: 7, Kind: &vakrav1.AgentSpec_React{React: react}},
		{Name: "r", Kind: &vakrav1.AgentSpec_Remote{Remote: &vakrav1.RemoteAgent{Queue: "q", Timeout: timeout}}},
		{Name: "l", Kind: &vakrav1.AgentSpec_Lexical{Lexical: &vakrav1.LexicalAgent{}}},
	} {
		r, dir := newRun(want.GetName(), "P"), t.TempDir()
		r.spec.Agents[0] = want
		r.export(t, dir)
		summary, err := results.ReadSummary(dir)
		if err != nil {
			t.Fatal(err)
		}
		if got := summary.Manifest.Settings.Agents[0].AgentSpec; !proto.Equal(got, want) {
			t.Errorf("the agent comes back as\n%v\nwant\n%v", got, want)
		}
	}
}
