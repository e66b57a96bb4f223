package history

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/stats"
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
	case a.Against != nil && a.Against.Unpaired > 0:
		return "Only the tasks that its base had scored"
	case a.StoppedEarly() && slices.ContainsFunc(a.Capabilities, func(c results.CapabilitySummary) bool { return c.Coverage.Total == 0 }):
		return "Stopped before every capability had a task"
	case a.Overall.Score == nil:
		return "No task has gold, so there is no score"
	}
	return ""
}

// partOf is empty for an agent that played all of the selection.
func partOf(s *results.Summary, a results.AgentSummary) string {
	if a.StoppedEarly() {
		shown := a.Against.Verdict + " than"
		if a.Against.Verdict == string(stats.Within) {
			shown = "within the margin of"
		}
		return fmt.Sprintf("Stopped after %d of %d tasks, as %s %s", a.Against.Counted, a.Against.Tasks, shown, a.Against.Out)
	}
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
	tasks := (s.Agents[0].Overall.Coverage.Total + s.Agents[0].Skipped()) / max(1, s.Manifest.Settings.Epochs)
	if sample := s.Manifest.Settings.Sample; sample != nil {
		tasks = sample.Of
	}
	return fmt.Sprintf("%s of %s %s", plain.Count(tasks, "task"), english.PluralWord(len(capabilities), "capability", ""), english.WordSeries(capabilities, "and"))
}
