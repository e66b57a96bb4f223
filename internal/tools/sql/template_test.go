package sql_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sql"
)

var (
	columns = []string{"name", "n", "odd"}
	rows    = [][]any{{"a", int64(1), nil}, {[]byte("b"), 2.0, []byte{0xff}}, {"c", nil, math.Inf(1)}}
)

// templates gives each template's response to rows, on one line, or its failure.
var templates = map[string]struct{ template, want, failure string }{
	"cells come from the first row":  {template: `{"z": "$0", "a": ["$1", "$2"]}`, want: `{"z": "a", "a": [1, null]}`},
	"column names ignore case":       {template: `"$NAME"`, want: `"a"`},
	"constants stand for themselves": {template: `["text", "$$0", 1.0, true]`, want: `["text", "$0", 1.0, true]`},
	"whole row":                      {template: `["$row", "$record"]`, want: `[["a", 1, null], {"name": "a", "n": 1, "odd": null}]`},
	"unused cells cannot fail":       {template: `{"$each": ["$rownum", "$0", "$1"]}`, want: `[[1, "a", 1], [2, "b", 2.0], [3, "c", null]]`},
	"slice is Python's":              {template: `{"$from": 1, "$each": "$rownum", "$to": -1}`, want: "[2]"},
	"slice is clamped":               {template: `{"$each": "$rownum", "$from": -9, "$to": 9}`, want: "[1, 2, 3]"},
	"crossed slice is empty":         {template: `{"$each": "$0", "$from": 2, "$to": 1}`, want: "[]"},
	"last and nth move the row":      {template: `[{"$last": "$0"}, {"$nth": [1, "$0"]}, "$0"]`, want: `["c", "b", "a"]`},
	"concat joins text":              {template: `{"$concat": ["$0", " ", "$0"]}`, want: `"a a"`},
	"coalesce stops at a value":      {template: `{"$coalesce": ["$2", 0, {"$fail": "unknown"}]}`, want: "0"},
	"coalesce falls back to fail":    {template: `{"$coalesce": ["$2", {"$fail": "unknown"}]}`, failure: "unknown"},
	"concat refuses null":            {template: `{"$concat": ["$0", "$2"]}`, failure: "null is not text"},
	"nth row must be there":          {template: `{"$nth": [3, "$0"]}`, failure: "needs row 4"},
	"position must be there":         {template: `"$3"`, failure: "no column $3"},
	"unknown column gets a hint":     {template: `"$nome"`, failure: `did you mean "name"?`},
	"binary data fails":              {template: `{"$nth": [1, "$2"]}`, failure: "binary data"},
	"infinity fails":                 {template: `{"$last": "$record"}`, failure: "infinite number"},
}

func compile(template string) (*sql.Tool, error) {
	return sql.Compile(&suite.SQLTool{Result: template, Empty: `{"none": []}`})
}

func isFailure(err error) bool {
	_, ok := errors.AsType[tools.Failure](err)
	return ok
}

func oneLine(t *testing.T, response string) string {
	t.Helper()
	v, err := pyjson.Parse(response)
	if err != nil {
		t.Fatalf("the response %q is not JSON: %v", response, err)
	}
	return pyjson.Dumps(v)
}

func TestRespond(t *testing.T) {
	for name, tc := range templates {
		t.Run(name, func(t *testing.T) {
			tool, err := compile(tc.template)
			if err != nil {
				t.Fatal(err)
			}
			got, err := tool.Respond(columns, rows)
			if tc.failure != "" {
				if !isFailure(err) || !strings.Contains(err.Error(), tc.failure) {
					t.Errorf("Respond = %s, %v; want a failure with %q", got, err, tc.failure)
				}
			} else if err != nil || oneLine(t, got) != tc.want {
				t.Errorf("Respond = %s, %v; want %s", got, err, tc.want)
			}
			if got, err := tool.Respond(columns, nil); got != "{\n  \"none\": []\n}" || err != nil {
				t.Errorf("Respond to no rows = %s, %v; want the empty response", got, err)
			}
		})
	}
}

var badTemplates = map[string]string{
	`{"a": }`:                      "line 1, column 7",
	`[{"$eech": "$0"}]`:            `did you mean "$each"?`,
	`{"$each": "$0", "k": 1}`:      "k shares an object",
	`{"$each": 1, "$last": 1}`:     "$last shares an object",
	`{"$from": 1}`:                 "only goes beside $each",
	`{"$each": "$0", "$to": 1.0}`:  "$to takes an integer",
	`{"$nth": [-1, "$0"]}`:         "$nth takes a list",
	`{"$concat": "$0"}`:            "$concat takes a list",
	`{"$coalesce": [{"$nth": 1}]}`: "$nth takes a list",
}

func TestBadTemplateIsRefused(t *testing.T) {
	for template, want := range badTemplates {
		if _, err := compile(template); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Compile(%s) = %v; want %q", template, err, want)
		}
	}
}

// FuzzTemplate checks that a template which compiles gives JSON or a failure.
func FuzzTemplate(f *testing.F) {
	for _, tc := range templates {
		f.Add(tc.template)
	}
	for template := range badTemplates {
		f.Add(template)
	}
	f.Fuzz(func(t *testing.T, template string) {
		tool, err := compile(template)
		if err != nil || strings.Count(template, "$each") > 6 { // each level multiplies the response
			return
		}
		for n := range len(rows) + 1 {
			if got, err := tool.Respond(columns, rows[:n]); err == nil {
				oneLine(t, got)
			} else if !isFailure(err) {
				t.Fatalf("Respond = %v; want a failure", err)
			}
		}
	})
}
