package history

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/chaos/plan"
)

const s = time.Second

func done(episode string) Record {
	return Record{Episode: episode, Result: "r" + episode, Verdict: "v" + episode, Trajectory: "t" + episode, Outcome: "score 1"}
}

// sound is a history that keeps every rule. Episode a is done before the leader
// is killed at 10 s, b is in flight then and repeats a call, and c comes later.
func sound() *History {
	all := func() []Record { return []Record{done("a"), done("b"), done("c")} }
	run := Run{Name: "run", Exported: all(), Written: all()}
	for _, r := range all() {
		run.Archived = append(run.Archived, Record{Episode: r.Episode, Result: r.Result}, Record{Episode: r.Episode, Verdict: r.Verdict})
	}
	unjudged := Record{Episode: "a", Result: "ra", Trajectory: "ta"}
	return &History{
		Calm: all(),
		Runs: []Run{run},
		Snapshots: []Snapshot{
			{Run: "run", From: "old", Start: 2 * s, End: 3 * s, Records: []Record{unjudged}},
			{Run: "run", From: "old", Start: 5 * s, End: 6 * s, Records: all()[:1]},
			{Run: "run", From: "new", Start: 17 * s, End: 18 * s, Records: all()[:2]},
			{Run: "run", From: "new", Start: 29 * s, End: 30 * s, Records: all()},
		},
		Counts: []Count{{Run: "run", From: "old", At: 4 * s, Played: 1}},
		Calls: []Call{
			{Run: "run", Episode: "a", Request: "1", At: 1 * s},
			{Run: "run", Episode: "a", Request: "j", At: 4 * s, Judge: true},
			{Run: "run", Episode: "b", Request: "1", At: 9 * s},
			{Run: "run", Episode: "b", Request: "1", At: 16 * s},
			{Run: "run", Episode: "c", Request: "1", At: 25 * s},
		},
		Faults: []Fault{{
			Fault: plan.Fault{Kind: plan.Kill, Target: plan.Leader}, Victims: []string{"old"}, Alone: true,
			Start: 10 * s, Healed: 12 * s, Settled: 20 * s,
		}},
	}
}

