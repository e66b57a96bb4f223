package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// readFailures finds the tasks of FailedIn that have an episode with strict 0, and returns
// that run's name. Neither a hole nor a failure under injected faults counts.
func (s *Selection) readFailures(ctx context.Context, warn func(string)) (run string, err error) {
	s.failed = map[results.Task]bool{}
	counts := func(agent string, experiment *string) bool {
		return experiment == nil && (s.FailedAgent == "" || s.FailedAgent == agent)
	}
	summary, err := readRun(ctx, s.FailedIn, func(e *results.Episode) {
		if counts(e.Agent, e.Experiment) && e.Strict != nil && *e.Strict == 0 {
			s.failed[e.TaskKey()] = true
		}
	})
	if err != nil {
		return "", fmt.Errorf("--failed-in: %w", err)
	}
	var names []string
	holes := false
	for _, agent := range summary.Agents {
		if agent.Experiment == nil {
			names = append(names, agent.Agent)
		}
		holes = holes || counts(agent.Agent, agent.Experiment) && !agent.Overall.Complete
	}
	if holes {
		warn(s.FailedIn + " has holes, which are not failures, so a task that has only those is not played")
	}
	switch {
	case summary.Repair != nil:
		return "", fmt.Errorf("--failed-in: %s is a repair, whose agents were given gold's steps; give the folder of run %s", s.FailedIn, summary.Repair.Run)
	case s.FailedAgent != "" && !slices.Contains(names, s.FailedAgent):
		return "", fmt.Errorf("--failed-agent: %s has no %q; %s", s.FailedIn, s.FailedAgent, nearest.Hint(s.FailedAgent, names))
	case len(s.failed) == 0:
		return "", fmt.Errorf("--failed-in: %s has no task that %s failed, so there is nothing to play", s.FailedIn, cmp.Or(s.FailedAgent, "an agent"))
	}
	return cmp.Or(summary.Manifest.Run, "with no name"), nil
}
