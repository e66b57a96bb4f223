package console

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func TestTheCachedShareGoesWithTheCost(t *testing.T) {
	s := &results.Summary{Agents: make([]results.AgentSummary, 2)}
	s.Agents[0].Overall.Usage.Agent.InputTokens = 1000
	if got := DescribeSpend(s); got != "" {
		t.Errorf("with no cache and no price: %q", got)
	}
	s.Spent, s.Agents[1].Overall.Usage.Agent = new(2.0), results.Usage{InputTokens: 3000, CachedInputTokens: 2999}
	if got, want := DescribeSpend(s), "Spent $2.00. 74% of the agents' input tokens were cached."; got != want {
		t.Errorf("got %q; want %q", got, want)
	}
}
