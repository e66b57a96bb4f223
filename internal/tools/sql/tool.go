// Package sql runs endpoint tools: each is one SQL statement on a read-only
// SQLite database, with a template that shapes the rows into the response.
//
// Responses are what Python's json.dumps(indent=2) prints, byte for byte.
// A statement can only read its own database, within [DefaultLimits].
//
// # Result templates
//
// A template is JSON. Lists, objects and scalars stand for themselves, except:
//
//	"$0", "$title"        a cell of the current row, by position or column name
//	"$row", "$record"     the current row, as a list or as an object
//	"$rownum"             the current row's number, from 1
//	"$$text"              the text "$text"
//	{"$each": T}          a list with T for every row; "$from" and "$to" narrow
//	                      the rows as in a Python slice
//	{"$last": T}          T for the last row
//	{"$nth": [1, T]}      T for the row at that index; fails the call if there is none
//	{"$concat": [T...]}   strings joined; anything else fails the call
//	{"$coalesce": [T...]} the first that is not null
//	{"$fail": "why"}      fails the call
//
// Outside $each, $last and $nth the current row is the first.
package sql

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Tool is a definition that has been checked and is ready to run.
type Tool struct {
	def      *suite.SQLTool
	defaults map[string]any
	bindings []binding
	result   *template
	empty    string
}

// Compile checks all that can be checked without the database. The tool keeps def.
func Compile(def *suite.SQLTool) (*Tool, error) {
	t := &Tool{def: def, defaults: map[string]any{}}
	var err error
	for _, p := range def.Parameters {
		if p.Type != suite.String && p.Type != suite.Integer && p.Type != suite.Number {
			return nil, fmt.Errorf("parameter %s has type %q; want string, integer or number", p.Name, p.Type)
		}
		if p.Default == "" {
			continue
		}
		if t.defaults[p.Name], err = pyjson.Parse(p.Default); err != nil {
			return nil, fmt.Errorf("default of %s: %w", p.Name, err)
		}
	}
	for _, b := range def.Bind {
		compiled, err := compileBinding(b, def.Parameters)
		if err != nil {
			return nil, fmt.Errorf("bind %q: %w", b.Value, err)
		}
		t.bindings = append(t.bindings, compiled)
	}
	if t.result, err = compileTemplate(def.Result); err != nil {
		return nil, fmt.Errorf("result: %w", err)
	}
	empty, err := pyjson.Parse(def.Empty)
	if err != nil {
		return nil, fmt.Errorf("empty: %w", err)
	}
	t.empty = pyjson.DumpsIndented(empty)
	return t, nil
}

// spec is the tool as agents see it. Defaults are not shown, as in VAKRA.
func spec(def *suite.SQLTool) *vakrav1.Tool {
	properties, required := &pyjson.Object{}, []any{}
	for _, p := range def.Parameters {
		properties.Set(p.Name, pyjson.NewObject("type", p.Type, "description", p.Description))
		if p.Default == "" {
			required = append(required, p.Name)
		}
	}
	schema := pyjson.NewObject("type", "object", "properties", properties, "required", required)
	return &vakrav1.Tool{Name: def.Name, Description: def.Description, InputSchema: pyjson.Dumps(schema)}
}

// Respond shapes rows into the response. A cell is nil, int64, float64, string
// or []byte. Its errors are failures.
func (t *Tool) Respond(columns []string, rows [][]any) (string, error) {
	if len(rows) == 0 {
		return t.empty, nil
	}
	v, err := t.result.render(newCursor(columns, rows))
	if err != nil {
		return "", err
	}
	return pyjson.DumpsIndented(v), nil
}
