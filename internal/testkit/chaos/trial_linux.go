package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/history"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/netns"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// stuck only turns a hang into a readable failure. It is for one step.
const stuck = 3 * time.Minute

var errStuck = fmt.Errorf("stuck for %v", stuck)

// trial is one cluster under one schedule of faults. Its client plays the same
// sweep again and again until the schedule is over, so work never runs out.
type trial struct {
	*Lab
	dir      string
	timeline io.Writer
	record   *recorder
	models   *models
	modelURL string
	bucket   string // empty if the archive is a folder

	network       *netns.Network // nil on loopback, as is hub
	hub           *netns.Host
	hubIP         string
	nodes         []*node
	spare, client *node
	etcd          map[*node]*clientv3.Client
	observers     []observer

	joined, lastRun atomic.Bool
	finished        chan struct{} // closed when the last run's client has ended
	abort           context.CancelCauseFunc
	background      sync.WaitGroup
}

// stamp gives the time as the processes' logs have it, and as the history does.
func (t *trial) stamp() string {
	return fmt.Sprintf("%s %6.2fs", time.Now().UTC().Format("15:04:05.000"), t.record.now().Seconds())
}

func (t *trial) log(format string, args ...any) {
	fmt.Fprintln(t.timeline, t.stamp(), fmt.Sprintf(format, args...))
}

// run fills in the history. An error means that the history is cut short.
func (t *trial) run(tb testing.TB, steps []plan.Step) (err error) {
	ctx, abort := context.WithCancelCause(tb.Context())
	t.abort, t.finished = abort, make(chan struct{})
	defer func() { t.close(errors.Is(err, errStuck)) }()
	t.lastRun.Store(len(steps) == 0)
	v, err := t.start(ctx, tb)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if v, err = t.step(ctx, step, v); err != nil {
			return fmt.Errorf("%v: %w", step.Faults, err)
		}
	}
	return t.finish(ctx, v)
}

func (t *trial) start(ctx context.Context, tb testing.TB) (v view, err error) {
	listener, err := t.lay()
	if err != nil {
		return v, err
	}
	t.modelURL = fakemodel.StartOn(tb, listener, t.models.respond).URL
	if err = t.makeCredentials(); err == nil && t.S3 {
		err = t.openBucket(ctx, tb)
	}
	if err != nil {
		return v, err
	}
	for _, n := range without(t.all(), t.client) {
		if err := n.start(); err != nil {
			return v, err
		}
	}
	if err := errors.Join(t.dialEtcd(), t.observe(ctx)); err != nil {
		return v, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, stuck, errStuck)
	defer cancel()
	if v, err = t.awaitWhole(ctx); err != nil {
		return v, err
	}
	t.record.nextRun()
	return v, t.client.start()
}

// ended is called, with the node's lock held, for a process that ended unasked.
func (t *trial) ended(n *node, state *os.ProcessState) {
	switch {
	case n != t.client || !state.Success():
		what := fmt.Sprintf("%s ended with %v", n.name, state)
		t.record.exit(what)
		t.abort(errors.New(what))
	case t.lastRun.Load():
		close(t.finished)
	default:
		t.record.nextRun()
		t.log("run %s", t.record.currentRun())
		if err := n.startLocked(); err != nil {
			t.abort(err)
		}
	}
}

// finish lets the current run end, and reads what is left of every run.
func (t *trial) finish(ctx context.Context, before view) error {
	ctx, cancel := context.WithTimeoutCause(ctx, stuck, errStuck)
	defer cancel()
	calm := t.record.now()
	t.lastRun.Store(true)
	t.models.hurried.Store(true)
	if await.Closed(ctx, t.finished) != nil {
		return fmt.Errorf("waiting for the last run to end: %w", context.Cause(ctx))
	}
	v, err := t.awaitWhole(ctx)
	if err == nil && t.S3 {
		err = t.copyBucket(ctx)
	}
	if err != nil {
		return err
	}
	t.noteLapse(before, v, calm)
	for i, run := range read(t.record, func() []history.Run { return slices.Clone(t.record.Runs) }) {
		err := eventually(ctx, "the export of run "+run.Name, func(ctx context.Context) (err error) {
			run.Exported, err = t.observers[slices.Index(t.all(roleCoordinator), v.leader)].export(ctx, run.Name)
			return err
		})
		if err == nil {
			run.Archived, err = archived(ctx, t.archive(), v.heads[run.Name])
		}
		if err == nil {
			run.Written, err = written(filepath.Join(t.client.disk(), run.Name, "episodes.jsonl"))
		}
		if err != nil {
			return err
		}
		t.record.update(func() { t.record.Runs[i] = run })
	}
	return nil
}

// close ends all that the trial started. If it hung, each process first writes
// its goroutines' stacks to its log.
func (t *trial) close(hung bool) {
	t.abort(nil)
	for _, n := range t.nodes {
		if hung && n.role != roleEtcd {
			n.signal(syscall.SIGCONT)
			if p := n.signal(syscall.SIGQUIT); p != nil {
				select {
				case <-p.exited:
				case <-time.After(overlap):
				}
			}
		}
	}
	for _, n := range t.nodes {
		n.signal(syscall.SIGKILL)
	}
	t.background.Wait()
	for _, client := range t.etcd {
		_ = client.Close() // it only reports that it was cancelled
	}
	if t.network != nil {
		t.network.Close()
	}
}
