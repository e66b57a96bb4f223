package compare

import (
	"errors"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestVerdictAndGate(t *testing.T) {
	for name, tc := range map[string]struct {
		base, next string
		o          Options
		verdict    Verdict
		gate       error
	}{
		"a run equals itself":               {tasks(10, 10), tasks(10, 10), Options{}, Unclear, nil},
		"a few flips are no finding":        {tasks(20, 20), tasks(17, 23), Options{}, Unclear, nil},
		"pairing finds a small steady drop": {tasks(50, 50), tasks(43, 57), Options{}, Worse, ErrWorse},
		"a gain passes":                     {tasks(43, 57), tasks(50, 50), Options{}, Better, nil},
		"repeats of a flip are one flip":    {"PPPPP PPPPP PPPPP", "FFFFF FFFFF PPPPP", Options{}, Unclear, nil},
		"the sides' epochs may differ":      {strings.Repeat("PPP ", 9), tasks(0, 9), Options{}, Worse, ErrWorse},
		"holes are not failures":            {tasks(20, 0), "P " + strings.Repeat("H ", 19), Options{}, Unclear, ErrHoles},
		"a drop outranks holes":             {tasks(20, 0), tasks(0, 19) + "H", Options{}, Worse, ErrWorse},
		"score misses a loss of strictness": {tasks(9, 0), strings.Repeat("L ", 9), Options{Score: true}, Unclear, nil},
		"the default finds it":              {tasks(9, 0), strings.Repeat("L ", 9), Options{}, Worse, ErrWorse},
		"and a loss of score alone":         {strings.Repeat("L ", 9), tasks(0, 9), Options{}, Worse, ErrWorse},
		"which strict misses":               {strings.Repeat("L ", 9), tasks(0, 9), Options{Strict: true}, Unclear, nil},
		"a gain in score hides no loss":     {tasks(9, 30), strings.Repeat("L ", 39), Options{}, Worse, ErrWorse},
		"metrics that agree are one test":   {tasks(50, 0), tasks(44, 6), Options{}, Worse, ErrWorse},
		"metrics that do not are two":       {tasks(34, 0) + "L L L L L L " + strings.Repeat("L P ", 4), tasks(34, 6) + strings.Repeat("P L ", 4), Options{}, Unclear, nil},
		"where one alone would do":          {tasks(34, 0) + "L L L L L L " + strings.Repeat("L P ", 4), tasks(34, 6) + strings.Repeat("P L ", 4), Options{Score: true}, Worse, ErrWorse},
		"a small part does not pass":        {tasks(120, 0), tasks(5, 0), Options{}, Unclear, ErrPartial},
		"nor does a gain on one":            {tasks(0, 120), tasks(9, 0), Options{}, Better, ErrPartial},
		"a drop on a small part is one":     {tasks(120, 0), tasks(0, 9), Options{}, Worse, ErrWorse},
		"nine tasks in ten do":              {tasks(10, 0), tasks(9, 0), Options{}, Unclear, nil},
		"the new side may have more":        {tasks(5, 0), tasks(120, 0), Options{}, Unclear, nil},
		"strict finds it":                   {tasks(9, 0), strings.Repeat("L ", 9), Options{Strict: true}, Worse, ErrWorse},
		"one broken domain is worse":        {tasks(9, 0) + "/P P/P P", tasks(0, 9) + "/P P/P P", Options{}, Worse, ErrWorse},
		"but says little of other domains":  {tasks(9, 0) + "/P P/P P", tasks(0, 9) + "/P P/P P", Options{ByDomain: true}, Unclear, nil},
		"a lone domain is tested by task":   {tasks(9, 0), tasks(0, 9), Options{ByDomain: true}, Worse, ErrWorse},
	} {
		t.Run(name, func(t *testing.T) {
			tc.o.Base, tc.o.New = export(t, nil, "a:"+tc.base), export(t, nil, "a:"+tc.next)
			r := mustRun(t, tc.o)
			if got := r.Pairs[0]; got.Verdict != tc.verdict || !errors.Is(r.Gate(DefaultMinShared), tc.gate) {
				t.Errorf("got %s with p %v, and %v; want %s and %v", got.Verdict, *got.P, r.Gate(DefaultMinShared), tc.verdict, tc.gate)
			}
		})
	}
}

func TestAPartPassesWhenItIsAskedFor(t *testing.T) {
	r := mustRun(t, Options{Base: export(t, nil, "a:"+tasks(120, 0)), New: export(t, nil, "a:"+tasks(5, 0))})
	if err := r.Gate(5); err == nil || !strings.Contains(err.Error(), "5 of the base's 120 tasks") || !strings.HasSuffix(err.Error(), "--min-shared 4") {
		t.Errorf("5%% gives %v", err)
	}
	if err := r.Gate(4); err != nil {
		t.Errorf("the share that the refusal names gives %v", err)
	}
	if text := describeRuledOut(r.Pairs[0]); !strings.Contains(text, "on only 5 of the base's 120 tasks") {
		t.Errorf("what is ruled out is %q", text)
	}
}

func TestJudgesAreMixedOnlyIfAsked(t *testing.T) {
	by := func(judge string) string {
		return export(t, func(s *vakrav1.RunSpec) { s.Judge = &vakrav1.JudgeSpec{Name: judge} }, "a:P F")
	}
	current, model, first := by(score.CurrentRules()), by("x/y"), by("rules")
	unversioned := edit(t, by("rules"), "summary.json", replace(`"version": 1`, `"other": 1`))
	for name, tc := range map[string]struct {
		o       Options
		refusal string
	}{
		"two versions are refused":        {Options{Base: first, New: current}, "vakra runs rejudge " + first + " --judge rules\n"},
		"whichever side is older":         {Options{Base: current, New: unversioned}, "vakra runs rejudge " + unversioned},
		"unless they are asked for":       {Options{Base: first, New: current, Gating: true, MixedJudges: true}, ""},
		"a folder with no version has 1":  {Options{Base: first, New: unversioned, Gating: true}, ""},
		"later rules need a later vakra":  {Options{Base: current, New: by("rules (version 900)")}, "upgrade vakra"},
		"two judges can be looked at":     {Options{Base: current, New: model}, ""},
		"but not gated on":                {Options{Base: current, New: model, Gating: true}, "vakra runs rejudge " + model},
		"nor can two models be":           {Options{Base: by("x/z"), New: model, Gating: true}, "the same --judge"},
		"one model on both sides is fine": {Options{Base: by("x/y"), New: model, Gating: true}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Run(t.Context(), tc.o)
			if tc.refusal == "" && err != nil || tc.refusal != "" && (!errors.Is(err, ErrJudges) || !strings.Contains(err.Error(), tc.refusal)) {
				t.Errorf("got %v; want %q", err, tc.refusal)
			}
		})
	}
}

