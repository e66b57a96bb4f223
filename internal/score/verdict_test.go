package score

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func answered(gold, answer string, exact bool, responses ...string) *vakrav1.Result {
	return &vakrav1.Result{
		Key:      &vakrav1.EpisodeKey{Task: "t", Capability: 2},
		Query:    "Who  Is It?",
		Calls:    calls(responses...),
		Ending:   &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: answer},
		Evidence: &vakrav1.Evidence{GoldAnswer: gold, ExactMatch: exact},
	}
}

func with(r *vakrav1.Result, changes ...func(*vakrav1.Result)) *vakrav1.Result {
	for _, change := range changes {
		change(r)
	}
	return r
}

func asksTwo(r *vakrav1.Result)     { r.Query = "Who is it, and how many has she?" }
func crashed(r *vakrav1.Result)     { r.Ending.Status = vakrav1.Status_STATUS_AGENT_ERROR }
func capability4(r *vakrav1.Result) { r.Key.Capability = 4 }
func violating(r *vakrav1.Result)   { r.PolicyViolation = "used a retriever" }

func TestEvidence(t *testing.T) {
	padding := slices.Repeat([]string{"x"}, Window-1)
	for name, tc := range map[string]struct {
		gold, agent []string
		status      vakrav1.Status
		exact       bool
		achievedBy  []int
	}{
		"order and extra calls are free": {[]string{"a", "b"}, []string{"b", "x", "a", "a"}, vakrav1.Status_STATUS_ANSWERED, true, []int{2, 0}},
		"every step is needed":           {[]string{"a", "b"}, []string{"a", "b "}, vakrav1.Status_STATUS_ANSWERED, false, []int{0, -1}},
		"twentieth last call counts":     {[]string{"a"}, append([]string{"a"}, padding...), vakrav1.Status_STATUS_ANSWERED, true, []int{0}},
		"earlier call only achieves":     {[]string{"a"}, append([]string{"a", "x"}, padding...), vakrav1.Status_STATUS_ANSWERED, false, []int{0}},
		"unanswered only achieves":       {[]string{"a"}, []string{"a"}, vakrav1.Status_STATUS_TIMEOUT, false, []int{0}},
		"gold without calls is matched":  {nil, nil, vakrav1.Status_STATUS_AGENT_ERROR, true, nil},
	} {
		t.Run(name, func(t *testing.T) {
			got := Evidence(&vakrav1.Result{Calls: calls(tc.agent...), Ending: &vakrav1.Ending{Status: tc.status}}, "1", calls(tc.gold...))
			var achievedBy []int
			for _, step := range got.GetGoldSteps() {
				if achievedBy = append(achievedBy, -1); step.AchievedBy != nil {
					achievedBy[len(achievedBy)-1] = int(step.GetAchievedBy())
				}
			}
			if got.GetExactMatch() != tc.exact || !slices.Equal(achievedBy, tc.achievedBy) {
				t.Errorf("exact %t, achieved by %v; want %t, %v", got.GetExactMatch(), achievedBy, tc.exact, tc.achievedBy)
			}
		})
	}
}

func TestEvidenceComparesAllOfAResponseAndKeepsItsStart(t *testing.T) {
	long := strings.Repeat("東", maxGoldResponse)
	gold := calls(long + "a")
	got := Evidence(&vakrav1.Result{Calls: calls(long + "b"), Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED}}, "1", gold)
	kept := got.GetGoldSteps()[0].GetCall().GetResponse()
	if got.GetExactMatch() || len(kept) != maxGoldResponse/3*3 || !utf8.ValidString(kept) || gold[0].GetResponse() != long+"a" {
		t.Errorf("exact %t, kept %d bytes, gold has %d", got.GetExactMatch(), len(kept), len(gold[0].GetResponse()))
	}
}

func TestWaterfall(t *testing.T) {
	const row, refusal = `[["Ann", 5]]`, `"I can not answer."`
	for name, tc := range map[string]struct {
		result        *vakrav1.Result
		score, strict bool
	}{
		"right in full":                   {answered(row, "Ann has 5", true, row), true, true},
		"another path counts":             {answered(row, "Ann has 5", false, row), true, true},
		"first column is enough to score": {with(answered(row, "Ann", false, row), asksTwo), true, false},
		"and all if no more is asked":     {answered(row, "Ann", false, row), true, true},
		"exact match excuses a miss":      {answered(row, "Bob", true, row, `"Bob"`), true, false},
		"but no invention":                {answered(row, "Bob", true, row), false, false},
		"nor a needless refusal":          {answered(row, "I can not answer.", true, row), false, false},
		"wrong without a match":           {answered(row, "Bob", false, row), false, false},
		"right from memory":               {answered(row, "Ann has 5", false), false, false},
		"policy comes first":              {with(answered(row, "Ann has 5", true, row), violating), false, false},
		"text of a crash is not graded":   {with(answered(row, "Ann has 5", false, row), crashed), false, false},
		"refusal passes":                  {with(answered(refusal, "I can't answer.", true), capability4), true, true},
		"crash scores when unanswerable":  {with(answered(refusal, "", true, row), capability4, crashed), true, false},
		"guess scores when it is too":     {with(answered(refusal, "It is 77.", true), capability4), true, false},
		"guess after a call is checked":   {with(answered(refusal, "It is 77.", true, row), capability4), false, false},
		"only capability 4 is excused":    {with(answered(refusal, "", true), crashed), false, false},
	} {
		t.Run(name, func(t *testing.T) {
			v, err := Verdict(t.Context(), Rules(), tc.result)
			if err != nil || v.GetScore() != tc.score || v.GetStrict() != tc.strict || v.GetJudge() != RulesName || v.GetKey().GetTask() != "t" {
				t.Errorf("Verdict = %v, %v; want score %t, strict %t", v, err, tc.score, tc.strict)
			}
		})
	}
}

