package compare

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unique"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
)

// folder is an output folder, with counts for the agents that are wanted.
type folder struct {
	// dir is the folder as the user knows it, and path where it is on disk.
	dir, path string
	summary   *results.Summary
	// tasks are those with a score, in the order of the file.
	tasks   []task
	index   map[results.Task]int // into tasks
	tallies map[string][][]tally // by agent and metric, then as in tasks, though it may end sooner
}

type task struct {
	results.Task
	// weight is as on the leaderboard, and standsFor is 1 outside a sample.
	weight, standsFor float64
}

// tally counts a task's epochs.
type tally struct {
	passed, scored int32
	// failure is that of the first epoch that failed, or the zero handle.
	failure unique.Handle[string]
}

func openFolder(dir, path string) (*folder, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; give the --out folder of a run", dir)
	}
	summary, err := results.ReadSummary(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; give the --out folder of a run", err)
	case err != nil:
		return nil, err
	case summary.Repair != nil:
		return nil, errRepair(dir)
	case len(summary.Agents) == 0:
		return nil, fmt.Errorf("the summary.json of %s has no agents; export the run again", dir)
	}
	return &folder{dir: dir, path: path, summary: summary, index: map[results.Task]int{}, tallies: map[string][][]tally{}}, nil
}

func errRepair(dir string) error {
	return fmt.Errorf("%s holds repaired episodes, which were given gold's steps and so have no score to compare; give the folder of the run that was repaired", dir)
}

func (f *folder) want(agent *results.AgentSummary) {
	f.tallies[agent.Agent] = make([][]tally, len(runspec.Metrics))
}

func (f *folder) read(ctx context.Context) error {
	file := filepath.Join(f.path, results.EpisodesFile)
	line, scored := 0, map[string]int{}
	for e, err := range results.Episodes(f.path) {
		if err != nil {
			return fmt.Errorf("%w; export the run again", err)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		line++
		if e.Repair != nil || e.Experiment != nil && *e.Experiment == results.RepairExperiment {
			return errRepair(f.dir)
		}
		if _, wanted := f.tallies[e.Agent]; !wanted || e.Score == nil {
			continue
		}
		for metric, name := range runspec.Metrics {
			point := e.Score
			if name == strictMetric {
				point = e.Strict
			}
			if point == nil || *point != 0 && *point != 1 || e.Weight < 1 {
				return fmt.Errorf("%s, line %d: score and strict must be 0 or 1, and weight positive; export the run again", file, line)
			}
			f.count(e, metric, *point)
		}
		scored[e.Agent]++
	}
	// A file cut at the end of a line would otherwise pass for a smaller run.
	for _, agent := range f.summary.Agents {
		if _, wanted := f.tallies[agent.Agent]; wanted && scored[agent.Agent] != agent.Overall.Coverage.Scored {
			return fmt.Errorf("%s has %d scored episodes of %s, and summary.json counts %d; export the run again",
				file, scored[agent.Agent], agent.Agent, agent.Overall.Coverage.Scored)
		}
	}
	return nil
}

func (f *folder) count(e *results.Episode, metric, point int) {
	key := e.TaskKey()
	i, ok := f.index[key]
	if !ok {
		i = len(f.tasks)
		standsFor := max(1, e.StandsFor)
		f.index[key], f.tasks = i, append(f.tasks, task{key, e.Weight / standsFor, standsFor})
	}
	tallies := f.tallies[e.Agent][metric]
	if len(tallies) <= i {
		tallies = append(tallies, make([]tally, i+1-len(tallies))...)
		f.tallies[e.Agent][metric] = tallies
	}
	t := &tallies[i]
	if point == 0 && t.passed == t.scored && e.Failure != nil {
		t.failure = unique.Make(*e.Failure)
	}
	t.scored++
	t.passed += int32(point)
}

// outcome is zero for a task that the agent has no score for.
func (f *folder) outcome(agent string, metric int, key results.Task) Outcome {
	i, ok := f.index[key]
	if !ok || i >= len(f.tallies[agent][metric]) {
		return Outcome{}
	}
	t := f.tallies[agent][metric][i]
	o := Outcome{Passed: int(t.passed), Scored: int(t.scored)}
	if t.failure != (unique.Handle[string]{}) {
		o.Failure = new(t.failure.Value())
	}
	return o
}

func (f *folder) scoredTasks(agent string) (n int) {
	for _, t := range f.tallies[agent][0] {
		if t.scored > 0 {
			n++
		}
	}
	return n
}
