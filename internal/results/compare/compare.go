// Package compare says whether one agent's score really differs from another's.
//
// It reads output folders, pairs the tasks that both sides scored, and leaves the
// test to package stats. It keeps a few counts for each task and no episode, so
// memory does not grow with the size of episodes.jsonl.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/results/download"
	"github.com/vakra-cluster/vakra/internal/results/stats"
)

// Options says what to compare.
type Options struct {
	// Base and New are output folders, on disk or in a bucket. Without New, both sides are in Base.
	Base, New string
	// BaseAgent and NewAgent may be empty where the folders leave no doubt.
	BaseAgent, NewAgent string
	// Score or Strict alone compares only that. Otherwise both are compared.
	Score, Strict bool
	// Gating says that [Result.Gate] will be asked.
	Gating bool
	// MixedJudges compares folders whatever judged them.
	MixedJudges bool
	// ByDomain has the verdict follow the test by domain, where there is one.
	ByDomain bool
}

// The metrics, by their names in episodes.jsonl.
const (
	scoreMetric  = "score"
	strictMetric = "strict"
)

func (o Options) metrics() []string {
	switch {
	case o.Score == o.Strict:
		return []string{scoreMetric, strictMetric}
	case o.Strict:
		return []string{strictMetric}
	}
	return []string{scoreMetric}
}

// Result is what --json prints. Fields are only ever added.
type Result struct {
	Format int `json:"format"`
	// Metric is the first that was compared, whose figures a [Pair] has as its own.
	Metric   string   `json:"metric"`
	Pairs    []Pair   `json:"pairs"`
	Warnings []string `json:"warnings"`
}

// Verdict is what a test found of the new side.
type Verdict string

// The verdicts. Unclear does not mean equal: the interval says what is ruled out.
const (
	Better   Verdict = "better"
	Worse    Verdict = "worse"
	Within   Verdict = "within" // the margin of --against
	Unclear  Verdict = "unclear"
	Untested Verdict = "untested"
)

// Run compares the folders.
func Run(ctx context.Context, o Options) (_ *Result, err error) {
	dirs := []string{o.Base}
	if o.New != "" {
		dirs = append(dirs, o.New)
	}
	folders := make([]*folder, len(dirs))
	for i, dir := range dirs {
		var local download.Folder
		if local, err = download.Open(ctx, dir); err != nil {
			return nil, err
		}
		defer local.Close(&err)
		if folders[i], err = openFolder(dir, local.Path); err != nil {
			return nil, err
		}
	}
	base, next := folders[0], folders[len(folders)-1]
	matches, unmatched, err := matchAgents(base, next, o)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkJudges(base, next, o), checkChosen(base, next), checkChosen(next, base)); err != nil {
		return nil, err
	}
	metrics := o.metrics()
	for _, m := range matches {
		base.want(m.base)
		next.want(m.next)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range folders {
		group.Go(func() error { return f.read(ctx) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	r := &Result{Format: 1, Metric: metrics[0], Warnings: []string{}}
	r.warnOfRuns(base, next, unmatched)
	for _, m := range matches {
		pair := newPair(base, next, m, metrics)
		r.warnOfPair(pair)
		r.Pairs = append(r.Pairs, pair)
	}
	for metric := range metrics {
		r.decide(metric, o.ByDomain)
	}
	for i := range r.Pairs {
		r.Pairs[i].conclude()
	}
	if !slices.ContainsFunc(r.Pairs, func(p Pair) bool { return p.Overall != nil }) {
		p := r.Pairs[0]
		return nil, fmt.Errorf("no task was scored on both sides: %s has scores for %d, and %s for %d; compare runs of the same tasks, with gold",
			p.Base, p.Base.Unpaired, p.New, p.New.Unpaired)
	}
	return r, nil
}

// decide adjusts for the number of metrics and of pairs, or a gate with more of either
// would fail more often by chance.
func (r *Result) decide(metric int, byDomain bool) {
	var tested []*Finding
	var ps []float64
	for _, pair := range r.Pairs {
		f := &pair.Metrics[metric].Finding
		if f.Overall == nil {
			continue
		}
		if pair.early() { // it keeps its share of the error
			pair.adopt(&pair.Metrics[metric])
			tested, ps = append(tested, nil), append(ps, 1)
			continue
		}
		test, by := f.Overall.Change.ByTask, "task"
		if across := f.Overall.Change.ByDomain; byDomain && across != nil {
			test, by = *across, "domain"
		} else if byDomain {
			r.warn("No capability has two domains for %s, so the verdict is by task.", pair.New)
		}
		f.By, f.RuledOut = &by, new(max(0, -test.Low))
		tested, ps = append(tested, f), append(ps, stats.OfTwo(test.P, pair.likeness))
	}
	for i, p := range stats.Holm(ps) {
		f := tested[i]
		if f == nil {
			continue
		}
		f.P = &p
		switch {
		case p >= stats.Alpha:
			f.Verdict = Unclear
		case f.Overall.Change.Value < 0:
			f.Verdict = Worse
		default:
			f.Verdict = Better
		}
	}
}
