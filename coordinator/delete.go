package coordinator

import (
	"context"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// deleteRun removes a run that is not running, even one that cannot be read.
//
// It first commits a batch that marks the run as deleted. Whichever leader finds
// that, in etcd or in the archive alone, removes the rest, so a run is never left
// with part of its results.
func (l *leader) deleteRun(ctx context.Context, run string) error {
	if err := l.checkOwner(ctx); err != nil {
		return err
	}
	successor, err := l.markDeleted(ctx, run)
	if err != nil {
		return err
	}
	var failure error
	err = l.await(ctx, func(*schedule.Scheduler) bool {
		if successor.closed != nil {
			failure = errStorage(fmt.Errorf("run %s is deleted, but its files are not yet: %w", run, successor.closed))
		}
		return l.journals[run] != successor || failure != nil
	})
	if err != nil {
		return err
	}
	return failure
}

// markDeleted returns the journal that does the removing.
func (l *leader) markDeleted(ctx context.Context, run string) (successor *journal, err error) {
	l.submitting.Lock()
	defer l.submitting.Unlock()
	j, err := l.opened(ctx, run)
	l.update(func(s *schedule.Scheduler) {
		switch {
		case j != nil && j.unreadable():
			err = nil
		case err != nil:
		case j == nil || !j.holds(""):
			err = errNoRun(run)
		case s.State(run) == vakrav1.RunState_RUN_STATE_RUNNING:
			err = errRefused(fmt.Errorf("run %s is running; end it first with: vakra runs cancel %[1]s", run))
		}
	})
	if err != nil {
		return nil, err
	}
	j.stop()
	<-j.done
	// The mark must outnumber every batch, even in a history that is broken.
	head := &vakrav1.RunHead{Batch: j.head, State: j.state}
	keys, refused := l.archive.Keys(l.ctx, run, archive.Sequence(j.head))
	if refused != nil {
		refused = errNotCommitted(refused)
	} else {
		j.head = slices.Max(append(keys, j.head))
		refused, err = j.append(&vakrav1.Batch{State: vakrav1.RunState_RUN_STATE_DELETED})
	}
	if err != nil {
		l.end(err)
		return nil, errNotLeading
	}
	if refused == nil {
		l.log.Info("run deleted", "run", run)
		head = &vakrav1.RunHead{Batch: j.head, State: vakrav1.RunState_RUN_STATE_DELETED}
	}
	l.update(func(s *schedule.Scheduler) {
		s.Remove(run)
		l.keep(run, head)
		successor = l.journals[run]
	})
	return successor, refused
}

// purge removes all of a run that is marked as deleted, and at last its journal.
func (j *journal) purge() (failed, fatal error) {
	l := j.leader
	keys, err := l.archive.Keys(j.ctx, j.run, 0)
	if err != nil {
		return err, nil
	}
	// A leader that was frozen since its election could have listed a new run of
	// this name. The fenced write shows that it still led after the listing.
	if err := l.term.MoveHead(l.ctx, j.run, j.head, vakrav1.RunState_RUN_STATE_DELETED); err != nil {
		return nil, err
	}
	if err := l.archive.DeleteBatches(j.ctx, keys); err != nil {
		return err, nil
	}
	if err := l.index.Drop(j.run); err != nil {
		return err, nil
	}
	if err := l.term.RemoveHead(l.ctx, j.run); err != nil {
		return nil, err
	}
	j.stop()
	l.update(func(*schedule.Scheduler) { delete(l.journals, j.run) })
	return nil, nil
}
