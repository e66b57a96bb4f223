package coordinator

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The least time between two statuses, and the most, by which a watcher can tell a quiet run from a stopped leader.
const watchInterval, watchRepeat = 50 * time.Millisecond, 3 * time.Second

// snapshot is a run at one moment. It is empty once the run is deleted.
type snapshot struct {
	spec     *vakrav1.RunSpec
	status   *vakrav1.RunStatus
	settling bool // work is under way that even a stop lets finish
	saved    bool // its state is committed
}

func (s snapshot) stopped() bool { return s.status.GetState() != vakrav1.RunState_RUN_STATE_RUNNING }

// snapshot needs the leader's lock.
func (j *journal) snapshot() snapshot {
	if !j.holds("") {
		return snapshot{}
	}
	s := j.leader.scheduler
	status := s.Status(j.run)
	status.Waiting = cmp.Or(j.trouble, status.GetWaiting())
	j.ledger.fill(status)
	j.pace.fill(status, present())
	return snapshot{s.Spec(j.run), status, s.Settling(j.run), status.GetState() == j.state}
}

// confirm must come before a snapshot is shown. Once a user has heard that a run
// has stopped, no later leader may spend on it.
func (j *journal) confirm(ctx context.Context, now snapshot) error {
	switch {
	case now.spec == nil:
		return errNoRun(j.run)
	case now.stopped() && !now.saved:
		return j.commit(ctx, nil)
	}
	return nil
}

func (l *leader) get(ctx context.Context, run string) (j *journal, now snapshot, err error) {
	if j, err = l.journalOfRun(ctx, run); err != nil {
		return nil, now, err
	}
	l.view(func(*schedule.Scheduler) { now = j.snapshot() })
	return j, now, j.confirm(ctx, now)
}

// list waits a while for runs to be read, and then says which are not.
func (l *leader) list(ctx context.Context) ([]*vakrav1.RunListing, error) {
	patience, cancel := context.WithTimeout(ctx, openWait)
	defer cancel()
	_ = l.await(patience, func(*schedule.Scheduler) bool { return l.allRead() })
	var runs []*vakrav1.RunListing
	snapshots := map[*journal]snapshot{}
	l.view(func(*schedule.Scheduler) {
		for name, j := range l.journals {
			switch now := j.snapshot(); {
			case now.spec != nil:
				snapshots[j] = now
				runs = append(runs, &vakrav1.RunListing{
					Name: name, Suite: now.spec.GetSuite(), Created: runspec.Created(now.spec), Status: now.status,
					Tags: runspec.Tags(now.spec), Id: now.spec.GetId(), Judge: now.spec.GetJudge().GetName(),
				})
			case j.open, j.state == vakrav1.RunState_RUN_STATE_DELETED:
			case j.closed != nil:
				runs = append(runs, &vakrav1.RunListing{Name: name, Unreadable: j.closed.Error()})
			default:
				runs = append(runs, &vakrav1.RunListing{Name: name, Unreadable: "the leader is still reading it from the archive"})
			}
		}
	})
	for j, now := range snapshots {
		if err := j.confirm(ctx, now); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(runs, func(a, b *vakrav1.RunListing) int {
		return cmp.Or(a.GetCreated().AsTime().Compare(b.GetCreated().AsTime()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return runs, l.interrupted(ctx)
}

func (l *leader) watch(run string, stream vakrav1.RunService_WatchRunServer) error {
	ctx := stream.Context()
	j, err := l.journalOfRun(ctx, run)
	if err != nil {
		return err
	}
	for last := (snapshot{}); ; {
		var now snapshot
		repeat := time.Now().Add(watchRepeat)
		err := l.await(ctx, func(*schedule.Scheduler) bool {
			now = j.snapshot()
			return !proto.Equal(now.status, last.status) || now.stopped() && !now.settling || time.Now().After(repeat)
		})
		if err == nil {
			err = j.confirm(ctx, now)
		}
		if err == nil {
			err = stream.Send(&vakrav1.WatchRunResponse{Status: now.status})
		}
		if last = now; err != nil || now.stopped() && !now.settling {
			return err
		}
		if err := await.Sleep(ctx, watchInterval); err != nil {
			return err
		}
	}
}

func (l *leader) export(run string, stream vakrav1.RunService_ExportRunServer) error {
	j, now, err := l.get(stream.Context(), run)
	if err != nil {
		return err
	}
	if err := stream.Send(&vakrav1.ExportRunResponse{Item: &vakrav1.ExportRunResponse_Spec{Spec: now.spec}, Status: now.status}); err != nil {
		return err
	}
	listed := map[string]bool{"": true}
	for agent := range now.spec.GetAgents() {
		var outlines []*vakrav1.EpisodeRecord
		l.view(func(s *schedule.Scheduler) {
			if j.holds("") {
				outlines = s.Records(run, agent)
			}
		})
		for _, outline := range outlines {
			if outline.GetKey().GetEpoch() > now.spec.GetEpochs() {
				continue // the run was extended during the export
			}
			record, err := l.index.Record(outline.GetKey(), now.spec.GetJudge().GetName())
			if err != nil {
				return errStorage(err)
			}
			record.Hole, record.HoleCause = outline.GetHole(), outline.GetHoleCause()
			reply := &vakrav1.ExportRunResponse{Item: &vakrav1.ExportRunResponse_Episode{Episode: record}}
			if digest := record.GetResult().GetToolList(); !listed[digest] {
				listed[digest], reply.ToolList = true, l.toolList(stream.Context(), digest)
			}
			if err := stream.Send(reply); err != nil {
				return err
			}
		}
	}
	// After a deletion or the term's end, the index may have changed under the export.
	if j.ctx.Err() != nil {
		return cmp.Or(l.interrupted(stream.Context()), errDeleting(run))
	}
	return nil
}
