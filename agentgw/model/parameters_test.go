package model

import (
	"encoding/json"
	"testing"
)

const selfReferring = `{"$defs": {"N": {"items": {"$ref": "#/$defs/N"}}}, "properties": {"n": {"$ref": "#/$defs/N"}}}`

var schemas = map[string]struct{ schema, want string }{
	"a reference is written out, under what stands beside it": {
		`{"$defs": {"K": {"enum": ["b", "a"], "description": "theirs"}}, "properties": {"z": {"$ref": "#/$defs/K", "description": "ours"}, "a": {"type": "number"}}}`,
		`{"properties": {"z": {"enum": ["b", "a"], "description": "ours"}, "a": {"type": "number"}}}`,
	},
	"so is one in a list, through another": {
		`{"definitions": {"A": {"$ref": "#/definitions/B"}, "B": {"type": "string"}}, "properties": {"x": {"anyOf": [{"$ref": "#/definitions/A"}]}}}`,
		`{"properties": {"x": {"anyOf": [{"type": "string"}]}}}`,
	},
	"an argument may be named $ref":   {`{"properties": {"$ref": {"type": "string"}}}`, `{"properties": {"$ref": {"type": "string"}}}`},
	"one that refers to itself stays": {selfReferring, selfReferring},
	"so does one that leads nowhere":  {`{"properties": {"x": {"$ref": "#/a/b"}}}`, `{"properties": {"x": {"$ref": "#/a/b"}}}`},
}

func TestParametersHaveNoReferences(t *testing.T) {
	for name, tc := range schemas {
		if got := string(Parameters(tc.schema)); got != tc.want {
			t.Errorf("%s: got %s; want %s", name, got, tc.want)
		}
	}
}

func FuzzParameters(f *testing.F) {
	for _, tc := range schemas {
		f.Add(tc.schema)
	}
	f.Fuzz(func(t *testing.T, schema string) {
		if got := Parameters(schema); json.Valid([]byte(schema)) && !json.Valid(got) {
			t.Errorf("Parameters(%s) = %s", schema, got)
		}
	})
}
