// Package history is what the viewer shows of many runs: their scores, which of them can be
// compared, and the paired comparison of two.
//
// A run is known by its summary alone. Episodes are read only for a comparison.
package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
)

// History is the reply of api/history.
type History struct {
	// Runs are oldest first, and those with no time last.
	Runs []Run `json:"runs"`
	// Groups are largest first.
	Groups []Group `json:"groups"`
	// Reading counts the runs whose scores are still to come.
	Reading int `json:"reading"`
}

// Run is the little that the history keeps of a summary.
type Run struct {
	Name string `json:"name"`
	// Missing is why the run has no figures, and Unreadable whether that is a fault.
	Missing    string `json:"missing,omitempty"`
	Unreadable bool   `json:"unreadable,omitempty"`

	Started *time.Time        `json:"started"`
	Tags    map[string]string `json:"tags"`
	Epochs  int               `json:"epochs"`
	Agents  []Agent           `json:"agents"`
	// Group is an index of [History.Groups], or nil if no agent of the run can be on a line.
	Group *int `json:"group"`

	basis basis
}

// Agent is one agent's figures in a run.
type Agent struct {
	Name     string `json:"name"`
	Revision string `json:"revision,omitempty"`
	// Baseline marks gold and lexical, and Experiment an agent under tool faults or in a repair.
	Baseline   bool `json:"baseline,omitempty"`
	Experiment bool `json:"experiment,omitempty"`
	// Apart is why no line may pass through its figures.
	Apart string `json:"apart,omitempty"`
	// Part is set if the figures are estimates from some of the tasks.
	Part string `json:"part,omitempty"`
	// Base is set if it was run against one.
	Base         *Base             `json:"base,omitempty"`
	Overall      Figures           `json:"overall"`
	Capabilities map[int32]Figures `json:"capabilities"`
}

// Base is an agent of the output folder that --against was given.
type Base struct {
	Out   string `json:"out"`
	Agent string `json:"agent"`
}

// Figures are those of the summary, under the same names.
type Figures struct {
	Score        *results.Estimate `json:"score,omitempty"`
	Strict       *results.Estimate `json:"strict,omitempty"`
	ScoreBounds  *results.Bounds   `json:"score_bounds,omitempty"`
	StrictBounds *results.Bounds   `json:"strict_bounds,omitempty"`
}

// Of describes a run by its summary, of which it keeps nothing large.
func Of(name string, s *results.Summary) Run {
	m := s.Manifest
	run := Run{Name: name, Started: m.Started(), Tags: m.Tags, Epochs: m.Settings.Epochs, basis: basisOf(s)}
	figures := func(f results.Figures) Figures { return Figures{f.Score, f.Strict, f.ScoreBounds, f.StrictBounds} }
	for _, a := range s.Agents {
		agent := Agent{Name: a.Agent, Experiment: a.Experiment != nil, Apart: whyApart(s, a), Part: partOf(s, a), Overall: figures(a.Overall), Capabilities: map[int32]Figures{}}
		if a.Against != nil {
			agent.Base = &Base{a.Against.Out, a.Against.Agent}
		}
		for _, c := range a.Capabilities {
			agent.Capabilities[c.Capability] = figures(c.Figures)
		}
		for _, settings := range m.Settings.Agents {
			if settings.GetName() == a.Agent {
				kind := runspec.Kind(settings.AgentSpec)
				agent.Revision, agent.Baseline = settings.GetReact().GetRevision(), kind == "gold" || kind == "lexical"
			}
		}
		run.Agents = append(run.Agents, agent)
	}
	return run
}

// New orders the runs and finds their groups. It takes the slice over.
func New(runs []Run) History {
	slices.SortFunc(runs, func(a, b Run) int {
		never := time.Unix(1<<40, 0)
		return cmp.Or(cmp.Or(a.Started, &never).Compare(*cmp.Or(b.Started, &never)), cmp.Compare(a.Name, b.Name))
	})
	return History{Groups: group(runs), Runs: append([]Run{}, runs...)}
}
