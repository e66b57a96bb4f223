package yamlfile

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func TestValue(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"JSON's numbers are numbers":    {"[1, -2, 1.0, 1e3, 123456789012345678901]", "[1, -2, 1.0, 1000.0, 123456789012345678901]"},
		"other numerals are text":       {"[007, 0x10, 1_000, +44, .inf, 12e4567]", `["007", "0x10", "1_000", "+44", ".inf", "12e4567"]`},
		"dates and no are text":         {"[2024-01-05, no, true, null, ~]", `["2024-01-05", "no", true, null, null]`},
		"quotes and !!str make text":    {`["1", 'null', !!str 2]`, `["1", "null", "2"]`},
		"keys keep order and spelling":  {"{b: 1, 01: 2, no: 3}", `{"b": 1, "01": 2, "no": 3}`},
		"own keys win over merged":      {"- &a {x: 1, y: 2}\n- {y: 3, <<: *a}", `[{"x": 1, "y": 2}, {"y": 3, "x": 1}]`},
		"earlier merge wins":            {"<<: [{x: 1}, {x: 2, y: 2}]", `{"x": 1, "y": 2}`},
		"blank documents do not count":  {"---\na: 1\n---\n# end\n", `{"a": 1}`},
		"comments alone are null":       {"# nothing", "null"},
		"tab inside block text is text": {"a: |\n  x\n  \ty\n", `{"a": "x\n\ty\n"}`},
		"a second mark is passed over":  {"\ufeff\ufeff\t[1]", "[1]"},
		"JSON that YAML would refuse":   {"\t[\"\\ud83d\\ude00\"]", `["\ud83d\ude00"]`},
	} {
		t.Run(name, func(t *testing.T) {
			n, err := Parse("f.yaml", []byte(tc.text))
			if err != nil {
				t.Fatal(err)
			}
			if got := pyjson.Dumps(n.Value()); got != tc.want {
				t.Errorf("Value = %s; want %s", got, tc.want)
			}
		})
	}
}

func TestEncodingsAgree(t *testing.T) {
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16 LE":         unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":         unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			data, _ := enc.NewEncoder().Bytes([]byte("a: é\r\nb: c\r"))
			if got, err := Text("f", data); got != "a: é\nb: c\n" || err != nil {
				t.Errorf("Text = %q, %v", got, err)
			}
		})
	}
}

type config struct {
	Name    string         `yaml:"name"`
	Steps   int            `yaml:"steps"`
	Port    uint16         `yaml:"port"`
	Heat    *float64       `yaml:"heat"`
	Stream  bool           `yaml:"stream"`
	Timeout time.Duration  `yaml:"timeout"`
	Extra   map[string]any `yaml:"extra"`
	Models  []model        `yaml:"models"`
}

type model struct {
	At Pos
	ID string `yaml:"id,required"`
}

