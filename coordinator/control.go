package coordinator

import (
	"context"
	"fmt"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/score"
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

// resume lets a paused run go on. One that earlier rules judged is submitted again, to
// be judged by the current ones, and that reopens its holes.
func (l *leader) resume(ctx context.Context, run string) error {
	_, now, err := l.get(ctx, run)
	if err != nil {
		return err
	}
	if hasEnded(now.status.GetState()) || !score.Outdated(now.spec.GetJudge().GetName()) {
		return l.control(ctx, run, resumeRun)
	}
	_, err = l.submit(ctx, runspec.WithCurrentRules(now.spec), nil, true)
	return err
}

func hasEnded(state vakrav1.RunState) bool {
	return state == vakrav1.RunState_RUN_STATE_FINISHED || state == vakrav1.RunState_RUN_STATE_CANCELLED
}

func resumeRun(s *schedule.Scheduler, run string) error {
	if hasEnded(s.State(run)) {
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
	spec := runspec.WithCurrentRules(now.spec)
	spec.JudgeOnly = false
	return l.submit(ctx, spec, nil, true)
}