func TestManyPairsNeedMoreEvidence(t *testing.T) {
	same := []string{"b:" + tasks(50, 0), "c:" + tasks(50, 0)}
	o := Options{Base: export(t, nil, append(same, "a:"+tasks(50, 0))...), New: export(t, nil, append(same, "a:"+tasks(44, 6))...)}
	if err := mustRun(t, o).Gate(DefaultMinShared); err != nil {
		t.Errorf("as one of three: %v", err)
	}
	o.BaseAgent = "a"
	if err := mustRun(t, o).Gate(DefaultMinShared); !errors.Is(err, ErrWorse) {
		t.Errorf("alone: %v", err)
	}
}

func TestAnAgentWithNoScoresLeavesTheOthersTested(t *testing.T) {
	r := mustRun(t, Options{Base: export(t, nil, "a:P", "b:P"), New: export(t, nil, "a:H", "b:P")})
	var out strings.Builder
	if err := r.WriteText(&out); err != nil || r.Pairs[0].Verdict != Untested || r.Pairs[1].Verdict != Unclear || !errors.Is(r.Gate(DefaultMinShared), ErrHoles) {
		t.Errorf("got %v and %v, with:\n%s", err, r.Gate(DefaultMinShared), &out)
	}
}

func TestMeansAreTheLeaderboards(t *testing.T) {
	dir := export(t, func(s *vakrav1.RunSpec) { s.Shards[0].Tasks[0].BothSources = true }, "a:PP FF / FF", "b:FF PF / PP")
	summary, err := results.ReadSummary(dir)
	if err != nil {
		t.Fatal(err)
	}
	got := mustRun(t, Options{Base: dir}).Pairs[0].Overall
	if got.Base != summary.Agents[0].Overall.Score.Value || got.New != summary.Agents[1].Overall.Score.Value || math.Abs(got.Change.Value+0.125) > 1e-12 {
		t.Errorf("got %+v; want 0.5 and 0.375, as in the summary", got)
	}
}

