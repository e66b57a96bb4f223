package results

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	terminalWidth  = 100
	reasonsPrinted = 3
)

// WriteLeaderboard writes the scores as plain text for a terminal, best first.
// An agent with holes gets bounds below the table in place of a score in it.
func (s *Summary) WriteLeaderboard(w io.Writer) error {
	agents := slices.Clone(s.Agents)
	slices.SortStableFunc(agents, func(a, b AgentSummary) int { return cmp.Compare(assured(b.Overall), assured(a.Overall)) })

	var out strings.Builder
	out.WriteString(s.describeStandings(agents))
	for _, agent := range agents {
		if !agent.Overall.Complete {
			out.WriteString(describeHoles(agent) + "\n")
		}
	}
	out.WriteString(wrap("", describeJudge(s.Manifest.Judge), terminalWidth))
	if spend := s.describeSpend(); spend != "" {
		out.WriteString(wrap("", spend, terminalWidth))
	}
	out.WriteString(describeSuspects(s.SuspectGold))
	for _, note := range s.Notes {
		out.WriteString(wrap("", note, terminalWidth))
	}
	out.WriteString(describeFailures(agents))
	_, err := io.WriteString(w, out.String())
	return err
}

// assured is the score that an agent has however its holes turn out. Ranking by
// it keeps an agent with one lucky episode from heading the table.
func assured(f Figures) float64 {
	switch {
	case f.ScoreBounds != nil:
		return f.ScoreBounds.Lower
	case f.Score != nil:
		return f.Score.Value
	}
	return -1
}

func leaderboardRows(agents []AgentSummary) [][]string {
	withTokens := slices.ContainsFunc(agents, func(a AgentSummary) bool { return a.Overall.Usage.Agent.tokens() > 0 })
	withCost := slices.ContainsFunc(agents, func(a AgentSummary) bool { return a.Overall.Usage.Agent.CostNanos > 0 })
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
		row := []string{oneLine(agent.Agent), intervalCell(overall.Score, overall.ScoreBounds), rateCell(overall.Strict, overall.StrictBounds)}
		for _, c := range agent.Capabilities {
			row = append(row, rateCell(c.Score, c.ScoreBounds))
		}
		row = append(row, fmt.Sprintf("%d/%d", overall.Coverage.Scored, overall.Coverage.Total))
		if tokens := overall.Usage.Agent.tokens(); tokens > 0 {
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

func intervalCell(rate *Estimate, open *Bounds) string {
	switch {
	case open != nil:
		return "incomplete"
	case rate == nil:
		return "no gold"
	}
	// The padding lines the scores up, whatever the width of their intervals.
	return fmt.Sprintf("%s%% %11s", points(rate.Value), "("+points(rate.Low)+"-"+points(rate.High)+")")
}

func rateCell(rate *Estimate, open *Bounds) string {
	switch {
	case open != nil:
		return "?"
	case rate == nil:
		return "-"
	}
	return points(rate.Value) + "%"
}

func describeJudge(judge JudgeManifest) string {
	switch judge.Prompts {
	case "":
		return fmt.Sprintf("Judge: %s (no model).", judge.Name)
	case suitePrompts:
		return fmt.Sprintf("Judge: %s, with the suite's prompts.", judge.Name)
	}
	return fmt.Sprintf("Judge: %s, with the built-in prompts.", judge.Name)
}
