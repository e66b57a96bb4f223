package upstream

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// objectsIn flattens a field that real files write as one object, a list of
// them, or lists in a list. Null holds none.
func objectsIn(v any, field string) ([]*pyjson.Object, error) {
	if v == omitted {
		return nil, errOmitted
	}
	switch v := v.(type) {
	case nil:
		return nil, nil
	case *pyjson.Object:
		return []*pyjson.Object{v}, nil
	case []any:
		var all []*pyjson.Object
		for _, item := range v {
			objects, err := objectsIn(item, field)
			if err != nil {
				return nil, err
			}
			all = append(all, objects...)
		}
		return all, nil
	}
	return nil, fmt.Errorf("%q must be a list of objects", field)
}

// lastTurn returns the turn that counts in a gold or prediction record, or nil
// if it has none. Turn ids are no guide: input and gold do not always agree on them.
func lastTurn(record *pyjson.Object) (*pyjson.Object, error) {
	turns, err := objectsIn(firstOf(record, "output", "ground_truth"), "output")
	if len(turns) == 0 {
		return nil, err
	}
	return turns[len(turns)-1], nil
}

// call is a tool call in a gold or prediction record.
type call struct {
	name string
	// arguments should be a JSON object. Other text is kept, so that the call
	// fails when it is played, as it did for whoever made it.
	arguments string
	label     string
	// response is what the record stores for the call. It shares memory with the record.
	response any
}

// callsOf returns a turn's calls in order.
func callsOf(turn *pyjson.Object) ([]call, error) {
	sequences, err := objectsIn(firstOf(turn, "sequence", "gold_sequence"), "sequence")
	if err != nil {
		return nil, err
	}
	var calls []call
	for _, sequence := range sequences {
		if _, ok := sequence.Get("tool_call"); !ok && sequence.Value("name") != nil {
			return nil, errors.New(`"sequence" must hold its calls under "tool_call"`)
		}
		objects, err := objectsIn(sequence.Value("tool_call"), "tool_call")
		if err != nil {
			return nil, err
		}
		responses := responsesOf(sequence.Value("tool_call"), sequence.Value("tool_response"))
		for i, object := range objects {
			name, ok := object.Value("name").(string)
			if !ok {
				return nil, fmt.Errorf(`call %d has no "name"`, len(calls)+1)
			}
			calls = append(calls, call{strings.Clone(name), argumentsText(object.Value("arguments")), textOf(object.Value("label")), responses[i]})
		}
	}
	return calls, nil
}

// responsesOf returns a response for each call that [objectsIn] finds, nil where
// none is stored. Where calls are lists in a list, responses may be so or flat.
func responsesOf(calls, stored any) []any {
	objects, _ := objectsIn(calls, "tool_call")
	if stored == omitted {
		return slices.Repeat([]any{stored}, len(objects))
	}
	list, _ := stored.([]any)
	switch len(objects) {
	case len(list):
		return list
	case 1:
		return []any{stored}
	}
	groups, _ := calls.([]any)
	var responses []any
	for i, group := range groups {
		var response any
		if i < len(list) {
			response = list[i]
		}
		if _, single := group.(*pyjson.Object); single {
			responses = append(responses, response)
		} else {
			responses = append(responses, responsesOf(group, response)...)
		}
	}
	return responses
}

func argumentsText(v any) string {
	text, isText := v.(string)
	switch {
	case v == nil, isText && strings.TrimSpace(text) == "":
		return "{}"
	case isText:
		return strings.Clone(text)
	}
	return pyjson.Dumps(v)
}