func TestMatchingAgents(t *testing.T) {
	dirs := map[string]string{"": ""}
	for _, names := range []string{"a", "z", "ab", "abc", "cb"} {
		var agents []string
		for _, name := range names {
			agents = append(agents, string(name)+":P")
		}
		dirs[names] = export(t, nil, agents...)
	}
	for name, tc := range map[string]struct{ base, next, baseAgent, newAgent, want string }{
		"by name":                         {"abc", "cb", "", "", "bb cc"},
		"the only agent of each":          {"a", "z", "", "", "az"},
		"one name finds its twin":         {"abc", "cb", "", "c", "cc"},
		"or the only agent":               {"abc", "z", "b", "", "bz"},
		"two names":                       {"abc", "cb", "a", "c", "ac"},
		"the two of one folder":           {"cb", "", "", "", "cb"},
		"all against a base":              {"abc", "", "b", "", "ba bc"},
		"a new one against all":           {"abc", "", "", "b", "ab cb"},
		"no name in common is refused":    {"ab", "z", "", "", ""},
		"so is a lone agent":              {"a", "", "", "", ""},
		"so are three with no name":       {"abc", "", "", "", ""},
		"so is an agent against itself":   {"ab", "", "a", "a", ""},
		"so is a name that none has":      {"ab", "ab", "x", "", ""},
		"so is a name with no clear twin": {"ab", "cb", "a", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := Run(t.Context(), Options{Base: dirs[tc.base], New: dirs[tc.next], BaseAgent: tc.baseAgent, NewAgent: tc.newAgent})
			var got []string
			if err == nil {
				for _, pair := range r.Pairs {
					got = append(got, pair.Base.Agent+pair.New.Agent)
				}
			}
			if strings.Join(got, " ") != tc.want || errors.Is(err, ErrWhichAgents) != (tc.want == "") {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	base := export(t, nil, "a:P F")
	with := func(change func(*vakrav1.RunSpec)) string { return export(t, change, "a:P F") }
	if r := mustRun(t, Options{Base: base, New: with(nil)}); len(r.Warnings) > 0 {
		t.Errorf("like runs give %q", r.Warnings)
	}
	searching := func(embedder string) string {
		return edit(t, with(nil), "summary.json", replace(`"bm25"`, embedder))
	}
	for want, next := range map[string]string{
		"The suites differ: built-in in": with(func(s *vakrav1.RunSpec) { s.Suite = "mine" }),
		"content differs in d0":          with(func(s *vakrav1.RunSpec) { s.Shards[0].Digest = "other" }),
		"x/y (built-in prompts, 3 votes": with(func(s *vakrav1.RunSpec) { s.Judge = &vakrav1.JudgeSpec{Name: "x/y", Votes: 3} }),
		"The MCP servers differ in d0":   with(func(s *vakrav1.RunSpec) { s.Shards[0].McpServers = []string{"bpo"} }),
		"The retrievers differ: bm25":    searching(`"x/embed"`),
		"excludes 1 task that": export(t, func(s *vakrav1.RunSpec) {
			s.Excluded = []*vakrav1.LeftOutTask{{Capability: 4, Domain: "d0", Task: "t01"}}
		}, "a:P"),
		"has 1 hole.":                   export(t, nil, "a:P H"),
		"Left out: 2 tasks that only a": export(t, nil, "a:P F P P"),
		"same name: b in":               export(t, nil, "a:P F", "b:P P"),
		"experiment: tool_faults":       edit(t, with(nil), "summary.json", replace(`"experiment": null`, `"experiment": "tool_faults"`)),
	} {
		if r := mustRun(t, Options{Base: base, New: next}); !strings.Contains(strings.Join(r.Warnings, "\n"), want) {
			t.Errorf("no %q in %q", want, r.Warnings)
		}
	}
	bare := edit(t, with(nil), "episodes.jsonl", replace(`"weight":1,`, ""))
	if _, err := Run(t.Context(), Options{Base: bare, New: bare}); err == nil || !strings.Contains(err.Error(), "weight positive") {
		t.Errorf("episodes without weights give %v", err)
	}
}

func TestRefusals(t *testing.T) {
	base := export(t, nil, "a:P F")
	edited := func(file string, change func(string) string) string {
		return edit(t, export(t, nil, "a:P F"), file, change)
	}
	for name, tc := range map[string]struct{ next, want string }{
		"a repair":           {edited("summary.json", replace("\n  \"repair\": null", `"repair": {}`)), "repaired episodes"},
		"a repaired episode": {edited("episodes.jsonl", replace(`"experiment":null`, `"experiment":"repair"`)), "repaired episodes"},
		"a lost line":        {edited("episodes.jsonl", func(s string) string { return s[:strings.Index(s, "\n")] }), "has 1 scored episodes of a, and summary.json counts 2"},
		"a cut line":         {edited("episodes.jsonl", func(s string) string { return s[:len(s)-9] }), "episodes.jsonl, line 2"},
		"a wrong score":      {edited("episodes.jsonl", replace(`"score":0`, `"score":7`)), "line 2: score and strict must be 0 or 1"},
		"no summary":         {t.TempDir(), "give the --out folder"},
		"a file":             {filepath.Join(base, "summary.json"), "is a file"},
		"no task in common":  {export(t, nil, "a:/P"), "no task was scored on both sides"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, o := range []Options{{Base: base, New: tc.next}, {Base: tc.next, New: base}} {
				if _, err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), tc.want) {
					t.Errorf("got %v; want %q", err, tc.want)
				}
			}
		})
	}
}

