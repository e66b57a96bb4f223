package score

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score/rules"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func calls(responses ...string) []*vakrav1.Call {
	var all []*vakrav1.Call
	for _, response := range responses {
		all = append(all, &vakrav1.Call{Name: "tool", Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK})
	}
	return all
}

func TestGoldText(t *testing.T) {
	for gold, want := range map[string]string{
		`[["Ann", 2.0], ["B, C", null]]`: "Ann | 2.0; B, C",
		`[["-"]]`:                        `"-"`,
		`"I can not answer."`:            "I can not answer.",
		`not JSON`:                       "not JSON",
		`[]`:                             noneText,
		`[[null, " "]]`:                  noneText,
	} {
		if got := GoldText(gold); got != want {
			t.Errorf("GoldText(%s) = %q; want %q", gold, got, want)
		}
	}
}

func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestAnAnswerPastTheLimitIsWrongUnread(t *testing.T) {
	answer := strings.Repeat(" 1", 2<<20)
	for _, exact := range []bool{false, true} {
		result := answered("[[1]]", answer, exact, "[[1]]")
		bytes := allocated(func() {
			v, err := Verdict(t.Context(), Rules(), result)
			why := v.GetCorrect().GetExplanation() + v.GetGrounded().GetExplanation()
			if err != nil || v.GetScore() || !strings.Contains(why, "the limit is") || Invented(result, v) != "" {
				t.Errorf("the verdict is %v, %v", v, err)
			}
		})
		if bytes > len(answer) {
			t.Errorf("judging %d bytes took %d", len(answer), bytes)
		}
	}
}

func TestTheLimitOnAnAnswerLeavesRoomForGold(t *testing.T) {
	var rows []any
	for i := range 30_000 {
		rows = append(rows, []any{fmt.Sprintf("The game with the number %d", i)})
	}
	gold := pyjson.Dumps(rows)
	v, err := Verdict(t.Context(), Rules(), answered(gold, GoldText(gold), true, gold))
	if len(GoldText(gold)) <= 512<<10 || err != nil || !v.GetStrict() {
		t.Errorf("the verdict on %d bytes is %v, %v", len(GoldText(gold)), v, err)
	}
}

func TestAnInventionIsTakenOnlyFromAVerdictThatSawAllTheCalls(t *testing.T) {
	const told = "The answer states what only this verdict knows."
	late := append([]string{"[7]"}, slices.Repeat([]string{"[]"}, Window)...)
	for name, tc := range map[string]struct {
		judge, finding string
		responses      []string
		want           string
	}{
		"today's rules have said it":      {CurrentRules(), told, []string{"[7]"}, told},
		"a refusal invents nothing":       {CurrentRules(), "The answer declines.", nil, ""},
		"older rules are not trusted":     {RulesName, told, []string{"[7]"}, ""},
		"nor is a model":                  {"openai/judge", told, []string{"[7]"}, ""},
		"an early call is still a source": {CurrentRules(), told, late, ""},
	} {
		verdict := &vakrav1.Verdict{Judge: tc.judge, Grounded: fail(tc.finding)}
		if got := Invented(answered("7", "7", true, tc.responses...), verdict); got != tc.want {
			t.Errorf("%s: got %q; want %q", name, got, tc.want)
		}
	}
}

func TestADeskServesOnlyTheCaseThatIsOnIt(t *testing.T) {
	c := caseOf(answered("7", "", true))
	for _, step := range []struct{ answer, response, invented string }{
		{"7", "[7]", ""}, {"8", "[7]", "8"}, {"8", "[8]", ""}, {"7", "[8]", "7"},
	} {
		c.Answer, c.Calls = step.answer, calls(step.response)
		finding, _ := Rules().Grounded(t.Context(), c)
		got, _, _ := strings.Cut(strings.TrimPrefix(rules.InventedBy(finding), "The answer states "), ",")
		if got != step.invented {
			t.Errorf("%q after %s invents %q; want %q", step.answer, step.response, got, step.invented)
		}
	}
}

func BenchmarkRules(b *testing.B) {
	for _, n := range []int{1, 10_000, 100_000} {
		var rows []any
		for i := range n {
			rows = append(rows, []any{[]any{fmt.Sprintf("Game %d", i), int64(i), float64(i) / 8}[i%3]})
		}
		gold := pyjson.Dumps(rows)
		result := answered(gold, GoldText(gold), true, gold)
		b.Run(fmt.Sprint(n, " values"), func(b *testing.B) {
			for b.Loop() {
				result.Query += " " // or the work of the last round would be remembered
				if v, err := Verdict(b.Context(), Rules(), result); err != nil || !v.GetStrict() {
					b.Fatal(v, err)
				}
			}
		})
	}
}

// The time for each byte should be about the same at both sizes.
func BenchmarkRulesOnRepetitiveAnswers(b *testing.B) {
	const gold = `[["Ann", 1, "+"], ["Bo", 2, "-"]]`
	for _, piece := range []string{"Ann, ", "not Bo but ", "(1 ", "- Cy: 2\n", "| Ann | 2 ", "wait, is 1 than ", `{"a_b": 1, `, "Cy Di ", "10 0.5 "} {
		for _, size := range []int{50_000, 500_000} {
			result := answered(gold, "Ann 1 + Bo 2 - "+strings.Repeat(piece, size/len(piece)), true, gold, "[0.5, 10]")
			b.Run(fmt.Sprintf("%q %d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					c := caseOf(result)
					_, _ = Rules().Grounded(b.Context(), c)
					_, _ = Rules().Complete(b.Context(), c)
				}
			})
		}
	}
}
