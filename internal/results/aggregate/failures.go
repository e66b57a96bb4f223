package aggregate

import (
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
)

// breakdowns gathers why one agent failed, overall and in each capability. The
// zero value is empty and ready to use.
type breakdowns struct {
	overall      diagnose.Tally
	byCapability map[int32]*diagnose.Tally
}

func (b *breakdowns) add(e *results.Episode) {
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

func (b *breakdowns) addTo(summary *results.AgentSummary) {
	summary.Analysis = b.overall.Analysis()
	for i, c := range summary.Capabilities {
		summary.Capabilities[i].Analysis = b.byCapability[c.Capability].Analysis()
	}
}
