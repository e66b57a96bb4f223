package runspec

import (
	"math"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// faulted adds a twin of the first agent.
func faulted(change func(*vakrav1.AgentSpec)) *spec {
	return sound(func(s *spec) {
		twin := proto.CloneOf(s.Agents[0])
		twin.Name, twin.CleanAgent, twin.ToolFaults = "model+faults", "model", &vakrav1.ToolFaults{Cut: 0.2}
		change(twin)
		s.Agents = append(s.Agents, twin)
	})
}

// repairing makes the run a repair of one episode of the first agent.
func repairing(change func(*spec, *vakrav1.RepairedEpisode)) *spec {
	return sound(func(s *spec) {
		e := &vakrav1.RepairedEpisode{Key: &vakrav1.EpisodeKey{Agent: "model", Capability: 2, Domain: "x", Task: "1", Epoch: 2}, GivenSteps: 1, GoldSteps: 2}
		s.Agents, s.Shards[0].Tasks[0].HasGold = s.Agents[:1], true
		s.Repair = &vakrav1.Repair{Run: "night", Episodes: []*vakrav1.RepairedEpisode{e}}
		change(s, e)
	})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func TestCheckOfExperiments(t *testing.T) {
	type agent = vakrav1.AgentSpec
	type episode = vakrav1.RepairedEpisode
	for name, tc := range map[string]struct {
		spec *spec
		want string
	}{
		"sound faults":            {faulted(func(*agent) {}), ""},
		"rates above 1":           {faulted(func(a *agent) { a.ToolFaults.Error = 0.9 }), "at most 1"},
		"a negative rate":         {faulted(func(a *agent) { a.ToolFaults.Error = -0.1 }), "negative"},
		"a rate that is NaN":      {faulted(func(a *agent) { a.ToolFaults.Error = math.NaN() }), "tool-faults of agent model+faults"},
		"its own clean agent":     {faulted(func(a *agent) { a.CleanAgent = a.Name }), "no clean agent"},
		"a sound repair":          {repairing(func(*spec, *episode) {}), ""},
		"a task without gold":     {repairing(func(_ *spec, e *episode) { e.Key.Task = "2" }), "does not have with gold"},
		"an epoch beyond":         {repairing(func(_ *spec, e *episode) { e.Key.Epoch = 3 }), "in epoch 3"},
		"no step":                 {repairing(func(_ *spec, e *episode) { e.GivenSteps = 0 }), "gives 0 of the 2"},
		"more steps than gold":    {repairing(func(_ *spec, e *episode) { e.GivenSteps = 3 }), "gives 3 of the 2"},
		"an episode twice":        {repairing(func(s *spec, e *episode) { s.Repair.Episodes = append(s.Repair.Episodes, e) }), "twice"},
		"an agent with no part":   {repairing(func(s *spec, _ *episode) { s.Agents = append(s.Agents, goldAgent("g")) }), "no episode of agent g"},
		"predictions in a repair": {repairing(func(s *spec, _ *episode) { s.Agents[0].Kind = sound(unchanged).Agents[1].Kind }), "cannot be repaired"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, Check(tc.spec), tc.want) })
	}
}

func TestResumeOfExperiments(t *testing.T) {
	type episode = vakrav1.RepairedEpisode
	withFaults, repair := faulted(func(*vakrav1.AgentSpec) {}), repairing(func(*spec, *episode) {})
	for name, tc := range map[string]struct {
		old, asked *spec
		want       string
	}{
		"the same faults":         {withFaults, withFaults, ""},
		"faults extend a run":     {sound(unchanged), withFaults, ""},
		"faults are left out":     {withFaults, sound(unchanged), "it has tool-faults timeout=0,error=0,cut=0.2,seed=0"},
		"another rate":            {withFaults, faulted(func(a *vakrav1.AgentSpec) { a.ToolFaults.Cut = 0.3 }), "tool-faults was timeout=0,error=0,cut=0.2,seed=0 and is now timeout=0,error=0,cut=0.3,seed=0"},
		"the same repair":         {repair, repair, ""},
		"a repair is dropped":     {repair, repairing(func(s *spec, _ *episode) { s.Repair = nil }), "repair was of run night and is now unset"},
		"a run is made a repair":  {sound(unchanged), repair, "repair was unset and is now of run night"},
		"a repair gives one more": {repair, repairing(func(_ *spec, e *episode) { e.GivenSteps++ }), "repair has other episodes"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Resume(tc.old, tc.asked, submissionIsPlayed)
			wantError(t, err, tc.want)
		})
	}
}
