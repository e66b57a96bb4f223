package export

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const (
	failuresShown = 3
	maxQuoted     = 160
	// maxComment is the most characters that GitHub takes in a comment.
	maxComment = 65536
)

// markdownEncoder takes its figures from the summary, and from the episodes only
// an example of each failure.
type markdownEncoder struct {
	out      io.Writer
	summary  *results.Summary
	agents   []results.AgentSummary
	examples map[[2]string]string // by agent and failure
	page     strings.Builder
}

func newMarkdown(w io.Writer, summary *results.Summary, agents []string) *markdownEncoder {
	chosen := slices.DeleteFunc(summary.Ranked(), func(a results.AgentSummary) bool { return !among(agents, a.Agent) })
	return &markdownEncoder{out: w, summary: summary, agents: chosen, examples: map[[2]string]string{}}
}

func (m *markdownEncoder) add(e *results.Episode) (string, error) {
	if key := [2]string{e.Agent, results.OrZero(e.Failure)}; e.FailureEvidence != nil && m.examples[key] == "" {
		m.examples[key] = code(e.Task) + ": " + code(plain.Brief(*e.FailureEvidence, maxQuoted))
	}
	return "", nil
}

func (m *markdownEncoder) finish() (notes []string, _ error) {
	manifest := m.summary.Manifest
	fmt.Fprintf(&m.page, "## Results of %s\n\nSuite %s (%s), %s, vakra %s.\n", code(manifest.Run), code(manifest.Suite.Name),
		code(fmt.Sprintf("%.12s", manifest.Suite.Digest)), plain.Count(manifest.Settings.Epochs, "epoch"), code(manifest.Version))
	m.leaderboard()
	m.repeats()
	m.repairs()
	m.toolFaults()
	m.coverage()
	m.failures()
	m.page.WriteString("\n### Notes\n\n")
	for _, agent := range m.agents {
		if agent.Paused != nil {
			fmt.Fprintf(&m.page, "- %s was paused: %s\n", code(agent.Agent), code(plain.Brief(*agent.Paused, maxQuoted)))
		}
	}
	for _, remark := range console.Remarks(m.summary) {
		m.page.WriteString("- " + prose(remark) + "\n")
	}
	if m.page.Len() > maxComment {
		notes = append(notes, "The report is too long for a comment on GitHub; choose fewer agents with --agent.")
	}
	_, err := io.WriteString(m.out, m.page.String())
	return notes, err
}

// leaderboard has the terminal's own cells, so that the two cannot disagree.
func (m *markdownEncoder) leaderboard() {
	if part := m.summary.Manifest.Settings.Describe(); part != "" {
		m.page.WriteString("\n**This is " + prose(part) + ".**\n")
	}
	rows := console.LeaderboardRows(slices.DeleteFunc(slices.Clone(m.agents), func(a results.AgentSummary) bool { return a.Experiment != nil }))
	for i, name := range rows[0] {
		rows[0][i] = strings.ReplaceAll(name[:1]+strings.ToLower(name[1:]), " ci)", " CI)")
	}
	for _, cells := range rows[1:] {
		cells[0] = code(cells[0])
		for i := 1; i < len(cells); i++ {
			cells[i] = prose(cells[i])
		}
	}
	m.table("", "l"+strings.Repeat("r", len(rows[0])-1), rows)
}

func (m *markdownEncoder) repeats() {
	k := m.summary.Manifest.Settings.Epochs
	rows := [][]string{{"Agent", fmt.Sprintf("Any of %d tries (`pass@%[1]d`)", k), fmt.Sprintf("All of %d (`pass^%[1]d`)", k)}}
	for _, agent := range m.agents {
		if all := agent.Overall.PassK; len(all) > 0 && agent.Experiment == nil {
			last := all[len(all)-1]
			rows = append(rows, []string{code(agent.Agent), console.IntervalCell(last.Any, last.AnyBounds), console.IntervalCell(last.All, last.AllBounds)})
		}
	}
	m.table("Repeats", "lrr", rows)
}

func (m *markdownEncoder) has(agent string) bool {
	return slices.ContainsFunc(m.agents, func(a results.AgentSummary) bool { return a.Agent == agent })
}

