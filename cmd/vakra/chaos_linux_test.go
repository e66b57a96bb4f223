package main

import (
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/chaos"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

// TestChaos is described in docs/internals/guarantees.md.
func TestChaos(t *testing.T) {
	t.Parallel() // it mostly waits for leases
	chaos.NewLab(t, newUser(t).command).RunSeeds(t)
}

// Each victim stays away until the episodes in flight and a new one are done, so
// a cluster that does not replace it never gets to the end.
func TestResultsFlowAgainWithoutTheVictim(t *testing.T) {
	t.Parallel()
	var steps []plan.Step
	for _, f := range []plan.Fault{
		{Kind: plan.Kill, Target: plan.Leader},
		{Kind: plan.Freeze, Target: plan.Leader},
		{Kind: plan.Kill, Target: plan.BusyExecutor},
		{Kind: plan.Freeze, Target: plan.BusyExecutor},
	} {
		f.Outlast = true
		steps = append(steps, plan.Step{Calls: 10, Faults: []plan.Fault{f}})
	}
	h := chaos.NewLab(t, newUser(t).command).Try(t, "failover", steps)
	for _, f := range h.Faults {
		if !f.Outlast {
			continue
		}
		r, flowed := h.Recovery(f)
		if !flowed || f.Start+r.Flow > f.Healed {
			t.Errorf("%s %s: no result came while it was away", f.Kind, f.Target)
			continue
		}
		t.Logf("%s %s: results flowed again after %v, and episodes were held for %v", f.Kind, f.Target, r.Flow.Round(time.Millisecond), r.Held.Round(time.Millisecond))
	}
}
