package pyjson_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func TestParseSaysWhereItStops(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"empty text":                {"", "line 1, column 1: the text ends"},
		"trailing comma":            {"[1,]", "column 4: found ']'"},
		"single quotes":             {"{'a': 1}", "want a key in double quotes"},
		"missing colon":             {`{"a" 1}`, "want a colon"},
		"leading zero":              {"01", "want nothing after the value"},
		"bare point":                {"1.", "want a digit"},
		"bare exponent":             {"1e+", "want a digit"},
		"raw newline in a string":   {"\"a\nb\"", "want a closing quote"},
		"unknown escape":            {`"\x41"`, "want an escape"},
		"signed code unit":          {`"\u+123"`, "want an escape"},
		"columns count characters":  {"[\n\"é\" x]", "line 2, column 5"},
		"nesting is bounded":        {strings.Repeat("[", 1e5), "nested too deeply"},
		"integer length is bounded": {strings.Repeat("9", 4301), "too many digits"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := pyjson.Parse(tc.text)
			if _, ok := errors.AsType[*pyjson.SyntaxError](err); !ok || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Parse = %v; want a syntax error with %q", err, tc.want)
			}
		})
	}
}

func TestSignIsNotADigit(t *testing.T) {
	text := "-" + strings.Repeat("9", 4300)
	if v, err := pyjson.Parse(text); err != nil || pyjson.Dumps(v) != text {
		t.Errorf("the longest negative integer does not read back: %v", err)
	}
}

func TestStringsAreValidUTF8(t *testing.T) {
	for text, want := range map[string]string{
		`"\ud800"`: "\uFFFD", `"\ud800\u0041"`: "\uFFFDA", `"\ude00\ud83d\ude00"`: "\uFFFD😀", "\"a\xffb\"": "a\uFFFDb",
	} {
		if got, err := pyjson.Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

// FuzzParse checks that Parse agrees with encoding/json on what is JSON, apart
// from Python's additions and limits, and that what is written reads back the same.
func FuzzParse(f *testing.F) {
	for _, tc := range python {
		f.Add(tc.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := pyjson.Parse(text)
		standard := len(text) <= 1000 && !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity")
		if standard && json.Valid([]byte(text)) != (err == nil) {
			t.Fatalf("Parse = %v, and encoding/json disagrees", err)
		}
		if err != nil {
			return
		}
		for _, dumps := range []func(any) string{pyjson.Dumps, pyjson.DumpsIndented, pyjson.DumpsCanonical} {
			again, err := pyjson.Parse(dumps(v))
			if err != nil || dumps(again) != dumps(v) {
				t.Fatalf("%s does not read back: %v", dumps(v), err)
			}
		}
	})
}
