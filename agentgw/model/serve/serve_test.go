package serve

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var samples = []struct {
	read Reader
	body string
}{
	{Chat, `{"model": "m", "tools": [{"type": "function", "function": {"name": "f", "parameters": {}}}], "stop": "x", "user": "u", "top_k": 1,
		"tool_choice": {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [{"function": {"name": "f"}}]}},
		"response_format": {"type": "json_schema", "json_schema": {"schema": {}}}, "messages": [{"role": "user", "content": [{"type": "text", "text": "a"}]},
		{"role": "assistant", "reasoning": "r", "tool_calls": [{"id": "1", "function": {"name": "f", "arguments": "{}"}}]}, {"role": "tool", "tool_call_id": "1"}]}`},
	{Responses, `{"model": "m", "tools": [{"type": "namespace", "name": "n", "description": "d", "tools": [{"type": "custom", "name": "f", "format": {"type": "grammar"}}]},
		{"type": "tool_search", "execution": "client"}], "reasoning": {"effort": "low", "summary": "auto"}, "text": {"format": {"type": "json_object"}}, "instructions": "i",
		"tool_choice": "auto", "input": [{"role": "user", "content": "a"}, {"type": "reasoning", "id": "rs_1"}, {"type": "function_call", "call_id": "1", "name": "f"},
		{"type": "function_call_output", "call_id": "1", "output": "b"}, {"type": "tool_search_output", "tools": [{"type": "function", "name": "g"}]}]}`},
	{Messages, `{"model": "m", "tools": [{"name": "f", "input_schema": {}}], "system": "s", "thinking": {"type": "adaptive"}, "tool_choice": {"type": "any"},
		"output_config": {"format": {"type": "json_schema", "schema": {}}}, "stop_sequences": ["x"], "messages": [{"role": "user", "content": "a"},
		{"role": "assistant", "content": [{"type": "thinking", "signature": "s"}, {"type": "tool_use", "id": "1", "name": "f", "input": {}}]},
		{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "is_error": true}]},
		{"role": "system", "output_config": {"effort": "low"}, "content": [{"type": "tool_addition", "tool": {"definition": {"name": "g"}}}]}]}`},
}

func asSent(c *Call) proto.Message {
	return &vakrav1.CompleteRequest{Model: c.Model, Messages: c.Messages, Tools: c.Tools, Sampling: c.Sampling, Options: c.Options}
}

// Whatever is accepted must cross gRPC, be the same with the last tools known, and get a reply that is JSON.
func FuzzRead(f *testing.F) {
	var known []*Call
	for i, sample := range samples {
		call, err := sample.read([]byte(sample.body), NewMemory())
		if err != nil || len(call.Tools) == 0 {
			f.Fatalf("sample %d gives %v, %v", i, call, err)
		}
		known = append(known, call)
		f.Add(uint(i), []byte(sample.body))
		f.Add(uint(i), []byte(`{"messages": [null, {"role": "user", "tool_calls": [null], "content": [null]}], "input": [null], "tools": [null]}`))
		f.Add(uint(i), []byte(`{"messages": [{"role": "user"}], "input": "", "response_format": null, "text": null, "system": null, "stop": null}`))
	}
	f.Fuzz(func(t *testing.T, format uint, body []byte) {
		read, memory := samples[format%3].read, NewMemory()
		memory.Keep(known[format%3], "m", &vakrav1.Message{})
		call, err := read(body, NewMemory())
		again, againErr := read(body, memory)
		if (err == nil) != (againErr == nil) || err == nil && (!json.Valid(body) || !proto.Equal(asSent(call), asSent(again))) {
			t.Fatalf("got %v, %v, and with the last tools known %v, %v", call, err, again, againErr)
		}
		if err != nil {
			return
		}
		reply := &vakrav1.Message{Content: "a", ProviderData: `{"reasoning":"r"}`}
		for _, tool := range call.Tools {
			reply.ToolCalls = append(reply.ToolCalls, &vakrav1.ToolCall{Id: "1", Name: tool.GetName(), Arguments: tool.GetDescription()})
		}
		memory.Keep(call, "m", reply)
		memory.Restore(call, "m")
		if _, err := proto.Marshal(asSent(call)); err != nil {
			t.Errorf("the call cannot be sent: %v", err)
		}
		var stream bytes.Buffer
		Write(&stream, append(call.Opening(nil), call.Rest(reply)...))
		if _, err := json.Marshal(call.Whole(reply)); err != nil || strings.Contains(stream.String(), "\ndata: \n") {
			t.Errorf("the reply cannot be written: %v\n%s", err, &stream)
		}
		event := Object{"response": call.Whole(reply)}
		if want, _ := json.Marshal(event); !bytes.Equal(Append(nil, event), want) {
			t.Errorf("got %s, want %s", Append(nil, event), want)
		}
	})
}

