package coordinator

import (
	"context"
	"errors"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// judgeAll sends committed results to gateways for their verdicts, until ctx ends.
func (l *leader) judgeAll(ctx context.Context) error {
	var judging sync.WaitGroup
	defer judging.Wait()
	return l.await(ctx, func(s *schedule.Scheduler) bool {
		if l.process.IsDraining() {
			return false
		}
		for _, j := range s.NextJudgements() {
			done, payer := l.judging.Begin(), account(s.Spec(j.Key.GetRun()), j.Key.GetAgent(), true)
			judging.Go(func() {
				defer done()
				rpc.GrowStack[[4 << 10]byte]()
				l.judge(ctx, j, payer)
			})
		}
		return false
	})
}

// finishJudging is a coordinator's drain. Verdicts on their way are all that it could
// lose: results are sent again to the next leader.
func (c *Coordinator) finishJudging(ctx context.Context) {
	if l := c.leader.Load(); l != nil {
		l.judging.Wait(ctx)
	}
}

func (l *leader) judge(ctx context.Context, j schedule.Judgement, payer *vakrav1.Account) {
	err := l.fetchVerdict(ctx, j, payer)
	if err == nil || ctx.Err() != nil {
		return
	}
	fault := schedule.Unanswered
	switch status.Code(err) {
	case codes.FailedPrecondition:
		fault = schedule.Down
	case codes.Unavailable, codes.Canceled:
		fault = schedule.Unreachable
		_ = await.Sleep(ctx, tick) // a dead gateway stays listed until its lease runs out
	}
	reason := "not judged: " + rpc.Reason(err)
	l.log.Warn("judging failed", "run", j.Key.GetRun(), "task", j.Key.GetTask(), "reason", reason)
	l.update(func(s *schedule.Scheduler) { s.JudgeFailed(j, fault, reason) })
}

func (l *leader) fetchVerdict(ctx context.Context, j schedule.Judgement, payer *vakrav1.Account) error {
	journal, err := l.journalOf(ctx, j.Key, payer.GetRunId())
	if err != nil {
		return err
	}
	verdict, err := l.askJudge(ctx, j, payer)
	if err != nil {
		return err
	}
	verdict.Key, verdict.Judge = j.Key, j.Judge.GetName()
	// A verdict is paid for, so it waits for the archive to take it.
	return rpc.Retry(journal.ctx, func() error { return journal.commit(ctx, verdict) })
}

// rulesAtOnce bounds the results in memory for the rules judge, which waits for nothing
// but a core. It keeps some dozens of gateway cores busy.
const rulesAtOnce = 64

func (l *leader) askJudge(ctx context.Context, j schedule.Judgement, payer *vakrav1.Account) (*vakrav1.Verdict, error) {
	if score.IsRules(j.Judge.GetName()) {
		if err := l.ruling.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer l.ruling.Release(1)
	}
	result, err := l.fresh.Get(ctx, freshKeyOf(payer.GetRunId(), j.Key), func() (*vakrav1.Result, int, error) {
		record, err := l.index.Record(j.Key, j.Judge.GetName())
		return forJudges(record.GetResult()), memo.Unkept, err
	})
	if err != nil {
		return nil, err
	}
	gateway, err := l.anyGateway()
	if err != nil {
		return nil, err
	}
	reply, err := gateway.Judge(ctx, &vakrav1.JudgeRequest{Judge: j.Judge, Result: result, Account: payer})
	if err == nil && reply.GetVerdict() == nil {
		err = errors.New("the gateway sent no verdict")
	}
	return reply.GetVerdict(), err
}

// freshBytes bounds the latest results, which are judged without being read from the index.
const freshBytes = 16 << 20

type freshKey struct {
	run, runID, agent, domain, task string
	capability, epoch               int32
}

func freshKeyOf(runID string, key *vakrav1.EpisodeKey) freshKey {
	return freshKey{key.GetRun(), runID, key.GetAgent(), key.GetDomain(), key.GetTask(), key.GetCapability(), key.GetEpoch()}
}

// keepFresh takes over a committed result.
func (l *leader) keepFresh(runID string, result *vakrav1.Result) {
	l.fresh.Value(freshKeyOf(runID, result.GetKey()), func() (*vakrav1.Result, int) { return forJudges(result), proto.Size(result) })
}

// forJudges takes out of a result what no judge reads.
func forJudges(result *vakrav1.Result) *vakrav1.Result {
	if ending := result.GetEnding(); ending != nil {
		ending.Transcript, ending.Shortlist = nil, nil
	}
	return result
}
