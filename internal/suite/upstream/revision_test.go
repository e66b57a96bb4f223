package upstream

import (
	"reflect"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func TestEachChangeIsKnownByItsOwnMark(t *testing.T) {
	for name, tc := range map[string]struct {
		files files
		want  revision
	}{
		"no evaluator has none":  {},
		"a comment is no mark":   {files: files{evaluatorFile: "  # f(limit_last_n=20)\n"}},
		"gold that is replayed":  {files: files{evaluatorFile: "if c == 'capability_bi_apis':\n  f()\ninject_mcp_responses(gt_raw)"}},
		"gold that is as stored": {files{evaluatorFile: "if c != \"capability_bi_apis\" and d:\r\n  inject_mcp_responses(\r\n gt_raw)"}, revision{storedResponses: true}},
		"the table server alone": {files{tableServerFile: "reset_handles: bool = False"}, revision{resetHandles: true}},
		"the last calls alone":   {files{evaluatorFile: "f(limit_last_n=N)"}, revision{evaluator: suite.Evaluator{LastCallsOnly: true}}},
	} {
		if got, err := readRevision(tc.files.write(t)); err != nil || got != tc.want {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, tc.want)
		}
	}
}

func TestTheKnownCommitHasNoLaterChange(t *testing.T) {
	if got, err := readRevision(testkit.Checkout(t)); err != nil || got != (revision{}) {
		t.Errorf("got %+v, %v; the vectors need a checkout at a44036a", got, err)
	}
}

func TestLaterFormsOfGold(t *testing.T) {
	type calls = []suite.GoldCall
	for name, tc := range map[string]struct{ released, want calls }{
		"get_data opens, and labels need no dollar signs": {
			calls{{Name: "get_data", Arguments: "{}", Label: "S"}, {Name: "select_data_like", Arguments: `{"data_label": "S", "value": "S"}`}},
			calls{{Name: "select_data_like", Arguments: `{"data_label": "$start$", "value": "S"}`}},
		},
		"without labels, a table goes to the next call": {
			calls{
				{Name: "get_data", Arguments: "{}"},
				{Name: "sort_data_ascending", Arguments: `{"data_label": "x"}`},
				{Name: "get_names", Arguments: `{"data_label": "x"}`},
				{Name: "get_ages", Arguments: `{"data_label": "sorted_data_1"}`},
			},
			calls{
				{Name: "sort_data_ascending", Arguments: `{"data_label": "$start$"}`, Label: "table_2"},
				{Name: "get_names", Arguments: `{"data_label": "$table_2$"}`},
				{Name: "get_ages", Arguments: `{"data_label": "sorted_data_1"}`},
			},
		},
	} {
		chainHandles(tc.released)
		if got := liveChain(tc.released); !reflect.DeepEqual(got, tc.want) {
			t.Errorf("%s: calls = %+v\nwant %+v", name, got, tc.want)
		}
	}
}

func TestStoredResponsesAreAllOrNone(t *testing.T) {
	for second, want := range map[string]int{`["b"]`: 2, `["` + omitted + `"]`: 0, `"` + omitted + `"`: 0} {
		record := pyjson.ParseObject(`{"output": [{"sequence": [{"tool_response": ["a"]}, {"tool_response": ` + second + `}]}]}`)
		if got := storedResponses(record); len(got) != want {
			t.Errorf("with %s there are %d digests; want %d", second, len(got), want)
		}
	}
}
