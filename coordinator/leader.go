package coordinator

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// tick is how often claims are checked for expiry, and waiting gateways look
// again at executors that were resting.
const tick = 250 * time.Millisecond

// leader is the state of one term. Nothing in it outlives the term.
type leader struct {
	*Coordinator
	term  *cluster.Term
	log   *slog.Logger
	hold  bool          // runs that it finds are paused
	owner archive.Owner // this cluster, as the archive names it

	// ctx is the term itself: requests that wait end with it.
	ctx      context.Context
	end      context.CancelCauseFunc
	tasks    sync.WaitGroup
	gateways *cluster.Pool
	judging  await.Busy
	reading  *semaphore.Weighted
	ruling   *semaphore.Weighted
	fresh    *memo.Memo[freshKey, *vakrav1.Result]

	// submitting makes each of a user's changes to a run one step. It is taken before mu.
	submitting sync.Mutex

	naming  sync.Mutex // orders changes to suites' names
	pruning sync.Mutex
	holds   holds

	mu        sync.Mutex
	scheduler *schedule.Scheduler
	journals  map[string]*journal
	changed   await.Signal
}

func newLeader(ctx context.Context, c *Coordinator, term *cluster.Term) *leader {
	l := &leader{
		Coordinator: c, term: term, log: c.process.Log, hold: c.cfg.HoldRuns, gateways: c.process.Pool(cluster.Gateway),
		scheduler: schedule.New(rand.Text), journals: map[string]*journal{}, reading: semaphore.NewWeighted(readers),
		ruling: semaphore.NewWeighted(rulesAtOnce), fresh: memo.New[freshKey, *vakrav1.Result](freshBytes),
	}
	l.ctx, l.end = context.WithCancelCause(ctx)
	return l
}

// run leads until the term ends, and returns why it did.
func (l *leader) run() error {
	l.end(await.RunAll(l.ctx,
		func(ctx context.Context) error {
			return l.process.WatchNodes(ctx, cluster.Executor, func(nodes []*vakrav1.Node) {
				l.update(func(s *schedule.Scheduler) {
					defer l.countLost(executorGone)()
					s.SetExecutors(nodes)
				})
			})
		},
		func(ctx context.Context) error {
			return l.process.WatchNodes(ctx, cluster.Gateway, func(nodes []*vakrav1.Node) {
				l.update(func(s *schedule.Scheduler) {
					defer l.countLost(gatewayGone)()
					s.SetGateways(nodes)
				})
			})
		},
		l.gateways.Run,
		l.keepTime,
		l.keepArchive,
		l.judgeAll,
	))
	return context.Cause(l.ctx)
}

// schedulerTime leaves out suspensions, in which no claim could have been taken up.
func schedulerTime() time.Time { return time.Unix(0, 0).Add(awake.Now()) }

func (l *leader) keepTime(ctx context.Context) error {
	for await.Sleep(ctx, tick) == nil {
		l.update(func(s *schedule.Scheduler) {
			defer l.countLost(notBegun)()
			s.Expire(schedulerTime())
			for _, j := range l.journals {
				if j.holds("") {
					j.pace.fill(s.Status(j.run), present()) // also while nobody watches
				}
				if j.unsaved() {
					j.wake() // a run can end without a record, as when its last claim is freed
				}
			}
		})
	}
	return nil
}

// close ends the term, and waits for all that could still write to the index,
// which the next term shares.
func (l *leader) close() {
	l.view(func(*schedule.Scheduler) { l.end(nil) }) // under the lock, so that nothing more starts
	l.submitting.Lock()
	defer l.submitting.Unlock()
	l.tasks.Wait()
	l.gateways.Close()
}

// view gives f the scheduler, for reading or for changes that nobody waits for.
func (l *leader) view(f func(*schedule.Scheduler)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f(l.scheduler)
}

// update gives f the scheduler, and wakes whoever waits for it to change.
func (l *leader) update(f func(*schedule.Scheduler)) {
	l.view(f)
	l.changed.Notify()
}

// await calls ready after every change until it returns true. It fails when ctx
// or the term ends, and does not call ready after that: claims granted to a
// caller that has left would hold their slots until they expire.
func (l *leader) await(ctx context.Context, ready func(*schedule.Scheduler) bool) error {
	for {
		if err := l.interrupted(ctx); err != nil {
			return err
		}
		next, done := l.changed.Next(), false
		if l.view(func(s *schedule.Scheduler) { done = ready(s) }); done {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
		case <-l.ctx.Done():
		}
	}
}

// interrupted says why a request must not go on, if the term or ctx has ended.
func (l *leader) interrupted(ctx context.Context) error {
	if l.ctx.Err() != nil {
		return errNotLeading
	}
	return ctx.Err()
}
