package export

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func TestMarkdown(t *testing.T) {
	const odd = "<b>a|`b`\n@c"
	dir, summary := folder(t, played("holed", "t1", lost), played(odd, "t1", failed), played(odd, "t2"),
		played("shaken", "t1", func(e *results.Episode) { e.Experiment = new(results.FaultExperiment) }))
	holed, whole := &summary.Agents[0], &summary.Agents[1]
	holed.Overall.ScoreBounds, holed.Overall.Coverage.InfraErrors = &results.Bounds{Upper: 1}, 1
	holed.Paused, holed.PausedEpisodes = new("no quota"), 1
	whole.Overall.Score, whole.Overall.Coverage.Scored = &results.Estimate{Value: 0.5, Low: 0.095, High: 0.905}, 2
	summary.Agents[2].Overall.Score = &results.Estimate{Value: 0.77}
	summary.ToolFaults = []results.FaultSummary{{Agent: "shaken", Score: &results.FaultEffect{Clean: 1, Faulted: 0.75, Change: results.Estimate{Value: -0.25, Low: -0.5}}}}
	whole.Overall.PassK = []results.PassK{{K: 1}, {K: 2, Any: &results.Estimate{Value: 1, Low: 0.2, High: 1}, All: &results.Estimate{High: 0.8}}}
	summary.Notes = []string{"The server said <img src=x> to @you."}
	writeSummary(t, dir, summary)

	out, _ := export(t, Options{Dir: dir, Format: Markdown})
	const name = "| `` <b>a\\|`b` @c `` "
	mustContain(t, out,
		"## Results of `night`", "| Agent | Score (95% CI) |",
		"--:|\n"+name+"| 50.0% (9.5-90.5) |", "| `holed` | incomplete |",
		"| `holed` | 1 | 0 | 0 | 0 | 0 | 1 | 0% to 100% |",
		name+"| `wrong_value` | 1 | 100% | `t1`: `` expected `year=1991`, got `1990` `` |",
		name+"| 100% (20.0-100) | 0% (0-80.0) |",
		"| `shaken` | 100% | 75.0% | -25.0 (-50.0 to +0.0) |",
		"- `holed` was paused: `no quota`", "- The server said `<img` `src=x>` to `@you.`",
	)
	if strings.Contains(out, "77.0") {
		t.Errorf("an experiment is on the leaderboard:\n%s", out)
	}
	if out, _ = export(t, Options{Dir: dir, Format: Markdown, Choice: Choice{Agents: []string{"holed"}}}); strings.Contains(out, "<b>") || strings.Contains(out, "Top failures") {
		t.Errorf("one agent's report has another's figures:\n%s", out)
	}
}

func TestProseLeavesNoMarkupOutsideCode(t *testing.T) {
	for text, want := range map[string]string{
		"Spent $0.13 of $2 (VAKRA's gpt-oss, 1/2).": `Spent \$0.13 of \$2 (VAKRA's gpt-oss, 1/2).`,
		"[a](b) *c* _d_ #1 :x: &lt; ~e~":            "`[a](b)` `*c*` `_d_` `#1` `:x:` `&lt;` `~e~`",
		"see www.example.com or https://a.example":  "see `www.example.com` or `https://a.example`",
		"- one\n\n# two\u202e":                      "`-` one `#` two",
		"a ``b":                                     "a ``` ``b ```",
	} {
		if got := prose(text); got != want {
			t.Errorf("prose(%q) = %q; want %q", text, got, want)
		}
	}
}
