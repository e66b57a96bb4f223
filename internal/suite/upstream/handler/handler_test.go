package handler

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
	"github.com/vakra-cluster/vakra/internal/tools/sql"
)

const decorator = `@app.get("/v1/zoo/pens", operation_id="pens", summary="Lists pens.")` + "\n"

// withBody returns a module of one handler, whose body starts at line 3.
func withBody(lines ...string) string {
	return decorator + "async def f(s: str, n: int, maybe: str = None):\n    " + strings.Join(lines, "\n    ")
}

func withQuery(lines ...string) string {
	return withBody(append(lines, "r = cursor.fetchall()", "return {'r': r}")...)
}

func withRows(fetch string, lines ...string) string {
	return withBody(append([]string{"cursor.execute('S')", "r = cursor." + fetch + "()", "if not r: return {}"}, lines...)...)
}

func withSignature(decorator, signature string) string {
	return decorator + "async def " + signature + ":\n    return cursor.execute('S').fetchall()"
}

func translateOne(t *testing.T, source string) suite.SQLTool {
	t.Helper()
	handlers, err := Translate(source, "zoo")
	if err != nil || len(handlers) != 1 {
		t.Fatalf("Translate = %d handlers, %v; want one", len(handlers), err)
	}
	if _, err := sql.Compile(&handlers[0].Tool); err != nil {
		t.Fatal(err)
	}
	return handlers[0].Tool
}

func TestSignatureGivesTheParameters(t *testing.T) {
	got := translateOne(t, withSignature(decorator,
		`f(a: str = Query(..., description="A"), b: int = Query(5), c: float = Query(default=None), d: int, e: str = "x")`))
	want := suite.SQLTool{
		Name: "pens", Description: "Lists pens.", Database: "zoo", SQL: "S", Result: `{"$each": "$row"}`, Empty: "[]",
		Parameters: []suite.Parameter{
			{Name: "a", Type: suite.String, Description: "A"},
			{Name: "b", Type: suite.Integer, Default: "5"},
			{Name: "c", Type: suite.Number, Default: "null"},
			{Name: "d", Type: suite.Integer},
			{Name: "e", Type: suite.String, Default: `"x"`},
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("tool = %+v\nwant %+v", got, want)
	}
}

func TestMissingNameAndSummaryAreFilledInAsFastAPIDoes(t *testing.T) {
	got := translateOne(t, withSignature("@app.get('/v1/zoo/top-pens', summary='')\n", "get_TOP_3rd()"))
	if got.Name != "get_TOP_3rd_v1_zoo_top_pens_get" || got.Description != "Get Top 3Rd" {
		t.Errorf("tool is %q: %q", got.Name, got.Description)
	}
}

func TestBindings(t *testing.T) {
	type bind = []suite.Binding
	for name, tc := range map[string]struct {
		values string
		want   bind
	}{
		"parameters may repeat in any order": {"(n, s, n)", bind{{Value: "{n}"}, {Value: "{s}"}, {Value: "{n}"}}},
		"added text is a template":           {"['%' + s + '%']", bind{{Value: "%{s}%"}}},
		"f-string takes any type":            {"(f'{n}-{s}%',)", bind{{Value: "{n}-{s}%"}}},
		"formatted number is text":           {"(f'{n}', str(n))", bind{{Value: "{n}", Type: suite.String}, {Value: "{n}", Type: suite.String}}},
		"braces in constants are escaped":    {"('{s}', '')", bind{{Value: "{{s}}"}, {Value: ""}}},
		"integers are converted":             {"(7, int(s))", bind{{Value: "7", Type: suite.Integer}, {Value: "{s}", Type: suite.Integer}}},
		"split is spread":                    {"(n, *s.split(';'))", bind{{Value: "{n}"}, {Value: "{s}", Split: ";"}}},
		"pieces are converted":               {"[int(x) for x in s.split(',')]", bind{{Value: "{s}", Split: ",", Type: suite.Integer}}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := translateOne(t, withQuery("cursor.execute('S', "+tc.values+")")).Bind; !slices.Equal(got, tc.want) {
				t.Errorf("Bind = %+v; want %+v", got, tc.want)
			}
		})
	}
}

