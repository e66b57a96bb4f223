package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// schema is a tool's input schema, ready to coerce and check arguments.
type schema struct {
	document  *pyjson.Object
	flat      *flat
	validator func() (*jsonschema.Schema, error)
}

// CheckSchema says why a [Session] could not check arguments against an input schema.
func CheckSchema(text string) error {
	s, err := compileSchema(text)
	if err == nil {
		_, err = s.validator()
	}
	return err
}

func compileSchema(text string) (*schema, error) {
	parsed, err := pyjson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("read the input schema: %w", err)
	}
	document, _ := parsed.(*pyjson.Object)
	s := &schema{document, flatten(document), sync.OnceValues(func() (*jsonschema.Schema, error) { return newValidator(parsed) })}
	if s.flat == nil {
		_, err = s.validator()
	}
	return s, err
}

func newValidator(parsed any) (*jsonschema.Schema, error) {
	const url = "urn:vakra:arguments"
	compiler := jsonschema.NewCompiler()
	// With no loaders, a $ref cannot make us read a file.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(url, plain(parsed)); err != nil {
		return nil, fmt.Errorf("read the input schema: %w", err)
	}
	validator, err := compiler.Compile(url)
	if err != nil {
		return nil, fmt.Errorf("compile the input schema: %w", err)
	}
	return validator, nil
}

// accept decodes, coerces and checks arguments. What is wrong with them is a failure.
func (s *schema) accept(arguments string) (*pyjson.Object, error) {
	args := &pyjson.Object{}
	if strings.TrimSpace(arguments) != "" {
		parsed, err := pyjson.Parse(arguments)
		if err != nil {
			return nil, Failf("the arguments are not valid JSON (%v); send one JSON object", err)
		}
		var ok bool
		if args, ok = parsed.(*pyjson.Object); !ok {
			return nil, Failure("the arguments must be a JSON object of names and values")
		}
	}
	if args = coerceObject(args, s.document); s.flat.fits(args) {
		return args, nil
	}
	validator, err := s.validator()
	if err != nil {
		return nil, err
	}
	var invalid *jsonschema.ValidationError
	if err := validator.Validate(plain(args)); errors.As(err, &invalid) {
		problems := describe(invalid)
		slices.Sort(problems) // the library finds them in map order
		return nil, Failf("invalid arguments: %s", strings.Join(slices.Compact(problems), "; "))
	}
	return args, nil
}

var english = message.NewPrinter(language.English)

func describe(e *jsonschema.ValidationError) []string {
	var problems []string
	for _, cause := range e.Causes {
		problems = append(problems, describe(cause)...)
	}
	if len(problems) > 0 {
		return problems
	}
	problem := e.ErrorKind.LocalizedString(english)
	if len(e.InstanceLocation) > 0 {
		problem = strings.Join(e.InstanceLocation, ".") + ": " + problem
	}
	return []string{problem}
}

// plain converts a value to the types that the validator knows. NaN and the
// infinities become null, as they do when a client sends them as JSON.
func plain(v any) any {
	switch v := v.(type) {
	case *pyjson.Object:
		m := make(map[string]any, v.Len())
		for key, item := range v.All() {
			m[key] = plain(item)
		}
		return m
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = plain(item)
		}
		return list
	case *big.Int:
		return json.Number(v.String())
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil
		}
	}
	return v
}
