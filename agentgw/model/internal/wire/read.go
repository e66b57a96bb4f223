package wire

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Object is a JSON object whose values are read only as far as needed.
type Object = map[string]json.RawMessage

// Fields returns nil unless text is a JSON object.
func Fields[T ~string | ~[]byte](text T) Object {
	var fields Object
	if len(text) == 0 || json.Unmarshal([]byte(text), &fields) != nil {
		return nil
	}
	return fields
}

// ErrNoMessage is how some servers and proxies fail: with a 200.
var ErrNoMessage = errors.New("the response holds no message")

// Count drops a number of tokens that cannot be true, which would spoil a run's total.
func Count(tokens float64) int64 {
	if tokens < 0 || tokens > 1e12 {
		return 0
	}
	return int64(tokens)
}

// Text returns a JSON string's text, nothing for null, and any other value as
// it was written: some servers send arguments as an object.
func Text(raw json.RawMessage) string {
	if len(raw) == 0 { // as most of a reply's fields are, and the error would cost more than reading one
		return ""
	}
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return strings.ToValidUTF8(string(raw), "\uFFFD")
	}
	return s
}

// Content reads a message's text, which may come as a list of parts.
func Content(raw json.RawMessage) string {
	var parts []Object
	if len(raw) == 0 || raw[0] == '"' || json.Unmarshal(raw, &parts) != nil {
		return Text(raw)
	}
	var joined strings.Builder
	for _, part := range parts {
		if kind := Text(part["type"]); kind == "" || strings.HasSuffix(kind, "text") {
			joined.WriteString(Text(part["text"]))
		}
	}
	return joined.String()
}

// Opaque keeps the fields that we do not read. Reasoning and signatures are among
// them, and their servers refuse the next turn without them.
func Opaque(fields Object, known ...string) string {
	kept := Object{}
	for key, value := range fields {
		if !slices.Contains(known, key) && string(value) != "null" {
			kept[key] = value
		}
	}
	if len(kept) == 0 {
		return ""
	}
	data, _ := json.Marshal(kept) // they were just read as JSON
	return strings.ToValidUTF8(string(data), "\uFFFD")
}