func TestMarksFollowTheLengthOfASplit(t *testing.T) {
	got := translateOne(t, withQuery(
		"s = s.split(',')",
		"marks = ','.join(['?'] * len(s))",
		"cursor.execute(f'IN ({marks})' + ' AND ?', tuple(s + [n]))"))
	if want := []suite.Binding{{Value: "{s}", Split: ","}, {Value: "{n}"}}; got.SQL != "IN (?...) AND ?" || !slices.Equal(got.Bind, want) {
		t.Errorf("SQL = %q, Bind = %+v", got.SQL, got.Bind)
	}
}

func TestResults(t *testing.T) {
	for name, tc := range map[string]struct{ fetch, returned, want string }{
		"keys keep their order":        {"fetchone", "{'z': r[1], 'a': [r[0], r]}", `{"z": "$1", "a": ["$0", "$row"]}`},
		"a leading dollar is escaped":  {"fetchone", "['$0', 2.0, None]", `["$$0", 2.0, null]`},
		"cells are joined":             {"fetchone", "r[0] + ' ' + r[1]", `{"$concat": ["$0", " ", "$1"]}`},
		"null is replaced":             {"fetchone", "r[0] if r[0] is not None else 0", `{"$coalesce": ["$0", 0]}`},
		"null is replaced either way":  {"fetchone", "0 if r[0] is None else r[0]", `{"$coalesce": ["$0", 0]}`},
		"first and last row":           {"fetchall", "[r[0][1], r[-1][2]]", `["$1", {"$last": "$2"}]`},
		"any row by its index":         {"fetchall", "r[1][0]", `{"$nth": [1, "$0"]}`},
		"first row inside a loop":      {"fetchall", "[r[0] for x in r]", `{"$each": {"$nth": [0, "$row"]}}`},
		"slices bound the rows":        {"fetchall", "[x[0] for x in r[1:-1]]", `{"$each": "$0", "$from": 1, "$to": -1}`},
		"loop variable shadows a name": {"fetchall", "[[r[0] for r in r], r]", `[{"$each": "$0"}, {"$each": "$row"}]`},
		"rows are numbered":            {"fetchall", "[[i + 1, x[0]] for i, x in enumerate(r)]", `{"$each": ["$rownum", "$0"]}`},
		"enumerate may start at 1":     {"fetchall", "[i for i, x in enumerate(r, 1)]", `{"$each": "$rownum"}`},
	} {
		t.Run(name, func(t *testing.T) {
			if got := translateOne(t, withRows(tc.fetch, "return "+tc.returned)).Result; got != tc.want {
				t.Errorf("Result = %s; want %s", got, tc.want)
			}
		})
	}
}

func TestRowTakenForAMappingFailsOnlyWhenThereAreRows(t *testing.T) {
	got := translateOne(t, withRows("fetchall", "return [dict(x) for x in r]"))
	if !strings.HasPrefix(got.Result, `{"$each": {"$fail": `) || got.Empty != "{}" {
		t.Errorf("Result = %s, Empty = %s", got.Result, got.Empty)
	}
}

func TestResultForNoRows(t *testing.T) {
	for name, tc := range map[string]struct {
		lines []string
		want  string
	}{
		"it has its own keys, unescaped": {[]string{"s = cursor.fetchone()", "if not s: return {'none': '$'}", "return {'a': s[0]}"}, `{"none": "$"}`},
		"the test may be reversed":       {[]string{"r = cursor.fetchone()", "if r is not None: return r", "else: return {'a': 0}"}, `{"a": 0}`},
		"the test may be an expression":  {[]string{"r = cursor.fetchone()", "return {'a': r[0] if r else None}"}, `{"a": null}`},
		"a loop needs no test":           {[]string{"return {'a': [x[0] for x in cursor.fetchall()[1:]]}"}, `{"a": []}`},
	} {
		t.Run(name, func(t *testing.T) {
			source := withBody(append([]string{"'''A docstring.'''", "cursor.execute('S', (s,))"}, tc.lines...)...)
			if got := translateOne(t, source).Empty; got != tc.want {
				t.Errorf("Empty = %s; want %s", got, tc.want)
			}
		})
	}
}

