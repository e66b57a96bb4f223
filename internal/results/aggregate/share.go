package aggregate

import (
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

// shareTally gathers a [results.Share]. A task's episodes must come one after another.
type shareTally struct {
	results.Share
	tasks []stats.Task // Value counts passes, each for as many tasks as it stands for
	last  int
}

func (t *shareTally) add(task int, domain string, standsFor float64, strict int) {
	if len(t.tasks) == 0 || t.last != task {
		// All are of one capability here, so that the rate is the plain share.
		t.tasks, t.last = append(t.tasks, stats.Task{Domain: domain}), task
	}
	current := &t.tasks[len(t.tasks)-1]
	current.Weight, current.Value = current.Weight+standsFor, current.Value+standsFor*float64(strict)
	t.Episodes, t.Passed = t.Episodes+1, t.Passed+strict
}

func (t *shareTally) share() results.Share {
	if t.Episodes == 0 {
		return results.Share{}
	}
	means := make([]stats.Task, len(t.tasks))
	for i, task := range t.tasks {
		task.Value /= task.Weight
		means[i] = task
	}
	return results.Share{Episodes: t.Episodes, Passed: t.Passed, Rate: estimateOf(means)}
}
