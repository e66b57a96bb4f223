package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/download"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// repair is a finished run, as far as repairing it needs.
type repair struct {
	shown   string
	summary *results.Summary
	origin  origin
	// agents are those of it that can be repaired and were asked for, and failures
	// their failed episodes, in the run's order.
	agents   []*vakrav1.AgentSpec
	failures []failure
}

// failure is a failed episode, with the steps that it would be given.
type failure struct {
	*vakrav1.RepairedEpisode
	// given are those steps as the run replayed them, without arguments or responses.
	given []results.Call
}

// forRepair reports whether a flag was given for the repair. A file that does not
// itself ask for one is taken to be the repaired run's own, whose manifest says
// better what that run did.
func (o *Options) forRepair(flag string) bool {
	_, fileRepairs := o.config.places["repair"]
	return o.config.typed[flag] || fileRepairs && o.config.given(flag)
}

func (o *Options) checkRepair() error {
	if o.Repair == "" {
		return nil
	}
	for _, flag := range []string{"epochs", "design", "tool-faults"} {
		if o.forRepair(flag) {
			return o.config.blame(flag, fmt.Errorf("--%s cannot go with --repair, which plays each failed episode once more, as the same agent; leave it out", flag))
		}
	}
	if inBucket(o.Repair) && CheckOut(o.Repair) != nil {
		return o.config.blame("repair", errors.New("--repair takes a run's output folder, or s3://BUCKET/PREFIX"))
	}
	if o.forRepair("out") && o.Out != "" && sameFolder(o.Out, strings.TrimRight(o.Repair, "/")) {
		return o.config.blame("out", errors.New("--out is the folder that --repair reads; a repair is a run of its own, so give it another"))
	}
	return nil
}

// openRepair reads the run that --repair names, and gives o its settings.
func (o *Options) openRepair(ctx context.Context, display *console.Display) (err error) {
	f, err := newFolder(ctx, o.Repair, identity{})
	if err != nil {
		return err
	}
	fetched, err := download.Open(ctx, o.Repair)
	if err != nil {
		return fmt.Errorf("--repair: %w", err)
	}
	defer fetched.Close(&err)
	r := &repair{shown: f.shown, origin: f.readOrigin(ctx)}
	r.summary, err = results.ReadSummary(fetched.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("--repair: %w; give the --out folder of a run that has ended", err)
	case err != nil:
		return fmt.Errorf("--repair: %w", err)
	case r.summary.Repair != nil:
		return fmt.Errorf("%s is itself a repair, of run %s; give that run's folder to --repair, or this one to --out to resume it", r.shown, r.summary.Repair.Run)
	}
	if err := o.adopt(r, display.Warn); err != nil {
		return err
	}
	if err := r.readFailures(fetched.Path); err != nil {
		return fmt.Errorf("--repair: %w; to write it again, repeat that run's command", err)
	}
	if !r.summary.Complete() {
		display.Warn(r.shown + " has holes, and only episodes that were scored can be repaired")
	}
	o.repair = r
	return nil
}

func (r *repair) readFailures(dir string) error {
	for e, err := range results.Episodes(dir) {
		if err != nil {
			return err
		}
		asked := slices.ContainsFunc(r.agents, func(a *vakrav1.AgentSpec) bool { return a.GetName() == e.Agent })
		if asked && e.Strict != nil && *e.Strict == 0 && e.Gold != nil && e.Failure != nil {
			r.failures = append(r.failures, failureOf(e))
		}
	}
	return nil
}

// failureOf gives an episode that missed none of gold's steps all of them.
func failureOf(e *results.Episode) failure {
	steps := e.Gold.Steps
	f := failure{RepairedEpisode: &vakrav1.RepairedEpisode{
		Key:     &vakrav1.EpisodeKey{Agent: e.Agent, Capability: e.Capability, Domain: e.Domain, Task: e.Task, Epoch: e.Epoch},
		Failure: *e.Failure, GoldSteps: int32(len(steps)),
	}}
	if at := e.FailureStep; at != nil && *at >= 1 && *at <= len(steps) {
		f.FailureStep, steps = int32(*at), steps[:*at]
	}
	f.GivenSteps = int32(len(steps))
	for _, step := range steps {
		f.given = append(f.given, results.Call{Name: step.Name, OK: step.OK})
	}
	return f
}
