package sweep

import (
	"context"
	"errors"
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/console"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Pause stops new episodes of a run from starting.
func (r Runs) Pause(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error { return v.pause(ctx, v.name) })
}

// Resume lets a paused run go on.
func (r Runs) Resume(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error {
		return v.ask(ctx, "resume the run", func() error {
			_, err := v.runs.ResumeRun(ctx, &vakrav1.ResumeRunRequest{Run: v.name})
			return err
		})
	})
}

// Cancel ends a run, and keeps its results.
func (r Runs) Cancel(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error {
		return v.ask(ctx, "cancel the run", func() error {
			_, err := v.runs.CancelRun(ctx, &vakrav1.CancelRunRequest{Run: v.name})
			return err
		})
	})
}

// Retry reopens a run's holes.
func (r Runs) Retry(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error {
		return v.ask(ctx, "try the models and take the run", func() error {
			reply, err := v.runs.RetryRun(ctx, &vakrav1.RetryRunRequest{Run: v.name})
			for _, warning := range reply.GetWarnings() {
				v.display.Warn(warning)
			}
			return err
		})
	})
}

// control makes a change, and says where the run then stands: a run that has
// ended, for one, is not paused by being asked to.
func (r Runs) control(ctx context.Context, typed string, change func(context.Context, *visit) error) error {
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		if v.idle != nil {
			return v.errIdle()
		}
		if err := change(ctx, v); err != nil {
			return err
		}
		run, err := v.get(ctx, v.name)
		if v.display.Close(); errors.Is(err, errNoAnswer) && v.embedded {
			return nil // its command has ended, as one does when it is cancelled
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintln(r.Results, console.Headline(v.name, run.GetStatus()))
		return err
	})
}

// Delete removes a run from its cluster for good, if confirm returns nil for the
// question that it is given.
func (r Runs) Delete(ctx context.Context, typed string, confirm func(ctx context.Context, question string) error) error {
	if t, err := findTarget(ctx, typed, r.Cluster); err == nil && t.embedded {
		return fmt.Errorf("the run in %s is on no cluster, and that folder is all there is of it; remove the folder to delete it", t.out)
	}
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		run, err := v.get(ctx, v.name)
		question := fmt.Sprintf("%s.\nDelete it and its results for good?", console.Headline(v.name, run.GetStatus()))
		switch {
		case status.Code(err) == codes.DataLoss: // deleting may be all that can be done with it
			question = fmt.Sprintf("Run %s cannot be read: %v.\nDelete it and its results for good?", v.name, err)
		case err != nil:
			return err
		case run.GetStatus().GetState() == vakrav1.RunState_RUN_STATE_RUNNING:
			return fmt.Errorf("run %s is running, and was not deleted; end it first: %s", v.name, v.command("cancel"))
		}
		if err := confirm(ctx, question); err != nil {
			return err
		}
		err = v.ask(ctx, "delete the run", func() error {
			_, err := v.runs.DeleteRun(ctx, &vakrav1.DeleteRunRequest{Run: v.name})
			return err
		})
		// A call that was repeated finds the first one's work done.
		if err != nil && status.Code(err) != codes.NotFound {
			return err
		}
		v.pruneAfterDeleting(ctx)
		v.display.Close()
		_, err = fmt.Fprintf(r.Results, "Run %s is deleted\n", v.name)
		return err
	})
}
