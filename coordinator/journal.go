package coordinator

import (
	"cmp"
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
)

// journal is the only writer of one run. A commit has four steps:
//
//  1. write a batch to the archive, naming the one before;
//  2. move the run's head in etcd, which works only while this term lasts;
//  3. add the batch to the index;
//  4. tell the scheduler, and the callers.
//
// Step 2 is the commit. A crash before it leaves a batch that nothing leads to;
// after it, the next leader repeats step 3. Records that arrive during one commit
// share the next, so the cost per record falls as the load rises.
type journal struct {
	leader *leader
	run    string
	woken  chan struct{}
	ledger ledger

	// ctx ends with the term, or when the run is to be deleted. A commit that has
	// begun is finished all the same, and then done is closed.
	ctx  context.Context
	stop func()
	done chan struct{}

	// The leader's lock guards these.
	open    bool             // the run has been read, or is new
	closed  error            // why it could not be, at the last try
	state   vakrav1.RunState // as committed
	inEtcd  bool             // and only there: the archive refused it
	trouble string           // why the last write failed, until one works
	pace    pace

	// Only the journal's goroutine uses these.
	head string
	try  uint64

	mu      sync.Mutex
	waiting []*entry
}

// entry is one record on its way: a *RunSpec, *Result, *Verdict, *Fault or *Spend.
type entry struct {
	record proto.Message
	done   chan error
}

// holds reports whether the journal still writes a run, and with an id, that one.
// The caller holds the leader's lock.
func (j *journal) holds(id string) bool {
	spec := j.leader.scheduler.Spec(j.run)
	return j.leader.journals[j.run] == j && spec != nil && (id == "" || id == spec.GetId())
}

// commit returns once record is durable, or was found to repeat an earlier one.
// With a nil record it only makes the run's state durable.
func (j *journal) commit(ctx context.Context, record proto.Message) error {
	e := &entry{record, make(chan error, 1)}
	j.mu.Lock()
	j.waiting = append(j.waiting, e)
	j.mu.Unlock()
	j.wake()
	select {
	case err := <-e.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-j.ctx.Done():
		return cmp.Or(j.leader.interrupted(ctx), errDeleting(j.run))
	}
}

func (j *journal) wake() {
	select {
	case j.woken <- struct{}{}:
	default:
	}
}

// serve commits until the journal is stopped. An error of its own must end the term,
// because memory may then disagree with etcd.
func (j *journal) serve() error {
	for {
		select {
		case <-j.woken:
		case <-j.ctx.Done():
			return nil
		}
		entries := j.take()
		batch, err := j.gather(entries)
		if err != nil {
			return err
		}
		start := time.Now()
		refused, err := j.write(batch)
		if err != nil {
			return err
		}
		countCommit(entries, batch, refused, time.Since(start))
		if err := j.saveState(); err != nil {
			return err
		}
		for _, e := range entries {
			if e.record == nil {
				e.done <- nil // the state is in etcd, whatever the archive says
			} else {
				e.done <- refused
			}
		}
	}
}

// write commits a batch, if there is one, and acts on it. If the archive refuses it
// nothing has changed, and callers may try again; any other error is fatal to the term.
func (j *journal) write(batch *vakrav1.Batch) (refused, fatal error) {
	if batch == nil {
		return nil, nil
	}
	l := j.leader
	if batch.GetState() == vakrav1.RunState_RUN_STATE_UNSPECIFIED {
		l.view(func(*schedule.Scheduler) { batch.State = j.state })
	}
	if refused, fatal = j.append(batch); refused != nil || fatal != nil {
		return refused, fatal
	}
	if err := l.index.Apply(j.head, batch); err != nil {
		return nil, err
	}
	j.ledger.add(batch)
	var runID string
	l.view(func(s *schedule.Scheduler) { runID = s.Spec(j.run).GetId() })
	for _, result := range batch.GetResults() {
		l.keepFresh(runID, result)
	}
	l.update(func(s *schedule.Scheduler) {
		j.state = batch.GetState()
		if batch.GetSpec() != nil {
			fatal = l.load(batch.GetSpec())
			s.SetPaused(j.run, false)
		}
		for _, result := range batch.GetResults() {
			s.Played(result.GetKey())
			s.Worked(result)
		}
		for _, verdict := range batch.GetVerdicts() {
			s.Judged(verdict.GetKey(), verdict.GetJudge(), verdict.GetScore(), verdict.GetStrict())
		}
	})
	return nil, fatal
}

// append links a batch to the run's history, and commits it.
func (j *journal) append(batch *vakrav1.Batch) (refused, fatal error) {
	l := j.leader
	j.try++ // a write that failed may still have been stored
	batch.Run, batch.Previous, batch.Sequence = j.run, j.head, archive.Sequence(j.head)+1
	batch.Term, batch.Try = l.term.Number(), j.try
	key, err := l.archive.PutBatch(l.ctx, batch)
	l.update(func(*schedule.Scheduler) {
		if j.trouble = ""; err != nil {
			j.trouble = "cannot write to the archive: " + err.Error()
		}
	})
	if err != nil {
		l.log.Error("cannot write to the archive", "run", j.run, "error", err)
		return errNotCommitted(err), nil
	}
	j.head, j.try = key, 0
	return nil, l.term.MoveHead(l.ctx, j.run, key, batch.GetState())
}

// unsaved reports whether the run's state has yet to reach the archive. The caller
// holds the leader's lock.
func (j *journal) unsaved() bool {
	return j.open && j.holds("") && (j.inEtcd || j.state != j.leader.scheduler.State(j.run))
}

// saveState records that the run has stopped or goes on, and what it gave up on, so
// that the next leader does not take it up again by itself. If the archive refuses,
// etcd alone is told for now: a pause must work on a full disk.
func (j *journal) saveState() error {
	l := j.leader
	var batch *vakrav1.Batch
	var changed bool
	l.view(func(s *schedule.Scheduler) {
		if !j.unsaved() {
			return
		}
		batch = &vakrav1.Batch{State: s.State(j.run)}
		if changed = batch.State != j.state; batch.State != vakrav1.RunState_RUN_STATE_RUNNING {
			batch.Holes = s.Holes(j.run)
		}
	})
	if batch == nil {
		return nil
	}
	refused, err := j.write(batch)
	if refused != nil && changed {
		err = l.term.MoveHead(l.ctx, j.run, j.head, batch.GetState())
	}
	if err == nil {
		l.update(func(*schedule.Scheduler) { j.state, j.inEtcd = batch.GetState(), refused != nil })
	}
	return err
}
