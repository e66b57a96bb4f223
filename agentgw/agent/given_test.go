package agent

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func repairedEpisode() *Episode {
	return &Episode{
		Briefing: &vakrav1.Briefing{Query: "Which city?", Given: []*vakrav1.GivenStep{
			{Name: "teams", Arguments: `{"n": 1}`, Response: `["Bruins"]`, Ok: true},
			{Name: "teams", Arguments: `{"n": 2}`, Response: `["Boston"]`, Ok: true},
		}},
		Tools: NewTools("", []*vakrav1.Tool{{Name: "teams", InputSchema: `{"type": "object"}`}}),
		Call: func(string, string) (*vakrav1.Observation, error) {
			return &vakrav1.Observation{Response: "own", Ok: true}, nil
		},
	}
}

// The server fails the test if a call is unanswered, or two share an id.
func TestEveryDesignTakesGivenStepsAsItsOwn(t *testing.T) {
	for name, tc := range map[string]struct {
		design func(React) Agent
		calls  string // of its last request
		asked  int
	}{
		"react":   {func(r React) Agent { return r }, "teams teams", 1},
		"facts":   {func(r React) Agent { return Facts(r) }, "teams teams", 2},
		"planner": {func(r React) Agent { return Planner(r) }, "delegate delegate", 1},
	} {
		t.Run(name, func(t *testing.T) {
			react, server := reactOn(t, fakemodel.Say("Boston"))
			ending, err := tc.design(react).Play(t.Context(), repairedEpisode())
			requests := server.Take()
			if err != nil || ending.GetAnswer() != "Boston" || len(requests) != tc.asked {
				t.Fatalf("Play = %v, %v after %d requests", ending, err, len(requests))
			}
			last := requests[len(requests)-1]
			var calls []string
			for _, m := range last.Messages {
				for _, call := range m.ToolCalls {
					calls = append(calls, call.Function.Name)
				}
			}
			if seen := strings.Join(last.Observations(), ""); strings.Join(calls, " ") != tc.calls || seen != `["Bruins"]["Boston"]` {
				t.Errorf("the model saw the calls %v with the results %s", calls, seen)
			}
		})
	}
}

func TestOwnCallsAreNumberedAfterGivenSteps(t *testing.T) {
	react, _ := reactOn(t, useMany(1, "call00001"), fakemodel.Say("Boston"))
	ending, err := react.Play(t.Context(), repairedEpisode())
	if err != nil {
		t.Fatal(err)
	}
	var next int32
	for _, m := range ending.GetTranscript() {
		if m.ResponseOfCall != nil && m.GetResponseOfCall() == next {
			next++
		}
	}
	if next != 3 {
		t.Errorf("the transcript does not refer to calls 0 to 2 in turn: %v", ending.GetTranscript())
	}
}

func TestLexicalReadsOutTheLastGivenStep(t *testing.T) {
	if ending, err := (Lexical{}).Play(t.Context(), repairedEpisode()); err != nil || ending.GetAnswer() != "Boston" {
		t.Errorf("Play = %v, %v", ending, err)
	}
}
