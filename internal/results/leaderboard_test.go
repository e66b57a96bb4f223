package results_test

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func (r run) leaderboard(t *testing.T) string {
	t.Helper()
	return printed(t, r.export(t, t.TempDir()))
}

func TestLeaderboardLayout(t *testing.T) {
	r := newRun("lexical", "|P F|F F", "openai/gpt-5", "|P P|P H", "gold", "|P P|P P")
	r.records[4].Result.Ending.Usage = &vakrav1.Usage{InputTokens: 12000, OutputTokens: 345}
	want := `AGENT            SCORE (95% CI)  STRICT  CAP 2  CAP 3  SCORED  TOKENS
gold           100%  (51.0-100)    100%   100%   100%     4/4       -
lexical       25.0%  (1.3-69.9)   25.0%  50.0%     0%     4/4       -
openai/gpt-5         incomplete       ?   100%      ?     3/4   12.3k

openai/gpt-5
  Incomplete: between 75% and 100% (strict: between 75% and 100%).
  Of 4 episodes: 1 lost to infrastructure errors.
  1 x provider: 503

Judge: rules (no model), version 1.
Holes never count as failures. Episodes with no result are left out of the submission.
Not comparable with VAKRA's leaderboard: the suite is not VAKRA's; the judge is not gpt-oss-120b;
  not all four capabilities ran.

Top reasons for failing (strict):
  lexical failed 3 of 4: 3 no_tool_call
`
	if got := r.leaderboard(t); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLeaderboardSays(t *testing.T) {
	for name, tc := range map[string]struct{ script, want string }{
		"why there is no score":              {"n n", "No scores: the tasks have no gold."},
		"how many tasks lack gold":           {"P n", "No gold for 1 of 2 tasks"},
		"how much credit came from crashes":  {"C C P", "a scored on 2 episodes that ended with no answer"},
		"why the judge gave no verdict":      {"P U", "1 x judge: 429"},
		"that a run without gold has a hole": {"n h", "Incomplete."},
	} {
		t.Run(name, func(t *testing.T) {
			if got := newRun("a", tc.script).leaderboard(t); !strings.Contains(got, tc.want) {
				t.Errorf("no %q in:\n%s", tc.want, got)
			}
		})
	}
}

func TestLeaderboardFitsTheTerminal(t *testing.T) {
	long := "together/meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8"
	r := newRun(long, "H|P|F|P", "gold", "P|P|P|P")
	r.records[0].Hole = "\x1b[2Jbad gateway\r\n" + strings.Repeat("<p>try again</p> ", 100)
	got := r.leaderboard(t)
	for line := range strings.Lines(got) {
		if plain.Width(line)-1 > 100 || strings.ContainsAny(line, "\x1b\r") {
			t.Errorf("too wide, or with a control character: %q", line)
		}
	}
	if strings.Count(got, long) != 3 {
		t.Errorf("the long name is cut:\n%s", got)
	}
}
