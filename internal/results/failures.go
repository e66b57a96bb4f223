package results

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score/diagnose"
)

// breakdowns gathers why one agent failed, overall and in each capability. The
// zero value is empty and ready to use.
type breakdowns struct {
	overall      diagnose.Tally
	byCapability map[int32]*diagnose.Tally
}

func (b *breakdowns) add(e *Episode) {
	if e.Analysis == nil {
		return
	}
	if b.byCapability == nil {
		b.byCapability = map[int32]*diagnose.Tally{}
	}
	if b.byCapability[e.Capability] == nil {
		b.byCapability[e.Capability] = &diagnose.Tally{}
	}
	b.overall.Add(e.Analysis, *e.Score == 1, *e.Strict == 1)
	b.byCapability[e.Capability].Add(e.Analysis, *e.Score == 1, *e.Strict == 1)
}

func (b *breakdowns) addTo(summary *AgentSummary) {
	summary.Analysis = b.overall.Analysis()
	for i, c := range summary.Capabilities {
		summary.Capabilities[i].Analysis = b.byCapability[c.Capability].Analysis()
	}
}

// describeFailures gives each agent's top reasons for failing, or "" if none failed.
func describeFailures(agents []AgentSummary) string {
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
		lines.WriteString(wrap("  ", line, terminalWidth))
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\nTop reasons for failing (strict):\n" + lines.String()
}
