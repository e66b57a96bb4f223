package bi

import (
	"context"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// tool is one tool's listing and code.
type tool struct {
	name, description string
	parameters        []parameter
	// open tools ignore arguments that they do not know.
	open bool
	// fixed holds the arguments that make a generic tool into one of SEL's.
	fixed *pyjson.Object
	run   func(*instance, context.Context, *pyjson.Object) (string, error)
}

// parameter is one argument. Its schema is upstream's, so that the same
// arguments pass; its description is ours.
type parameter struct {
	name, description string
	schema            string // JSON; with a default, the argument is optional
	// enum, if there are choices, is the name that $defs lists them under.
	enum    string
	choices []choice
}

type choice struct{ name, meaning string }

func enumeration(name, enum, description string, choices []choice) parameter {
	for _, c := range choices {
		description += " " + c.name + ": " + c.meaning + "."
	}
	return parameter{name: name, description: description, schema: `{"$ref": "#/$defs/` + enum + `"}`, enum: enum, choices: choices}
}

// variant returns the tool under another name, with arguments fixed, given as
// names and values. They stay in the schema as optional constants.
func (t tool) variant(name, description string, fixed ...any) tool {
	t.name, t.description, t.fixed = name, description, pyjson.NewObject(fixed...)
	t.parameters = slices.Clone(t.parameters)
	for i, p := range t.parameters {
		value, ok := t.fixed.Get(p.name)
		if !ok {
			continue
		}
		kind := "string"
		switch value.(type) {
		case bool:
			kind = "boolean"
		case int64:
			kind = "integer"
		}
		schema := pyjson.NewObject("const", value, "default", value, "type", kind)
		t.parameters[i] = parameter{name: p.name, description: "Fixed; leave it out.", schema: pyjson.Dumps(schema)}
	}
	return t
}

func (t tool) spec() *vakrav1.Tool {
	schema, properties, defs := &pyjson.Object{}, &pyjson.Object{}, &pyjson.Object{}
	var required []any
	for _, p := range t.parameters {
		parsed, err := pyjson.Parse(p.schema)
		if err != nil {
			panic("bi: the schema of " + p.name + ": " + err.Error())
		}
		property := parsed.(*pyjson.Object)
		property.Set("description", p.description)
		properties.Set(p.name, property)
		if _, optional := property.Get("default"); !optional {
			required = append(required, p.name)
		}
		if p.enum != "" {
			var names []any
			for _, c := range p.choices {
				names = append(names, c.name)
			}
			defs.Set(p.enum, pyjson.NewObject("enum", names, "type", "string"))
			schema.Set("$defs", defs)
		}
	}
	if !t.open {
		schema.Set("additionalProperties", false)
	}
	if schema.Set("properties", properties); required != nil {
		schema.Set("required", required)
	}
	schema.Set("type", "object")
	return &vakrav1.Tool{Name: t.name, Description: t.description, InputSchema: pyjson.Dumps(schema)}
}

// toolset is the tools of a universe. It never changes, so episodes share it.
type toolset struct {
	catalog *tools.Catalog
	byName  map[string]*tool
}

// newToolset lists tools in order, each name once.
func newToolset(list []tool) *toolset {
	s := &toolset{byName: map[string]*tool{}}
	var specs []*vakrav1.Tool
	for i, t := range list {
		if s.byName[t.name] == nil {
			s.byName[t.name], specs = &list[i], append(specs, t.spec())
		}
	}
	s.catalog = tools.NewCatalog(specs)
	return s
}
