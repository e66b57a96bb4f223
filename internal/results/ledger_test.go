package results_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/viewer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func usageJSON(inputTokens, unpricedCalls int, cost string) string {
	return fmt.Sprintf(`{"model_calls":0,"input_tokens":%d,"output_tokens":0,"cached_input_tokens":0,"cache_write_tokens":0,`+
		`"reasoning_tokens":0,"unpriced_calls":%d,"cost_usd":%s}`, inputTokens, unpricedCalls, cost)
}

func TestTheLeaderboardShowsMoneyPausesAndWarnings(t *testing.T) {
	r := newRun("dear", "P .", "local", "P F")
	r.spec.BudgetNanos = 2e9
	r.records[0].Result.Ending.Usage = &vakrav1.Usage{ModelCalls: 1, CostNanos: 125e7}
	for _, record := range r.records[2:] {
		record.Result.Ending.Usage = &vakrav1.Usage{ModelCalls: 1, UnpricedCalls: 1}
		record.Result.Ending.Warnings = []string{"the server cuts prompts"}
	}
	r.status = &vakrav1.RunStatus{Agents: []*vakrav1.AgentProgress{{Agent: "dear", Paused: "no quota", AgentNanos: 15e8, JudgeNanos: 5e8}}}
	summary, err := r.start(t, t.TempDir()).Close()
	var out strings.Builder
	if err != nil || console.WriteLeaderboard(&out, summary) != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"COST", "$1.25", "  no price", "paused: no quota", "the server cuts prompts",
		"Spent $2.00 of a budget of $2.00, including $0.50 on judging. That leaves out 2 calls with no price.",
	} {
		if strings.Count(out.String(), want) != 1 {
			t.Errorf("want %q once in:\n%s", want, &out)
		}
	}
	if !summary.BudgetSpent() || summary.Agents[1].Spent != nil {
		t.Errorf("BudgetSpent = %t and the unpriced agent spent %v; want true and nil", summary.BudgetSpent(), summary.Agents[1].Spent)
	}
}

func TestAPausedAgentsEpisodesAreNotPlayedAndItsReasonIsGivenOnce(t *testing.T) {
	r, dir := newRun("dear", "H H H U"), t.TempDir()
	r.status = &vakrav1.RunStatus{Agents: []*vakrav1.AgentProgress{{Agent: "dear", Paused: "no quota"}}}
	for _, record := range r.records[1:] {
		record.Hole = "no quota"
	}
	summary, err := r.start(t, dir).Close()
	var out strings.Builder
	if err != nil || console.WriteLeaderboard(&out, summary) != nil {
		t.Fatal(err)
	}
	var outcomes string
	for e, err := range results.Episodes(dir) {
		if err != nil {
			t.Fatal(err)
		}
		outcomes += string(viewer.Show(e, *summary.Agents[0].Paused).Outcome)
	}
	for _, tc := range []struct {
		text, want string
		times      int
	}{
		{out.String(), "no quota", 1},
		{out.String(), "1 lost to infrastructure errors, 1 not judged, 2 not played.", 1},
		{out.String(), "1 x provider: 503", 1},
		{read(t, dir, results.EpisodesFile), `"status":"infra_error"`, 3},
		{outcomes, "not_played", 2},
	} {
		if got := strings.Count(tc.text, tc.want); got != tc.times {
			t.Errorf("%q stands %d times; want %d in:\n%.2000s", tc.want, got, tc.times, tc.text)
		}
	}
}
