package runspec

import (
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var submissionIsPlayed = map[string]bool{"submission": true}

func TestResumeRefusesByName(t *testing.T) {
	react := func(s *spec) *vakrav1.ReactAgent { return s.Agents[0].GetReact() }
	for name, tc := range map[string]struct {
		change func(*spec)
		want   string
	}{
		"another seed":         {func(s *spec) { s.Seed = 2 }, "seed was 1 and is now 2"},
		"another embedder":     {func(s *spec) { s.Embedder = "openai/e" }, "embedder was unset and is now openai/e"},
		"fewer epochs":         {func(s *spec) { s.Epochs = 1 }, "epochs was 2 and is now 1, but can only grow"},
		"fewer domains":        {func(s *spec) { s.Shards = s.Shards[:1] }, "the domains were x,y and are now x"},
		"other tasks":          {func(s *spec) { s.Shards[1].Tasks = s.Shards[1].Tasks[:1] }, "--exclude) in y"},
		"an edited domain":     {func(s *spec) { s.Shards[0].Digest = s.Shards[1].Digest }, "have changed in x"},
		"another step limit":   {func(s *spec) { s.Agents[0].MaxSteps = 0 }, "agent model: max-steps was 30 and is now 0"},
		"another model":        {func(s *spec) { react(s).Model = "openai/n" }, "model was openai/m and is now openai/n"},
		"another timeout":      {func(s *spec) { react(s).Timeout = durationpb.New(time.Second) }, "timeout was 1m0s and is now 1s"},
		"zero is not unset":    {func(s *spec) { react(s).Sampling.Temperature = nil }, "temperature was 0 and is now unset"},
		"another kind":         {func(s *spec) { s.Agents[0].Kind = goldAgent("").Kind }, "agent model: its kind was react and is now gold"},
		"other predictions":    {func(s *spec) { s.Agents[1].GetPredictions().Scripts["x"].Size = 2 }, "agent submission: its predictions changed"},
		"every change at once": {func(s *spec) { s.Seed, s.Epochs = 2, 1 }, "is now 2\n  epochs was"},
		"an agent with work is left out": {
			func(s *spec) { s.Agents = s.Agents[1:] }, "agent model has episodes left to play",
		},
		"a new epoch gives work to an agent that is left out": {
			func(s *spec) { s.Agents, s.Epochs = s.Agents[:1], 3 }, "agent submission has episodes left to play",
		},
		"a domain named like the list of the old ones": {
			func(s *spec) { s.Shards, s.Shards[0].Domain = s.Shards[:1], "x,y" }, "the domains were",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Resume(sound(unchanged), sound(tc.change), submissionIsPlayed)
			if err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Resume = %v, want %q", err, tc.want)
			}
		})
	}
}

func TestResumeExtends(t *testing.T) {
	grow := func(s *spec) {
		s.Epochs, s.Concurrency, s.Judge = 3, 1, &vakrav1.JudgeSpec{Name: "openai/j", CorrectnessPrompt: "?"}
	}
	for name, tc := range map[string]struct{ asked, want func(*spec) }{
		"the same settings resume":                 {unchanged, unchanged},
		"epochs, concurrency and judge may change": {grow, grow},
		"the run's time stays pinned":              {func(s *spec) { s.Now = &timestamppb.Timestamp{Seconds: 9} }, unchanged},
		"a played agent that is left out stays":    {func(s *spec) { s.Agents = s.Agents[:1] }, unchanged},
		"old agents keep their order, before the new": {
			func(s *spec) { s.Agents = append(s.Agents, goldAgent("gold")); slices.Reverse(s.Agents) },
			func(s *spec) { s.Agents = append(s.Agents, goldAgent("gold")) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			old, want := sound(unchanged), sound(tc.want)
			old.Now, want.Now = &timestamppb.Timestamp{Seconds: 5}, &timestamppb.Timestamp{Seconds: 5}
			if got, err := Resume(old, sound(tc.asked), submissionIsPlayed); err != nil || !proto.Equal(got, want) {
				t.Errorf("Resume = %v, %v\nwant %v", got, err, want)
			}
		})
	}
}

func TestOnlyAModelJudgeIsChangedByItsPrompts(t *testing.T) {
	for name, refused := range map[string]bool{"rules": false, "openai/j": true} {
		old, asked := &spec{Judge: &vakrav1.JudgeSpec{Name: name}}, &spec{Judge: &vakrav1.JudgeSpec{Name: name, CorrectnessPrompt: "?"}}
		if _, err := Resume(old, asked, nil); (err != nil) != refused {
			t.Errorf("new prompts for %s: %v; want refused %t", name, err, refused)
		}
	}
}
