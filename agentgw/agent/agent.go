// Package agent holds the agents that run inside a gateway. Each sees only what
// a remote agent would: a briefing, and a way to call tools.
package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Agent answers tasks.
type Agent interface {
	// Play works on one episode. The agent's own failures, such as running out of
	// time, are endings. An error is someone else's fault and earns a new attempt;
	// an ending that comes with it only says what was spent.
	Play(ctx context.Context, ep *Episode) (*vakrav1.Ending, error)
}

var (
	// ErrLeft is wrapped by the error of an agent whose process vanished.
	ErrLeft = errors.New("the remote agent vanished")
	// ErrUndelivered is an [ErrLeft] that costs the episode no attempt.
	ErrUndelivered = fmt.Errorf("%w before it was given the task", ErrLeft)
	// ErrReported is wrapped by the error of an agent that says it could not play.
	ErrReported = errors.New("the agent reported a hole")
)

// Cause sorts an error of [Agent.Play].
func Cause(err error) vakrav1.HoleCause {
	switch fault, ofModel := errors.AsType[*model.Error](err); {
	case errors.Is(err, ErrReported):
		return vakrav1.HoleCause_HOLE_CAUSE_REPORTED
	case errors.Is(err, ErrLeft):
		return vakrav1.HoleCause_HOLE_CAUSE_AGENT_LEFT
	case ofModel && fault.Kind == model.Filtered:
		return vakrav1.HoleCause_HOLE_CAUSE_CONTENT_FILTER
	}
	return vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED
}

// Episode is an agent's view of one task.
type Episode struct {
	Briefing *vakrav1.Briefing
	Tools    *Tools
	// Call has the executor run a tool.
	Call func(name, arguments string) (*vakrav1.Observation, error)
}

func answered(answer string) *vakrav1.Ending {
	return &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: answer}
}

func outOfSteps() *vakrav1.Ending {
	return &vakrav1.Ending{Status: vakrav1.Status_STATUS_STEP_LIMIT}
}

// Scripted plays the script in its briefing: gold, or a prediction.
type Scripted struct{}

// Play implements [Agent].
func (Scripted) Play(_ context.Context, ep *Episode) (*vakrav1.Ending, error) {
	script := ep.Briefing.GetScript()
	for _, call := range script.GetCalls() {
		if _, err := ep.Call(call.GetName(), call.GetArguments()); err != nil {
			return nil, err
		}
	}
	if script.GetError() != "" {
		return &vakrav1.Ending{Status: vakrav1.Status_STATUS_AGENT_ERROR, Error: script.GetError()}, nil
	}
	return answered(script.GetAnswer()), nil
}
