package env

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var endings = telemetry.Zeroed(telemetry.Counter("vakra_env_episodes_total", "Episodes that are over.", "outcome"),
	"right", "wrong", "timeout", "abandoned", "reported", "fault")

// errUnjudged stands in for an error that may name gold's calls.
var errUnjudged = errors.New("the episode could not be held against gold; the server's log says why")

// Shortlist implements [remote.Environment].
func (t *tasks) Shortlist(ctx context.Context, claim *vakrav1.Claim, task *agent.Episode) ([]*vakrav1.Tool, error) {
	return task.Tools.Shortlist(ctx, task.Briefing.GetQuery(), int(claim.GetAgent().GetRemote().GetTopKTools()), nil)
}

// Play implements [remote.Environment].
func (t *tasks) Play(ctx context.Context, claim *vakrav1.Claim, player agent.Agent) (*vakrav1.AnswerResponse, error) {
	reply, err := t.play(ctx, claim, player)
	outcome := "wrong"
	switch {
	case errors.Is(err, agent.ErrLeft):
		outcome = "abandoned"
	case errors.Is(err, agent.ErrReported):
		outcome = "reported"
	case err != nil:
		if outcome = "fault"; ctx.Err() == nil {
			t.log.Warn("an episode gets no reward", "task", claim.GetKey().GetTask(), "error", err)
		}
	case reply.Reward == nil:
		outcome = "timeout"
	case reply.GetStrict() == 1:
		outcome = "right"
	}
	endings.WithLabelValues(outcome).Inc()
	return reply, err
}

func (t *tasks) play(ctx context.Context, claim *vakrav1.Claim, player agent.Agent) (*vakrav1.AnswerResponse, error) {
	key := claim.GetKey()
	task, err := t.find(&vakrav1.ClaimRequest{Task: key.GetTask(), Capability: key.GetCapability(), Domain: key.GetDomain()})
	if err != nil {
		return nil, err
	}
	episode, err := t.executor.Open(ctx, task.Task, &vakrav1.BeginEpisodeResponse{Key: key, Now: t.now, MaxSteps: claim.GetAgent().GetMaxSteps()})
	if err != nil {
		return nil, err
	}
	defer episode.Close()
	briefing := episode.Briefing()
	tools := t.toolLists.Value(briefing.GetToolsDigest(), func() (*agent.Tools, int) {
		return agent.NewTools(briefing.GetToolsDigest(), briefing.GetTools()), 3 * proto.Size(briefing) // with its index
	})
	briefing.Tools = nil
	ending, err := player.Play(ctx, &agent.Episode{Briefing: briefing, Tools: tools, Call: func(name, arguments string) (*vakrav1.Observation, error) {
		return episode.Call(ctx, name, arguments)
	}})
	if err != nil {
		return nil, err
	}
	result, err := episode.Result(ctx, proto.CloneOf(ending)) // the player still reads its own
	var verdict *vakrav1.Verdict
	if err == nil {
		verdict, err = score.Verdict(ctx, score.Rules(), result)
	}
	if err != nil {
		t.log.Error("cannot judge an episode", "task", task.name(), "error", err)
		return nil, errUnjudged
	}
	return reward(result, verdict), nil
}

// reward is all that a trainer is told of a verdict. It has no text but fixed words, since
// every explanation can quote gold.
func reward(result *vakrav1.Result, verdict *vakrav1.Verdict) *vakrav1.AnswerResponse {
	failure, reached := diagnose.Grade(result, verdict)
	reply := &vakrav1.AnswerResponse{
		Status: result.GetEnding().GetStatus(), Score: point(verdict.GetScore()), Strict: point(verdict.GetStrict()),
		StepsReached: &reached, PolicyOk: new(result.GetPolicyViolation() == ""),
	}
	if failure != "" {
		reply.Failure = &failure
	}
	// A trainer's rollouts wait for each other, so running out of time is no evidence against one.
	if reply.GetStatus() != vakrav1.Status_STATUS_TIMEOUT {
		reply.Reward = new(float64(reply.GetStrict()))
	}
	return reply
}

func point(earned bool) *int32 {
	if earned {
		return new(int32(1))
	}
	return new(int32(0))
}
