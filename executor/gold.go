package executor

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const maxReplayBytes = 32 << 20

// replays has gold's calls on the table tools. SQL tools remember their own responses,
// and those of a retriever or an MCP server may change, unless the domain is steady.
type replays = memo.Memo[replayKey, []*vakrav1.Call]

type replayKey struct {
	run, domain, task string
	capability        int
	digests           bool
}

// replayGold returns gold's calls, which the caller must not change. Their content
// digests are computed only if asked for, since that can mean reading whole tables.
func (ep *episode) replayGold(ctx context.Context, digests bool) (calls []*vakrav1.Call, err error) {
	if ep.goldCalls != nil && !digests {
		return ep.goldCalls, nil
	}
	remembered := ep.replays
	if ep.task.Capability != suite.TableTools && !ep.domain.steady {
		remembered = nil
	}
	key := replayKey{ep.assignment.GetRunId(), ep.domain.digest, ep.task.ID, ep.task.Capability, digests}
	ep.goldCalls, err = remembered.Get(ctx, key, func() ([]*vakrav1.Call, int, error) {
		session, err := ep.openTools(ctx) // of its own, since the agent's may hold state
		if err != nil {
			return nil, 0, err
		}
		defer session.Close()
		calls, err := replay.Gold(ctx, session, ep.task)
		if digests && err == nil {
			session.AddContentDigests(calls)
		}
		return calls, replaySize(calls), err
	})
	return ep.goldCalls, err
}

// replayLast makes the agent's last calls again with no others before them, for
// an evaluator that does so. It returns nil where that can change nothing: only
// the table tools keep state.
func (ep *episode) replayLast(ctx context.Context, ending *vakrav1.Ending) ([]*vakrav1.Call, error) {
	if !ep.task.Evaluator.LastCallsOnly || ep.opening == nil || len(ep.calls) <= score.Window || ending.GetStatus() != vakrav1.Status_STATUS_ANSWERED {
		return nil, nil
	}
	session, err := ep.openTools(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if _, err := replay.Opening(ctx, session, ep.task); err != nil {
		return nil, err
	}
	again := &episode{responseBytes: maxResponseBytes / 2} // the result holds these too
	for _, made := range ep.calls[len(ep.calls)-score.Window:] {
		call, err := session.Call(ctx, made.GetName(), made.GetArguments())
		if err != nil {
			return nil, err
		}
		again.record(call)
	}
	return again.calls, nil
}

// replaySize keeps no failure, which may be a time limit's.
func replaySize(calls []*vakrav1.Call) (size int) {
	for _, call := range calls {
		if size += proto.Size(call); call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK {
			return memo.Unkept
		}
	}
	return size
}
