package tools

import (
	"math"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// flat is a schema of nothing but typed scalars, as every SQL tool has. Compiling a schema
// takes as long as a typical query, so arguments that plainly fit one skip the validator.
type flat struct {
	types    map[string]any
	required []any
}

// flatten returns nil for any other schema.
func flatten(document *pyjson.Object) *flat {
	properties, _ := document.Value("properties").(*pyjson.Object)
	required, listed := document.Value("required").([]any)
	if document.Len() != 3 || document.Value("type") != "object" || properties == nil || !listed {
		return nil
	}
	f := &flat{map[string]any{}, required}
	for name, value := range properties.All() {
		property, _ := value.(*pyjson.Object)
		_, described := property.Value("description").(string)
		kind, _ := property.Value("type").(string)
		if property.Len() != 2 || !described || kind != "string" && kind != "integer" && kind != "number" {
			return nil
		}
		f.types[name] = kind
	}
	return f
}

// fits may refuse what the validator would accept, and never the reverse.
func (f *flat) fits(args *pyjson.Object) bool {
	if f == nil {
		return false
	}
	for _, item := range f.required {
		if name, ok := item.(string); !ok || args.Value(name) == nil {
			return false
		}
	}
	for name, value := range args.All() {
		fits, kind := false, f.types[name]
		switch value := value.(type) {
		case string:
			fits = kind == "string"
		case int64:
			fits = kind == "integer" || kind == "number"
		case float64:
			fits = kind == "number" && !math.IsNaN(value) && !math.IsInf(value, 0)
		}
		if !fits {
			return false
		}
	}
	return true
}
