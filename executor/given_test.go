package executor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAnAgentIsGivenOnlyTheStepsOfItsAssignment(t *testing.T) {
	s := newSite(t)
	twoSteps := []suite.Task{{ID: "public", Capability: 2, Query: "Which?", Gold: &suite.Gold{
		Answer: `"` + goldAnswer + `"`, Calls: []suite.GoldCall{{Name: "today", Arguments: "{}"}, {Name: "capital", Arguments: goldArguments}},
	}}}
	s.mu.Lock()
	digest, err := bundle.Pack(&s.sources, "x", toolset, twoSteps, bundle.Files{Databases: map[string]*vakrav1.File{"db": s.database}})
	s.mu.Unlock()
	check(t, err)
	n := s.start(t.TempDir())
	grant := func(steps int32, more ...func(*vakrav1.BeginEpisodeResponse)) string {
		return n.grant(append(more, func(a *vakrav1.BeginEpisodeResponse) { a.DomainDigest, a.GivenSteps, a.MaxSteps = digest, steps, 2 })...)
	}

	if given := n.open(grant(0)).briefing.GetGiven(); len(given) > 0 {
		t.Errorf("outside a repair the agent is given %v", given)
	}
	a := n.open(grant(1))
	if given := a.briefing.GetGiven(); len(given) != 1 || given[0].GetResponse() != `"2001-01-01"` || !given[0].GetOk() {
		t.Errorf("the agent is given %v, want the first step, run", given)
	}
	if text := fmt.Sprint(a.briefing); strings.Contains(text, "Burkina") || strings.Contains(text, goldAnswer) {
		t.Errorf("the briefing has more of gold: %s", text)
	}
	a.wantGoldToWork()
	if !a.call("today", "{}").GetStepLimit() {
		t.Error("the given step did not count towards the limit")
	}
	result := a.end(vakrav1.Status_STATUS_ANSWERED)
	if calls := result.GetCalls(); len(calls) != 2 || !calls[0].GetGiven() || calls[1].GetGiven() {
		t.Errorf("the calls are %v, want one given and one its own", calls)
	}

	gold := func(a *vakrav1.BeginEpisodeResponse) {
		a.Script = &vakrav1.BeginEpisodeResponse_Gold{Gold: &vakrav1.GoldAgent{}}
	}
	if calls := n.open(grant(1, gold)).briefing.GetScript().GetCalls(); len(calls) != 1 || calls[0].GetName() != "capital" {
		t.Errorf("the gold agent is left %v, want the second step", calls)
	}
	if reply, err := n.dial().exchange(opening(grant(3))); err == nil {
		t.Errorf("more steps than gold has give %v", reply)
	}
}