func FuzzReadEmbedding(f *testing.F) {
	f.Add([]byte(`{"model": "m", "input": ["a", ""], "dimensions": 1, "encoding_format": "base64"}`))
	f.Add([]byte(`{"input": "a", "dimensions": 1}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		e, err := ReadEmbedding(body)
		if err != nil {
			return
		}
		vectors := make([][]float32, len(e.Texts))
		for i := range vectors {
			vectors[i] = []float32{0, 1}
		}
		reply, _ := e.Reply(vectors)
		if _, err := json.Marshal(reply); err != nil {
			t.Errorf("the reply cannot be written: %v", err)
		}
	})
}

func mustRead(t *testing.T, read Reader, memory *Memory, body string) *Call {
	t.Helper()
	call, err := read([]byte(body), memory)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func TestReasoningGoesBackOnlyWhereItBelongs(t *testing.T) {
	const data = `{"reasoning":"r"}`
	memory := NewMemory()
	first := mustRead(t, Messages, memory, samples[2].body)
	memory.Keep(first, "a/m", &vakrav1.Message{ProviderData: data, ToolCalls: []*vakrav1.ToolCall{{Id: "1", Name: "f", Arguments: `{"x": 1, "y": 2}`}}})
	use := func(input string) string {
		return `{"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "f", "input": ` + input + `}]}`
	}
	signed := `{"role": "assistant", "content": [{"type": "thinking", "signature": "` + first.id + `"}, {"type": "text", "text": "a"}]}`
	for name, tc := range map[string]struct {
		model, turns string
		restored     int
	}{
		"by its signature":                {"a/m", signed, 1},
		"by its call, however written":    {"a/m", use(`{"y":2,"x":1}`), 1},
		"not to another call of that id":  {"a/m", use(`{"x": 2}`), 0},
		"not to another model":            {"b/m", signed, 0},
		"not twice in one conversation":   {"a/m", signed + `, {"role": "user", "content": "b"}, ` + signed, 1},
		"not by a signature from outside": {"a/m", strings.Replace(signed, first.id, "other", 1), 0},
	} {
		call := mustRead(t, Messages, memory, `{"messages": [`+tc.turns+`]}`)
		memory.Restore(call, tc.model)
		got := 0
		for _, m := range call.Messages {
			got += strings.Count(m.GetProviderData(), data)
		}
		if got != tc.restored {
			t.Errorf("%s: it went back %d times", name, got)
		}
	}
}

func TestStoredResponsesAreBounded(t *testing.T) {
	memory := NewMemory()
	ask := func(more string) (string, error) {
		call, err := Responses([]byte("{"+more+"}"), memory)
		if err != nil {
			return "", err
		}
		call.Whole(&vakrav1.Message{Content: strings.Repeat("a", 1<<20)})
		return call.id, nil
	}
	kept, _ := ask(`"input": "a"`)
	unkept, _ := ask(`"input": "a", "store": false`)
	reference := fmt.Sprintf(`{"id": "msg_%s"}`, kept)
	for more, want := range map[string]string{
		`"previous_response_id": "resp_` + kept + `"`:                      "<nil>",
		`"previous_response_id": "resp_` + unkept + `"`:                    "is not known",
		`"input": [` + strings.Repeat(reference+",", 16) + reference + `]`: "larger than 16 MiB",
	} {
		if _, err := ask(more); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40s gives %v; want %s", more, err, want)
		}
	}
}
