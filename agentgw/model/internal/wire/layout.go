package wire

import (
	"encoding/json"
	"strings"
)

// A layout is a reply's parts in their order, kept in a message's provider_data
// under one of these keys. It holds reasoning whole, and only a slot for each
// call: the agent may change a call's id or name afterwards, so calls fill the
// slots by position.
const (
	MessagesLayout  = "anthropic_content"
	ResponsesLayout = "responses_output"
)

// FailedResult is the provider_data of a tool's response that came with Anthropic's is_error.
const FailedResult = `{"` + MessagesLayout + `":[{"is_error":true}]}`

// IsLayout reports whether a key of provider_data holds a layout.
func IsLayout(key string) bool { return key == MessagesLayout || key == ResponsesLayout }

// SaveLayout returns parts as provider_data.
func SaveLayout(key string, parts []Object) string {
	if len(parts) == 0 {
		return ""
	}
	data, _ := json.Marshal(map[string][]Object{key: parts}) // they were just read as JSON
	return strings.ToValidUTF8(string(data), "\uFFFD")
}

// LoadLayout undoes [SaveLayout]. Data of any other shape gives no parts.
func LoadLayout(key, data string) []Object {
	var fields Object
	var parts []Object
	if json.Unmarshal([]byte(data), &fields) != nil || json.Unmarshal(fields[key], &parts) != nil {
		return nil
	}
	return parts
}

// Quote returns text as a JSON string.
func Quote(text string) json.RawMessage {
	data, _ := json.Marshal(text) // a string always encodes
	return data
}
