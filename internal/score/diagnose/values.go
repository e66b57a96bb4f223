package diagnose

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// arguments reads a call's arguments, which may be an object written in a JSON
// string. Giving none is giving an empty object.
func arguments(call *vakrav1.Call) (object *pyjson.Object, ok bool) {
	if strings.TrimSpace(call.GetArguments()) == "" {
		return nil, true
	}
	v, err := pyjson.Parse(call.GetArguments())
	if text, isText := v.(string); isText {
		v, err = pyjson.Parse(text)
	}
	if object, ok = v.(*pyjson.Object); err != nil || !ok {
		return nil, err == nil && v == nil
	}
	return object, true
}

// same compares as tools do after coercion, since gold has its numbers as
// strings. Case and spacing matter, as they do to SQL.
func same(a, b any) bool {
	listA, isListA := a.([]any)
	listB, isListB := b.([]any)
	switch {
	case isListA && isListB:
		return slices.EqualFunc(listA, listB, same)
	case isListA:
		return len(listA) == 1 && same(listA[0], b)
	case isListB:
		return same(b, a)
	}
	return scalar(a) == scalar(b)
}

// scalar writes equal numbers, and equal truth values, in one way.
func scalar(v any) string {
	text := pyjson.Str(v)
	if n, ok := pyjson.ParseInt(strings.TrimSpace(text)); ok {
		return pyjson.Str(n)
	}
	if f, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	switch strings.ToLower(text) {
	case "true":
		return "1"
	case "false":
		return "0"
	}
	return text
}

// show quotes text, so that a stray space can be seen, but not a number in a string.
func show(v any) string {
	text, isText := v.(string)
	if !isText {
		return clip(pyjson.Dumps(v))
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return clip(text)
	}
	return strconv.Quote(clip(text))
}
