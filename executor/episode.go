package executor

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxResponseBytes bounds an episode's responses together, so that its result
// fits in one message.
const maxResponseBytes = rpc.MaxMessageBytes / 2

// maxTaskBytes bounds the tasks that are kept for their next episodes. Gold can be long.
const maxTaskBytes = 32 << 20

type taskKey struct {
	domain, id string
	capability int32
}

// episode is the executor's record of one attempt.
type episode struct {
	domain      *domain
	assignment  *vakrav1.BeginEpisodeResponse
	task        *suite.Task
	session     *tools.Session
	opening     *vakrav1.Call // nil unless the task has a table
	traceParent string

	replays   *replays
	goldCalls []*vakrav1.Call // nil until gold is replayed

	calls         []*vakrav1.Call
	responseBytes int
	outOfSteps    bool
}

func (e *Executor) newEpisode(ctx context.Context, d *domain, assignment *vakrav1.BeginEpisodeResponse) (*episode, error) {
	key := taskKey{d.digest, assignment.GetKey().GetTask(), assignment.GetKey().GetCapability()}
	task, err := e.tasks.Get(ctx, key, func() (*suite.Task, int, error) {
		task, err := d.Task(key.capability, key.id)
		return task, d.TaskBytes(key.capability, key.id), err
	})
	if err != nil {
		return nil, err
	}
	return openEpisode(ctx, d, task, assignment, e.replays)
}

func openEpisode(ctx context.Context, d *domain, task *suite.Task, assignment *vakrav1.BeginEpisodeResponse, replays *replays) (_ *episode, err error) {
	ep := &episode{domain: d, assignment: assignment, task: task, replays: replays, traceParent: telemetry.TraceParent(ctx)}
	if ep.session, err = ep.openTools(ctx); err != nil {
		return nil, err
	}
	playing.Inc()
	if ep.opening, err = replay.Opening(ctx, ep.session, task); err != nil {
		ep.close()
		return nil, err
	}
	return ep, nil
}

func (ep *episode) openTools(ctx context.Context) (*tools.Session, error) {
	return ep.domain.box.Open(ctx, tools.Scope{
		Capability: ep.task.Capability, Task: ep.task,
		Now: ep.assignment.GetNow().AsTime(), Embedder: ep.assignment.GetEmbedder(),
	})
}

// briefing is the task without its gold.
func (ep *episode) briefing() *vakrav1.Briefing {
	b := &vakrav1.Briefing{
		Query: ep.task.Query, TurnId: int32(ep.task.TurnID), Policy: ep.task.Policy, Table: ep.opening.GetResponse(),
		ToolsDigest: ep.session.Digest(), Tools: ep.session.Specs(),
	}
	for _, turn := range ep.task.History {
		b.History = append(b.History, &vakrav1.Turn{Query: turn.Query, Answer: turn.Answer})
	}
	return b
}

func (ep *episode) call(ctx context.Context, asked *vakrav1.ToolCall) (*vakrav1.Observation, error) {
	if limit := int(ep.assignment.GetMaxSteps()); limit > 0 && len(ep.calls) >= limit {
		ep.outOfSteps = true
		return &vakrav1.Observation{Response: fmt.Sprintf("Error: all %d steps are used", limit), StepLimit: true}, nil
	}
	// A script is exempt: gold can pass a whole column on, and a submission is replayed as it is.
	if size := len(asked.GetName()) + len(asked.GetArguments()); size > tools.MaxCallBytes && ep.assignment.GetScript() == nil {
		return ep.record(&vakrav1.Call{
			Name: fmt.Sprintf("%.200s", asked.GetName()), Arguments: fmt.Sprintf("%.1000s...", asked.GetArguments()),
			Outcome:  vakrav1.CallOutcome_CALL_OUTCOME_INVALID_ARGUMENTS,
			Response: fmt.Sprintf("Error: the call takes %d bytes, and the limit is %d MiB; send less", size, tools.MaxCallBytes>>20),
		}), nil
	}
	call, err := ep.run(ctx, asked)
	if err != nil {
		return nil, err
	}
	return ep.record(call), nil
}

// record adds a call to the episode, and returns what the agent sees of it.
func (ep *episode) record(call *vakrav1.Call) *vakrav1.Observation {
	if ep.responseBytes+len(call.GetResponse()) > maxResponseBytes {
		call.Outcome = vakrav1.CallOutcome_CALL_OUTCOME_FAILED
		call.Response = fmt.Sprintf("Error: this episode's responses would pass %d MiB; ask for less", maxResponseBytes>>20)
	}
	ep.calls, ep.responseBytes = append(ep.calls, call), ep.responseBytes+len(call.GetResponse())
	return &vakrav1.Observation{Response: call.GetResponse(), Ok: call.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_OK}
}

// result ends the episode, replaying gold for the evidence.
func (ep *episode) result(ctx context.Context, ending *vakrav1.Ending, wall time.Duration) (*vakrav1.Result, error) {
	if ep.outOfSteps {
		ending.Status = vakrav1.Status_STATUS_STEP_LIMIT
		ending.Error = fmt.Sprintf("no answer after %d tool calls", len(ep.calls))
	}
	if ending.GetStatus() != vakrav1.Status_STATUS_ANSWERED {
		ending.Answer = ""
	}
	result := &vakrav1.Result{
		Key: ep.assignment.GetKey(), Query: ep.task.Query, TurnId: int32(ep.task.TurnID),
		Calls: ep.calls, Ending: ending,
		ToolsAvailable: int32(len(ep.session.Specs())), WallTime: durationpb.New(wall), TraceParent: ep.traceParent,
	}
	result.Opening, result.HistoryTurns, result.Policy = ep.opening, int32(len(ep.task.History)), ep.task.Policy
	for _, turn := range ep.task.History {
		result.History = append(result.History, &vakrav1.EarlierTurn{Query: turn.Query, Answer: turn.Answer})
	}
	result.PolicyViolation, result.PolicyDoubt = policy.Check(ep.task.Rule, ep.calls)
	if ep.task.Gold == nil {
		return result, nil
	}
	last, err := ep.replayLast(ctx, ending)
	if err != nil {
		return nil, err
	}
	compare := func(digests bool) error {
		gold, err := ep.replayGold(ctx, digests)
		if err == nil {
			result.Evidence = score.EvidenceFor(ep.task, result, replay.Expected(ep.task.Gold, gold), last)
		}
		return err
	}
	err = compare(false)
	// Another path can reach gold's tables under other handles.
	if err == nil && !result.GetEvidence().GetExactMatch() && ep.opening != nil {
		ep.session.AddContentDigests(ep.calls)
		err = compare(true)
	}
	if err != nil {
		return nil, err
	}
	diagnose.Annotate(result.GetEvidence(), ep.task, ep.session.Specs())
	return result, nil
}

func (ep *episode) close() {
	playing.Dec()
	ep.session.Close()
}