func TestDecode(t *testing.T) {
	const path = "f.yaml"
	text := "name: 1.10\nsteps:\nport: 010\nheat: 0\nstream: yes\ntimeout: 90s\nextra: {a: 1}\nmodels:\n- id: no\n"
	root, err := Parse(path, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	got := config{Steps: 30}
	want := config{
		Name: "1.10", Steps: 30, Port: 10, Heat: new(0.0), Stream: true, Timeout: 90 * time.Second,
		Extra: map[string]any{"a": int64(1)}, Models: []model{{Pos{path, 9}, "no"}},
	}
	if err := root.Decode(&got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("Decode = %+v, %v; want %+v", got, err, want)
	}
}

func TestErrors(t *testing.T) {
	bomb := "- &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for name, tc := range map[string]struct{ text, want string }{
		"unknown key":                 {"name: a\nstesp: 1", `f.yaml:2: unknown key "stesp"; did you mean "steps"`},
		"repeated key":                {"name: a\nname: b", `f.yaml:2: key "name" is already set on line 1`},
		"missing key":                 {"models:\n- {}", `f.yaml:2: key "id" is missing`},
		"no space after the colon":    {"models: [{id:a}]", `f.yaml:1: .*space after the colon`},
		"blank item":                  {"models:\n- id: a\n-\n", `f.yaml:3: item 2 of models is blank`},
		"text for a list":             {"models: a", `f.yaml:1: models is "a"; want a list`},
		"text for a number":           {"heat: 0,5", `f.yaml:1: heat is "0,5"; want a number`},
		"number out of range":         {"port: 70000", `f.yaml:1: .*16 bits`},
		"duration without a unit":     {"timeout: 30", `f.yaml:1: .*its unit`},
		"tab":                         {"models:\n  - id: a\n\t- id: b\n", `f.yaml:3: .*tab`},
		"bad indent deep in a block":  {"models:\n  - id: a\n  - id: b\n   x: 1\nname: a\n", `f.yaml:4: not valid YAML`},
		"no-break space, then a note": {"name:\u00a0a\n\n# note\nsteps: 1\n", `f.yaml:1: .*no-break space`},
		"no-break space after a key":  {"name:\u00a0a\nsteps: 1\n", `f.yaml:1: .*no-break space`},
		"Markdown fence":              {"```yaml\nname: a\n```\n", `f.yaml:1: .*Markdown`},
		"colon in bare text":          {"steps: 1\nname: a: b\n", `f.yaml:2: .*quotes`},
		"unclosed quote":              {"steps: 1\nname: \"a\nport: 1\n", `f.yaml:2: .*close the quote`},
		"unclosed bracket":            {"steps: 1\nmodels: [{id: a}\nport: 1\n", `f.yaml:2: .*close the bracket`},
		"sentence cut by a comment":   {"name: Who wrote book #3?", `f.yaml:1: YAML drops "#3\?"`},
		"second document":             {"name: a\n---\nname: b", `f.yaml:2: a second YAML document`},
		"unknown tag":                 {"name: !include a", `f.yaml:1: .*!include`},
		"unknown anchor":              {"steps: 1\nname: *a\nport: 1", `f.yaml:2: .*unknown anchor`},
		"alias within itself":         {"models: &a [*a]", `f.yaml:1: alias \*a is inside`},
		"merge of text":               {"<<: a", `f.yaml:1: << is given`},
		"aliases without bound":       {bomb, `f.yaml:\d+: aliases expand`},
		"nesting without bound":       {strings.Repeat("- ", 200), `f.yaml:1: values are nested`},
		"legacy code page":            {"steps: 1\nname: caf\xe9", `f.yaml:2: .*save the file as UTF-8`},
		"UTF-16 with no mark":         {"a\x00:\x00", `f.yaml:1: .*UTF-16 with no byte order mark; save the file as UTF-8`},
		"UTF-32":                      {"\xff\xfe\x00\x00a\x00\x00\x00", `f.yaml:1: .*UTF-32.*save the file as UTF-8`},
		"UTF-16 cut in a character":   {"\xff\xfe#\x00\n\x00a", `f.yaml:2: .*cut short`},
		"code page after a mark":      {"\ufeffname: caf\xe9 noir", `f.yaml:1: byte 0xE9`},
		"JSON key has its line":       {"{\n\"name\": \"a\",\n\n\"stesp\":\n1}", `f.json:4: unknown key`},
		"JSON value has its line":     {"{\"models\": [\n{\"id\": 1}\n,\n{\n}]}", `f.json:4: key "id" is missing`},
		"JSON repeated key":           {"{\"name\": 1,\n\"name\": 2}", `f.json:2: key "name" is already`},
		"JSON cut short":              {"{\n\"name\": \"a", `f.json:2: .*cut short`},
		"JSON with a second value":    {"{}\n{}", `f.json:2: .*second value`},
		"JSON nested without bound":   {strings.Repeat("[", 200), `f.json:1: values are nested`},
		"JSON trailing comma":         {"{\n\"name\": 1,\n}\n", `f.json:2: not valid JSON`},
	} {
		t.Run(name, func(t *testing.T) {
			file, _, _ := strings.Cut(tc.want, ":")
			n, err := Parse(file, []byte(tc.text))
			if err == nil {
				err = n.Decode(&config{})
			}
			if err == nil || !regexp.MustCompile("^"+tc.want).MatchString(err.Error()) {
				t.Errorf("error = %v; want %s", err, tc.want)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("name: &a x\nsteps: 1e3\nmodels:\n- &m {id: *a}\n- <<: *m\nextra: {a: [1.0, ~]}\n")
	f.Add(`{"name": "\u00e9", "models": [{"id": 1}]}`)
	placed := regexp.MustCompile(`^f:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse("f", []byte(text))
		if err == nil {
			if _, err := pyjson.Parse(pyjson.Dumps(n.Value())); err != nil {
				t.Fatalf("the value is not JSON: %v", err)
			}
			err = n.Decode(&config{})
		}
		if err != nil && !placed.MatchString(err.Error()) {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
