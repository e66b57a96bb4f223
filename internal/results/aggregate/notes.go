package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// leaderboardJudge is the model behind VAKRA's leaderboard. Providers put
// their own prefixes and separators in its name, as in ollama/gpt-oss:120b.
const leaderboardJudge = "gpt-oss-120b"

// warnings are what the episodes said of their models' servers, each text once.
type warnings []string

// mostWarnings bounds the notes, since a remote agent can send any text.
const mostWarnings = 50

func (w *warnings) add(texts []string) {
	for _, text := range texts {
		if text = plain.Brief(text, 1000); len(*w) < mostWarnings && !slices.Contains(*w, text) {
			*w = append(*w, text)
		}
	}
}

// annotate adds what a reader must know before quoting a figure.
func annotate(s *results.Summary, p *plan, seen warnings) {
	differences := leaderboardDifferences(s, p.capabilities())
	s.Comparable = len(differences) == 0
	s.Notes = append(experimentNotes(s), againstNotes(s)...)
	note := func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }

	settings := s.Manifest.Settings
	if settings.FailedIn != "" {
		note("These are no scores of the suite: only tasks that failed in run %s were played. They are the hard ones, and some pass by chance alone when played again.", settings.FailedIn)
	}
	if sample := settings.Sample; sample != nil {
		note("The sample of %d (seed %d) is weighted to estimate the scores of all %d tasks. Counts and costs are its own.", sample.Tasks, sample.Seed, sample.Of)
	}
	if len(settings.ExcludedDomains) > 0 {
		note("Excluded, and in no figure: %s, %s.", plain.Count(len(settings.ExcludedDomains), "domain"), strings.Join(settings.ExcludedDomains, ", "))
	}
	switch without := p.tasksWithoutGold(); {
	case without == len(p.tasks):
		note("No scores: the tasks have no gold. The episodes are recorded, and submission/ holds them in the leaderboard's format.")
	case without > 0:
		note("No gold for %d of %d tasks: they are played but not scored.", without, len(p.tasks))
	}
	if s.LeftOut = leftOutTasks(p.leftOut); len(s.LeftOut) > 0 {
		note("Left out, and in no figure: %s.", results.DescribeLeftOut(p.leftOut))
	}
	if len(s.Excluded) > 0 {
		note("Excluded, and in no figure: %s.", results.DescribeExcluded(s.Excluded))
	}
	if slices.ContainsFunc(s.Agents, func(a results.AgentSummary) bool { return !a.Overall.Complete && !a.OnlyFiltered() }) {
		note("Holes never count as failures. Episodes with no result are left out of the submission.")
	}
	for _, agent := range s.Agents {
		if agent.Unpredicted() > 0 {
			note("%s", agent.DescribeUnpredicted())
		}
		if n := agent.Overall.HoleCauses[results.HoleFiltered]; n > 0 {
			note("A content filter stopped %s of %s. That is not scored here and does not stop vakra package, but the submission has no answer there.", plain.Count(n, "episode"), agent.Agent)
		}
		if n := agent.Overall.PlayedAfterReport; n > 0 {
			note("%s had reported a hole in %s that it played later, so it had seen the task before.", agent.Agent, plain.Count(n, "episode"))
		}
		if n := agent.Overall.Statuses[diagnose.OutputLimit]; n > 0 {
			note("%s was cut off at its output limit in %s (output_limit), which is its own failure; --max-tokens sets that limit.", agent.Agent, plain.Count(n, "episode"))
		}
		if n := agent.Overall.UnansweredPasses; n > 0 {
			note("%s scored on %s that ended with no answer, as VAKRA's rule allows. Strict does not count them.", agent.Agent, plain.Count(n, "episode"))
		}
		if cut := agent.Overall.Shortlisting; cut.GoldToolCut > 0 {
			note("%s was not offered a tool that gold uses in %d of %s.", agent.Agent, cut.GoldToolCut, plain.Count(cut.Episodes, "shortlisted episode"))
		}
	}
	for _, warning := range seen {
		note("Warning: %s", warning)
	}
	// Another suite's run could not be submitted with any retriever.
	if s.UnfitRetriever != nil && isVAKRA(s.Manifest.Suite) {
		note("%s", *s.UnfitRetriever)
	}
	if !s.Comparable {
		note("Not comparable with VAKRA's leaderboard: %s.", strings.Join(differences, "; "))
	}
}

func isVAKRA(m results.SuiteManifest) bool { return strings.HasPrefix(m.Name, "VAKRA") }

func leaderboardDifferences(s *results.Summary, capabilities []int32) []string {
	manifest := s.Manifest
	var differences []string
	if s.Repair != nil {
		return []string{"it is a repair"}
	}
	if !isVAKRA(manifest.Suite) {
		differences = append(differences, "the suite is not VAKRA's")
	}
	judge := strings.NewReplacer(":", "-", "_", "-").Replace(strings.ToLower(manifest.Judge.Name))
	switch {
	case !strings.Contains(judge, leaderboardJudge):
		differences = append(differences, "the judge is not "+leaderboardJudge)
	case manifest.Judge.Prompts != results.SuitePrompts:
		differences = append(differences, "the judge did not have the suite's prompts")
	}
	if manifest.Judge.Votes > 1 {
		differences = append(differences, "the judge was asked more than once")
	}
	if s.UnfitRetriever != nil {
		differences = append(differences, "the retrievers are not the leaderboard's")
	}
	if !slices.Equal(capabilities, []int32{1, 2, 3, 4}) {
		differences = append(differences, "not all four capabilities ran")
	}
	if slices.ContainsFunc(s.Agents, func(a results.AgentSummary) bool { return a.Skipped() > 0 }) {
		differences = append(differences, "--against left tasks unplayed")
	}
	if len(s.Excluded)+len(manifest.Settings.ExcludedDomains) > 0 {
		differences = append(differences, "tasks were excluded")
	}
	if manifest.Settings.Sample != nil {
		differences = append(differences, "it is a sample")
	}
	if manifest.Settings.FailedIn != "" {
		differences = append(differences, "it has only another run's failures")
	}
	return differences
}

// experimentNotes say what a reader must know of a run's experiments.
func experimentNotes(s *results.Summary) []string {
	switch {
	case s.Repair != nil:
		return []string{"This is a repair: its agents were given some of gold's steps. It has no scores, and never enters a leaderboard or a submission."}
	case len(s.ToolFaults) > 0:
		return []string{"Episodes with tool faults never enter a leaderboard or a submission. Recovered is the share that still pass (strict), of those that met a fault and passed clean."}
	}
	return []string{}
}

func leftOutTasks(tasks []*vakrav1.LeftOutTask) (all []results.LeftOutTask) {
	for _, t := range tasks {
		all = append(all, results.LeftOutTask{Capability: t.GetCapability(), Domain: t.GetDomain(), Task: t.GetTask(), Reason: t.GetReason()})
	}
	return all
}
