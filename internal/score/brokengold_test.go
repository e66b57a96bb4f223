package score

import (
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestStrictNeverRestsOnEqualErrors(t *testing.T) {
	works := func(name, response string) *vakrav1.Call {
		return &vakrav1.Call{Name: name, Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}
	}
	broken := &vakrav1.Call{Name: "count", Response: `Error: count failed on {"limit": 4}`, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_FAILED}
	search := &vakrav1.Call{Name: "query_zoo", Response: "Error: no question", Retriever: true, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_INVALID_ARGUMENTS}
	first := works("filter", "{}")
	for name, tc := range map[string]struct {
		gold, agent        path
		goldAnswer, answer string
		strict             bool
	}{
		"an error that holds the answer":   {path{broken}, path{broken}, "4", "4", false},
		"an error is not an empty result":  {path{broken}, path{broken}, "[]", "There are none.", false},
		"nor after a step that works":      {path{first, broken}, path{first, broken}, "[]", "There are none.", false},
		"nor is a retrieval that fails":    {path{search}, path{search}, "[]", "There are none.", false},
		"another call without the answer":  {path{broken}, path{broken, works("list", "7")}, "4", "4", false},
		"another call with the answer":     {path{broken}, path{broken, works("list", "4")}, "4", "4", true},
		"another path that meets no error": {path{broken}, path{works("list", "4")}, "4", "4", true},
		"a refusal needs no evidence":      {path{broken}, path{broken}, `"I can not answer."`, "I can not answer.", true},
	} {
		t.Run(name, func(t *testing.T) {
			result := answered(tc.goldAnswer, tc.answer, false)
			result.Calls = tc.agent
			result.Evidence = Evidence(result, tc.goldAnswer, tc.gold)
			v, err := Verdict(t.Context(), Rules(), result)
			if err != nil || v.GetStrict() != tc.strict {
				t.Errorf("Verdict = %v, %v; want strict %t", v, err, tc.strict)
			}
		})
	}
}
