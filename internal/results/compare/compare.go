// Package compare says whether one agent's score really differs from another's.
//
// It reads output folders, pairs the tasks that both sides scored, and leaves the
// test to package stats. It keeps a few counts for each task and no episode, so
// memory does not grow with the size of episodes.jsonl.
package compare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// Strict compares strict in place of score.
	Strict bool
	// ByDomain has the verdict follow the test by domain, where there is one.
	ByDomain bool
}

// Result is what --json prints. Fields are only ever added.
type Result struct {
	Format int `json:"format"`
	// Metric is "score" or "strict".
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
	Unclear  Verdict = "unclear"
	Untested Verdict = "untested"
)

// Errors of [Result.Gate].
var (
	ErrWorse = errors.New("worse than the base")
	ErrHoles = errors.New("holes could hide a drop")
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
	for _, m := range matches {
		base.want(m.base)
		next.want(m.next)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range folders {
		group.Go(func() error { return f.read(ctx, o.Strict) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	r := &Result{Format: 1, Metric: "score", Warnings: []string{}}
	if o.Strict {
		r.Metric = "strict"
	}
	r.warnOfRuns(base, next, unmatched)
	for _, m := range matches {
		pair := newPair(base, next, m)
		r.warnOfPair(pair)
		r.Pairs = append(r.Pairs, pair)
	}
	if !slices.ContainsFunc(r.Pairs, func(p Pair) bool { return p.Overall != nil }) {
		p := r.Pairs[0]
		return nil, fmt.Errorf("no task was scored on both sides: %s has scores for %d, and %s for %d; compare runs of the same tasks, with gold",
			p.Base, p.Base.Unpaired, p.New, p.New.Unpaired)
	}
	r.decide(o.ByDomain)
	return r, nil
}

// decide adjusts for the number of pairs, or a gate on many agents would fail by chance.
func (r *Result) decide(byDomain bool) {
	var tested []*Pair
	var ps []float64
	for i := range r.Pairs {
		pair := &r.Pairs[i]
		if pair.Overall == nil {
			continue
		}
		test, by := pair.Overall.Change.ByTask, "task"
		if across := pair.Overall.Change.ByDomain; byDomain && across != nil {
			test, by = *across, "domain"
		} else if byDomain {
			r.warn("No capability has two domains for %s, so the verdict is by task.", pair.New)
		}
		pair.By = &by
		tested, ps = append(tested, pair), append(ps, test.P)
	}
	for i, p := range stats.Holm(ps) {
		pair := tested[i]
		pair.P = &p
		switch {
		case p >= stats.Alpha:
			pair.Verdict = Unclear
		case pair.Overall.Change.Value < 0:
			pair.Verdict = Worse
		default:
			pair.Verdict = Better
		}
	}
}

// Gate returns [ErrWorse] if a new side is worse. Otherwise it returns [ErrHoles]
// if a side is incomplete, since a run that broke down must not pass for a good one.
func (r *Result) Gate() error {
	var worse, incomplete []string
	for _, pair := range r.Pairs {
		if pair.Verdict == Worse {
			worse = append(worse, pair.New.Agent)
		}
		for _, side := range []Side{pair.Base, pair.New} {
			if side.Holes > 0 && !slices.Contains(incomplete, side.String()) {
				incomplete = append(incomplete, side.String())
			}
		}
	}
	switch {
	case len(worse) > 0:
		return fmt.Errorf("%w: %s", ErrWorse, strings.Join(worse, ", "))
	case len(incomplete) > 0:
		return fmt.Errorf("%w: finish the run of %s", ErrHoles, strings.Join(incomplete, ", "))
	}
	return nil
}
