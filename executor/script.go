package executor

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// scriptIndex is one domain's predictions.
type scriptIndex map[scriptKey]*vakrav1.Script

type scriptKey struct {
	capability int32
	task       string
}

// script returns what the agent is to play, or nil for an agent under test.
// Only the coordinator's assignment decides this: with a repair's given steps, it
// is the one way gold leaves an executor before an episode is over.
func (s *shelf) script(ctx context.Context, ep *episode) (*vakrav1.Script, error) {
	switch source := ep.assignment.GetScript().(type) {
	case *vakrav1.BeginEpisodeResponse_Gold:
		return ep.goldScript(ctx)
	case *vakrav1.BeginEpisodeResponse_Predictions:
		index, err := s.predictions(source.Predictions)
		if err != nil {
			return nil, fmt.Errorf("read the predictions: %w", err)
		}
		switch script := index[scriptKey{int32(ep.task.Capability), ep.task.ID}]; {
		case script == nil:
			return &vakrav1.Script{Error: diagnose.Unpredicted}, nil
		case script.GetGoldCalls():
			gold, err := ep.goldScript(ctx)
			return &vakrav1.Script{Calls: gold.GetCalls(), Answer: script.GetAnswer(), Error: gold.GetError()}, err
		default:
			return script, nil
		}
	}
	return nil, nil
}

// goldScript has gold's calls as they were replayed, with handles for its labels.
// The agent's session makes the same handles, since it starts alike.
func (ep *episode) goldScript(ctx context.Context) (*vakrav1.Script, error) {
	if ep.task.Gold == nil {
		return &vakrav1.Script{Error: "the task has no gold to replay"}, nil
	}
	gold, err := ep.replayGold(ctx, false)
	if err != nil {
		return nil, err
	}
	script := &vakrav1.Script{Answer: score.GoldText(ep.task.Gold.Answer)}
	for _, call := range gold[len(ep.calls):] { // a repair has given the first
		script.Calls = append(script.Calls, &vakrav1.ToolCall{Name: call.GetName(), Arguments: call.GetArguments()})
	}
	return script, nil
}

func (s *shelf) predictions(file *vakrav1.File) (scriptIndex, error) {
	return s.scripts.Get(s.life, strings.Join(file.GetChunks(), ""), func() (scriptIndex, int, error) {
		var scripts *vakrav1.Scripts
		err := s.withChunks(file.GetChunks(), func() (err error) {
			scripts, err = bundle.Scripts(file, s.store.Chunk)
			return err
		})
		index := scriptIndex{}
		for _, entry := range scripts.GetTasks() {
			index[scriptKey{entry.GetCapability(), entry.GetTask()}] = entry.GetScript()
		}
		// Any one domain's predictions can stay, or each episode would read them all.
		return index, min(1+proto.Size(scripts), maxScriptBytes/4), err
	})
}
