package native

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// tool is a tools file with one tool, t, whose further lines start at line 3.
func tool(rest string) files {
	return files{"d/tools.yaml": "- name: t\n  description: d\n  " + rest}
}

func TestToolResponses(t *testing.T) {
	const byYear = "parameters: [{name: y, type: integer}]\n  sql: SELECT title FROM book WHERE year >= :y\n  "
	for name, tc := range map[string]struct{ tool, arguments, want string }{
		"default result is records":        {byYear, `{"y": 2010}`, `{"rows": [{"title": "Tides"}]}`},
		"default empty has the same keys":  {byYear + "result: {b: $0, a: $0}", `{"y": 3000}`, `{"b": [], "a": []}`},
		"bare operator is an empty list":   {byYear + "result: {$each: $0}", `{"y": 3000}`, `[]`},
		"empty is given as written":        {byYear + "empty: {count: 0}", `{"y": 3000}`, `{"count": 0}`},
		"result keeps order and constants": {byYear + "result: {z: 1.0, a: no, m: 007, p: $$5}", `{"y": 0}`, `{"z": 1.0, "a": "no", "m": "007", "p": "$5"}`},
		"? marks take parameters in order": {"parameters: [{name: a}, {name: b, default: 010}]\n  sql: SELECT ?, ?\n  result: $row", `{"a": "x"}`, `["x", "010"]`},
		"null default binds NULL":          {"parameters: [{name: a, default: null}]\n  sql: SELECT :a\n  result: $row", `{}`, `[null]`},
		"? in a string is no mark":         {"parameters: [{name: a}]\n  sql: SELECT '?', :a -- why?\n  result: $row", `{"a": "x"}`, `["?", "x"]`},
		"bind has a short and a long form": {"parameters: [{name: a}]\n  sql: SELECT ?, ?...\n  result: $row\n  bind: [\"<{a}>\", {value: \"{a}\", split: \",\", type: integer}]", `{"a": "1,2"}`, `["<1,2>", 1, 2]`},
	} {
		t.Run(name, func(t *testing.T) {
			call := must(openSession(t, must(tool(tc.tool).open()), "d").Call(t.Context(), "t", tc.arguments))
			if got, err := pyjson.Parse(call.GetResponse()); err != nil || pyjson.Dumps(got) != tc.want {
				t.Errorf("response = %s; want %s", call.GetResponse(), tc.want)
			}
		})
	}
}

func TestBadTools(t *testing.T) {
	const one = "sql: SELECT ?\n  parameters: [{name: author}]\n  "
	for name, tc := range map[string]struct {
		files files
		want  string
	}{
		"file has no tools":         {files{"d/tools.yaml": "# none"}, "1: the file lists no tools"},
		"file is not a list":        {files{"d/tools.yaml": "tools: []"}, "1: the file is a mapping; want a list"},
		"repeated tool":             {files{"d/tools.yaml": soundTools + soundTools}, `8: tool "find" is already defined on line 1`},
		"name models cannot call":   {files{"d/tools.yaml": "- {name: get book, description: d, sql: SELECT 1}"}, `1: models cannot call…"get book"`},
		"sql is required":           {tool(""), `1: key "sql" is missing`},
		"unknown key":               {tool("parametrs: []"), `3: unknown key "parametrs"; did you mean "parameters"?`},
		"repeated parameter":        {tool("sql: x\n  parameters:\n  - name: a\n  - name: a"), `6: parameter "a" is already defined on line 5`},
		"parameter name with space": {tool("sql: x\n  parameters: [{name: a b}]"), `4: "a b" cannot be`},
		"unknown type":              {tool("sql: x\n  parameters: [{name: a, type: bool}]"), "4: …string, integer, number"},
		"default of the wrong type": {tool("sql: x\n  parameters: [{name: a, type: integer, default: ten}]"), `4: the default of a is "ten"`},
		"comma in a bare text":      {tool("parameters: [{name: a, description: The name, in full}]"), `3: unknown key "in full"…quotes`},
		"binding without quotes":    {tool(one + "bind: [{author}]"), `5: …write "{author}" in quotes`},
		"binding without a value":   {tool(one + "bind: [{split: x}]"), "5: the binding has no value"},
		"binding of no parameter":   {tool(one + `bind: ["{authr}"]`), `5: tool t: …"author"?`},
		"unknown operator":          {tool(one + "result: {$eech: $0}"), `5: tool t: …"$each"?`},
		"both kinds of mark":        {tool("sql: SELECT :a, ?"), "3: tool t: …use one kind"},
		"bind with named marks":     {tool("sql: SELECT :a\n  bind: [x]"), "3: tool t: …remove bind"},
		"list mark without a split": {tool("sql: SELECT ?..."), "3: tool t: …split"},
		"too few values":            {tool("sql: SELECT ?"), "1: tool t: …one ? for each"},
		"mark of no parameter":      {tool("sql: SELECT :authr\n  parameters: [{name: author}]"), `1: tool t: …"author"?`},
		"typo in SQL":               {tool("sql: SELEC 1"), `1: tool t: near "SELEC": syntax error`},
		"typo in a table":           {tool("sql: SELECT * FROM books"), `1: tool t: no such table: books; did you mean "book"?`},
		"typo in a column":          {tool("sql: SELECT b.titel FROM book b"), `1: tool t: no such column: b.titel; did you mean "title"?`},
		"typo in a result's column": {tool("sql: SELECT title FROM book\n  result: {a: $titel}"), `1: tool t: …"title"?`},
		"statement that writes":     {tool("sql: DELETE FROM book"), "1: tool t: …only SELECT"},
	} {
		t.Run(name, func(t *testing.T) { checkError(t, tc.files.load(), "s/d/tools.yaml:"+tc.want) })
	}
}
