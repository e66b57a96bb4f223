package coordinator

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// control changes a run's state, and returns once the change is durable.
func (l *leader) control(ctx context.Context, run string, change func(*schedule.Scheduler, string) error) error {
	// A submission that its user has just interrupted may still be committing. It
	// goes first, or it would start the run after a pause.
	l.submitting.Lock()
	defer l.submitting.Unlock()
	j, err := l.journalOfRun(ctx, run)
	if err != nil {
		return err
	}
	l.update(func(s *schedule.Scheduler) { err = change(s, run) })
	if err != nil {
		return err
	}
	return j.commit(ctx, nil)
}

func pauseRun(s *schedule.Scheduler, run string) error {
	s.SetPaused(run, true)
	return nil
}

func resumeRun(s *schedule.Scheduler, run string) error {
	if state := s.State(run); state == vakrav1.RunState_RUN_STATE_FINISHED || state == vakrav1.RunState_RUN_STATE_CANCELLED {
		return errRefused(fmt.Errorf("run %s has ended; to play its holes, if it has any: vakra runs retry %[1]s", run))
	}
	s.SetPaused(run, false)
	return nil
}

func cancelRun(s *schedule.Scheduler, run string) error {
	if s.State(run) != vakrav1.RunState_RUN_STATE_FINISHED {
		s.Cancel(run)
	}
	return nil
}

// retry reopens a run's holes, those that judging alone left among them.
func (l *leader) retry(ctx context.Context, run string) (warnings []string, err error) {
	_, now, err := l.get(ctx, run)
	if err != nil {
		return nil, err
	}
	spec := proto.CloneOf(now.spec)
	spec.JudgeOnly = false
	return l.submit(ctx, spec, nil, true)
}
