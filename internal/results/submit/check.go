package submit

import (
	"fmt"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
)

// refusals gives every cause at once, since each may cost a run to mend.
func refusals(summary *results.Summary, agent results.AgentSummary) []string {
	for _, settings := range summary.Manifest.Settings.Agents {
		if settings.GetName() == agent.Agent && settings.GetGold() != nil {
			return []string{"It is the gold baseline, which replays the answers. Run a --model, and package that."}
		}
	}
	if agent.Experiment != nil {
		return []string{"It was played with tool faults. Package the same agent without them, which the run also has."}
	}
	var causes []string
	if n := agent.Skipped(); n > 0 {
		causes = append(causes, fmt.Sprintf("--against left %d of its episodes unplayed. Repeat the run's command without that flag: it plays only those.", n))
	}
	if !agent.Overall.Complete && !agent.OnlyFiltered() {
		cause := "It has holes. " + console.CountHoles(agent) + " Mend the cause, and repeat the run's command with the same --out: it retries only those."
		if agent.Overall.HoleCauses[results.HoleFiltered] > 0 {
			cause += " Only those of a content filter may stay."
		}
		for _, r := range agent.HoleReasons {
			cause += fmt.Sprintf("\n    %d x %s", r.Count, r.Reason)
		}
		causes = append(causes, cause)
	}
	if unfit := summary.UnfitRetriever; unfit != nil {
		causes = append(causes, *unfit+" That is a new run, with a new --out.")
	}
	return causes
}

// checkEpisodes sees that the files have each episode of the first epoch once, and no other.
func checkEpisodes(out string, agent results.AgentSummary, epochs int, tasks []results.Task, files []upstream.SubmittedFile) error {
	if total := agent.Overall.Coverage.Total; len(tasks) == 0 || len(tasks)*epochs != total {
		return fmt.Errorf("%s has %d episodes in the first epoch of %s, but its summary counts %d in %d", out, len(tasks), agent.Agent, total, epochs)
	}
	submitted := map[results.Task]bool{}
	for _, task := range tasks {
		submitted[task] = false
	}
	dir := submissionDir(out, agent)
	for _, file := range files {
		for _, id := range file.Tasks {
			task := results.Task{Capability: file.Capability, Domain: file.Domain, ID: id}
			switch seen, known := submitted[task]; {
			case !known:
				return fmt.Errorf("%s has task %q, which the run does not", filepath.Join(dir, file.Name), id)
			case seen:
				return fmt.Errorf("%s has task %q twice", filepath.Join(dir, file.Name), id)
			}
			submitted[task] = true
		}
	}
	for _, task := range tasks {
		if !submitted[task] {
			return fmt.Errorf("%s lacks task %q of %s in capability %d", dir, task.ID, task.Domain, task.Capability)
		}
	}
	return nil
}

func submissionDir(out string, agent results.AgentSummary) string {
	return filepath.Join(out, results.SubmissionDir, agent.Folder)
}
