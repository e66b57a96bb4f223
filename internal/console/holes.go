package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// CountHoles says in a sentence how many holes of each kind the agent has.
func CountHoles(a results.AgentSummary) string {
	f := a.Overall
	var kinds []string
	for _, kind := range []struct {
		n    int
		what string
	}{
		{a.OrdinaryHoles(), "lost to infrastructure errors"},
		{f.HoleCauses[results.HoleReported], "reported as holes by the agent"},
		{f.HoleCauses[results.HoleAgentLeft], "lost with the agent's process"},
		{f.HoleCauses[results.HoleFiltered], "stopped by a content filter"},
		{f.Coverage.Unjudged, "not judged"},
		{f.Coverage.Pending + a.PausedEpisodes, "not played"},
	} {
		if kind.n > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", kind.n, kind.what))
		}
	}
	return fmt.Sprintf("Of %s: %s.", plain.Count(f.Coverage.Total, "episode"), strings.Join(kinds, ", "))
}

func describeHoles(agent results.AgentSummary) string {
	f := agent.Overall
	verdict := "Incomplete."
	if f.ScoreBounds != nil {
		verdict = fmt.Sprintf("Incomplete: %s (strict: %s).", between(f.ScoreBounds), between(f.StrictBounds))
	}
	text := plain.Line(agent.Agent) + "\n"
	if agent.Paused != nil {
		text += Paragraph("  ", "paused: "+*agent.Paused)
	}
	text += Paragraph("  ", verdict) + Paragraph("  ", CountHoles(agent))
	others := slices.DeleteFunc(slices.Clone(agent.HoleReasons), func(r results.ReasonCount) bool { return r.IsPause })
	for _, r := range others[:min(len(others), reasonsPrinted)] {
		text += Paragraph("  ", fmt.Sprintf("%d x %s", r.Count, r.Reason))
	}
	return text
}