func (m *markdownEncoder) repairs() {
	if m.summary.Repair == nil {
		return
	}
	rows := [][]string{{"Agent", "Passed, with steps left to make", "Passed, with all steps given"}}
	for _, r := range m.summary.Repair.Agents {
		if m.has(r.Agent) {
			rows = append(rows, []string{code(r.Agent), shareCell(r.StepsLeft), shareCell(r.AllGiven)})
		}
	}
	m.table("Failed episodes of "+code(m.summary.Repair.Run)+", repaired", "lrr", rows)
}

func (m *markdownEncoder) toolFaults() {
	rows := [][]string{{"Agent", "Clean score", "With faults", "Change in points (95% CI)", "Recovered"}}
	for _, f := range m.summary.ToolFaults {
		if s := f.Score; s != nil && m.has(f.Agent) {
			rows = append(rows, []string{code(f.Agent), console.Percent(s.Clean), console.Percent(s.Faulted), console.ChangeCell(s.Change), shareCell(f.Recovery)})
		}
	}
	m.table("Tool faults", "lrrrr", rows)
}

func shareCell(s results.Share) string {
	if s.Rate == nil {
		return "-"
	}
	return fmt.Sprintf("%d/%d, %s", s.Passed, s.Episodes, console.IntervalCell(s.Rate, nil))
}

func (m *markdownEncoder) coverage() {
	header := []string{"Agent", "Episodes", "Scored", "No gold", "Infrastructure errors"}
	var causes []string // only those that occur get a column
	for _, column := range [][2]string{{results.HoleReported, "Reported by the agent"}, {results.HoleAgentLeft, "Agent left"}, {results.HoleFiltered, "Content filter"}} {
		if slices.ContainsFunc(m.agents, func(a results.AgentSummary) bool { return a.Overall.HoleCauses[column[0]] > 0 }) {
			causes, header = append(causes, column[0]), append(header, column[1])
		}
	}
	rows := [][]string{append(header, "Not judged", "Not played", "Score once complete")}
	for _, agent := range m.agents {
		c, bounds := agent.Overall.Coverage, ""
		if b := agent.Overall.ScoreBounds; b != nil {
			bounds = console.Percent(b.Lower) + " to " + console.Percent(b.Upper)
		}
		cells := []string{code(agent.Agent)}
		counts := []int{c.Total, c.Scored, c.NoGold, agent.OrdinaryHoles()}
		for _, cause := range causes {
			counts = append(counts, agent.Overall.HoleCauses[cause])
		}
		for _, n := range append(counts, c.Unjudged, c.Pending+agent.PausedEpisodes) {
			cells = append(cells, fmt.Sprint(n))
		}
		rows = append(rows, append(cells, bounds))
	}
	if !slices.ContainsFunc(m.agents, func(a results.AgentSummary) bool { return a.Overall.ScoreBounds != nil }) {
		for i, cells := range rows {
			rows[i] = cells[:len(cells)-1]
		}
	}
	m.table("Coverage", "l"+strings.Repeat("r", len(rows[0])-1), rows)
}

func (m *markdownEncoder) failures() {
	rows := [][]string{{"Agent", "Failure", "Episodes", "Of its failures", "First example"}}
	for _, agent := range m.agents {
		kinds, total := diagnose.Commonest(agent.Overall.Failures), 0
		for _, kind := range kinds {
			total += kind.Count
		}
		for _, kind := range kinds[:min(len(kinds), failuresShown)] {
			share := console.Percent(float64(kind.Count) / float64(total))
			rows = append(rows, []string{code(agent.Agent), code(kind.Value), fmt.Sprint(kind.Count), share, m.examples[[2]string{agent.Agent, kind.Value}]})
		}
	}
	m.table("Top failures", "llrrl", rows)
}

// table writes rows, the header first, unless that is all. align has an l or an r for each column.
func (m *markdownEncoder) table(title, align string, rows [][]string) {
	if len(rows) < 2 {
		return
	}
	if title != "" {
		m.page.WriteString("\n### " + title + "\n")
	}
	m.page.WriteString("\n")
	for i, cells := range rows {
		for _, text := range cells {
			m.page.WriteString("| " + inTable.Replace(text) + " ")
		}
		if m.page.WriteString("|\n"); i == 0 {
			m.page.WriteString(strings.NewReplacer("l", "|:--", "r", "|--:").Replace(align) + "|\n")
		}
	}
}
