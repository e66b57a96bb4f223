package pysrc

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, source string) []Stmt {
	t.Helper()
	module, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func TestExpressions(t *testing.T) {
	a, b, one := Name("a"), Name("b"), Const{int64(1)}
	for name, tc := range map[string]struct {
		source string
		want   Expr
	}{
		"known escapes are decoded":           {`"\t\"\\\x41\101\u00e9\U0001F600"`, Const{"\t\"\\AAé😀"}},
		"unknown escape keeps its backslash":  {`'\%\d'`, Const{`\%\d`}},
		"raw string keeps every backslash":    {`r'\n\''`, Const{`\n\'`}},
		"escaped line end is dropped":         {"'a\\\nb'", Const{"ab"}},
		"triple quotes hold quotes and lines": {"\"\"\"'x\"' #\ny\"\"\"", Const{"'x\"' #\ny"}},
		"CRLF in a string reads as LF":        {"'''a\r\nb'''\r\n", Const{"a\nb"}},
		"adjacent strings are joined":         {"('a' # why\n  \"b\")", Const{"ab"}},
		"f-string has fields and braces":      {`f'%{a}{{{ b }}}'`, FString{Const{"%"}, a, Const{"{"}, b, Const{"}"}}},
		"escaped brace opens no field":        {`f'\x7ba'`, FString{Const{"{a"}}},
		"floats stay apart from integers":     {"[2, 2.0, -1_000, 1e-3, .5]", Sequence{Const{int64(2)}, Const{2.0}, Const{int64(-1000)}, Const{0.001}, Const{0.5}}},
		"named constants":                     {"[None, True, False, ...]", Sequence{Const{}, Const{true}, Const{false}, Ellipsis{}}},
		"brackets alone make no tuple":        {"(a)", a},
		"a comma makes a tuple":               {"(*a,)", Sequence{Starred{a}}},
		"* binds tighter than +":              {"a + b * 1", Binary{"+", a, Binary{"*", b, one}}},
		"backslash continues a line":          {"a + \\\n b", Binary{"+", a, b}},
		"not binds looser than is":            {"not a is None", Not{Binary{"is", a, Const{}}}},
		"conditional":                         {"a if a is not None else 1", Conditional{a, Binary{"is not", a, Const{}}, one}},
		"slice bounds are optional":           {"a[1:][:1][1]", Index{Slice{Slice{a, one, nil}, nil, one}, one}},
		"call with keywords":                  {"a.b(1, k=b,)", Call{Attribute{a, "b"}, []Expr{one}, []Keyword{{"k", b}}}},
		"dict keeps its order":                {"{'z': a, 'y': b}", Dict{{Const{"z"}, a}, {Const{"y"}, b}}},
		"comprehension unpacks":               {"[a for a, b in b]", Comprehension{a, []string{"a", "b"}, b}},
	} {
		t.Run(name, func(t *testing.T) {
			want := []Stmt{{Line: 1, Node: Eval{tc.want}}}
			if got := parse(t, tc.source); !reflect.DeepEqual(got, want) {
				t.Errorf("Parse = %#v\nwant %#v", got, want)
			}
		})
	}
}

func TestFunctionsKeepTheirBlocksAndLines(t *testing.T) {
	got := parse(t, `
@route
async def f(a: int = 1, b):
	x = '''
'''
  # a comment's indentation does not count
	if x: return a
	else:
		return b
x`)
	want := []Stmt{
		{2, Func{
			Decorators: []Expr{Name("route")},
			Name:       "f",
			Params:     []Param{{"a", Name("int"), Const{int64(1)}}, {Name: "b"}},
			Body: []Stmt{
				{4, Assign{"x", Const{"\n"}}},
				{7, If{Name("x"), []Stmt{{7, Return{Name("a")}}}, []Stmt{{9, Return{Name("b")}}}}},
			},
		}},
		{10, Eval{Name("x")}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("Parse = %#v\nwant %#v", got, want)
	}
}

func TestStatementOutsideTheSubsetIsOpaqueAndParsingGoesOn(t *testing.T) {
	for name, source := range map[string]string{
		"import":                   "import inner",
		"block with blocks":        "while a:\n  if b:\n    c\n  inner",
		"decorated function":       "@inner\n@b\ndef f(*args):\n  return 1",
		"return annotation":        "def inner() -> int:\n  return 1",
		"comparison":               "inner == 1",
		"augmented assignment":     "inner += 1",
		"filter in comprehension":  "[a for a in inner if a]",
		"format specification":     "inner = f'{a:02}'",
		"bytes":                    "inner = b'x'",
		"cut-off escape":           `inner = '\u12'`,
		"integer beyond 64 bits":   "inner = 99999999999999999999",
		"nesting without an end":   "inner = " + strings.Repeat("[", 5000) + strings.Repeat("]", 5000),
		"two statements on a line": "a = 1; inner = 2",
	} {
		t.Run(name, func(t *testing.T) {
			module := parse(t, source+"\nafter = 1\n")
			opaque, ok := module[0].Node.(Opaque)
			if !ok || opaque.Why == nil || !slices.Contains(opaque.Names, "inner") {
				t.Errorf("first statement = %#v; want an Opaque that names inner", module[0])
			}
			if next, _ := module[1].Node.(Assign); len(module) != 2 || next.Name != "after" {
				t.Errorf("the rest = %#v; want the assignment", module[1:])
			}
		})
	}
}

func TestSourceWithoutStatementsIsAnErrorAtItsLine(t *testing.T) {
	for name, source := range map[string]string{
		"open string":        "a\nb = 'x\nc = 'y'",
		"open triple string": "a\n'''x\ny\n",
		"open bracket":       "a\nf(1,\n2\n",
		"stray bracket":      "a\n)\n",
		"odd indentation":    "    a\n  b\n",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Parse(source)
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Line != 2 {
				t.Errorf("Parse = %v; want an error at line 2", err)
			}
		})
	}
}

// FuzzParse holds that any text parses or fails, and that line endings change nothing.
func FuzzParse(f *testing.F) {
	f.Add("@a.b('/x', c=\"d\")\nasync def f(g: int = Q(...)):\n  if not g: return {'k': [r[0] for r in g[1:]]}\n")
	f.Add("try:\n\tx = f'{a}{{\\x41' r'\\'' '''\n'''\nexcept E as e:\n\t@d\ny = -1.5e+3 if a is not None else (*b,)")
	f.Fuzz(func(t *testing.T, source string) {
		source = strings.ReplaceAll(source, "\r", "")
		module, err := Parse(source)
		windows, windowsErr := Parse(strings.ReplaceAll(source, "\n", "\r\n"))
		if !reflect.DeepEqual(module, windows) || !reflect.DeepEqual(err, windowsErr) {
			t.Errorf("with LF: %#v, %v\nwith CRLF: %#v, %v", module, err, windows, windowsErr)
		}
	})
}
