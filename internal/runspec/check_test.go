package runspec

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

type spec = vakrav1.RunSpec

func goldAgent(name string) *vakrav1.AgentSpec {
	return &vakrav1.AgentSpec{Name: name, Kind: &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}}
}

// sound returns a spec that Check accepts, after change.
func sound(change func(*spec)) *spec {
	s := &spec{Name: "run", Epochs: 2, Seed: 1, Concurrency: 4, Judge: &vakrav1.JudgeSpec{Name: "rules"}}
	for _, domain := range []string{"x", "y"} {
		s.Shards = append(s.Shards, &vakrav1.Shard{
			Domain: domain, Digest: chunk.Digest([]byte(domain)),
			Tasks: []*vakrav1.TaskRef{{Capability: 2, Id: "1"}, {Capability: 2, Id: "2"}},
		})
	}
	s.Agents = []*vakrav1.AgentSpec{
		{Name: "model", MaxSteps: 30, Kind: &vakrav1.AgentSpec_React{React: &vakrav1.ReactAgent{
			Model: "openai/m", Sampling: &vakrav1.Sampling{Temperature: proto.Float64(0)}, Timeout: durationpb.New(time.Minute),
		}}},
		{Name: "submission", Kind: &vakrav1.AgentSpec_Predictions{Predictions: &vakrav1.PredictionsAgent{
			Scripts: map[string]*vakrav1.File{"x": {Size: 1}},
		}}},
	}
	change(s)
	return s
}

func unchanged(*spec) {}

func TestCheck(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*spec)
		want   string
	}{
		"a sound spec passes":                {unchanged, ""},
		"capabilities may share a task's id": {func(s *spec) { s.Shards[0].Tasks[1] = &vakrav1.TaskRef{Capability: 3, Id: "1"} }, ""},
		"a run needs a name":                 {func(s *spec) { s.Name = "" }, "cannot name a run"},
		"a name is not a path":               {func(s *spec) { s.Name = "a/b" }, `"a/b" cannot name a run`},
		"a name does not start with a dot":   {func(s *spec) { s.Name = ".." }, "cannot name a run"},
		"a name has at most 100 letters":     {func(s *spec) { s.Name = strings.Repeat("a", 101) }, "up to 100"},
		"a run needs tasks":                  {func(s *spec) { s.Shards = nil }, "no tasks"},
		"a run needs agents":                 {func(s *spec) { s.Agents = nil }, "no agents"},
		"a run needs an epoch":               {func(s *spec) { s.Epochs = 0 }, "epochs"},
		"a run needs concurrency":            {func(s *spec) { s.Concurrency = 0 }, "concurrency"},
		"a run needs a judge":                {func(s *spec) { s.Judge = nil }, "no judge"},
		"a slip in epochs is caught":         {func(s *spec) { s.Epochs = 1 << 30 }, "use fewer epochs"},
		"an agent needs a name":              {func(s *spec) { s.Agents[0].Name = "" }, "no name"},
		"an agent is given once":             {func(s *spec) { s.Agents[1].Name = "model" }, "agent model is given twice"},
		"an agent needs a known kind":        {func(s *spec) { s.Agents[0].Kind = nil }, "agent model is of a kind"},
		"a step limit is not negative":       {func(s *spec) { s.Agents[0].MaxSteps = -1 }, "agent model has a negative max-steps"},
		"a domain is given once":             {func(s *spec) { s.Shards[1].Domain = "x" }, "domain x is given twice"},
		"a domain needs a digest":            {func(s *spec) { s.Shards[1].Digest = "abc" }, `domain y: "abc" is not a SHA-256`},
		"a task is given once":               {func(s *spec) { s.Shards[1].Tasks[1].Id = "1" }, "task 1 is given twice in y"},
	} {
		t.Run(name, func(t *testing.T) {
			err := Check(sound(tc.change))
			if (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Check = %v, want %q", err, tc.want)
			}
		})
	}
}

func TestOneTaskWithGoldIsEnoughToNeedAJudge(t *testing.T) {
	none, one := sound(unchanged), sound(func(s *spec) { s.Shards[1].Tasks[1].HasGold = true })
	if HasGold(none) || !HasGold(one) {
		t.Errorf("HasGold = %v without gold and %v with it", HasGold(none), HasGold(one))
	}
}
