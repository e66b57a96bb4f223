package export

import (
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
)

// runColumns are those that tell one run's rows from another's, in files that are stacked.
type runColumns struct {
	run       string
	revisions map[string]string // by agent
	// tags is one JSON object, so that every run's file has the same columns.
	tags string
	part *string
}

func newRunColumns(m results.Manifest) runColumns {
	c := runColumns{run: m.Run, revisions: map[string]string{}, tags: "{}", part: results.TextOrNil(m.Settings.Describe())}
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
	r.Run, r.Revision, r.Tags, r.Part = c.run, results.TextOrNil(c.revisions[e.Agent]), c.tags, c.part
	return r
}