func TestCheck(t *testing.T) {
	call := func(episode, request string, at time.Duration) func(*History) {
		return func(h *History) {
			h.Calls = append(h.Calls, Call{Run: "run", Episode: episode, Request: request, At: at, Judge: request == "j"})
		}
	}
	// stale is an export that lacks b, after b was reported.
	stale := func(kind plan.Kind, from string, at time.Duration) func(*History) {
		return func(h *History) {
			h.Faults[0].Kind = kind
			h.Snapshots = append(h.Snapshots, Snapshot{Run: "run", From: from, Start: at, End: at + s, Records: []Record{done("a")}})
		}
	}
	for name, tc := range map[string]struct {
		change func(*History)
		want   []Rule
	}{
		"a sound history": {func(*History) {}, nil},

		"exported twice":         {func(h *History) { h.Runs[0].Exported = append(h.Runs[0].Exported, done("a")) }, []Rule{NotOne}},
		"result archived twice":  {func(h *History) { h.Runs[0].Archived = append(h.Runs[0].Archived, h.Runs[0].Archived[0]) }, []Rule{NotOne}},
		"verdict archived twice": {func(h *History) { h.Runs[0].Archived = append(h.Runs[0].Archived, h.Runs[0].Archived[1]) }, []Rule{NotOne}},
		"a stranger's result":    {func(h *History) { h.Runs[0].Archived = append(h.Runs[0].Archived, done("z")) }, []Rule{NotOne}},
		"a line is not written":  {func(h *History) { h.Runs[0].Written = h.Runs[0].Written[1:] }, []Rule{NotOne}},

		"result only in the index":        {func(h *History) { h.Runs[0].Archived = h.Runs[0].Archived[1:] }, []Rule{Lost, NotOne}},
		"gone from the last export":       {func(h *History) { h.Runs[0].Exported = h.Runs[0].Exported[1:] }, []Rule{Lost, NotOne}},
		"gone for a while":                {func(h *History) { h.Snapshots[2].Records = h.Snapshots[2].Records[1:] }, []Rule{Lost}},
		"verdict gone for a while":        {func(h *History) { h.Snapshots[2].Records[0].Verdict = "" }, []Rule{Lost}},
		"counted before it was durable":   {func(h *History) { h.Counts[0].Played = 2 }, []Rule{Lost}},
		"exports that overlap may differ": {stale(plan.Kill, "new", 17*s+s/2), nil},
		"a thawed leader may be behind":   {stale(plan.Freeze, "old", 19*s), nil},
		"but not for good":                {stale(plan.Freeze, "old", 21*s), []Rule{Lost}},
		"nor its successor":               {stale(plan.Freeze, "new", 19*s), []Rule{Lost}},
		"nor a restarted leader":          {stale(plan.Kill, "old", 19*s), []Rule{Lost}},

		"result replaced for a while":  {func(h *History) { h.Snapshots[2].Records[0].Result = "x" }, []Rule{Changed}},
		"verdict replaced for a while": {func(h *History) { h.Snapshots[2].Records[0].Verdict = "x" }, []Rule{Changed}},
		"result replaced in the end":   {func(h *History) { h.Runs[0].Exported[0].Result, h.Runs[0].Archived[0].Result = "x", "x" }, []Rule{Changed}},
		"the archive has another":      {func(h *History) { h.Runs[0].Archived[0].Result = "x" }, []Rule{Changed}},

		"a hole in the end": {func(h *History) { h.Runs[0].Exported[2].Hole = "gave up" }, []Rule{Hole}},
		"a hole that a restarted client reopened": {func(h *History) {
			h.Snapshots[2].Records = append(h.Snapshots[2].Records, Record{Episode: "c", Hole: "gave up"})
		}, []Rule{Hole}},

		"another score":         {func(h *History) { h.Runs[0].Exported[1].Outcome = "score 0" }, []Rule{Differs}},
		"another score written": {func(h *History) { h.Runs[0].Written[1].Outcome = "score 0" }, []Rule{Differs}},
		"another trajectory":    {func(h *History) { h.Runs[0].Exported[1].Trajectory = "x" }, []Rule{Differs}},

		"a second step is no repeat": {call("c", "2", 26*s), nil},
		"repeat before the fault":    {call("a", "1", 2*s), []Rule{Repeated}},
		"repeat after it settled":    {call("c", "1", 26*s), []Rule{Repeated}},
		"judge asked twice":          {call("a", "j", 5*s), []Rule{Repeated}},
		"a join excuses no repeat":   {func(h *History) { h.Faults[0].Kind = plan.Join }, []Rule{Repeated}},
		"replayed after a fault":     {call("a", "1", 16*s), []Rule{PaidAfter}},
		"a late attempt goes on":     {call("b", "2", 19*s), []Rule{PaidAfter}},
		"judged again after a fault": {call("a", "j", 16*s), []Rule{PaidAfter}},

		"a crash":                    {func(h *History) { h.Exits = []string{"gateway-1 exited with 2"} }, []Rule{Exited}},
		"a fault on an idle cluster": {func(h *History) { h.Faults[0].Start = 8 * s }, []Rule{Vacuous}},
		"calls went unrecorded":      {func(h *History) { h.Calls = h.Calls[:4] }, []Rule{Vacuous}},
		"nothing ran":                {func(h *History) { *h = History{} }, []Rule{Vacuous}},
	} {
		t.Run(name, func(t *testing.T) {
			h := sound()
			tc.change(h)
			violations := Check(h)
			var got []Rule
			for _, v := range violations {
				got = append(got, v.Rule)
			}
			if !slices.Equal(slices.Compact(got), tc.want) {
				t.Errorf("Check = %q; want the rules %q", violations, tc.want)
			}
		})
	}
}

func TestRecovery(t *testing.T) {
	h := sound()
	if got, ok := h.Recovery(h.Faults[0]); !ok || got != (Recovery{Flow: 20 * s, Held: 8 * s}) {
		t.Errorf("Recovery = %+v, %v; want c's result after 20 s, and b's after 8 s", got, ok)
	}
	h.Snapshots = h.Snapshots[:3]
	if got, ok := h.Recovery(h.Faults[0]); ok {
		t.Errorf("Recovery = %+v, though no new episode had a result", got)
	}
}

func TestTotals(t *testing.T) {
	var totals Totals
	totals.Add(sound(), 0, false)
	later := sound()
	later.Faults[0].Start = 11 * s
	totals.Add(later, 3, true)
	table := strings.Join(strings.Fields(totals.String()), " ")
	for _, want := range []string{
		"trials 2, of which 1 failed violations 3 episodes 6, in 2 runs model calls 10, of which 2 repeats",
		"leader 2 0 0 0 0 0 0 0 all 2 0", "leader: kill 2 19.5 20.0 7.5 8.0",
	} {
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %q:\n%s", want, &totals)
		}
	}
}
