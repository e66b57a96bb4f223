package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// beginTimeout gives a claim back soon if the leader is out of this executor's reach.
const beginTimeout = 10 * time.Second

var (
	errOutOfOrder = status.Error(codes.InvalidArgument, "an episode is one opening, then calls, then one ending")
	errDraining   = status.Error(codes.Aborted, "it is stopping")
)

// Play implements ExecutorService; executor.proto has the protocol.
func (e *Executor) Play(stream vakrav1.ExecutorService_PlayServer) error {
	defer e.playing.Begin()()
	if e.process.IsDraining() {
		return errDraining
	}
	err := e.play(stream)
	// To a gateway, UNAVAILABLE means that this executor is gone, not some other role.
	if status.Code(err) == codes.Unavailable {
		return status.Error(codes.Aborted, rpc.Reason(err))
	}
	return err
}

func (e *Executor) play(stream vakrav1.ExecutorService_PlayServer) error {
	ctx := stream.Context()
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	opening := first.GetOpening()
	if opening == nil {
		return errOutOfOrder
	}
	assignment, err := e.begin(ctx, opening.GetClaim())
	if err != nil {
		return err
	}
	ctx = context.WithValue(ctx, accountKey{}, assignment.GetAccount())
	d, err := e.shelf.borrow(ctx, assignment.GetDomainDigest())
	if status.Code(err) == codes.Unavailable {
		return err
	} else if err != nil {
		return fmt.Errorf("load domain %s: %s", assignment.GetKey().GetDomain(), rpc.Reason(err))
	}
	defer e.shelf.giveBack(d)
	ep, err := e.newEpisode(ctx, d, assignment)
	if err != nil {
		return err
	}
	defer ep.close()
	briefing := ep.briefing()
	if opening.GetToolsOnRequest() {
		briefing.Tools = nil
	}
	if briefing.Given, err = ep.give(ctx); err != nil {
		return e.goldFault(ep, err)
	}
	if briefing.Script, err = e.shelf.script(ctx, ep); err != nil {
		return err
	}
	start := time.Now()
	if err := stream.Send(&vakrav1.PlayResponse{Step: &vakrav1.PlayResponse_Briefing{Briefing: briefing}}); err != nil {
		return err
	}
	ending, err := converse(stream, ep)
	if err != nil {
		return err
	}

	// The episode is paid for now, so it is committed even if its gateway dies.
	result, err := ep.result(context.WithValue(e.life, accountKey{}, assignment.GetAccount()), ending, time.Since(start))
	if err != nil {
		return e.goldFault(ep, err)
	}
	if err := e.commit(opening.GetClaim(), ep, result); err != nil {
		return fmt.Errorf("commit the result: %s", rpc.Reason(err))
	}
	return stream.Send(&vakrav1.PlayResponse{Step: &vakrav1.PlayResponse_Committed{Committed: &vakrav1.Committed{}}})
}

// goldFault keeps err from the agent, which will be given this task again: it names
// gold's calls.
func (e *Executor) goldFault(ep *episode, err error) error {
	e.process.Log.Error("cannot replay gold", "task", ep.task.ID, "error", err)
	return errors.New("the episode could not be held against gold; the executor's log says why")
}

// begin is not repeated on failure: a new leader would not know the claim.
func (e *Executor) begin(ctx context.Context, claim string) (*vakrav1.BeginEpisodeResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, beginTimeout)
	defer cancel()
	assignment, err := e.work.BeginEpisode(ctx, &vakrav1.BeginEpisodeRequest{Claim: claim})
	if status.Code(err) == codes.DeadlineExceeded {
		return nil, status.Error(codes.Aborted, "it cannot reach the leading coordinator")
	}
	return assignment, err
}

// converse answers calls until the agent ends the episode.
func converse(stream vakrav1.ExecutorService_PlayServer, ep *episode) (*vakrav1.Ending, error) {
	for {
		req, err := stream.Recv()
		if err != nil {
			return nil, errors.New("the agent left without ending the episode")
		}
		switch step := req.GetStep().(type) {
		case *vakrav1.PlayRequest_Ending:
			if s := step.Ending.GetStatus(); s == vakrav1.Status_STATUS_UNSPECIFIED || vakrav1.Status_name[int32(s)] == "" {
				return nil, status.Error(codes.InvalidArgument, "an ending needs a status that this executor knows")
			}
			return step.Ending, nil
		case *vakrav1.PlayRequest_Call:
			observation, err := ep.call(stream.Context(), step.Call)
			if err != nil {
				return nil, err
			}
			if err := stream.Send(&vakrav1.PlayResponse{Step: &vakrav1.PlayResponse_Observation{Observation: observation}}); err != nil {
				return nil, err
			}
		case *vakrav1.PlayRequest_ListTools:
			if err := stream.Send(&vakrav1.PlayResponse{Step: &vakrav1.PlayResponse_ToolList{ToolList: &vakrav1.ToolList{Tools: ep.session.Specs()}}}); err != nil {
				return nil, err
			}
		default:
			return nil, errOutOfOrder
		}
	}
}
