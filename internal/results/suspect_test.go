package results_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestSuspectGold(t *testing.T) {
	second := func(reason string, agents, episodes int) []results.SuspectTask {
		return []results.SuspectTask{{Capability: 1, Domain: "hockey", Task: "t001", Reason: reason, Agents: agents, Episodes: episodes}}
	}
	for name, tc := range map[string]struct {
		run  []string
		want []results.SuspectTask
	}{
		"one agent cannot tell":              {[]string{"a", "P F"}, nil},
		"nor can a second with no score":     {[]string{"a", "P F", "b", "H H"}, nil},
		"every agent fails in every epoch":   {[]string{"a", "PF FF", "b", "FF FH"}, second(results.EveryAgentFails, 2, 3)},
		"a hole is not a failure":            {[]string{"a", "P F", "b", "P H"}, []results.SuspectTask{}},
		"credit for a crash clears nothing":  {[]string{"a", "P F", "b", "P C"}, second(results.EveryAgentFails, 2, 2)},
		"gold's pass clears nothing":         {[]string{"gold", "P P", "a", "P F", "b", "P F"}, second(results.EveryAgentFails, 2, 2)},
		"gold and one failure are no reason": {[]string{"gold", "P P", "a", "P F"}, []results.SuspectTask{}},
		"gold's own failure is enough":       {[]string{"gold", "P F", "a", "P P"}, second(results.GoldFails, 1, 1)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(tc.run...)
			if first := r.spec.Agents[0]; first.Name == "gold" {
				first.Kind = &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}
			}
			if got := r.export(t, t.TempDir()).SuspectGold; !reflect.DeepEqual(got, tc.want) {
				t.Errorf("got %#v; want %#v", got, tc.want)
			}
			if got := r.leaderboard(t); strings.Contains(got, "1 task: 1/hockey/t001.") != (len(tc.want) > 0) {
				t.Errorf("the terminal has:\n%s", got)
			}
		})
	}
}

func TestFailuresUnderToolFaultsCastNoDoubt(t *testing.T) {
	r := newRun("a", "P F", "a+faults", "P F")
	r.spec.Agents[1].ToolFaults, r.spec.Agents[1].CleanAgent = &vakrav1.ToolFaults{Error: 0.5}, "a"
	if got := r.export(t, t.TempDir()).SuspectGold; got != nil {
		t.Errorf("got %+v; want nil", got)
	}
}

func TestGoldWhoseCallFailsIsSuspectWhoeverPasses(t *testing.T) {
	r := newRun("a", "P P")
	evidence := r.records[1].GetResult().GetEvidence()
	evidence.GoldSteps = append(evidence.GoldSteps, &vakrav1.GoldStep{Call: &vakrav1.Call{Outcome: vakrav1.CallOutcome_CALL_OUTCOME_FAILED}})
	want := []results.SuspectTask{{Capability: 1, Domain: "hockey", Task: "t001", Reason: results.GoldFails, Agents: 0, Episodes: 0}}
	if got := r.export(t, t.TempDir()).SuspectGold; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v; want %#v", got, want)
	}
}
