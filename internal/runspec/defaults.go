package runspec

import (
	"fmt"
	"reflect"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Most bounds any count, far above what a sweep needs.
const Most = 1_000_000

// ranges has the least and the most that a user may give for a setting.
var ranges = map[string][2]any{
	"epochs":             {1, Most},
	"concurrency":        {1, Most},
	"max_steps":          {1, Most},
	"top_k_tools":        {0, Most},
	"max_response_bytes": {0, 1 << 30},
	"timeout":            {time.Nanosecond, 10_000 * time.Hour},
	"temperature":        {0, 100},
	"top_p":              {0, 1},
	"max_tokens":         {1, 1 << 31},
	"reasoning_budget":   {0, 1 << 31},
}

// Check refuses a value out of range. what is the setting as the user spelled it.
func (s Setting) Check(what string) error {
	number := func(value any) float64 { return reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float() }
	if r, ok := ranges[s.Name()]; ok && (number(s.Value()) < number(r[0]) || number(s.Value()) > number(r[1])) {
		return fmt.Errorf("%s is %v; want %v to %v", what, s.Value(), r[0], r[1])
	}
	return nil
}

// Default is a run before the user has said anything.
func Default() *vakrav1.RunSpec {
	return &vakrav1.RunSpec{Epochs: 1, Concurrency: 32, Judge: &vakrav1.JudgeSpec{Name: score.CurrentRules()}}
}

// DefaultAgent is an agent of a [Kind] before the user has said anything.
func DefaultAgent(kind string) *vakrav1.AgentSpec {
	agent, timeout, topK := Blank(kind), durationpb.New(300*time.Second), int32(128)
	if agent.GetGold() == nil { // gold takes the steps that it takes
		agent.MaxSteps = 30
	}
	if react := agent.GetReact(); react != nil {
		react.Sampling, react.Timeout, react.TopKTools = DefaultSampling(), timeout, topK
	}
	if remote := agent.GetRemote(); remote != nil {
		remote.Timeout, remote.TopKTools = timeout, &topK
	}
	return agent
}

// DefaultSampling is what a model is sent unless the user says otherwise: the
// leaderboard's temperature of 0, if the model takes it.
func DefaultSampling() *vakrav1.Sampling {
	return &vakrav1.Sampling{Temperature: new(0.0), DefaultTemperature: true}
}
