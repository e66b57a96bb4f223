package coordinator

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// claimWait is how long a gateway's request is held when there is no work.
const claimWait = 5 * time.Second

// workService is what gateways and executors call.
type workService struct {
	vakrav1.UnimplementedWorkServiceServer
	*Coordinator
}

func (w workService) ClaimEpisodes(ctx context.Context, req *vakrav1.ClaimEpisodesRequest) (*vakrav1.ClaimEpisodesResponse, error) {
	l, err := w.leading()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, claimWait)
	defer cancel()
	reply := &vakrav1.ClaimEpisodesResponse{}
	err = l.await(ctx, func(s *schedule.Scheduler) bool {
		want := schedule.Want{Queue: req.GetRemoteQueue(), Run: req.GetRun()}
		for _, c := range s.Claim(req.GetGateway(), want, int(req.GetRoom()), schedulerTime()) {
			reply.Claims = append(reply.Claims, &vakrav1.Claim{
				Id: c.ID, Key: c.Key, Agent: c.Agent, ExecutorAddress: c.ExecutorAddress,
				Account: account(s.Spec(c.Key.GetRun()), c.Key.GetAgent(), false),
			})
		}
		// A run that has not been read yet is neither over nor gone.
		if l.allRead() {
			reply.Finished = want.Queue != "" && s.Finished(want)
			reply.EndedRuns = slices.DeleteFunc(slices.Clone(req.GetPlayingRuns()), s.Live)
		}
		return len(reply.Claims) > 0 || reply.Finished || len(reply.EndedRuns) > 0
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return reply, err
}

func (w workService) BeginEpisode(_ context.Context, req *vakrav1.BeginEpisodeRequest) (*vakrav1.BeginEpisodeResponse, error) {
	l, err := w.leading()
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	c := l.scheduler.Begin(req.GetClaim())
	if c == nil {
		return nil, errVoidClaim
	}
	spec := l.scheduler.Spec(c.Key.GetRun())
	reply := &vakrav1.BeginEpisodeResponse{
		Key: c.Key, DomainDigest: c.Shard.GetDigest(), MaxSteps: c.Agent.GetMaxSteps(),
		Now: spec.GetNow(), Embedder: spec.GetEmbedder(), RunId: spec.GetId(),
		GivenSteps: c.GivenSteps, ToolFaults: c.Agent.GetToolFaults(), Account: account(spec, c.Agent.GetName(), false),
	}
	switch kind := c.Agent.GetKind().(type) {
	case *vakrav1.AgentSpec_Gold:
		reply.Script = &vakrav1.BeginEpisodeResponse_Gold{Gold: kind.Gold}
	case *vakrav1.AgentSpec_Predictions:
		file := kind.Predictions.GetScripts()[c.Key.GetDomain()]
		if file == nil {
			file = &vakrav1.File{}
		}
		reply.Script = &vakrav1.BeginEpisodeResponse_Predictions{Predictions: file}
	}
	return reply, nil
}

func (w workService) EndEpisode(_ context.Context, req *vakrav1.EndEpisodeRequest) (*vakrav1.EndEpisodeResponse, error) {
	l, err := w.leading()
	if err != nil {
		return nil, err
	}
	l.endEpisode(req.GetClaim())
	return &vakrav1.EndEpisodeResponse{}, nil
}

func (l *leader) endEpisode(claim string) {
	var news bool
	if l.view(func(s *schedule.Scheduler) { news = s.End(claim) }); news {
		l.changed.Notify()
	}
}

func (w workService) CommitResult(ctx context.Context, req *vakrav1.CommitResultRequest) (*vakrav1.CommitResultResponse, error) {
	l, err := w.leading()
	if err != nil {
		return nil, err
	}
	j, err := l.journalOf(ctx, req.GetResult().GetKey(), req.GetRunId())
	if err != nil {
		return nil, err
	}
	l.endEpisode(req.GetClaim())
	// The list goes in first, so that a run never ends without it. A commit waits
	// out an archive that refuses writes, so after it a second try is worth making.
	defer l.holds.hold(req.GetResult().GetToolList())()
	list := req.GetToolList()
	kept := list != nil && l.keepToolList(ctx, list)
	if err := j.commit(ctx, req.GetResult()); err != nil {
		return nil, err
	}
	return &vakrav1.CommitResultResponse{ToolListKept: kept || list != nil && l.keepToolList(ctx, list)}, nil
}

func (w workService) ReleaseClaim(ctx context.Context, req *vakrav1.ReleaseClaimRequest) (*vakrav1.ReleaseClaimResponse, error) {
	l, err := w.leading()
	if err != nil {
		return nil, err
	}
	fault := req.GetFault()
	j, err := l.journalOf(ctx, fault.GetKey(), req.GetRunId())
	if err != nil {
		return nil, err
	}
	l.log.Warn("attempt failed", "run", fault.GetKey().GetRun(), "agent", fault.GetKey().GetAgent(),
		"task", fault.GetKey().GetTask(), "reason", fault.GetReason())
	// Only an attempt that reached its agent is history. The fault goes in first,
	// so that a run never ends before its last reason is stored.
	if fault.GetUsage() != nil {
		if err := j.commit(ctx, fault); err != nil {
			return nil, err
		}
	}
	l.update(func(s *schedule.Scheduler) {
		defer l.countLost(releaseReason(req))()
		switch loss := req.GetLoss(); {
		case loss == vakrav1.Loss_LOSS_UNSPECIFIED:
			s.Release(req.GetClaim(), fault.GetReason(), fault.GetCause(), req.GetHaltAgent(), schedulerTime())
		case leftByChance(req):
			s.TakeBack(req.GetClaim(), fault.GetReason())
		default:
			s.Lose(req.GetClaim(), fault.GetReason(), loss == vakrav1.Loss_LOSS_SUSPECT, schedulerTime())
		}
	})
	return &vakrav1.ReleaseClaimResponse{}, nil
}

// leftByChance reports whether a remote agent left, and the episode cannot have caused that.
func leftByChance(req *vakrav1.ReleaseClaimRequest) bool {
	return req.GetLoss() == vakrav1.Loss_LOSS_BYSTANDER && req.GetFault().GetCause() == vakrav1.HoleCause_HOLE_CAUSE_AGENT_LEFT
}

func (w workService) ChargeRun(ctx context.Context, req *vakrav1.ChargeRunRequest) (*vakrav1.ChargeRunResponse, error) {
	l, err := w.leading()
	if err != nil {
		return nil, err
	}
	run := req.GetAccount().GetRun()
	j, err := l.journalOfRun(ctx, run)
	if err != nil {
		return nil, err
	}
	var budget int64
	var held, needless bool
	l.view(func(s *schedule.Scheduler) {
		held, budget = j.holds(req.GetAccount().GetRunId()), s.Spec(run).GetBudgetNanos()
		needless = s.Needless(req.GetEpisode(), req.GetAccount().GetJudge())
	})
	if !held {
		return nil, errNoRun(run)
	}
	if req.ReserveNanos != nil && budget > 0 && !needless {
		if j.ledger.reserve(req.GetId(), req.GetReserveNanos(), budget, time.Now()) {
			return &vakrav1.ChargeRunResponse{}, nil
		}
		return &vakrav1.ChargeRunResponse{Refusal: j.ledger.refusal(budget), Wait: true}, nil
	}
	defer j.ledger.settle(req.GetId()) // once the charge counts in its place
	if cost := req.GetCostNanos(); cost > 0 {
		spend := &vakrav1.Spend{Agent: req.GetAccount().GetAgent(), AgentNanos: cost, Id: req.GetId()}
		if req.GetAccount().GetJudge() {
			spend.AgentNanos, spend.JudgeNanos = 0, cost
		}
		if err := j.commit(ctx, spend); err != nil {
			return nil, err
		}
	}
	return &vakrav1.ChargeRunResponse{Refusal: j.ledger.refusal(budget), Needless: needless}, nil
}
