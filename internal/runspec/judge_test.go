package runspec

import (
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Stored verdicts are found under this name, so it must never change.
func TestAJudgesNameHasItsSettingsInTheReleasedOrder(t *testing.T) {
	judge := Judge("openai/j", 3, &vakrav1.Sampling{
		Temperature: new(0.5), Seed: new(int64(1)), TopP: new(0.9), MaxTokens: new(int64(2)),
		ReasoningEffort: "low", ReasoningBudget: new(int64(0)), ExtraBody: "{}",
	})
	want := "openai/j (best of 3, temperature 0.5, top_p 0.9, max_tokens 2, seed 1, reasoning_effort low, reasoning_budget 0, extra_body 44136fa3)"
	if judge.GetName() != want {
		t.Errorf("got  %s\nwant %s", judge.GetName(), want)
	}
}
