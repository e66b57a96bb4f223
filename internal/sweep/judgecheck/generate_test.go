package judgecheck

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builtin"
)

func taskWith(capability int, question, gold string) plan.Task {
	return plan.Task{Domain: "zoo", Task: &suite.Task{ID: "t", Capability: capability, Query: question, Gold: &suite.Gold{Answer: gold}}}
}

// written has each kind's answer, with DECOY for that value.
func written(task plan.Task) map[string]string {
	answers := map[string]string{}
	if f := newFact(task, rand.New(rand.NewPCG(1, 1))); f != nil {
		f.decoy = "DECOY"
		for _, kind := range slices.Concat(rightKinds, wrongKinds) {
			answers[kind.name] = kind.write(f)
		}
	}
	return answers
}

func TestEachKindIsWrittenOnlyWhereItsLabelHolds(t *testing.T) {
	for _, tc := range []struct{ gold, kind, want string }{
		{`[["Ann"]]`, "negated", "The answer is not Ann, but DECOY."},
		{`[["Ann", 3], ["Bo", 4]]`, "wrong_value", "The answer is: DECOY, 3; Bo, 4"},
		{`[["Ann", 3], ["Bo", 4]]`, "wrong_pairing", "Here is the result:\n\n| | |\n|---|---|\n| Bo | 3 |\n| Ann | 4 |"},
		{`[["Ann", 3], ["Bo", 3]]`, "wrong_pairing", ""},
		{`["Ann", "Bo"]`, "wrong_pairing", ""},
		{`["Ann", "Bo"]`, "negated", ""},
		{`["Ann", "Bo"]`, "extra_item", "Here is the full list:\n- Ann\n- DECOY\n- Bo"},
		{`["Bo", "Ann", "Bo"]`, "partial_list", "Here is the full list:\n- Ann"},
		{`["Bo", "bo"]`, "partial_list", ""},
		{`12.5`, "wrong_scale", "The answer is 125."},
		{`0`, "wrong_scale", ""},
		{`1234567`, "thousands", "The answer is 1,234,567."},
		{`"90210"`, "thousands", ""},
		{`[]`, "none_found", "I found none: no record matches."},
		{`[[]]`, "invented", "The answer is DECOY."},
		{`[]`, "refusal", ""},
		{`"I can not answer."`, "due_refusal", refusal},
		{`"I can not answer."`, "refusal", ""},
		{`"I can not answer."`, "none_found", ""},
		{`"I can not answer."`, "plain", ""},
		{`[[null]]`, "invented", ""},
		{`[["Ann", null]]`, "plain", ""},
		{`[["Ann", 3], []]`, "plain", ""},
		{`[NaN]`, "plain", ""},
	} {
		if got := written(taskWith(2, "Who?", tc.gold))[tc.kind]; got != tc.want {
			t.Errorf("%s of %s is %q; want %q", tc.kind, tc.gold, got, tc.want)
		}
	}
	for _, task := range []plan.Task{taskWith(2, "Name at least one keeper.", `["Ann", "Bo"]`), taskWith(1, "Who?", `[["Ann", "Bo"], [3, 4]]`)} {
		if got := written(task); len(got) > 0 {
			t.Errorf("%s with %s has the answers %q", task.Query, task.Gold.Answer, got)
		}
	}
}

func TestADecoyIsOfGoldsSort(t *testing.T) {
	for gold, want := range map[string]string{`"Yes"`: "no", `true`: "false", `"2019-04-02"`: "-04-02", `"R007"`: "R0", `0.004`: "2.0", `-40.5`: "-"} {
		if f := newFact(taskWith(2, "", gold), rand.New(rand.NewPCG(1, 1))); f == nil || !strings.Contains(f.decoy, want) {
			t.Errorf("%s gives %+v; want a decoy with %q", gold, f, want)
		}
	}
}

func FuzzNoAnswerIsBothRightAndWrong(f *testing.F) {
	for _, gold := range []string{`[["Ann", 3], ["Bo", 4]]`, `[1, 3, 5, 7, 9]`, `1e308`, `"a|b"`, `{"a": [1, {}]}`, `[[], 1]`, `text`, `9223372036854775807`, `[""]`} {
		f.Add(gold, int64(1))
	}
	f.Fuzz(func(t *testing.T, gold string, seed int64) {
		labels, _ := generate([]plan.Task{taskWith(2, "Who?", gold)}, 100, seed)
		right := map[string]bool{}
		for _, l := range labels {
			if was, seen := right[l.Answer]; seen && was != l.Right || strings.Contains(l.Answer, "%!") && !strings.Contains(gold, "%") {
				t.Fatalf("%s: %q", l.Kind, l.Answer)
			}
			right[l.Answer] = l.Right
		}
	})
}

func TestGeneratedAnswersAreBoundedBalancedAndSeeded(t *testing.T) {
	src, err := builtin.Open()
	if err != nil {
		t.Fatal(err)
	}
	tasks := tasksOf(src, plan.Selection{Domains: src.Domains(), Capabilities: suite.Capabilities})
	draw := func(tasks []plan.Task, most int, seed int64) (labels []Label, right int) {
		labels, err := generate(tasks, most, seed)
		if err != nil {
			t.Fatal(err)
		}
		return labels, len(slices.DeleteFunc(slices.Clone(labels), func(l Label) bool { return !l.Right }))
	}
	labels, right := draw(tasks, DefaultAnswers, 1)
	seen := map[string]bool{}
	for _, l := range labels {
		seen[l.Kind], seen[fmt.Sprint(l.Capability)] = true, true
	}
	if want := len(rightKinds) + len(wrongKinds) + len(suite.Capabilities); len(labels) != DefaultAnswers || right != DefaultAnswers/2 || len(seen) != want {
		t.Errorf("%d answers, %d of them right, of the kinds and capabilities %v", len(labels), right, seen)
	}
	again, _ := draw(tasks, DefaultAnswers, 1)
	if other, _ := draw(tasks, DefaultAnswers, 2); !slices.Equal(labels, again) || slices.Equal(labels, other) {
		t.Error("the answers do not follow the seed")
	}
	if few, right := draw(tasks[:1], MostAnswers, 1); len(few) != 2*right {
		t.Errorf("one task gives %d answers, %d of them right", len(few), right)
	}
	if _, err := generate([]plan.Task{{Task: &suite.Task{}}}, 2, 1); err == nil || !strings.Contains(err.Error(), "--split train") {
		t.Errorf("tasks without gold give %v", err)
	}
}
