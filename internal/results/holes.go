package results

import (
	"fmt"
	"slices"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The causes of holes that may depend on the agent or on the task. They are shown apart
// from ordinary ones, since leaving them out of a rate can flatter it.
const (
	HoleReported  = "reported"
	HoleAgentLeft = "agent_left"
	HoleFiltered  = "content_filter"
)

// holeCauseName is empty for an ordinary hole.
func holeCauseName(cause vakrav1.HoleCause) string {
	if cause == vakrav1.HoleCause_HOLE_CAUSE_UNSPECIFIED {
		return ""
	}
	return strings.ToLower(strings.TrimPrefix(cause.String(), "HOLE_CAUSE_"))
}

// OrdinaryHoles counts the episodes that were lost to the infrastructure.
func (a AgentSummary) OrdinaryHoles() int {
	n := a.Overall.Coverage.InfraErrors - a.PausedEpisodes
	for _, caused := range a.Overall.HoleCauses {
		n -= caused
	}
	return n
}

// OnlyFiltered reports whether the agent has holes, and a content filter made them all.
func (a AgentSummary) OnlyFiltered() bool {
	filtered := a.Overall.HoleCauses[HoleFiltered]
	return filtered > 0 && filtered == a.Overall.Coverage.holes()
}

// CountHoles says in a sentence how many holes of each kind the agent has.
func (a AgentSummary) CountHoles() string {
	f := a.Overall
	var kinds []string
	for _, kind := range []struct {
		n    int
		what string
	}{
		{a.OrdinaryHoles(), "lost to infrastructure errors"},
		{f.HoleCauses[HoleReported], "reported as holes by the agent"},
		{f.HoleCauses[HoleAgentLeft], "lost with the agent's process"},
		{f.HoleCauses[HoleFiltered], "stopped by a content filter"},
		{f.Coverage.Unjudged, "not judged"},
		{f.Coverage.Pending + a.PausedEpisodes, "not played"},
	} {
		if kind.n > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", kind.n, kind.what))
		}
	}
	return fmt.Sprintf("Of %s: %s.", plural(f.Coverage.Total, "episode"), strings.Join(kinds, ", "))
}

func describeHoles(agent AgentSummary) string {
	f := agent.Overall
	verdict := "Incomplete."
	if f.ScoreBounds != nil {
		verdict = fmt.Sprintf("Incomplete: %s (strict: %s).", between(f.ScoreBounds), between(f.StrictBounds))
	}
	text := oneLine(agent.Agent) + "\n"
	if agent.Paused != nil {
		text += wrap("  ", "paused: "+*agent.Paused, terminalWidth)
	}
	text += wrap("  ", verdict, terminalWidth) + wrap("  ", agent.CountHoles(), terminalWidth)
	others := slices.DeleteFunc(slices.Clone(agent.HoleReasons), func(r ReasonCount) bool { return r.IsPause })
	for _, r := range others[:min(len(others), reasonsPrinted)] {
		text += wrap("  ", fmt.Sprintf("%d x %s", r.Count, r.Reason), terminalWidth)
	}
	return text
}
