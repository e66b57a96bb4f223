package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

type summary = results.Summary

func night(changes ...func(*summary)) *summary {
	s := &summary{
		Agents: []results.AgentSummary{{
			Agent: "m", Overall: results.Figures{Score: &results.Estimate{}, Counts: results.Counts{Coverage: results.Coverage{Total: 100}}},
			Capabilities: []results.CapabilitySummary{{Capability: 2, Figures: results.Figures{Score: &results.Estimate{}}}},
		}},
		Manifest: results.Manifest{
			Suite:    results.SuiteManifest{Name: "harbours", Selection: "all", Domains: map[string]string{"east": "1", "west": "1"}},
			Settings: results.Settings{Epochs: 1}, Judge: results.JudgeManifest{Name: "rules", Version: 2}, Retriever: new("bm25"),
		},
	}
	for _, change := range changes {
		change(s)
	}
	return s
}

func sampleOfEast(s *summary) {
	s.Manifest.Settings.Sample, s.Agents[0].Overall.Coverage.Total = &results.Sample{Tasks: 5, Of: 100}, 5
	delete(s.Manifest.Suite.Domains, "west")
}

func stopped(s *summary) {
	a := &s.Agents[0]
	a.Overall.Coverage.Total, a.Capabilities[0].Coverage.Total = 30, 30
	a.Against = &results.Against{Out: "runs/base", Verdict: "worse", Tasks: 100, Counted: 30, Saved: 70}
}

func editedWest(s *summary) { s.Manifest.Suite.Domains["west"] = "2" }

func historyOf(summaries ...*summary) History {
	var runs []Run
	for i, s := range summaries {
		runs = append(runs, Of(fmt.Sprint(i), s))
	}
	return New(runs)
}

func TestWhatIsJoined(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*summary)
		want   string
	}{
		"another agent":                   {func(s *summary) { s.Agents[0].Agent = "n" }, "joined"},
		"more epochs":                     {func(s *summary) { s.Manifest.Settings.Epochs, s.Agents[0].Overall.Coverage.Total = 3, 300 }, "joined"},
		"the first release's":             {func(s *summary) { s.Manifest.Suite.Selection = "" }, "joined"},
		"a sample":                        {sampleOfEast, "joined: A sample of 5 of 100 tasks"},
		"an early stop":                   {stopped, "joined: Stopped after 30 of 100 tasks, as worse than runs/base"},
		"a stop that missed a capability": {func(s *summary) { stopped(s); s.Agents[0].Capabilities[0].Coverage.Total = 0 }, "apart: Stopped before"},
		"a base that lacks tasks":         {func(s *summary) { stopped(s); s.Agents[0].Against.Unpaired = 1 }, "apart: Only the tasks that its base"},
		"another suite":                   {func(s *summary) { s.Manifest.Suite.Name = "ferries" }, "The suite is ferries, not harbours"},
		"other content":                   {editedWest, "differ in west"},
		"fewer tasks":                     {func(s *summary) { s.Agents[0].Overall.Coverage.Total = 10 }, "It selects 10 tasks of capability 2, not 100"},
		"as many other tasks":             {func(s *summary) { s.Manifest.Suite.Selection = "others" }, "as many tasks, but other ones"},
		"earlier rules":                   {func(s *summary) { s.Manifest.Judge.Version = 1 }, "rules (version 1), not rules (version 2)"},
		"another retriever":               {func(s *summary) { s.Manifest.Retriever = new("openai/e") }, "ranked by openai/e"},
		"an MCP server":                   {func(s *summary) { s.Manifest.MCPServers = map[string][]string{"east": {"x"}} }, "servers differ in east"},
		"a hole":                          {func(s *summary) { s.Agents[0].Overall.Coverage.Pending = 1 }, "apart: Incomplete, with 1 hole"},
		"tool faults":                     {func(s *summary) { s.Agents[0].Experiment = new(results.FaultExperiment) }, "apart: An experiment"},
		"a repair":                        {func(s *summary) { s.Repair = &results.RepairSummary{} }, "apart: A repair"},
		"another run's failures":          {func(s *summary) { s.Manifest.Settings.FailedIn = "before" }, "apart: Only the tasks that failed in before"},
		"part of a submission":            {func(s *summary) { s.Agents[0].Overall.Failures = map[string]int{"no_prediction": 2} }, "apart: A submission"},
		"no gold":                         {func(s *summary) { s.Agents[0].Overall.Score = nil }, "apart: No task has gold"},
	} {
		t.Run(name, func(t *testing.T) {
			h := historyOf(night(), night(), night(tc.change))
			run := h.Runs[2]
			got := "joined: " + run.Agents[0].Part
			if run.Group == nil {
				got = "apart: " + run.Agents[0].Apart
			} else if *run.Group != 0 {
				got = strings.Join(h.Groups[*run.Group].Differences, " ")
			}
			if !strings.Contains(got, tc.want) {
				t.Errorf("got %q; want %q", got, tc.want)
			}
		})
	}
}

func TestASampleIsNoBridgeBetweenRunsThatDiffer(t *testing.T) {
	var groups []int
	for _, run := range historyOf(night(sampleOfEast), night(), night(editedWest), night(sampleOfEast), night(editedWest)).Runs {
		groups = append(groups, *run.Group)
	}
	if want := []int{1, 1, 0, 0, 0}; !slices.Equal(groups, want) {
		t.Errorf("the groups are %v; want %v", groups, want)
	}
}
