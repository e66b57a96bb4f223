package console

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const reasonsPrinted = 3

// WriteLeaderboard writes the scores as plain text for a terminal, best first.
// An agent with holes gets bounds below the table in place of a score in it.
func WriteLeaderboard(w io.Writer, s *results.Summary) error {
	agents := s.Ranked()
	var out strings.Builder
	out.WriteString(describeStandings(s, agents))
	for _, agent := range agents {
		if !agent.Overall.Complete {
			out.WriteString(describeHoles(agent) + "\n")
		}
	}
	for _, remark := range Remarks(s) {
		out.WriteString(Paragraph("", remark))
	}
	out.WriteString(describeFailures(agents))
	_, err := io.WriteString(w, out.String())
	return err
}

// describeStandings is the top of the terminal's summary: the leaderboard, which
// no experiment enters, and then the experiments.
func describeStandings(s *results.Summary, agents []results.AgentSummary) string {
	if s.Repair != nil {
		return describeRepair(s.Repair)
	}
	ranked := slices.DeleteFunc(slices.Clone(agents), func(a results.AgentSummary) bool { return a.Experiment != nil })
	var title string
	if part := s.Manifest.Settings.Describe(); part != "" {
		title = Paragraph("", "This is "+part+".")
	}
	return title + Table(LeaderboardRows(ranked)) + "\n" + describePassK(ranked) + describeToolFaults(s.ToolFaults)
}

// LeaderboardRows returns the leaderboard's header, then a row for each agent, its name first.
func LeaderboardRows(agents []results.AgentSummary) [][]string {
	withTokens := slices.ContainsFunc(agents, func(a results.AgentSummary) bool { return a.Overall.Usage.Agent.Tokens() > 0 })
	withCost := slices.ContainsFunc(agents, func(a results.AgentSummary) bool { return a.Overall.Usage.Agent.CostNanos > 0 })
	header := []string{"AGENT", "SCORE (95% CI)", "STRICT"}
	if len(agents) > 0 {
		for _, c := range agents[0].Capabilities {
			header = append(header, fmt.Sprintf("CAP %d", c.Capability))
		}
	}
	header = append(header, "SCORED")
	if withTokens {
		header = append(header, "TOKENS")
	}
	if withCost {
		header = append(header, "COST")
	}
	rows := [][]string{header}
	for _, agent := range agents {
		overall := agent.Overall
		row := []string{plain.Line(agent.Agent), intervalCell(overall.Score, overall.ScoreBounds), rateCell(overall.Strict, overall.StrictBounds)}
		for _, c := range agent.Capabilities {
			row = append(row, rateCell(c.Score, c.ScoreBounds))
		}
		scored := fmt.Sprintf("%d/%d", overall.Coverage.Scored, overall.Coverage.Total+agent.Skipped())
		if agent.StoppedEarly() {
			scored = "stopped, " + scored
		}
		row = append(row, scored)
		if tokens := overall.Usage.Agent.Tokens(); tokens > 0 {
			row = append(row, abbreviate(tokens))
		} else if withTokens {
			row = append(row, "-")
		}
		if withCost {
			row = append(row, costCell(overall.Usage.Agent))
		}
		rows = append(rows, row)
	}
	return rows
}

// describePassK is a table for the greatest k, or empty if tasks were not repeated.
func describePassK(agents []results.AgentSummary) string {
	agents = slices.DeleteFunc(slices.Clone(agents), func(a results.AgentSummary) bool { return a.Overall.PassK == nil })
	if len(agents) == 0 {
		return ""
	}
	k := len(agents[0].Overall.PassK)
	rows := [][]string{{"AGENT", "ONE TRY", fmt.Sprintf("ANY OF %d (pass@%[1]d)", k), fmt.Sprintf("ALL OF %d (pass^%[1]d)", k)}}
	for _, agent := range agents {
		f := agent.Overall
		last := f.PassK[k-1]
		rows = append(rows, []string{agent.Agent, rateCell(f.Score, f.ScoreBounds), intervalCell(last.Any, last.AnyBounds), intervalCell(last.All, last.AllBounds)})
	}
	return Table(rows) + "\n"
}

// describeFailures gives each agent's top reasons for failing, or "" if none failed.
func describeFailures(agents []results.AgentSummary) string {
	var lines strings.Builder
	for _, agent := range agents {
		kinds, failed := diagnose.Commonest(agent.Overall.Failures), 0
		for _, kind := range kinds {
			failed += kind.Count
		}
		if failed == 0 {
			continue
		}
		var parts []string
		rest := failed
		for _, kind := range kinds[:min(len(kinds), reasonsPrinted)] {
			parts, rest = append(parts, fmt.Sprintf("%d %s", kind.Count, kind.Value)), rest-kind.Count
		}
		if rest > 0 {
			parts = append(parts, fmt.Sprintf("%d other", rest))
		}
		line := fmt.Sprintf("%s failed %d of %d: %s", agent.Agent, failed, agent.Overall.Coverage.Scored, strings.Join(parts, ", "))
		lines.WriteString(Paragraph("  ", line))
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\nTop reasons for failing (strict):\n" + lines.String()
}
