package results

import (
	"fmt"
	"maps"
	"slices"
)

// describeStandings is the top of the terminal's summary: the leaderboard, which
// no experiment enters, and then the experiments.
func (s *Summary) describeStandings(agents []AgentSummary) string {
	if s.Repair != nil {
		return s.Repair.describe()
	}
	ranked := slices.DeleteFunc(slices.Clone(agents), func(a AgentSummary) bool { return a.Experiment != nil })
	return alignTable(leaderboardRows(ranked), terminalWidth) + "\n" + describePassK(ranked) + describeToolFaults(s.ToolFaults)
}

func (r *RepairSummary) describe() string {
	rows := [][]string{{"AGENT, AND HOW IT HAD FAILED", "WITH STEPS LEFT (95% CI)", "WITH ALL GIVEN (95% CI)"}}
	add := func(name string, shares RepairShares) {
		rows = append(rows, []string{name, shareCell(shares.StepsLeft), shareCell(shares.AllGiven)})
	}
	for _, agent := range r.Agents {
		add(oneLine(agent.Agent), agent.RepairShares)
		for _, group := range agent.ByFailure {
			add("  "+oneLine(group.Value), group.RepairShares)
		}
		for _, group := range agent.ByStep {
			if group.Value == noStep {
				add("  after the last step", group.RepairShares)
			} else {
				add("  at step "+group.Value, group.RepairShares)
			}
		}
	}
	text := wrap("", fmt.Sprintf("Failed episodes of run %s that pass (strict), given gold's steps through the first wrong one:", r.Run), terminalWidth) +
		"\n" + alignTable(rows, terminalWidth) + "\n"
	for _, reason := range slices.Sorted(maps.Keys(r.LeftOut)) {
		text += wrap("", fmt.Sprintf("Left out: %s where %s.", plural(int(r.LeftOut[reason]), "episode"), reason), terminalWidth)
	}
	return text
}

func describeToolFaults(summaries []FaultSummary) string {
	if len(summaries) == 0 {
		return ""
	}
	effects := [][]string{{"WITH TOOL FAULTS", "CLEAN", "SCORE", "CHANGE (95% CI)", "P", "RECOVERED (95% CI)"}}
	kinds := [][]string{{"FAULT", "CALLS HIT", "RETRIED", "MENDED", "RECOVERED (95% CI)"}}
	for _, s := range summaries {
		effects = append(effects, slices.Concat([]string{oneLine(s.CleanAgent)}, effectCells(s.Score), []string{shareCell(s.Recovery)}))
		for _, k := range s.Kinds {
			if k.Injected > 0 {
				kinds = append(kinds, []string{
					oneLine(s.CleanAgent) + ": " + k.Kind, fmt.Sprintf("%d/%d", k.Injected, s.Calls), fmt.Sprint(k.Retried), fmt.Sprint(k.Mended), shareCell(k.Recovery),
				})
			}
		}
	}
	if len(kinds) == 1 {
		return alignTable(effects, terminalWidth) + "\nNo call met a fault.\n\n"
	}
	return alignTable(effects, terminalWidth) + "\n" + alignTable(kinds, terminalWidth) + "\n"
}

func effectCells(e *FaultEffect) []string {
	if e == nil {
		return []string{"-", "-", "-", "-"}
	}
	p := fmt.Sprintf("%.3f", e.P)
	if e.P < 0.001 {
		p = "<0.001"
	}
	change := fmt.Sprintf("%+.1f (%+.1f to %+.1f)", 100*e.Change.Value, 100*e.Change.Low, 100*e.Change.High)
	return []string{points(e.Clean) + "%", points(e.Faulted) + "%", change, p}
}

func shareCell(s Share) string {
	if s.Rate == nil {
		return "-"
	}
	// The padding lines the counts up, whatever the width of the rest.
	return fmt.Sprintf("%d/%d %5s%% %11s", s.Passed, s.Episodes, points(s.Rate.Value), "("+points(s.Rate.Low)+"-"+points(s.Rate.High)+")")
}

// experimentNotes say what a reader must know of a run's experiments.
func (s *Summary) experimentNotes() []string {
	switch {
	case s.Repair != nil:
		return []string{"This is a repair: its agents were given some of gold's steps. It has no scores, and never enters a leaderboard or a submission."}
	case len(s.ToolFaults) > 0:
		return []string{"Episodes with tool faults never enter a leaderboard or a submission. Recovered is the share that still pass (strict), of those that met a fault and passed clean."}
	}
	return []string{}
}
