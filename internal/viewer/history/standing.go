package history

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// whyApart is empty for an agent whose score is one of the run's selection.
func whyApart(s *results.Summary, a results.AgentSummary) string {
	switch holes := a.Overall.Coverage.Holes(); {
	case s.Repair != nil:
		return "A repair, which has no score"
	case a.Experiment != nil:
		return "An experiment with tool faults"
	case s.Manifest.Settings.FailedIn != "":
		return "Only the tasks that failed in " + s.Manifest.Settings.FailedIn
	case holes > 0:
		return "Incomplete, with " + plain.Count(holes, "hole")
	case a.Unpredicted() > 0:
		return "A submission that lacks " + plain.Count(a.Unpredicted(), "episode")
	case a.Overall.Score == nil:
		return "No task has gold, so there is no score"
	}
	return ""
}

// partOf is empty for an agent that played all of the selection.
func partOf(s *results.Summary, a results.AgentSummary) string {
	if sample := s.Manifest.Settings.Sample; sample != nil {
		return fmt.Sprintf("A sample of %d of %d tasks", sample.Tasks, sample.Of)
	}
	return ""
}

// describeTasks counts the selection, of which the run may have played a part.
func describeTasks(s *results.Summary) string {
	if len(s.Agents) == 0 {
		return ""
	}
	var capabilities []string
	for _, c := range s.Agents[0].Capabilities {
		capabilities = append(capabilities, strconv.Itoa(int(c.Capability)))
	}
	tasks := s.Agents[0].Overall.Coverage.Total / max(1, s.Manifest.Settings.Epochs)
	if sample := s.Manifest.Settings.Sample; sample != nil {
		tasks = sample.Of
	}
	return fmt.Sprintf("%s of %s %s", plain.Count(tasks, "task"), english.PluralWord(len(capabilities), "capability", ""), english.WordSeries(capabilities, "and"))
}
