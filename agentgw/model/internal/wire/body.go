package wire

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

// Body is a request, or an object within one that extra_body may add to.
type Body map[string]any

// Set adds a setting, unless it is unset.
func Set[T any](b Body, name string, value *T) {
	if value != nil {
		b[name] = *value
	}
}

// NoPlace is the error of a setting that a format cannot carry.
func NoPlace(format, setting, fix string) error {
	return rejected("%s has no place for the setting %s; %s", format, setting, fix)
}

func rejected(format string, args ...any) error {
	return &model.Error{Kind: model.Rejected, Message: fmt.Sprintf(format, args...)}
}

// Encode merges extra, a JSON object or nothing, into the body and returns it as
// JSON. extra may not touch the model, the tools or the reserved fields, nor turn
// streaming on. An error is a [model.Rejected].
func (b Body) Encode(extra string, reserved ...string) (*Payload, error) {
	var patch Object
	if extra != "" && json.Unmarshal([]byte(extra), &patch) != nil {
		return nil, rejected("extra_body is not a JSON object")
	}
	for _, key := range slices.Sorted(maps.Keys(patch)) {
		name, value := strings.ToLower(key), string(patch[key]) // servers written in Go ignore case
		if name == "model" || name == "tools" || slices.Contains(reserved, name) {
			return nil, rejected("extra_body cannot set %s, which is the gateway's; remove it", key)
		}
		if name == "stream" && value != "false" && value != "null" {
			return nil, rejected("extra_body cannot turn %s on, since replies are read whole; remove it", key)
		}
	}
	b.merge(patch)
	tools, hasTools := b["tools"].(Tools)
	delete(b, "tools")
	payload, err := newPayload(func() ([][]byte, error) {
		e := encoder{last: make([]byte, 0, 1<<10)}
		if e.object(b); hasTools && e.err == nil {
			return tools.appendTo(append(e.done, e.last[:len(e.last)-1]))
		}
		return append(e.done, e.last), e.err
	})
	if err != nil {
		return nil, rejected("encode the request: %v", err)
	}
	return payload, nil
}

// merge lets a null remove a field, and an object add to one of ours. Anything
// else is sent as written.
func (b Body) merge(patch Object) {
	for key, value := range patch {
		var inner Object
		if string(value) == "null" {
			delete(b, key)
		} else if ours, ok := b[key].(Body); ok && json.Unmarshal(value, &inner) == nil {
			ours.merge(inner)
		} else {
			b[key] = value
		}
	}
}
