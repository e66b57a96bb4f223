package plan

import (
	"context"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Failed is a finished run, as far as repairing it needs.
type Failed struct {
	shown    string
	summary  *results.Summary
	failures []failure // in the run's order
}

// failure is a failed episode, with the steps that it would be given.
type failure struct {
	*vakrav1.RepairedEpisode
	// given are those steps as the run replayed them, without arguments or responses.
	given []results.Call
}

// ReadFailed reads the output folder that --repair names.
func ReadFailed(ctx context.Context, out string, warn func(string)) (r *Failed, err error) {
	r = &Failed{shown: out}
	r.summary, err = readRun(ctx, out, func(e *results.Episode) {
		if e.Strict != nil && *e.Strict == 0 && e.Gold != nil && e.Failure != nil {
			r.failures = append(r.failures, failureOf(e))
		}
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("--repair: %w", err)
	case r.summary.Repair != nil:
		return nil, fmt.Errorf("%s is itself a repair, of run %s; give that run's folder to --repair, or this one to --out to resume it", out, r.summary.Repair.Run)
	case !r.summary.Complete():
		warn(out + " has holes, and only episodes that were scored can be repaired")
	}
	return r, nil
}

// Manifest is the run's.
func (r *Failed) Manifest() results.Manifest { return r.summary.Manifest }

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
