package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

const (
	// readAgain is the longest pause between tries at reading a run. Even a damaged
	// one is tried again, since its files may have been restored.
	readAgain = 30 * time.Second
	// readers is how many stopped runs are read at once. Running ones never wait.
	readers = 2
)

var errCannotRecover = errors.New("cannot recover")

// recover finds every run, in etcd or in the archive alone. Each is then read by
// itself, so that a long or damaged one holds up no other.
func (l *leader) recover() error {
	heads, err := l.term.Heads(l.ctx)
	if errors.Is(err, cluster.ErrUnreadableHead) {
		return fmt.Errorf("%w: %w", errCannotRecover, err)
	}
	if err != nil {
		return err
	}
	archived, err := l.archive.Runs(l.ctx)
	if err != nil {
		return fmt.Errorf("list the archive's runs: %w", err)
	}
	if err := l.checkArchive(heads, archived); err != nil {
		return err
	}
	if err := l.claimArchive(); err != nil {
		return err
	}
	for _, run := range archived {
		if heads[run] == nil && runspec.CheckName(run) == nil {
			heads[run] = &vakrav1.RunHead{}
		}
	}
	if err := l.pruneIndex(heads); err != nil {
		return err
	}
	l.view(func(*schedule.Scheduler) {
		for run, head := range heads {
			l.keep(run, head)
		}
	})
	return nil
}

// checkArchive refuses to lead with an archive that has none of etcd's runs. It is
// not the one that the other coordinators use, and new runs would be split from the old.
func (l *leader) checkArchive(heads map[string]*vakrav1.RunHead, archived []string) error {
	missing := ""
	for run, head := range heads {
		if slices.Contains(archived, run) {
			return nil
		}
		if head.GetState() != vakrav1.RunState_RUN_STATE_DELETED {
			missing = max(missing, run)
		}
	}
	if missing == "" {
		return nil
	}
	return fmt.Errorf("%w run %s: the archive has none of the runs that etcd names; give every coordinator the same --archive, "+
		"or, if those runs are gone for good, delete the keys under /vakra/runs/ in etcd", errCannotRecover, missing)
}

// keep gives a run a journal, for the rest of the term or of the run. The head is
// empty if etcd has none. The caller holds l.mu.
func (l *leader) keep(run string, head *vakrav1.RunHead) {
	j := &journal{
		leader: l, run: run, woken: make(chan struct{}, 1), done: make(chan struct{}),
		head: head.GetBatch(), state: head.GetState(),
	}
	j.ctx, j.stop = context.WithCancel(l.ctx)
	if l.journals[run] = j; l.ctx.Err() != nil {
		close(j.done)
		return
	}
	l.tasks.Go(func() {
		defer close(j.done)
		defer j.stop()
		if err := j.live(); err != nil {
			l.end(err)
		}
	})
}

// live reads the run until that works, and then serves or removes it. An error
// must end the term.
func (j *journal) live() error {
	l := j.leader
	for pause := tick; ; pause = min(2*pause, readAgain) {
		failed, fatal := j.read()
		switch {
		case fatal != nil:
			return fatal
		case j.ctx.Err() != nil:
			return nil
		case failed == nil:
			return j.serve()
		}
		l.log.Error("cannot read a run", "run", j.run, "error", failed)
		l.update(func(*schedule.Scheduler) { j.closed = failed })
		if await.Sleep(j.ctx, pause) != nil {
			return nil
		}
	}
}

// read brings the index and the scheduler up to the run's last commit.
func (j *journal) read() (failed, fatal error) {
	l := j.leader
	if j.head != "" && j.state != vakrav1.RunState_RUN_STATE_RUNNING && j.state != vakrav1.RunState_RUN_STATE_DELETED {
		if err := l.reading.Acquire(j.ctx, 1); err != nil {
			return err, nil
		}
		defer l.reading.Release(1)
	}
	if j.state != vakrav1.RunState_RUN_STATE_DELETED {
		if failed, fatal = j.adopt(); failed != nil || fatal != nil {
			return failed, fatal
		}
	}
	if j.state == vakrav1.RunState_RUN_STATE_DELETED {
		return j.purge()
	}
	if err := l.index.CatchUp(j.ctx, l.archive, j.run, j.head); err != nil {
		return err, nil
	}
	return j.resume(), nil
}

