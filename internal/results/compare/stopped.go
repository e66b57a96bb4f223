package compare

import (
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// allowForStops widens a pair's tests if a side stopped because of its results. A test for a
// fixed number of tasks would be too sure there.
func (p *Pair) allowForStops() {
	if !p.Base.StoppedEarly && !p.New.StoppedEarly && !p.early() {
		return
	}
	widen := func(f *Figures) { f.Change.ByTask, f.Change.ByDomain = stats.AtAnyStop(f.Change.ByTask, f.Tasks), nil }
	for _, m := range p.Metrics {
		if m.Overall != nil {
			widen(m.Overall)
		}
		for i := range m.Capabilities {
			widen(&m.Capabilities[i].Figures)
		}
	}
	p.likeness = 0
}

// early reports whether the new side's run has already decided against this very base.
func (p *Pair) early() bool {
	return p.Against != nil && p.Against.Early && len(p.Against.Metrics) == len(runspec.Metrics)
}

// adopt gives a metric the finding of that run.
func (p *Pair) adopt(metric *Metric) {
	found := p.Against.Metrics[slices.Index(runspec.Metrics[:], metric.Name)]
	// The figures include what was in flight at the stop.
	change := &metric.Overall.Change
	change.ByTask, change.ByDomain = stats.Test{Low: min(found.Low, change.Value), High: max(found.High, change.Value), P: found.P}, nil
	metric.Verdict, metric.P, metric.By, metric.RuledOut = Verdict(found.Verdict), &found.P, new("sequence"), new(max(0, -change.ByTask.Low))
}

// DescribeStop says what an early stop does to the pair's figures, if there was one.
func DescribeStop(pair Pair) string {
	switch {
	case pair.early():
		return console.Paragraph("", fmt.Sprintf("The verdict is the one that --against reached after %d of %s. Every interval and p-value allows for that stop.",
			pair.Against.Counted, plain.Count(pair.Against.Tasks, "task")))
	case pair.Base.StoppedEarly || pair.New.StoppedEarly:
		return console.Paragraph("", "A side stopped early, so every interval and p-value is widened to hold at any stop. For a sharper test, repeat its command without --against.")
	}
	return ""
}