func TestTextLayout(t *testing.T) {
	dir := export(t, nil, "a:PP PP FF / PP PF", "b\x1b:PF FF PP / PP FP")
	r := mustRun(t, Options{Base: dir})
	r.Pairs[0].Base.Folder, r.Pairs[0].New.Folder = "out", "out"
	var out strings.Builder
	if err := r.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	want := `Base: a in out
New: b in out

SCORE    TASKS   BASE    NEW  CHANGE          95% CI      P
overall      5  70.0%  60.0%   -10.0  -63.5 to +49.2  0.804

WORSE ON 2 TASKS  BASE  NEW  FAILURE
4/d0/t01           2/2  0/2  timeout
4/d0/t00           2/2  1/2  timeout

BETTER ON 1 TASK  BASE  NEW  FAILURE
4/d0/t02           0/2  2/2  timeout

STRICT   TASKS   BASE    NEW  CHANGE          95% CI      P
overall      5  70.0%  60.0%   -10.0  -63.5 to +49.2  0.804

No clear difference: -10.0 points of score (p 0.804 by task).
No clear difference: -10.0 points of strict (p 0.804 by task).
Over all domains like these 2: -100.0 to +94.7 points of score (p 0.804 by domain).
Over all domains like these 2: -100.0 to +94.7 points of strict (p 0.804 by domain).
Ruled out with 95% confidence: a drop over 63.5 points in score, and a drop over 63.5 points in
  strict.
`
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &out, want)
	}
}
