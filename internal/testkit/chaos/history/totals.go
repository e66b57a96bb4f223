package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

// Recovery is how long a fault held work up. Both times run to a client's report,
// so they include the playing of an episode and the wait for the next poll.
type Recovery struct {
	// Flow is until the result of an episode that began after the fault.
	Flow time.Duration
	// Held is until the results of all episodes that were in flight at the fault.
	Held time.Duration
}

// Recovery measures a fault. It reports false if work never went on.
func (h *History) Recovery(f Fault) (Recovery, bool) {
	lives, flow, held := h.lives(), never, f.Start
	for _, l := range lives {
		if l.began > f.Start {
			flow = min(flow, l.played)
		}
	}
	for _, l := range inFlight(lives, f.Start) {
		held = max(held, l.played)
	}
	return Recovery{Flow: flow - f.Start, Held: held - f.Start}, flow != never && held != never
}

// Totals sums up trials. The zero value is ready to use.
type Totals struct {
	trials, failed, violations, runs, episodes int
	calls, repeats, exports, stale             int

	faults     map[plan.Target]map[plan.Kind]int
	wipes      int
	recoveries map[string][]Recovery
}

// Add counts a trial. One that could not be finished has failed, violations or not.
func (t *Totals) Add(h *History, violations int, failed bool) {
	if t.trials++; t.faults == nil {
		t.faults, t.recoveries = map[plan.Target]map[plan.Kind]int{}, map[string][]Recovery{}
	}
	if failed {
		t.failed++
	}
	t.violations += violations
	t.runs, t.episodes = t.runs+len(h.Runs), t.episodes+len(h.Runs)*len(h.Calm)
	t.calls, t.repeats, t.exports = t.calls+len(h.Calls), t.repeats+len(h.repeats()), t.exports+len(h.Snapshots)
	lives := h.lives()
	for _, s := range h.Snapshots {
		if h.behind(s, lives) != "" {
			t.stale++
		}
	}
	for _, f := range h.Faults {
		if t.faults[f.Target] == nil {
			t.faults[f.Target] = map[plan.Kind]int{}
		}
		if t.faults[f.Target][f.Kind]++; f.Wipe {
			t.wipes++
		}
		// A fault that is healed on a timer would measure the timer. A killed
		// process's restart does not give its work back any sooner.
		if r, ok := h.Recovery(f); ok && f.Alone && (f.Outlast || f.Kind == plan.Kill && f.Target != plan.EtcdQuorum && f.Target != plan.AllOfEtcd) {
			name := fmt.Sprintf("%s: %s", f.Target, f.Kind)
			t.recoveries[name] = append(t.recoveries[name], r)
		}
	}
}

func (t *Totals) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "trials\t%d, of which %d failed\nviolations\t%d\n", t.trials, t.failed, t.violations)
	fmt.Fprintf(w, "episodes\t%d, in %d runs\nmodel calls\t%d, of which %d repeats\n", t.episodes, t.runs, t.calls, t.repeats)
	fmt.Fprintf(w, "exports\t%d, of which %d behind an earlier report\ndisks emptied\tin %d faults\n", t.exports, t.stale, t.wipes)

	kinds := []plan.Kind{plan.Kill, plan.Terminate, plan.Freeze, plan.Isolate, plan.CutEtcd, plan.CutPeer, plan.Join, Lapse}
	sums := map[plan.Kind]int{}
	row := func(name plan.Target, counts map[plan.Kind]int) {
		fmt.Fprintf(w, "\n%s", name)
		for _, kind := range kinds {
			fmt.Fprintf(w, "\t%d", counts[kind])
			sums[kind] += counts[kind]
		}
	}
	fmt.Fprint(w, "\nFAULTS")
	for _, kind := range kinds {
		fmt.Fprintf(w, "\t%s", kind)
	}
	for _, target := range slices.Sorted(maps.Keys(t.faults)) {
		row(target, t.faults[target])
	}
	row("all", maps.Clone(sums))

	fmt.Fprint(w, "\n\nRECOVERY (s)\tfaults\tflow median\tflow max\theld median\theld max\n")
	for _, name := range slices.Sorted(maps.Keys(t.recoveries)) {
		var flow, held []time.Duration
		for _, r := range t.recoveries[name] {
			flow, held = append(flow, r.Flow), append(held, r.Held)
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\n", name, len(flow), spread(flow), spread(held))
	}
	_ = w.Flush() // a strings.Builder does not fail
	return text.String()
}

// spread is the median and the maximum, as two cells.
func spread(times []time.Duration) string {
	slices.Sort(times)
	n := len(times)
	return fmt.Sprintf("%.1f\t%.1f", (times[(n-1)/2]+times[n/2]).Seconds()/2, times[n-1].Seconds())
}
