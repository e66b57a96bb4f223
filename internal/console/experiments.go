package console

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

func describeRepair(r *results.RepairSummary) string {
	rows := [][]string{{"AGENT, AND HOW IT HAD FAILED", "WITH STEPS LEFT (95% CI)", "WITH ALL GIVEN (95% CI)"}}
	add := func(name string, shares results.RepairShares) {
		rows = append(rows, []string{name, shareCell(shares.StepsLeft), shareCell(shares.AllGiven)})
	}
	for _, agent := range r.Agents {
		add(plain.Line(agent.Agent), agent.RepairShares)
		for _, group := range agent.ByFailure {
			add("  "+plain.Line(group.Value), group.RepairShares)
		}
		for _, group := range agent.ByStep {
			if group.Value == results.NoStep {
				add("  after the last step", group.RepairShares)
			} else {
				add("  at step "+group.Value, group.RepairShares)
			}
		}
	}
	text := Paragraph("", fmt.Sprintf("Failed episodes of run %s that pass (strict), given gold's steps through the first wrong one:", r.Run)) +
		"\n" + Table(rows) + "\n"
	for _, reason := range slices.Sorted(maps.Keys(r.LeftOut)) {
		text += Paragraph("", fmt.Sprintf("Left out: %s where %s.", plain.Count(r.LeftOut[reason], "episode"), reason))
	}
	return text
}

func describeToolFaults(summaries []results.FaultSummary) string {
	if len(summaries) == 0 {
		return ""
	}
	effects := [][]string{{"WITH TOOL FAULTS", "CLEAN", "SCORE", "CHANGE (95% CI)", "P", "RECOVERED (95% CI)"}}
	kinds := [][]string{{"FAULT", "CALLS HIT", "RETRIED", "MENDED", "RECOVERED (95% CI)"}}
	for _, s := range summaries {
		effects = append(effects, slices.Concat([]string{plain.Line(s.CleanAgent)}, effectCells(s.Score), []string{shareCell(s.Recovery)}))
		for _, k := range s.Kinds {
			if k.Injected > 0 {
				kinds = append(kinds, []string{
					plain.Line(s.CleanAgent) + ": " + k.Kind, fmt.Sprintf("%d/%d", k.Injected, s.Calls), fmt.Sprint(k.Retried), fmt.Sprint(k.Mended), shareCell(k.Recovery),
				})
			}
		}
	}
	if len(kinds) == 1 {
		return Table(effects) + "\nNo call met a fault.\n\n"
	}
	return Table(effects) + "\n" + Table(kinds) + "\n"
}

func effectCells(e *results.FaultEffect) []string {
	if e == nil {
		return []string{"-", "-", "-", "-"}
	}
	return []string{Percent(e.Clean), Percent(e.Faulted), ChangeCell(e.Change), PValue(e.P)}
}

func shareCell(s results.Share) string {
	if s.Rate == nil {
		return "-"
	}
	// The padding lines the counts up, whatever the width of the rest.
	return fmt.Sprintf("%d/%d %5s%% %11s", s.Passed, s.Episodes, points(s.Rate.Value), "("+points(s.Rate.Low)+"-"+points(s.Rate.High)+")")
}