func TestWhatCannotBeExpressedIsAnErrorAtItsLine(t *testing.T) {
	for name, tc := range map[string]struct {
		source  string
		line    int
		problem string
	}{
		"argument in the SQL":      {withQuery("cursor.execute('S' + s)"), 3, "handler f: the SQL must be constant"},
		"text added to a number":   {withQuery("cursor.execute('S', (n + '%',))"), 3, "+ is supported"},
		"text added to None":       {withQuery("cursor.execute('S', (maybe + '%',))"), 3, "+ is supported"},
		"values that are no tuple": {withQuery("cursor.execute('S', (s))"), 3, "tuple or a list"},
		"marks of another split":   {withQuery("cursor.execute(','.join(['?'] * len(s.split(';'))), s.split(','))"), 3, "first split"},
		"unknown method":           {withQuery("s = s.upper()"), 3, ".upper"},
		"unknown variable":         {withQuery("cursor.execute(SQL)"), 3, "SQL is neither"},
		"branch on an argument":    {withQuery("if n: return {}"), 3, "whether there are rows"},
		"second statement":         {withRows("fetchone", "cursor.execute('T')"), 6, "one execute"},
		"loop statement":           {withRows("fetchall", "for x in r:", "    pass"), 6, "`for`"},
		"unknown function":         {withRows("fetchone", "return round(r[0], 2)"), 6, "round"},
		"sum of two cells":         {withRows("fetchone", "return r[0] + r[1]"), 6, "+ is supported"},
		"argument in the result":   {withRows("fetchone", "return {'s': s}"), 6, "may hold only"},
		"row counted from the end": {withRows("fetchall", "return r[-2]"), 6, "from the start"},
		"outer row inside a loop":  {withRows("fetchall", "return [[x[0] for y in r] for x in r]"), 6, "around it"},
		"row numbers from zero":    {withRows("fetchall", "return [i for i, x in enumerate(r)]"), 6, "from 1"},
		"key like a directive":     {withRows("fetchall", "return {'$each': r}"), 6, "starts with $"},
		"no return":                {withRows("fetchall"), 1, "without a return"},
		"no test for no rows":      {withBody("return cursor.execute('S').fetchone()[0]"), 3, "may be none"},
		"boolean parameter":        {withSignature(decorator, "f(b: bool)"), 1, "parameter b"},
		"constrained parameter":    {withSignature(decorator, "f(n: int = Query(1, ge=0))"), 1, "ge="},
		"another method":           {withSignature("@app.post('/v1/zoo/x')\n", "f()"), 1, "app.get"},
		"another domain's path":    {withSignature("@app.get('/v1/farm/x')\n", "f()"), 1, "/v1/zoo/"},
		"unparsed signature":       {withSignature(decorator, "f(**all)"), 2, "`**`"},
		"route added by a call":    {"\napp.add_api_route('/v1/zoo/x', f)", 2, "add_api_route"},
		"router with a prefix":     {"app = APIRouter(prefix='/x')", 1, "options"},
		"handler under a test":     {"if on:\n  @app.get('/v1/zoo/x')\n  def f(): return 1", 2, "under a condition"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Translate(tc.source, "zoo")
			if fault, ok := errors.AsType[*pysrc.Error](err); !ok || fault.Line != tc.line || !strings.Contains(fault.Problem, tc.problem) {
				t.Errorf("Translate = %v; want line %d and %q", err, tc.line, tc.problem)
			}
		})
	}
}

func TestMounts(t *testing.T) {
	for name, tc := range map[string]struct {
		source string
		want   []string // nil for an error
	}{
		"order is kept and comments are not": {"import x\napp.include_router(b.app)\n# app.include_router(c.app)\napp.include_router(a.app)", []string{"b", "a"}},
		"a prefix is refused":                {"app.include_router(a.app, prefix='/x')", nil},
		"a loop is refused":                  {"for m in all:\n  app.include_router(m.app)", nil},
		"a condition is refused":             {"if on:\n  app.include_router(a.app)", nil},
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := Mounts(tc.source); !slices.Equal(got, tc.want) || (err != nil) != (tc.want == nil) {
				t.Errorf("Mounts = %v, %v; want %v", got, err, tc.want)
			}
		})
	}
}

// FuzzTranslate holds that any module gives tools or an error with a line.
func FuzzTranslate(f *testing.F) {
	f.Add(withRows("fetchall", "return {'a': [[i + 1, x[0] + ' '] for i, x in enumerate(r)], 'b': 0 if r[-1][0] is None else r[-1][0], 'c': r[1:]}"))
	f.Add(withQuery("p = [int(x) for x in s.split(',')]", "cursor.execute(','.join(['?'] * len(p)), (*p, f'{n}%'))"))
	f.Fuzz(func(t *testing.T, source string) {
		_, err := Translate(source, "zoo")
		if _, ok := errors.AsType[*pysrc.Error](err); err != nil && !ok {
			t.Errorf("Translate = %v, which has no line", err)
		}
	})
}
