package mcp

import (
	"errors"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

const anyArguments = `{"type": "object"}`

var foreignRef = regexp.MustCompile(`"\$ref"\s*:\s*"[^#]`)

// compiles says why a session could not check arguments against a schema.
func compiles(schema string) error {
	if !strings.HasPrefix(schema, "{") {
		return errors.New("the input schema is not an object")
	}
	// The validator would take a relative one for the schema itself.
	if foreignRef.MatchString(schema) {
		return errors.New("the input schema refers to another document")
	}
	return tools.CheckSchema(schema)
}

// loosen drops the keywords that do not compile, such as a pattern with a
// lookahead or a reference to another document. The server still enforces them.
func loosen(schema string) string {
	parsed, _ := pyjson.Parse(schema) // what does not parse is no object either
	for _, keepRefs := range []bool{true, false} {
		if loose := pyjson.Dumps(prune(parsed, keepRefs)); compiles(loose) == nil {
			return loose
		}
	}
	return anyArguments
}

func prune(v any, keepRefs bool) any {
	schema, ok := v.(*pyjson.Object)
	if !ok {
		return v
	}
	kept := &pyjson.Object{}
	for keyword, value := range schema.All() {
		object, isObject := value.(*pyjson.Object)
		list, _ := value.([]any)
		switch ref, _ := value.(string); {
		case keyword == "$schema":
			// What is kept is valid in the default dialect, and maybe not in this one.
		case keyword == "$ref":
			if keepRefs && strings.HasPrefix(ref, "#") {
				kept.Set(keyword, ref)
			}
		case isObject && (keyword == "items" || keyword == "additionalProperties"):
			kept.Set(keyword, prune(object, keepRefs))
		case isObject && (keyword == "properties" || keyword == "$defs" || keyword == "definitions"):
			members := &pyjson.Object{}
			for name, member := range object.All() {
				members.Set(name, pruneMember(member, keepRefs))
			}
			kept.Set(keyword, members)
		case len(list) > 0 && (keyword == "anyOf" || keyword == "oneOf" || keyword == "allOf"):
			members := make([]any, len(list))
			for i, member := range list {
				members[i] = pruneMember(member, keepRefs)
			}
			// Loosened alternatives can overlap, which oneOf would refuse.
			kept.Set(strings.Replace(keyword, "oneOf", "anyOf", 1), members)
		case compiles(pyjson.Dumps(pyjson.NewObject(keyword, value))) == nil:
			kept.Set(keyword, value)
		}
	}
	if schema.Value("patternProperties") != nil && kept.Value("patternProperties") == nil {
		kept.Set("additionalProperties", true) // or the names that it allowed would be refused
	}
	return kept
}

// pruneMember is prune for a place that must hold a schema.
func pruneMember(v any, keepRefs bool) any {
	switch v.(type) {
	case *pyjson.Object, bool:
		return prune(v, keepRefs)
	}
	return &pyjson.Object{}
}
