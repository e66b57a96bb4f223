package runclient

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
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error { return v.Pause(ctx, v.Name) })
}

// Resume lets a paused run go on.
func (r Runs) Resume(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error {
		_, err := call(ctx, v.Client, "resume the run", v.runs.ResumeRun, &vakrav1.ResumeRunRequest{Run: v.Name})
		return explainRules(err)
	})
}

// Cancel ends a run, and keeps its results.
func (r Runs) Cancel(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error {
		_, err := call(ctx, v.Client, "cancel the run", v.runs.CancelRun, &vakrav1.CancelRunRequest{Run: v.Name})
		return err
	})
}

// Retry reopens a run's holes.
func (r Runs) Retry(ctx context.Context, typed string) error {
	return r.control(ctx, typed, func(ctx context.Context, v *visit) error {
		reply, err := call(ctx, v.Client, tryModels, v.runs.RetryRun, &vakrav1.RetryRunRequest{Run: v.Name})
		for _, warning := range reply.GetWarnings() {
			v.Display.Warn(warning)
		}
		return explainRules(err)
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
		run, err := v.Get(ctx, v.Name)
		if v.Display.Close(); errors.Is(err, ErrNoAnswer) && v.Embedded {
			return nil // its command has ended, as one does when it is cancelled
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintln(r.Results, console.Headline(v.Name, run.GetStatus()))
		return err
	})
}

// Delete removes a run from its cluster for good, if confirm returns nil for the
// question that it is given.
func (r Runs) Delete(ctx context.Context, typed string, confirm func(ctx context.Context, question string) error) error {
	if t, err := FindTarget(ctx, typed, r.Cluster); err == nil && t.Embedded {
		return fmt.Errorf("the run in %s is on no cluster, and that folder is all there is of it; remove the folder to delete it", t.Out)
	}
	return r.visit(ctx, typed, func(ctx context.Context, v *visit) error {
		run, err := v.Get(ctx, v.Name)
		question := fmt.Sprintf("%s.\nDelete it and its results for good?", console.Headline(v.Name, run.GetStatus()))
		switch {
		case status.Code(err) == codes.DataLoss: // deleting may be all that can be done with it
			question = fmt.Sprintf("Run %s cannot be read: %v.\nDelete it and its results for good?", v.Name, err)
		case err != nil:
			return err
		case run.GetStatus().GetState() == vakrav1.RunState_RUN_STATE_RUNNING:
			return fmt.Errorf("run %s is running, and was not deleted; end it first: %s", v.Name, v.command("cancel"))
		}
		if err := confirm(ctx, question); err != nil {
			return err
		}
		_, err = call(ctx, v.Client, "delete the run", v.runs.DeleteRun, &vakrav1.DeleteRunRequest{Run: v.Name})
		// A call that was repeated finds the first one's work done.
		if err != nil && status.Code(err) != codes.NotFound {
			return err
		}
		v.pruneAfterDeleting(ctx)
		v.Display.Close()
		_, err = fmt.Fprintf(r.Results, "Run %s is deleted\n", v.Name)
		return err
	})
}
