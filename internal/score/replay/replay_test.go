package replay

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// columns are lists by "handle.name".
type columns map[string]string

func (c columns) Column(_ context.Context, handle, name string) (string, error) {
	if list, ok := c[handle+"."+name]; ok {
		return list, nil
	}
	return "", tools.Failure("no such column")
}

func TestALabelStandsForAHandleAValueOrAColumn(t *testing.T) {
	l := newLabels(columns{"t_1.age": "[3, null]"})
	for label, response := range map[string]string{"table": `{"handle": "t_1", "num_records": 3}`, "sum": "2.0", "names": `["a", "b"]`, "mean": "nan"} {
		l.add(label, &vakrav1.Call{Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK})
	}
	l.add("failed", &vakrav1.Call{Response: "Error: no", Outcome: vakrav1.CallOutcome_CALL_OUTCOME_FAILED})
	for arguments, want := range map[string]string{
		`{"data_label": "$table$", "n": 2}`:    `{"data_label": "t_1", "n": 2}`,
		`{"a": ["$sum$", 1], "b": "$names$"}`:  `{"a": [2.0, 1], "b": ["a", "b"]}`,
		`{"a": "$mean$"}`:                      `{"a": "nan"}`,
		`{"a": "$table.age$"}`:                 `{"a": [3, null]}`,
		`{"a": "$table.kg$", "b": "$sum.x$"}`:  `{"a": "$table.kg$", "b": "$sum.x$"}`,
		`{"a": "$failed$", "b": "$nobody$"}`:   `{"a": "$failed$", "b": "$nobody$"}`,
		`{"a": "costs $sum$ or so", "b": "$"}`: `{"a": "costs $sum$ or so", "b": "$"}`,
	} {
		got := pyjson.ParseObject(arguments)
		if err := l.substitute(t.Context(), got); err != nil || pyjson.Dumps(got) != want {
			t.Errorf("substitute(%s) = %v, %v; want %s", arguments, got, err, want)
		}
	}
}

func TestReferencesCannotMultiplyWithoutBound(t *testing.T) {
	for _, reference := range []string{"$list$", "$table.age$"} {
		list := "[" + strings.Repeat("1, ", 100) + "1]"
		l := newLabels(columns{"t_1.age": list})
		l.add("table", &vakrav1.Call{Response: `{"handle": "t_1"}`, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK})
		l.add("list", &vakrav1.Call{Response: list, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK})
		l.room = 2 * len(list)
		if err := l.substitute(t.Context(), pyjson.NewObject("a", []any{reference, reference, reference})); !errors.Is(err, errGoldTooLarge) {
			t.Errorf("three of %s gave %v; want %v", reference, err, errGoldTooLarge)
		}
	}
}
