package pyjson

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Dumps is json.dumps(v).
func Dumps(v any) string {
	return string(style{comma: ", ", colon: ": "}.append(nil, v, 0))
}

// DumpsIndented is json.dumps(v, indent=2).
func DumpsIndented(v any) string {
	return string(style{comma: ",", colon: ": ", indent: true}.append(nil, v, 0))
}

// DumpsCanonical is json.dumps(v, sort_keys=True, separators=(",", ":")).
func DumpsCanonical(v any) string {
	return string(style{comma: ",", colon: ":", sorted: true}.append(nil, v, 0))
}

type style struct {
	comma, colon   string
	indent, sorted bool
}

func (s style) append(b []byte, v any, depth int) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case bool:
		return strconv.AppendBool(b, v)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case *big.Int:
		return v.Append(b, 10)
	case float64:
		switch {
		case math.IsNaN(v):
			return append(b, "NaN"...)
		case math.IsInf(v, 1):
			return append(b, "Infinity"...)
		case math.IsInf(v, -1):
			return append(b, "-Infinity"...)
		}
		return append(b, formatFloat(v)...)
	case string:
		return appendString(b, v)
	case []any:
		b = append(b, '[')
		for i, item := range v {
			if cap(b)-len(b) < len(b)/16 {
				b = slices.Grow(b, len(b)) // append adds only a quarter, and would copy long rows five times over
			}
			b = s.append(s.separate(b, i, depth+1), item, depth+1)
		}
		return append(s.end(b, len(v), depth), ']')
	case *Object:
		if s.sorted {
			v = sortKeys(v)
		}
		b = append(b, '{')
		for i := range v.Len() {
			b = appendString(s.separate(b, i, depth+1), v.keys[i])
			b = s.append(append(b, s.colon...), v.values[i], depth+1)
		}
		return append(s.end(b, v.Len(), depth), '}')
	}
	panic(fmt.Sprintf("pyjson: %T is not a value", v))
}

// separate writes what stands before item i of a list or object.
func (s style) separate(b []byte, i, depth int) []byte {
	if i > 0 {
		b = append(b, s.comma...)
	}
	return s.end(b, 1, depth)
}

// end starts a new line, unless the container is empty.
func (s style) end(b []byte, items, depth int) []byte {
	if !s.indent || items == 0 {
		return b
	}
	b = append(b, '\n')
	for range depth {
		b = append(b, "  "...)
	}
	return b
}

func sortKeys(o *Object) *Object {
	sorted := &Object{}
	for _, key := range slices.Sorted(maps.Keys(maps.Collect(o.All()))) {
		sorted.Set(key, o.Value(key))
	}
	return sorted
}

func appendString(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r >= ' ' && r < 0x7f && r != '"' && r != '\\':
			b = append(b, byte(r))
		case strings.ContainsRune(shortEscaped, r):
			b = append(b, '\\', `"\bfnrt`[strings.IndexRune(shortEscaped, r)])
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			b = fmt.Appendf(b, `\u%04x\u%04x`, high, low)
		default:
			b = fmt.Appendf(b, `\u%04x`, r)
		}
	}
	return append(b, '"')
}

const shortEscaped = "\"\\\b\f\n\r\t"

// formatFloat is Python's repr of a float.
func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	s := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	return s
}
