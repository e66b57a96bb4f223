package agentgw

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxToolBytes bounds the tool lists that are kept, by their digests.
const maxToolBytes = 128 << 20

// attempt plays a claim. It returns nil once the episode has a durable result,
// and otherwise gives the claim back.
func (g *Gateway) attempt(claim *vakrav1.Claim, player agent.Agent) error {
	ctx, done := g.flights.begin(g.life, claim.GetAccount().GetRunId())
	defer done()
	fault, stream := &vakrav1.Fault{Key: claim.GetKey()}, &playStream{address: claim.GetExecutorAddress()}
	suspended := awake.Watch()
	failure := g.play(ctx, stream, claim, player, fault)
	if failure == nil || g.life.Err() != nil {
		return failure // a stopping gateway's claims end with its lease
	}
	loss := vakrav1.Loss(stream.loss.Load())
	if ctx.Err() != nil {
		failure, loss = context.Cause(ctx), vakrav1.Loss_LOSS_BYSTANDER
	} else if suspended() && !broker.Halts(failure) {
		// Whoever was waiting for this gateway may have hung up, which says nothing of the episode.
		loss = vakrav1.Loss_LOSS_BYSTANDER
	}
	if errors.Is(failure, agent.ErrUndelivered) {
		loss, fault.Usage = vakrav1.Loss_LOSS_BYSTANDER, nil // without which it is not stored
	}
	fault.Reason, fault.Cause = strings.ToValidUTF8(failure.Error(), "\uFFFD"), agent.Cause(failure)
	release := &vakrav1.ReleaseClaimRequest{
		Claim: claim.GetId(), Fault: fault, HaltAgent: broker.Halts(failure), Loss: loss, RunId: claim.GetAccount().GetRunId(),
	}
	err := rpc.Retry(g.life, func() error {
		_, err := g.work.ReleaseClaim(g.life, release)
		return err
	})
	if err != nil && ctx.Err() == nil {
		g.process.Log.Warn("cannot give a claim back", "error", rpc.Reason(err))
	}
	return failure
}

// play records in fault what the attempt was asked, and what it has paid for.
func (g *Gateway) play(ctx context.Context, stream *playStream, claim *vakrav1.Claim, player agent.Agent, fault *vakrav1.Fault) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	playing.Inc()
	defer playing.Dec()
	var ending *vakrav1.Ending
	ctx, endSpan := telemetry.TraceAttempt(ctx, claim)
	defer func() { endSpan(fault.GetQuery(), ending, faultClass(err), err) }()
	if err := stream.dial(ctx, g.peers); err != nil {
		return err
	}
	ep, err := g.open(ctx, stream, claim)
	if err != nil {
		return err
	}
	fault.Query, fault.TurnId = ep.Briefing.GetQuery(), ep.Briefing.GetTurnId()
	ending, err = player.Play(ctx, ep)
	if fault.Usage = model.Paid(ending); err != nil {
		return err
	}
	_, err = stream.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Ending{Ending: ending}})
	return err
}

func faultClass(fault error) string {
	switch {
	case errors.Is(fault, agent.ErrLeft):
		return "agent_left"
	case errors.Is(fault, agent.ErrReported):
		return "reported"
	}
	return model.Class(fault)
}

// open presents the claim and reads the briefing. Of the episodes that have the same
// tools, only the first is sent them.
func (g *Gateway) open(ctx context.Context, stream *playStream, claim *vakrav1.Claim) (*agent.Episode, error) {
	reply, err := stream.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Opening{Opening: &vakrav1.Opening{Claim: claim.GetId(), ToolsOnRequest: true}}})
	if err != nil {
		return nil, err
	}
	briefing := reply.GetBriefing()
	tools, err := g.toolLists.Get(ctx, briefing.GetToolsDigest(), func() (*agent.Tools, int, error) {
		reply, err := stream.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_ListTools{}})
		return agent.NewTools(briefing.GetToolsDigest(), reply.GetToolList().GetTools()), 3 * proto.Size(reply), err // with its index
	})
	return &agent.Episode{Briefing: briefing, Tools: tools, Call: stream.call}, err
}