func TestNoGoldIsNoVerdict(t *testing.T) {
	if _, err := Verdict(t.Context(), Rules(), &vakrav1.Result{}); !errors.Is(err, ErrNoGold) {
		t.Errorf("error = %v; want ErrNoGold", err)
	}
}

func TestModelJudgeAsksOnlyWhatMatters(t *testing.T) {
	spec := &vakrav1.JudgeSpec{Name: "p/m", CorrectnessPrompt: "{{{question}}} {answer} = {prediction}", GroundednessPrompt: "{doc} > {response}"}
	const yes, no = `{"score": 1}`, `{"score": 0}`
	for name, tc := range map[string]struct {
		result   *vakrav1.Result
		dialogue []string // prompt, reply, prompt, ...
		strict   bool
	}{
		"one column is judged once": {answered(`[["A"], [null], [2.0]]`, " It is\nA", false, "{\n  X}", "Y"), []string{
			"{who is it?} a, none, 2.0 = it is a", yes, "QUERY: Who  Is It? { x} y > it is a", "yes"}, true},
		"strict sees every column": {answered(`[["A", 1]]`, "A", false), []string{
			"{who is it?} a = a", yes, "QUERY: Who  Is It?  > a", "yes", "{who is it?} a | 1 = a", no}, false},
		"match skips correctness":   {answered(`1`, "{doc}", true), []string{"QUERY: Who  Is It?  > {doc}", "yes", "{who is it?} 1 = {doc}", yes}, true},
		"wrong answer ends it":      {answered(`1`, "2", false), []string{"{who is it?} 1 = 2", no}, false},
		"ungrounded answer ends it": {answered(`1`, "1", true), []string{"QUERY: Who  Is It?  > 1", "partial"}, false},
		"blank answer is not asked": {answered(`1`, " ", false), nil, false},
		"blank meets empty gold":    {answered(`[]`, "", false), []string{"QUERY: Who  Is It?  > ", "yes"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			left := tc.dialogue
			v, err := Verdict(t.Context(), Panel(spec, func(_ context.Context, prompt string, _ int, _ func(string) bool) (string, error) {
				if len(left) == 0 || prompt != left[0] {
					t.Fatalf("asked %q; want %q", prompt, left)
				}
				reply := left[1]
				left = left[2:]
				return reply, nil
			}), tc.result)
			if err != nil || len(left) > 0 || v.GetStrict() != tc.strict || v.GetJudge() != "p/m" {
				t.Errorf("Verdict = %v, %v, leaving %q; want strict %t", v, err, left, tc.strict)
			}
		})
	}
}

func TestJudgeFaultIsNeverAScore(t *testing.T) {
	down := errors.New("down")
	for name, tc := range map[string]struct {
		reply     string
		err, want error
	}{
		"error is wrapped":        {"yes", down, down},
		"empty reply":             {"", nil, ErrUnreadable},
		"long reply is cut short": {strings.Repeat("hmm ", 10_000), nil, ErrUnreadable},
	} {
		t.Run(name, func(t *testing.T) {
			judge := Panel(nil, func(context.Context, string, int, func(string) bool) (string, error) { return tc.reply, tc.err })
			v, err := Verdict(t.Context(), judge, answered("1", "1", true))
			if v != nil || !errors.Is(err, tc.want) || len(err.Error()) > 2*maxQuotedReply {
				t.Fatalf("Verdict = %v, %v; want %v", v, err, tc.want)
			}
			if tc.err == nil && !strings.Contains(err.Error(), plain.Head(tc.reply, 100)) {
				t.Errorf("%v does not quote the reply", err)
			}
		})
	}
}

func TestCheckPrompts(t *testing.T) {
	for name, tc := range map[string]struct{ correctness, groundedness, complaint string }{
		"none are fine":   {"", "", ""},
		"ours are fine":   {correctnessPrompt, groundednessPrompt, ""},
		"field is needed": {"{question} {answer} {{prediction}}", "", "no {prediction}"},
		"field is known":  {"", `{doc} {response} {"a": 1}`, "groundedness prompt: unknown field"},
		"brace is closed": {"", "{doc} {response", "lone"},
		"brace is opened": {"", "{doc} } {response}", "lone"},
	} {
		t.Run(name, func(t *testing.T) {
			err := CheckPrompts(&vakrav1.JudgeSpec{CorrectnessPrompt: tc.correctness, GroundednessPrompt: tc.groundedness})
			if (err == nil) != (tc.complaint == "") || err != nil && !strings.Contains(err.Error(), tc.complaint) {
				t.Errorf("error = %v; want %q", err, tc.complaint)
			}
		})
	}
}
