package mcp

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const anyArguments = `{"type": "object"}`

var foreignRef = regexp.MustCompile(`"\$ref"\s*:\s*"[^#]`)

// compiles says why a session could not check arguments against a schema. It
// asks a session, so that the two cannot come to differ.
func compiles(schema string) error {
	if !strings.HasPrefix(schema, "{") {
		return errors.New("the input schema is not an object")
	}
	// The validator would take a relative one for the schema itself.
	if foreignRef.MatchString(schema) {
		return errors.New("the input schema refers to another document")
	}
	kind := probe{tools.NewCatalog([]*vakrav1.Tool{{Name: "probe", InputSchema: schema}})}
	session, err := tools.Open(context.Background(), []tools.Kind{kind}, tools.Scope{})
	if err == nil {
		defer session.Close()
		_, err = session.Call(context.Background(), "probe", "")
	}
	return errors.Unwrap(err)
}

// probe is a kind whose tools do nothing.
type probe struct{ catalog *tools.Catalog }

func (p probe) Open(context.Context, tools.Scope) (tools.Instance, error)  { return p, nil }
func (p probe) Catalog() *tools.Catalog                                    { return p.catalog }
func (probe) Call(context.Context, string, *pyjson.Object) (string, error) { return "", nil }
func (probe) Close() error                                                 { return nil }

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
