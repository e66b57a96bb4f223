package tools

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// coerceObject brings each argument to its schema's plain type where VAKRA's
// evaluator would. Gold and models alike give numbers as strings. A value that
// cannot be converted is left for validation to refuse.
func coerceObject(args, schema *pyjson.Object) *pyjson.Object {
	properties, _ := schema.Value("properties").(*pyjson.Object)
	coerced := &pyjson.Object{}
	for name, v := range args.All() {
		property, _ := properties.Value(name).(*pyjson.Object)
		coerced.Set(name, coerce(v, property))
	}
	return coerced
}

func coerce(v any, schema *pyjson.Object) any {
	switch schema.Value("type") {
	case "integer":
		return toInteger(v)
	case "number":
		return toNumber(v)
	case "boolean":
		return toBoolean(v)
	case "string":
		return pyjson.Str(v)
	case "array":
		list, ok := v.([]any)
		if !ok {
			list = []any{v}
		}
		items, _ := schema.Value("items").(*pyjson.Object)
		coerced := make([]any, len(list))
		for i, item := range list {
			coerced[i] = coerce(item, items)
		}
		return coerced
	case "object":
		if object, ok := v.(*pyjson.Object); ok {
			return coerceObject(object, schema)
		}
	}
	return v
}

var (
	integerText = regexp.MustCompile(`^-?\d+$`)
	// What Python's float() reads, less NaN and infinity, which JSON cannot carry.
	numberText = regexp.MustCompile(`^[-+]?(\d(_?\d)*(\.(\d(_?\d)*)?)?|\.\d(_?\d)*)([eE][-+]?\d(_?\d)*)?$`)
)

func toInteger(v any) any {
	digits := ""
	switch v := v.(type) {
	case bool:
		digits = map[bool]string{false: "0", true: "1"}[v]
	case float64:
		if v == math.Trunc(v) {
			digits = strconv.FormatFloat(v, 'f', 0, 64)
		}
	case string:
		digits = strings.TrimSpace(v)
	}
	if integerText.MatchString(digits) {
		if n, ok := pyjson.ParseInt(digits); ok {
			return n
		}
	}
	return v
}

func toNumber(v any) any {
	switch v := v.(type) {
	case int64:
		return float64(v)
	case *big.Int:
		f, _ := new(big.Float).SetInt(v).Float64()
		return f
	case string:
		if text := strings.TrimSpace(v); numberText.MatchString(text) {
			f, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64) // out of range is ±Inf, which validation refuses
			return f
		}
	}
	return v
}

func toBoolean(v any) any {
	switch v := v.(type) {
	case int64:
		return v != 0
	case *big.Int:
		return true
	case float64:
		return v != 0
	case string:
		switch strings.ToLower(strings.TrimSpace(v)) {
		case "true", "t", "1", "yes", "y":
			return true
		case "false", "f", "0", "no", "n":
			return false
		}
	}
	return v
}
