package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score/diagnose"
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
		if text = shorten(oneLine(text), 1000); len(*w) < mostWarnings && !slices.Contains(*w, text) {
			*w = append(*w, text)
		}
	}
}

// annotate adds what a reader must know before quoting a figure.
func (s *Summary) annotate(p *plan, seen warnings) {
	differences := s.leaderboardDifferences(p.capabilities())
	s.Comparable = len(differences) == 0
	s.Notes = s.experimentNotes()
	note := func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }

	switch without := p.tasksWithoutGold(); {
	case without == len(p.tasks):
		note("No scores: the tasks have no gold. The episodes are recorded, and submission/ holds them in the leaderboard's format.")
	case without > 0:
		note("No gold for %d of %d tasks: they are played but not scored.", without, len(p.tasks))
	}
	if s.LeftOut = leftOutTasks(p.leftOut); len(s.LeftOut) > 0 {
		note("Left out, and in no figure: %s.", DescribeLeftOut(p.leftOut))
	}
	if slices.ContainsFunc(s.Agents, func(a AgentSummary) bool { return !a.Overall.Complete && !a.OnlyFiltered() }) {
		note("Holes never count as failures. Episodes with no result are left out of the submission.")
	}
	for _, agent := range s.Agents {
		if n := agent.Overall.HoleCauses[HoleFiltered]; n > 0 {
			note("A content filter stopped %s of %s. That is not scored here and does not stop vakra package, but the submission has no answer there.", plural(n, "episode"), agent.Agent)
		}
		if n := agent.Overall.PlayedAfterReport; n > 0 {
			note("%s had reported a hole in %s that it played later, so it had seen the task before.", agent.Agent, plural(n, "episode"))
		}
		if n := agent.Overall.Statuses[diagnose.OutputLimit]; n > 0 {
			note("%s was cut off at its output limit in %s (output_limit), which is its own failure; --max-tokens sets that limit.", agent.Agent, plural(n, "episode"))
		}
		if n := agent.Overall.UnansweredPasses; n > 0 {
			note("%s scored on %s that ended with no answer, as VAKRA's rule allows. Strict does not count them.", agent.Agent, plural(n, "episode"))
		}
		if cut := agent.Overall.Shortlisting; cut.GoldToolCut > 0 {
			note("%s was not offered a tool that gold uses in %d of %s.", agent.Agent, cut.GoldToolCut, plural(cut.Episodes, "shortlisted episode"))
		}
	}
	for _, warning := range seen {
		note("Warning: %s", warning)
	}
	// Another suite's run could not be submitted with any retriever.
	if s.UnfitRetriever != nil && s.Manifest.Suite.isVAKRA() {
		note("%s", *s.UnfitRetriever)
	}
	if !s.Comparable {
		note("Not comparable with VAKRA's leaderboard: %s.", strings.Join(differences, "; "))
	}
}

func (m SuiteManifest) isVAKRA() bool { return strings.HasPrefix(m.Name, "VAKRA") }

func (s *Summary) leaderboardDifferences(capabilities []int32) []string {
	manifest := s.Manifest
	var differences []string
	if s.Repair != nil {
		return []string{"it is a repair"}
	}
	if !manifest.Suite.isVAKRA() {
		differences = append(differences, "the suite is not VAKRA's")
	}
	judge := strings.NewReplacer(":", "-", "_", "-").Replace(strings.ToLower(manifest.Judge.Name))
	switch {
	case !strings.Contains(judge, leaderboardJudge):
		differences = append(differences, "the judge is not "+leaderboardJudge)
	case manifest.Judge.Prompts != suitePrompts:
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
	return differences
}
