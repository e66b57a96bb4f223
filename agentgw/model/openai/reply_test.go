package openai

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func callWith(arguments string) string {
	return `{"content": null, "tool_calls": [{"id": "a", "function": {"name": "f", "arguments": ` + arguments + `}}]}`
}

func called(arguments string) []*vakrav1.ToolCall {
	return []*vakrav1.ToolCall{{Id: "a", Name: "f", Arguments: arguments}}
}

var replies = map[string]struct {
	message, content string
	calls            []*vakrav1.ToolCall
}{
	"arguments may be a string":        {callWith(`"{\"x\": 1}"`), "", called(`{"x": 1}`)},
	"arguments may be an object":       {callWith(`{"x": 1}`), "", called(`{"x": 1}`)},
	"empty arguments stay empty":       {callWith(`""`), "", called("")},
	"cut-off arguments are not mended": {callWith(`"{\"x\": "`), "", called(`{"x": `)},
	"arguments may be encoded twice":   {callWith(`"\"{\\\"id\\\": 3}\""`), "", []*vakrav1.ToolCall{{Id: "a", Name: "f", Arguments: `{"id": 3}`, WrittenArguments: `"{\"id\": 3}"`}}},
	"a string is not mended":           {callWith(`"\"3\""`), "", called(`"3"`)},
	"a call may have the oldest form":  {`{"function_call": {"name": "f", "arguments": "{}"}}`, "", []*vakrav1.ToolCall{{Name: "f", Arguments: "{}"}}},
	"a list is not mended":             {callWith(`[]`), "", called("[]")},
	"null is not mended":               {callWith(`null`), "", called("null")},
	"an alias is undone":               {`{"tool_calls": [{"function": {"name": "` + model.Alias("teams.list") + `"}}]}`, "", []*vakrav1.ToolCall{{Name: "teams.list"}}},
	"text parts are joined":            {`{"content": [{"type": "text", "text": "Bos"}, {"type": "thinking", "text": "hm"}, {"text": "ton"}]}`, "Boston", nil},
	"a refusal is the text":            {`{"content": null, "refusal": "I cannot."}`, "I cannot.", nil},
	"null calls are none":              {`{"content": "Boston", "tool_calls": null, "reasoning": null}`, "Boston", nil},
	"bytes that are not UTF-8 go":      {callWith("{\"x\": \"\xff\"}"), "", called("{\"x\": \"\uFFFD\"}")},
}

func TestRepliesAreReadLeniently(t *testing.T) {
	for name, tc := range replies {
		t.Run(name, func(t *testing.T) {
			c, _ := serve(t, fakemodel.Reply(tc.message))
			reply, err := c.Complete(t.Context(), question())
			want := &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, Content: tc.content, ToolCalls: tc.calls}
			if err != nil || !proto.Equal(reply.Message, want) {
				t.Errorf("Complete = %v, %v; want %v", reply, err, want)
			}
		})
	}
}

func TestUsage(t *testing.T) {
	for name, tc := range map[string]struct {
		usage   string
		in, out int64
	}{
		"counts may be written as floats": {`{"prompt_tokens": 12, "completion_tokens": 3.0}`, 12, 3},
		"a reply is good without counts":  {`"none"`, 0, 0},
		"impossible counts are dropped":   {`{"prompt_tokens": -1, "completion_tokens": 1e30}`, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := decodeReply([]byte(`{"choices": [{"message": {"content": "x"}}], "usage": `+tc.usage+`}`), question())
			want := &vakrav1.Usage{ModelCalls: 1, InputTokens: tc.in, OutputTokens: tc.out}
			if err != nil || !proto.Equal(reply.Usage, want) {
				t.Errorf("decodeReply = %v, %v; want %v", reply, err, want)
			}
		})
	}
}

func TestTokensReadFromACacheAndWrittenToItCountOnce(t *testing.T) {
	usage := decodeUsage([]byte(`{"prompt_tokens": 2168, "completion_tokens": 9, "prompt_tokens_details": {"cached_tokens": 2161, "cache_write_tokens": 2161}}`))
	if usage.GetInputTokens() != 2168 {
		t.Errorf("usage = %v; want 2168 input tokens", usage)
	}
}

func TestSeveralChoicesAreOneReply(t *testing.T) {
	reply, err := decodeReply([]byte(`{"choices": [{"finish_reason": "tool_calls", "message": {"content": "Let me look."}},
{"finish_reason": "tool_calls", "message": `+callWith(`"{}"`)+`}]}`), question())
	if want := (&vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, Content: "Let me look.", ToolCalls: called("{}")}); err != nil || !proto.Equal(reply.Message, want) {
		t.Errorf("decodeReply = %v, %v; want %v", reply, err, want)
	}
}

func TestCommentaryIsSentBackAndIsNoAnswer(t *testing.T) {
	message := func(phase, text string) string {
		return `{"type": "message", "role": "assistant", "phase": "` + phase + `", "content": [{"type": "output_text", "text": "` + text + `"}]}`
	}
	reply, err := decodeResponse([]byte(`{"status": "completed", "output": [`+message("commentary", "Ann, maybe.")+", "+message("final_answer", "Bob")+`]}`), question())
	if err != nil || reply.Message.GetContent() != "Bob" || len(pastOutput(reply.Message)) != 2 {
		t.Errorf("decodeResponse = %v, %v; want Bob, and both items kept", reply, err)
	}
}

// Whatever is accepted as a reply must cross gRPC and go back as history.
func FuzzDecodeReply(f *testing.F) {
	for _, tc := range replies {
		f.Add([]byte(fakemodel.Reply(tc.message).Body))
	}
	f.Add([]byte(fakemodel.Reply(signed).Body))
	f.Fuzz(func(t *testing.T, body []byte) {
		req := question()
		reply, err := decodeReply(body, req)
		if err != nil {
			return
		}
		if _, err := proto.Marshal(reply.Message); err != nil {
			t.Errorf("the message cannot be stored: %v", err)
		}
		req.Messages = append(req.Messages, reply.Message)
		if _, err := (&Client{Model: "m"}).encodeRequest(req); err != nil {
			t.Errorf("the message cannot be sent back: %v", err)
		}
	})
}
