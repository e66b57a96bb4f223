package openai

import (
	"encoding/json"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// signed is written as Go encodes it, so that it can be compared as text.
const signed = `{"content":null,"reasoning_details":[{"id":12345678901234567890}],"role":"assistant","tool_calls":[` +
	`{"extra_content":{"google":{"thought_signature":"c2ln"}},"function":{"arguments":"{}","name":"f"},"id":"a","type":"function"}]}`

func TestProviderDataGoesBackUnchangedAfterStorage(t *testing.T) {
	c, _ := serve(t, fakemodel.Reply(signed))
	reply, err := c.Complete(t.Context(), question())
	if err != nil {
		t.Fatal(err)
	}
	stored, err := proto.Marshal(reply.Message)
	loaded := &vakrav1.Message{}
	if err != nil || proto.Unmarshal(stored, loaded) != nil {
		t.Fatalf("the message cannot be stored: %v", err)
	}
	if got, err := json.Marshal(encodeMessage(loaded, false)); string(got) != signed {
		t.Errorf("sent back %s, %v; want %s", got, err, signed)
	}
}

func TestCallsInTheHistory(t *testing.T) {
	for name, tc := range map[string]struct {
		content, arguments string
		fromText           bool
		wantContent        any
		wantArguments      string
	}{
		"text and arguments go as written":     {"Looking.", `{"x": 1}`, false, "Looking.", `{"x": 1}`},
		"no text is null, no arguments are {}": {"", "", false, nil, "{}"},
		"cut-off arguments become {}":          {"", `{"x": `, false, nil, "{}"},
		"a list becomes {}":                    {"", "[]", false, nil, "{}"},
		"a call from the text stands once":     {`{"name": "f"}`, "{}", true, nil, "{}"},
	} {
		t.Run(name, func(t *testing.T) {
			got := encodeMessage(&vakrav1.Message{Content: tc.content, ToolCalls: called(tc.arguments), CallsFromText: tc.fromText}, false)
			function := got["tool_calls"].([]any)[0].(map[string]any)["function"].(map[string]any)
			if got["content"] != tc.wantContent || function["arguments"] != tc.wantArguments {
				t.Errorf("message = %v; want content %v and arguments %s", got, tc.wantContent, tc.wantArguments)
			}
		})
	}
}

func TestOnlySetFieldsAreSent(t *testing.T) {
	const start = `{"messages":[{"content":"Who won?","role":"user"}],"model":"m"`
	for want, sampling := range map[string]*vakrav1.Sampling{
		start + `}`:                          nil,
		start + `,"seed":0,"temperature":0}`: {Temperature: proto.Float64(0), Seed: proto.Int64(0)},
	} {
		if got, err := (&Client{Model: "m"}).encodeRequest(&model.Request{Messages: question().Messages, Sampling: sampling}); got.String() != want {
			t.Errorf("request = %s, %v; want %s", got, err, want)
		}
	}
}

func TestParameters(t *testing.T) {
	const empty = `{"properties":{},"type":"object"}`
	const optional = `{"type": "object", "properties": {"z": {}, "a": {}}, "required": []}`
	for name, tc := range map[string]struct{ schema, want string }{
		"no schema is an empty object":      {"", empty},
		"properties are always there":       {`{"type": "object"}`, empty},
		"required goes if there are none":   {`{"type": "object", "properties": {}, "required": []}`, empty},
		"any other schema is sent as it is": {optional, optional},
	} {
		t.Run(name, func(t *testing.T) {
			if got := string(model.Parameters(tc.schema)); got != tc.want {
				t.Errorf("parameters = %s; want %s", got, tc.want)
			}
		})
	}
}