// adopt moves the head to the archive's newest batch, if etcd is behind: it was
// lost or restored from a backup, or a leader died between the two steps.
func (j *journal) adopt() (failed, fatal error) {
	l := j.leader
	key, newest, err := l.archive.Newest(j.ctx, j.run, archive.Sequence(j.head))
	if key != "" && newest.GetState() != vakrav1.RunState_RUN_STATE_DELETED {
		err = l.index.CatchUp(j.ctx, l.archive, j.run, key)
	}
	if errors.Is(err, archive.ErrUnreadable) && j.head != "" && j.strayOnly() {
		l.log.Warn("ignoring a batch that was never committed", "run", j.run, "error", err)
		return nil, nil
	}
	if key == "" || err != nil {
		return err, nil
	}
	l.log.Info("going on from the archive's newest batch", "run", j.run, "batch", key)
	// A batch of our own on top settles it, whatever else turns up with that number.
	seal, head := &vakrav1.Batch{State: cmp.Or(newest.GetState(), j.state, vakrav1.RunState_RUN_STATE_PAUSED)}, j.head
	j.head = key
	if failed, fatal = j.append(seal); failed != nil {
		j.head = head
		return failed, nil
	}
	l.view(func(*schedule.Scheduler) { j.state = seal.GetState() })
	return nil, fatal
}

// strayOnly reports whether just one batch lies beyond the head. A leader that was
// deposed can leave one; a line of them is history that must not be dropped.
func (j *journal) strayOnly() bool {
	keys, err := j.leader.archive.Keys(j.ctx, j.run, archive.Sequence(j.head))
	return err == nil && len(keys) == 1
}

// resume gives the scheduler the run as the index has it.
func (j *journal) resume() error {
	l := j.leader
	spec, err := l.index.Spec(j.run)
	spent, spendErr := l.index.Spend(j.run)
	archived, holes, holesErr := l.index.Stopped(j.run)
	if err = errors.Join(err, spendErr, holesErr); err != nil {
		return err
	}
	l.update(func(s *schedule.Scheduler) {
		if j.open = j.head == ""; j.open {
			return
		}
		if err = l.load(spec); err != nil {
			s.Remove(j.run)
			return
		}
		j.open = true
		j.ledger.add(&vakrav1.Batch{Spend: spent})
		s.Restore(j.run, holes)
		switch {
		case j.state == vakrav1.RunState_RUN_STATE_CANCELLED:
			s.Cancel(j.run)
		case j.state == vakrav1.RunState_RUN_STATE_FINISHED && archived != j.state:
			s.GiveUp(j.run, "the run ended without it") // and the archive was not told why
		}
		s.SetPaused(j.run, l.hold || j.state == vakrav1.RunState_RUN_STATE_PAUSED)
	})
	return err
}

// load gives the scheduler a run and all that is committed of it. The caller holds l.mu.
func (l *leader) load(spec *vakrav1.RunSpec) error {
	l.scheduler.Load(spec)
	judge := spec.GetJudge().GetName()
	if err := l.index.Results(spec.GetName(), l.scheduler.Played); err != nil {
		return err
	}
	if spec.GetAgainst() != nil { // no other run needs strict, which takes longer to read
		return l.index.WholeVerdicts(spec.GetName(), judge, func(v *vakrav1.Verdict) {
			l.scheduler.Judged(v.GetKey(), judge, v.GetScore(), v.GetStrict())
		})
	}
	return l.index.Verdicts(spec.GetName(), judge, func(key *vakrav1.EpisodeKey, passed bool) {
		l.scheduler.Judged(key, judge, passed, false)
	})
}
