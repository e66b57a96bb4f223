// Package serve is the providers' formats from the server's side. It reads the request
// that an SDK sends into a [model.Request], and writes the reply as that SDK expects it.
//
// It does no I/O. The model may speak any format: what a request asks for is carried in no
// format's terms, and the packages beside this one spell it for their providers.
package serve

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Object is JSON on its way out.
type Object = map[string]any

// Reader reads a request of one format. Its error is meant for the sender.
type Reader func(body []byte, memory *Memory) (*Call, error)

// Call is a request, once read.
type Call struct {
	model.Request
	// Model is the name as the agent wrote it.
	Model  string
	Stream bool
	// Warning says which of its tools are left out.
	Warning string
	Writer

	// id names the reply, and is the signature of its reasoning.
	id    string
	tools *toolList
	// brought has the tools that the conversation adds to those.
	brought entry
	// signed has the signatures that came back with the model's messages.
	signed map[*vakrav1.Message]string
	// said has the pieces of their text, while they are read.
	said map[*vakrav1.Message][]string
}

func newCall(format vakrav1.ApiFormat, tools *toolList) *Call {
	return &Call{
		Request: model.Request{Tools: slices.Clip(tools.list), Sampling: &vakrav1.Sampling{}, Options: &vakrav1.CallOptions{Format: format}},
		id:      rand.Text(), tools: tools, signed: map[*vakrav1.Message]string{}, said: map[*vakrav1.Message][]string{},
	}
}

// Writer answers one call, with Whole or else with a stream: Opening, any number of Waiting,
// and then Rest or Failed. A reply has its usage.
type Writer interface {
	Whole(reply *vakrav1.Message) Object
	// Opening takes nil if the reply has not come yet.
	Opening(reply *vakrav1.Message) []Event
	Waiting() []Event
	Rest(reply *vakrav1.Message) []Event
	Failed(Failure) []Event
}

// Event is a server-sent event. With no data it is a comment, and a string is sent as it is.
type Event struct {
	Name string
	Data any
}

// typed returns an event whose data repeats its name.
func typed(name string, data Object) Event {
	data["type"] = name
	return Event{name, data}
}

// Write fails only if the agent has left, which is not the writer's to act on.
func Write(w io.Writer, events []Event) {
	for _, e := range events {
		if e.Name != "" {
			fmt.Fprintf(w, "event: %s\n", e.Name)
		}
		switch e.Data.(type) {
		case nil:
			fmt.Fprint(w, ": waiting for the model\n\n")
		case string:
			fmt.Fprintf(w, "data: %s\n\n", e.Data)
		default:
			_, _ = w.Write(append(Append([]byte("data: "), e.Data), "\n\n"...))
		}
	}
}

// encoded is what [json.Marshal] has written.
type encoded []byte

func (e encoded) MarshalJSON() ([]byte, error) { return e, nil }

// Append writes a reply as [json.Marshal] would. That would scan what is encoded again, which for the
// tools that a response repeats takes as long as the rest of the call.
func Append(data []byte, value any) []byte {
	switch v := value.(type) {
	case encoded:
		return append(data, v...)
	case Object:
		if _, isEncoded := v["tools"].(encoded); isEncoded || v["response"] != nil {
			mark := byte('{')
			for _, name := range slices.Sorted(maps.Keys(v)) {
				data, mark = Append(append(Append(append(data, mark), name), ':'), v[name]), ','
			}
			return append(data, '}')
		}
	}
	text, _ := json.Marshal(value) // it holds only text, numbers and what was read as JSON
	return append(data, text...)
}
