package tools

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func FuzzWhatFitsAFlatSchemaIsValid(f *testing.F) {
	const typed = `{"type": "object", "required": ["s"], "properties": {"s": {"type": "string", "description": ""},
		"i": {"type": "integer", "description": ""}, "n": {"type": "number", "description": ""}}}`
	for _, args := range []string{`{"s": "a", "i": 1, "n": 2.5}`, `{"i": 1}`, `{"s": null}`, `{"s": 1}`, `{"s": "", "i": 1.5}`, `{"s": "", "n": NaN}`} {
		f.Add(typed, args)
	}
	f.Add(`{"type": "object", "required": [], "properties": {"s": {"type": "string", "enum": ["a"]}}}`, `{"s": "b"}`)
	if s, err := compileSchema(typed); err != nil || !s.flat.fits(pyjson.NewObject("s", "a", "n", int64(2))) {
		f.Fatalf("plain arguments do not fit: %v", err)
	}
	f.Fuzz(func(t *testing.T, text, arguments string) {
		parsed, _ := pyjson.Parse(arguments)
		args, isObject := parsed.(*pyjson.Object)
		s, err := compileSchema(text)
		if err != nil || !isObject || !s.flat.fits(args) {
			return
		}
		if validator, err := s.validator(); err == nil && validator.Validate(plain(args)) != nil {
			t.Errorf("%s passes as fitting %s", arguments, text)
		}
	})
}
