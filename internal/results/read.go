package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// ReadSummary reads the summary of the output folder dir.
func ReadSummary(dir string) (*Summary, error) {
	path := filepath.Join(dir, SummaryFile)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var summary Summary
	if err := json.Unmarshal(data, &summary); err != nil {
		return nil, fmt.Errorf("parse %s: %w", path, err)
	}
	if summary.Format != FormatVersion {
		return nil, fmt.Errorf("%s has format %d, and this version of vakra reads %d", path, summary.Format, FormatVersion)
	}
	for _, agent := range summary.Agents {
		if !IsFolderName(agent.Folder) {
			return nil, fmt.Errorf("%s: %q is not the name of an agent's folder", path, agent.Folder)
		}
	}
	return &summary, nil
}

// Task names a task of a run.
type Task struct {
	Capability int    `json:"capability"`
	Domain     string `json:"domain"`
	ID         string `json:"task"`
}

// TaskKey names the episode's task.
func (e *Episode) TaskKey() Task { return Task{int(e.Capability), e.Domain, e.Task} }

// Name is the task as --task takes it.
func (t Task) Name() string { return suite.TaskName(t.Capability, t.Domain, t.ID) }

// Episodes yields the lines of the output folder dir, one at a time. It ends after an error.
func Episodes(dir string) iter.Seq2[*Episode, error] {
	return func(yield func(*Episode, error) bool) {
		file, err := os.Open(filepath.Join(dir, EpisodesFile))
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		for lines, n := json.NewDecoder(file), 1; ; n++ {
			e := &Episode{}
			switch err := lines.Decode(e); {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(nil, fmt.Errorf("parse %s, line %d: %w", file.Name(), n, err))
				return
			case !yield(e, nil):
				return
			}
		}
	}
}

// FirstEpoch lists the tasks that have a line for an agent's first epoch in the
// output folder dir, and those of them that a content filter stopped.
func FirstEpoch(dir, agent string) (tasks, filtered []Task, _ error) {
	for e, err := range Episodes(dir) {
		if err != nil {
			return nil, nil, err
		}
		if e.Agent == agent && e.Epoch == 1 {
			tasks = append(tasks, e.TaskKey())
			if OrZero(e.HoleCause) == HoleFiltered {
				filtered = append(filtered, tasks[len(tasks)-1])
			}
		}
	}
	return tasks, filtered, nil
}
