package model

import (
	"encoding/json"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Parameters returns a tool's schema in a form that every server reads whole. Its
// references are written out, since Ollama drops them. If it has no properties,
// OpenAI still wants the empty object, and Groq refuses "required" beside it.
func Parameters(schema string) json.RawMessage {
	if strings.Contains(schema, `"$ref"`) {
		schema = withoutReferences(schema)
	}
	if strings.Contains(schema, `"properties"`) && !strings.Contains(schema, "[]") {
		return json.RawMessage(schema) // nearly every tool, without parsing it on each call
	}
	fields, properties := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	if schema != "" && (json.Unmarshal([]byte(schema), &fields) != nil || fields == nil) {
		return json.RawMessage(schema)
	}
	if json.Unmarshal(fields["properties"], &properties) == nil && len(properties) > 0 {
		return json.RawMessage(schema)
	}
	fields["type"], fields["properties"] = json.RawMessage(`"object"`), json.RawMessage(`{}`)
	delete(fields, "required")
	data, _ := json.Marshal(fields) // they were just read as JSON
	return data
}

// mostReferences stops a schema that refers to itself, or that doubles at each level.
const mostReferences = 200

// withoutReferences keeps the order of keys, which is the order that a model reads.
// A schema whose references cannot all be written out is returned as it is.
func withoutReferences(schema string) string {
	parsed, _ := pyjson.Parse(schema) // one that is not JSON is refused when it is sent
	root, ok := parsed.(*pyjson.Object)
	if !ok {
		return schema
	}
	in := inliner{root: root, left: mostReferences}
	flat := pyjson.NewObject()
	if in.fields(flat, root); in.left < 0 {
		return schema
	}
	return pyjson.Dumps(flat)
}

type inliner struct {
	root *pyjson.Object
	left int // negative once it has given up
}

func (in *inliner) value(v any) any {
	switch v := v.(type) {
	case *pyjson.Object:
		flat := pyjson.NewObject()
		in.fields(flat, v)
		return flat
	case []any:
		flat := make([]any, len(v))
		for i, item := range v {
			flat[i] = in.value(item)
		}
		return flat
	}
	return v
}

// fields lets what stands beside a reference, such as a description, win over its target.
func (in *inliner) fields(into, from *pyjson.Object) {
	reference, refers := from.Value("$ref").(string)
	if refers {
		target := in.find(reference)
		if in.left--; target == nil || in.left < 0 {
			in.left = -1
			return
		}
		in.fields(into, target)
	}
	for key, v := range from.All() {
		if definitions := from == in.root && (key == "$defs" || key == "definitions"); !definitions && (key != "$ref" || !refers) {
			into.Set(key, in.value(v))
		}
	}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func (in *inliner) find(reference string) *pyjson.Object {
	path, local := strings.CutPrefix(reference, "#/")
	if !local {
		return nil
	}
	at := in.root
	for key := range strings.SplitSeq(path, "/") {
		at, _ = at.Value(pointerEscapes.Replace(key)).(*pyjson.Object)
	}
	return at
}
