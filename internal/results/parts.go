package results

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These are the parts of an output folder and of its leaderboard that other formats are made from.

// Ranked returns the agents in the leaderboard's order.
func (s *Summary) Ranked() []AgentSummary {
	agents := slices.Clone(s.Agents)
	slices.SortStableFunc(agents, func(a, b AgentSummary) int { return cmp.Compare(assured(b.Overall), assured(a.Overall)) })
	return agents
}

// LeaderboardRows returns the leaderboard's header, then a row for each agent, its name first.
func LeaderboardRows(agents []AgentSummary) [][]string { return leaderboardRows(agents) }

// Remarks are the sentences that go under the leaderboard.
func (s *Summary) Remarks() []string {
	suspects := strings.Split(strings.ReplaceAll(describeSuspects(s.SuspectGold), "\n  ", " "), "\n") // unwrapped
	remarks := slices.Concat([]string{describeJudge(s.Manifest.Judge), s.describeSpend()}, suspects, s.Notes)
	return slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
}

// IntervalCell writes a rate with its interval, as the leaderboard does.
func IntervalCell(rate *Estimate, open *Bounds) string { return oneLine(intervalCell(rate, open)) }

// Cost is in US dollars, and nil if any call had no price.
func (u Usage) Cost() *float64 { return u.cost() }

// WriteLine writes value as a line of JSON that any reader of lines keeps whole.
func WriteLine(w io.Writer, value any) error { return writeJSON(w, value, "") }

// FolderOf returns the output folder that has the absolute path among its own files, if
// one does. Letter case is ignored, as some file systems ignore it.
func FolderOf(path string) (folder string, found bool) {
	own := []string{episodesFile, toolsFile, summaryFile, viewerFile, submissionDir, resultsDir, ".vakra"}
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		has := func(name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }
		if slices.Contains(own, strings.ToLower(filepath.Base(path))) && (has(summaryFile) && has(episodesFile) || has(filepath.Join(".vakra", "run.json"))) {
			return dir, true
		}
	}
	return "", false
}
