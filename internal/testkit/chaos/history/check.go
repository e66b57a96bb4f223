package history

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

// Rule is something that a history must not show.
type Rule string

// The rules, each named for its breach.
const (
	NotOne    Rule = "not one result"
	Lost      Rule = "lost after it was reported"
	Changed   Rule = "changed after it was reported"
	Hole      Rule = "hole"
	Differs   Rule = "differs from the calm run"
	Repeated  Rule = "model call repeated with no fault in flight"
	PaidAfter Rule = "model called after the episode was done"
	Exited    Rule = "process failed"
	// Vacuous is the test's own failure: a history that could prove nothing.
	Vacuous Rule = "vacuous trial"
)

// Violation is one breach of a rule.
type Violation struct {
	Rule   Rule
	Detail string
}

func (v Violation) String() string { return string(v.Rule) + ": " + v.Detail }

// Check returns a history's violations, sorted and each once.
func Check(h *History) []Violation {
	c := &checker{History: h, lives: h.lives()}
	for _, run := range h.Runs {
		c.checkRun(run)
	}
	for _, snapshot := range h.Snapshots {
		c.checkSnapshot(snapshot)
	}
	c.checkCalls()
	c.checkSubstance()
	for _, exit := range h.Exits {
		c.add(Exited, "%s", exit)
	}
	slices.SortFunc(c.found, func(a, b Violation) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(c.found)
}

type checker struct {
	*History
	lives map[key]*life
	found []Violation
}

func (c *checker) add(rule Rule, format string, args ...any) {
	c.found = append(c.found, Violation{rule, fmt.Sprintf(format, args...)})
}

func (k key) String() string { return k.run + " " + k.episode }

// checkRun holds a run's final state against the calm run, against all that was
// reported on the way, and its three sources against each other.
func (c *checker) checkRun(run Run) {
	result, verdict := func(r Record) string { return r.Result }, func(r Record) string { return r.Verdict }
	exported, exportedVerdicts := c.one(run.Name, "results in the export", run.Exported, result), c.one(run.Name, "verdicts in the export", run.Exported, verdict)
	archived, archivedVerdicts := c.one(run.Name, "results in the archive", run.Archived, result), c.one(run.Name, "verdicts in the archive", run.Archived, verdict)
	written := c.one(run.Name, "lines in episodes.jsonl", run.Written, func(r Record) string { return r.Outcome })
	for _, calm := range c.Calm {
		k, final := key{run.Name, calm.Episode}, exported[calm.Episode]
		if final.Hole != "" {
			c.add(Hole, "%v: %s", k, final.Hole)
		}
		if final.Result != "" && final.Trajectory != calm.Trajectory {
			c.add(Differs, "%v has another trajectory", k)
		}
		for _, outcome := range []string{final.Outcome, written[k.episode].Outcome} {
			if outcome != "" && outcome != calm.Outcome {
				c.add(Differs, "%v is %s; want %s", k, outcome, calm.Outcome)
			}
		}
		told := cmp.Or(c.lives[k], &life{})
		c.kept(k, "result", told.result, final.Result, archived[k.episode].Result)
		c.kept(k, "verdict", told.verdict, exportedVerdicts[k.episode].Verdict, archivedVerdicts[k.episode].Verdict)
	}
}

// one checks that the calm run's episodes, and no others, each have one record
// with a field, and returns those records.
func (c *checker) one(run, what string, records []Record, field func(Record) string) map[string]Record {
	kept, counts := map[string]Record{}, map[string]int{}
	for _, r := range records {
		if field(r) != "" {
			counts[r.Episode]++
		}
		if field(kept[r.Episode]) == "" {
			kept[r.Episode] = r
		}
	}
	for _, calm := range c.Calm {
		if n := counts[calm.Episode]; n != 1 {
			c.add(NotOne, "%v has %d %s", key{run, calm.Episode}, n, what)
		}
		delete(counts, calm.Episode)
	}
	for episode, n := range counts {
		c.add(NotOne, "%v is no episode of the run, and has %d %s", key{run, episode}, n, what)
	}
	return kept
}

// kept checks that each version of a record is the one before it, if there was one.
func (c *checker) kept(k key, what string, versions ...string) {
	first := ""
	for _, version := range versions {
		switch {
		case first == "":
			first = version
		case version == "":
			c.add(Lost, "the %s of %v is gone in the end", what, k)
		case version != first:
			c.add(Changed, "the %s of %v was %s, and is %s in the end", what, k, first, version)
		}
	}
}

func (c *checker) checkSnapshot(s Snapshot) {
	for _, r := range s.Records {
		k := key{s.Run, r.Episode}
		if r.Hole != "" {
			c.add(Hole, "%v: %s", k, r.Hole)
		}
		if l := c.lives[k]; r.Result != "" && r.Result != l.result || r.Verdict != "" && r.Verdict != l.verdict {
			c.add(Changed, "%s reported other content for %v than was reported first", s.From, k)
		}
	}
	if missing := c.behind(s, c.lives); missing != "" && !c.mayBeDeposed(s) {
		c.add(Lost, "%s did not have %s", s.From, missing)
	}
}

// behind names something that was reported before a snapshot began, and is not in it.
func (h *History) behind(s Snapshot, lives map[key]*life) string {
	records, played, judged := map[string]Record{}, 0, 0
	for _, r := range s.Records {
		if records[r.Episode] = r; r.Result != "" {
			played++
		}
		if r.Verdict != "" {
			judged++
		}
	}
	for _, calm := range h.Calm {
		k, r := key{s.Run, calm.Episode}, records[calm.Episode]
		if l := lives[k]; l != nil && (l.played < s.Start && r.Result == "" || l.judged < s.Start && r.Verdict == "") {
			return fmt.Sprintf("%v, reported at %v", k, l.played)
		}
	}
	for _, count := range h.Counts {
		if count.Run == s.Run && count.At < s.Start && (count.Played > played || count.Judged > judged) {
			return fmt.Sprintf("the %d results and %d verdicts of %s that were counted at %v", count.Played, count.Judged, s.Run, count.At)
		}
	}
	return ""
}

// mayBeDeposed reports whether a snapshot may come from a leader that has yet to
// learn that it was replaced. Reads are not fenced, so such a one can be behind.
// A process that was killed has no such excuse.
func (h *History) mayBeDeposed(s Snapshot) bool {
	return slices.ContainsFunc(h.Faults, func(f Fault) bool {
		silenced := slices.Contains([]plan.Kind{plan.Freeze, plan.Isolate, plan.CutEtcd, plan.CutPeer}, f.Kind) && slices.Contains(f.Victims, s.From)
		return silenced && f.Start <= s.End && s.Start <= f.Settled
	})
}

func (c *checker) checkCalls() {
	for _, call := range c.Calls {
		k := key{call.Run, call.Episode}
		done := c.lives[k].played
		if call.Judge {
			done = c.lives[k].judged
		}
		if call.At > done {
			c.add(PaidAfter, "%v was done at %v, and made call %s at %v", k, done, call.Request, call.At)
		}
	}
	for call, before := range c.repeats() {
		// The episode was in flight from the one call to the other.
		if !slices.ContainsFunc(c.Faults, func(f Fault) bool { return f.Kind != plan.Join && f.Start <= call.At && before <= f.Settled }) {
			c.add(Repeated, "%v made call %s at %v, and again at %v", key{call.Run, call.Episode}, call.Request, before, call.At)
		}
	}
}

// repeats returns the calls that were made before, each with the last time that it was.
func (h *History) repeats() map[Call]time.Duration {
	repeats, last := map[Call]time.Duration{}, map[Call]time.Duration{}
	for _, call := range slices.SortedFunc(slices.Values(h.Calls), func(a, b Call) int { return cmp.Compare(a.At, b.At) }) {
		request := call
		request.At = 0
		if before, made := last[request]; made {
			repeats[call] = before
		}
		last[request] = call.At
	}
	return repeats
}

// checkSubstance makes sure that the other rules had something to hold.
func (c *checker) checkSubstance() {
	if len(c.Calm) == 0 || len(c.Runs) == 0 {
		c.add(Vacuous, "there is no run, or no calm one")
	}
	for _, run := range c.Runs {
		for _, calm := range c.Calm {
			k := key{run.Name, calm.Episode}
			if l := c.lives[k]; l == nil || l.began == never {
				c.add(Vacuous, "no model call of %v was recorded", k)
			}
		}
	}
	for _, f := range c.Faults {
		if f.Kind != Lapse && len(inFlight(c.lives, f.Start)) == 0 {
			c.add(Vacuous, "no episode was in flight at %v: %v", f.Start, f.Fault)
		}
	}
}

func inFlight(lives map[key]*life, at time.Duration) (flying []*life) {
	for _, l := range lives {
		if l.began <= at && at < l.played {
			flying = append(flying, l)
		}
	}
	return flying
}
