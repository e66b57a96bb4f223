package results_test

import (
	"strings"
	"testing"
)

func TestAnalysisCoversScoredEpisodes(t *testing.T) {
	summary := newRun("a", "P F C U H .|P|n", "b", "H H H H H H|H|h").export(t, t.TempDir())
	a := summary.Agents[0]
	if got := a.Analysis; got.Episodes != a.Overall.Coverage.Scored || got.Failed != 2 || len(got.Toolset) != 0 {
		t.Errorf("overall: %+v", got)
	}
	if got := a.Capabilities[0].Analysis.Hops; len(got) != 1 || got[0].Episodes != 3 || got[0].Score != 2 || got[0].Strict != 1 {
		t.Errorf("capability 1 by hops: %+v", got)
	}
	if a.Capabilities[1].Analysis.Failed != 0 || a.Capabilities[2].Analysis != nil || summary.Agents[1].Analysis != nil {
		t.Errorf("want no failure in capability 2, and no analysis where nothing was scored: %+v", summary.Agents)
	}
}

func TestOnlyAScoredEpisodeHasFacets(t *testing.T) {
	for script, want := range map[string]string{"F": `"family":"planning_failure"`, "P": `"sieve":"passed"`, "U": "null", "H": "null", "n": "null"} {
		if got := string(newRun("a", script).onlyLine(t)["analysis"]); !strings.Contains(got, want) || (want == "null") != (got == "null") {
			t.Errorf("%s: analysis = %s; want %s", script, got, want)
		}
	}
}
