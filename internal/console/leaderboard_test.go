package console

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func TestPointsNeverRoundToNoneOrAll(t *testing.T) {
	if low, high := points(0.0001), points(0.9999); low != "0.1" || high != "99.9" {
		t.Errorf("got %s and %s; want 0.1 and 99.9", low, high)
	}
}

func TestTopReasons(t *testing.T) {
	agent := results.AgentSummary{Agent: "a\x1b"}
	if got := describeFailures([]results.AgentSummary{agent}); got != "" {
		t.Errorf("with no failure: %q", got)
	}
	agent.Overall.Coverage.Scored = 30
	agent.Overall.Failures = map[string]int{"timeout": 1, "wrong_tool": 9, "wrong_value": 4, "no_tool_call": 4, "step_limit": 2}
	const want = "  a failed 20 of 30: 9 wrong_tool, 4 no_tool_call, 4 wrong_value, 3 other\n"
	if got := describeFailures([]results.AgentSummary{agent}); !strings.HasSuffix(got, want) {
		t.Errorf("got %q; want it to end with %q", got, want)
	}
}
