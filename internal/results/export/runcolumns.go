package export

import (
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// runColumns are those that tell one run's rows from another's, in files that are stacked.
type runColumns struct {
	run       string
	revisions map[string]string // by agent
	// tags is one JSON object, so that every run's file has the same columns.
	tags  string
	parts map[string]string // by agent
}

func newRunColumns(summary *results.Summary) runColumns {
	m := summary.Manifest
	c := runColumns{run: m.Run, revisions: map[string]string{}, tags: "{}", parts: map[string]string{}}
	for _, agent := range summary.Agents {
		c.parts[agent.Agent] = partOf(m, agent)
	}
	for _, agent := range m.Settings.Agents {
		c.revisions[agent.GetName()] = agent.GetReact().GetRevision()
	}
	if len(m.Tags) > 0 {
		var text strings.Builder
		_ = results.WriteLine(&text, m.Tags) // texts always encode
		c.tags = strings.TrimSpace(text.String())
	}
	return c
}

func (c runColumns) row(e *results.Episode) row {
	r := rowOf(e)
	r.Run, r.Revision, r.Tags, r.Part = c.run, results.TextOrNil(c.revisions[e.Agent]), c.tags, results.TextOrNil(c.parts[e.Agent])
	return r
}

// partOf is empty for an agent that played all of the selected tasks.
func partOf(m results.Manifest, agent results.AgentSummary) string {
	part := m.Settings.Describe()
	if agent.Skipped() > 0 {
		part = strings.TrimPrefix(part+"; "+plain.Count(agent.Skipped(), "episode")+" left unplayed by --against", "; ")
	}
	return part
}
