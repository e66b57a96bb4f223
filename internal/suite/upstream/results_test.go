package upstream

import (
	"slices"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func unjudged(e episode) {
	e.Result.Evidence = &vakrav1.Evidence{GoldSteps: []*vakrav1.GoldStep{{Call: &vakrav1.Call{Name: "count"}}}}
}

func passed(e episode) {
	unjudged(e)
	e.Result.Evidence.ExactMatch = true
	e.Verdict = &vakrav1.Verdict{Judge: "rules", Score: true, Grounded: &vakrav1.Finding{Pass: true, Explanation: "Supported."}}
}

func failed(e episode) {
	unjudged(e)
	e.Verdict = &vakrav1.Verdict{Judge: "rules", Correct: &vakrav1.Finding{Explanation: "Not 8."}}
}

func resultsOf(t *testing.T, episodes ...episode) any {
	t.Helper()
	dir := t.TempDir()
	writeAll(t, NewResultsWriter(dir), episodes...)
	return readJSON(t, dir, "capability_3_multihop_reasoning", resultsFile)
}

func TestResultsKeepUnscoredEpisodesOutOfTheMeans(t *testing.T) {
	results := resultsOf(t,
		answered(3, "farm", "a", hole),
		answered(3, "no_gold", "b"),
		answered(3, "zoo", "c", passed), answered(3, "zoo", "c", failed, secondEpoch),
		answered(3, "zoo", "d", failed), answered(3, "zoo", "e", unjudged), answered(3, "zoo", "f", hole))
	for _, tc := range []struct {
		path []any
		want string
	}{
		{[]any{"judge"}, `"rules"`},
		{[]any{"summary"}, `{"n_domains": 2, "n_paired_dialogues": 2, "n_missing_predictions": 0, "n_extra_predictions": 0, "n_unscored": 3, ` +
			`"n_samples": 2, "n_correct": 1.0, "mean_dialogue_score": 0.5, "min_dialogue_score": 0.0, "max_dialogue_score": 1.0}`},
		{[]any{"domains", "zoo", "unscored"}, `[{"uuid": "e", "reason": "not judged yet"}, {"uuid": "f", "reason": "provider down"}]`},
		{[]any{"domains", "farm", "dialogues"}, "[]"},
		{[]any{"domains", "farm", "summary", "mean_dialogue_score"}, "null"},
	} {
		if got := pyjson.Dumps(at(results, tc.path...)); got != tc.want {
			t.Errorf("%v = %s; want %s", tc.path, got, tc.want)
		}
	}
}

func TestResultsAreWrittenOnlyForCapabilitiesWithGold(t *testing.T) {
	dir := t.TempDir()
	writeAll(t, NewResultsWriter(dir),
		answered(1, "zoo", "a", passed), answered(2, "zoo", "b"), answered(2, "zoo", "c", hole), answered(4, "zoo", "d", unjudged))
	if got, want := filesUnder(t, dir), []string{"capability_1_bi_apis/results.json", "capability_4_multiturn/results.json"}; !slices.Equal(got, want) {
		t.Errorf("files = %v; want %v", got, want)
	}
}

func TestStageNotReachedIsNull(t *testing.T) {
	violated := func(e episode) { e.Result.PolicyViolation, e.Verdict.Correct = "Used a retriever.", nil }
	for name, tc := range map[string]struct {
		episode episode
		want    string // steps made; then exact match, answer and groundedness
	}{
		"exact match skips the answer": {answered(3, "zoo", "u", passed), "[1, 1.0, null, 1.0]"},
		"wrong answer ends it":         {answered(3, "zoo", "u", failed), "[1, 0.0, 0.0, null]"},
		"no answer means no steps":     {answered(3, "zoo", "u", failed, timedOut), "[0, 0.0, 0.0, null]"},
		"broken policy skips all":      {answered(3, "zoo", "u", failed, violated), "[1, null, null, null]"},
	} {
		t.Run(name, func(t *testing.T) {
			m := at(resultsOf(t, tc.episode), "domains", "zoo", "dialogues", 0, "details", "per_turn", 0, "metadata")
			got := pyjson.Dumps([]any{at(m, "pred_steps"), at(m, "exactmatch_score"), at(m, "answer_score"), at(m, "groundedness_score")})
			if got != tc.want {
				t.Errorf("stages = %s; want %s", got, tc.want)
			}
		})
	}
}

func TestResultsCountTurnsAndSteps(t *testing.T) {
	afterTwoTurns := func(e episode) { e.Result.HistoryTurns = 2 }
	for name, tc := range map[string]struct {
		episode episode
		want    string // turns, gold's steps and the agent's
	}{
		"a turn's id does not count turns":     {answered(3, "zoo", "u", passed), "[1, 1, 1]"},
		"history counts":                       {answered(4, "zoo", "u", passed, afterTwoTurns), "[3, 1, 1]"},
		"the opening counts on both sides":     {answered(1, "zoo", "u", passed, opensWithGetData), "[1, 2, 2]"},
		"the opening counts without an answer": {answered(1, "zoo", "u", failed, timedOut), "[1, 2, 1]"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			writeAll(t, NewResultsWriter(dir), tc.episode)
			details := at(readJSON(t, dir, filesUnder(t, dir)[0]), "domains", "zoo", "dialogues", 0, "details")
			steps := at(details, "per_turn", 0, "metadata")
			if got := pyjson.Dumps([]any{at(details, "num_turns"), at(steps, "gt_steps"), at(steps, "pred_steps")}); got != tc.want {
				t.Errorf("counts = %s; want %s", got, tc.want)
			}
		})
	}
}

func TestResultsHaveEveryKeyOfUpstreams(t *testing.T) {
	theirs := readJSON(t, testkit.Shared(t, "vakra-mini", "samples", "results_excerpt.json"))
	var compare func(path string, theirs, ours any)
	compare = func(path string, theirs, ours any) {
		switch theirs := theirs.(type) {
		case []any:
			if len(theirs) > 0 {
				compare(path+"[0]", theirs[0], at(ours, 0))
			}
		case *pyjson.Object:
			for key, v := range theirs.All() {
				if own, ok := ours.(*pyjson.Object).Get(key); ok {
					compare(path+"."+key, v, own)
				} else {
					t.Errorf("%s.%s is missing", path, key)
				}
			}
		}
	}
	compare("", theirs, resultsOf(t, answered(3, "beer_factory", "u", passed)))
}
