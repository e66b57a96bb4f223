package pyjson_test

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// python holds a text and what CPython prints for its json.loads: by json.dumps,
// with indent=2, with sorted keys and no spaces, and by repr.
var python = map[string]struct{ text, dumps, indented, canonical, repr string }{
	"integer stays one": {
		`2`,
		`2`,
		`2`,
		`2`,
		`2`,
	},
	"whole float keeps its point": {
		`2.0`,
		`2.0`,
		`2.0`,
		`2.0`,
		`2.0`,
	},
	"negative zero": {
		`[-0, -0.0]`,
		`[0, -0.0]`,
		"[\n  0,\n  -0.0\n]",
		`[0,-0.0]`,
		`[0, -0.0]`,
	},
	"exponent starts at 1e16": {
		`[9999999999999998.0, 1e16, 1.5E+300]`,
		`[9999999999999998.0, 1e+16, 1.5e+300]`,
		"[\n  9999999999999998.0,\n  1e+16,\n  1.5e+300\n]",
		`[9999999999999998.0,1e+16,1.5e+300]`,
		`[9999999999999998.0, 1e+16, 1.5e+300]`,
	},
	"exponent starts below 1e-4": {
		`[0.0001, 0.00001, 5e-324]`,
		`[0.0001, 1e-05, 5e-324]`,
		"[\n  0.0001,\n  1e-05,\n  5e-324\n]",
		`[0.0001,1e-05,5e-324]`,
		`[0.0001, 1e-05, 5e-324]`,
	},
	"shortest digits that read back": {
		`[0.1, 0.30000000000000004, 1e23]`,
		`[0.1, 0.30000000000000004, 1e+23]`,
		"[\n  0.1,\n  0.30000000000000004,\n  1e+23\n]",
		`[0.1,0.30000000000000004,1e+23]`,
		`[0.1, 0.30000000000000004, 1e+23]`,
	},
	"integers have any size": {
		`[9223372036854775807, -9223372036854775809]`,
		`[9223372036854775807, -9223372036854775809]`,
		"[\n  9223372036854775807,\n  -9223372036854775809\n]",
		`[9223372036854775807,-9223372036854775809]`,
		`[9223372036854775807, -9223372036854775809]`,
	},
	"NaN and overflow are values": {
		`[NaN, Infinity, -Infinity, 1e999]`,
		`[NaN, Infinity, -Infinity, Infinity]`,
		"[\n  NaN,\n  Infinity,\n  -Infinity,\n  Infinity\n]",
		`[NaN,Infinity,-Infinity,Infinity]`,
		`[nan, inf, -inf, inf]`,
	},
	"constants": {
		" [null,\ttrue,\nfalse] ",
		`[null, true, false]`,
		"[\n  null,\n  true,\n  false\n]",
		`[null,true,false]`,
		`[None, True, False]`,
	},
	"short escapes": {
		`"\"\\\/\b\f\n\r\t"`,
		`"\"\\/\b\f\n\r\t"`,
		`"\"\\/\b\f\n\r\t"`,
		`"\"\\/\b\f\n\r\t"`,
		`'"\\/\x08\x0c\n\r\t'`,
	},
	"controls and DEL": {
		`"\u0000\u001f\u007f"`,
		`"\u0000\u001f\u007f"`,
		`"\u0000\u001f\u007f"`,
		`"\u0000\u001f\u007f"`,
		`'\x00\x1f\x7f'`,
	},
	"HTML is not escaped": {
		`"<a&b>"`,
		`"<a&b>"`,
		`"<a&b>"`,
		`"<a&b>"`,
		`'<a&b>'`,
	},
	"non-ASCII": {
		`"é中😀"`,
		`"\u00e9\u4e2d\ud83d\ude00"`,
		`"\u00e9\u4e2d\ud83d\ude00"`,
		`"\u00e9\u4e2d\ud83d\ude00"`,
		`'é中😀'`,
	},
	"surrogate pair": {
		`"\uD83D\ude00"`,
		`"\ud83d\ude00"`,
		`"\ud83d\ude00"`,
		`"\ud83d\ude00"`,
		`'😀'`,
	},
	"unprintable": {
		`"\u00a0\u2028\udb40\udc01"`,
		`"\u00a0\u2028\udb40\udc01"`,
		`"\u00a0\u2028\udb40\udc01"`,
		`"\u00a0\u2028\udb40\udc01"`,
		`'\xa0\u2028\U000e0001'`,
	},
	"quotes": {
		`["it's", "\"a\"", "'\""]`,
		`["it's", "\"a\"", "'\""]`,
		"[\n  \"it's\",\n  \"\\\"a\\\"\",\n  \"'\\\"\"\n]",
		`["it's","\"a\"","'\""]`,
		`["it's", '"a"', '\'"']`,
	},
	"keys keep their order": {
		`{"b": 1, "é": 2, "a": {"z": [], "Z": {}}}`,
		`{"b": 1, "\u00e9": 2, "a": {"z": [], "Z": {}}}`,
		"{\n  \"b\": 1,\n  \"\\u00e9\": 2,\n  \"a\": {\n    \"z\": [],\n    \"Z\": {}\n  }\n}",
		`{"a":{"Z":{},"z":[]},"b":1,"\u00e9":2}`,
		`{'b': 1, 'é': 2, 'a': {'z': [], 'Z': {}}}`,
	},
	"repeated key keeps its place": {
		`{"a": 1, "b": 2, "a": 3}`,
		`{"a": 3, "b": 2}`,
		"{\n  \"a\": 3,\n  \"b\": 2\n}",
		`{"a":3,"b":2}`,
		`{'a': 3, 'b': 2}`,
	},
	"nested lists": {
		`[[1, [2]], []]`,
		`[[1, [2]], []]`,
		"[\n  [\n    1,\n    [\n      2\n    ]\n  ],\n  []\n]",
		`[[1,[2]],[]]`,
		`[[1, [2]], []]`,
	},
}

func TestOutputIsPythons(t *testing.T) {
	for name, tc := range python {
		t.Run(name, func(t *testing.T) {
			v, err := pyjson.Parse(tc.text)
			if err != nil {
				t.Fatal(err)
			}
			got := [...]string{pyjson.Dumps(v), pyjson.DumpsIndented(v), pyjson.DumpsCanonical(v), pyjson.Repr(v)}
			if want := [...]string{tc.dumps, tc.indented, tc.canonical, tc.repr}; got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func TestStrQuotesOnlyInnerStrings(t *testing.T) {
	if outer, inner := pyjson.Str("a"), pyjson.Str([]any{"a"}); outer != "a" || inner != "['a']" {
		t.Errorf("Str = %s and %s; want a and ['a']", outer, inner)
	}
}
