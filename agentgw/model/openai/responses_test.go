package openai

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These are written as Go encodes them, so that they can be compared as text.
const (
	reasoningItem = `{"encrypted_content":"ZW5j","id":"rs_1","summary":[],"type":"reasoning"}`
	messageItem   = `{"content":[{"type":"output_text","text":"Looking."}],"id":"msg_1","phase":"commentary","role":"assistant","type":"message"}`
	refusalItem   = `{"content":[{"type":"refusal","refusal":"I cannot."}],"role":"assistant","type":"message"}`
	functionItem  = `{"arguments":"{}","call_id":"a","id":"fc_1","name":"f","type":"function_call"}`
)

func outputOf(items ...string) []byte {
	return []byte(`{"status": "completed", "error": null, "output": [` + strings.Join(items, ",") + `]}`)
}

func TestItemsGoBack(t *testing.T) {
	all := []string{reasoningItem, messageItem, functionItem, reasoningItem, functionItem}
	for name, tc := range map[string]struct {
		got, want []string
		text      string
	}{
		"all stay as they came, in order":        {all, all, "Looking."},
		"a refusal is the text":                  {[]string{refusalItem}, []string{refusalItem}, "I cannot."},
		"unfinished reasoning goes":              {[]string{messageItem, reasoningItem}, []string{messageItem}, "Looking."},
		"arguments as an object become a string": {[]string{strings.Replace(functionItem, `"{}"`, `{}`, 1)}, []string{functionItem}, ""},
		"reasoning that is only an id goes, with the ids that need it": {
			[]string{`{"type":"reasoning","id":"rs_1","encrypted_content":null}`, functionItem}, []string{strings.Replace(functionItem, `"id":"fc_1",`, "", 1)}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := decodeResponse(outputOf(tc.got...), question())
			if err != nil || reply.Message.GetContent() != tc.text {
				t.Fatalf("decodeResponse = %v, %v; want text %q", reply, err, tc.text)
			}
			if got, err := json.Marshal(pastOutput(reply.Message)); string(got) != "["+strings.Join(tc.want, ",")+"]" {
				t.Errorf("sent back %s, %v; want %s", got, err, tc.want)
			}
		})
	}
}

func TestFailedResponseIsSortedByItsCode(t *testing.T) {
	for code, want := range map[string]model.Kind{
		"server_error": model.Passing, "rate_limit_exceeded": model.Throttled, "invalid_prompt": model.Rejected,
		"bio_policy": model.Filtered, "data_residency_mismatch": model.Misconfigured,
		"context_length_exceeded": model.ContextOverflow, "insufficient_quota": model.Unavailable, "tool_use_failed": model.BadToolCall,
	} {
		c, _ := serve(t, fakemodel.Response{Body: `{"status": "failed", "error": {"code": "` + code + `", "message": "x"}, "output": [` + messageItem + `]}`})
		_, err := Responses{c}.Complete(t.Context(), question())
		if fault, ok := errors.AsType[*model.Error](err); !ok || fault.Kind != want {
			t.Errorf("%s gives %#v; want kind %d", code, err, want)
		}
	}
}

func TestTokensThatAServerListsApartAreAdded(t *testing.T) {
	for name, tc := range map[string]struct {
		more                       string
		in, out, cached, reasoning int64
	}{
		"Gemini's thinking is output":         {`"total_tokens": 150`, 100, 50, 0, 40},
		"listed reasoning counts once":        {`"total_tokens": 110, "completion_tokens_details": {"reasoning_tokens": 4}`, 100, 10, 0, 4},
		"reasoning beside the reply is added": {`"total_tokens": 114, "completion_tokens_details": {"reasoning_tokens": 4}`, 100, 14, 0, 4},
		"cached tokens beside it are input":   {`"total_tokens": 140, "cache_read_input_tokens": 30`, 130, 10, 30, 0},
		"DeepSeek's hits are cached":          {`"prompt_cache_hit_tokens": 64`, 100, 10, 64, 0},
	} {
		t.Run(name, func(t *testing.T) {
			want := &vakrav1.Usage{ModelCalls: 1, InputTokens: tc.in, OutputTokens: tc.out, CachedInputTokens: tc.cached, ReasoningTokens: tc.reasoning}
			if got := decodeUsage([]byte(`{"prompt_tokens": 100, "completion_tokens": 10, ` + tc.more + `}`)); !proto.Equal(got, want) {
				t.Errorf("usage = %v; want %v", got, want)
			}
		})
	}
}

// Whatever is accepted as a reply must cross gRPC and go back as history.
func FuzzDecodeResponse(f *testing.F) {
	f.Add(outputOf(reasoningItem, messageItem, "null", functionItem, refusalItem))
	f.Fuzz(func(t *testing.T, body []byte) {
		reply, err := decodeResponse(body, question())
		if err != nil {
			return
		}
		if _, err := proto.Marshal(reply.Message); err != nil {
			t.Errorf("the message cannot be stored: %v", err)
		}
		if _, err := (Responses{&Client{}}).encodeRequest(&model.Request{Messages: []*vakrav1.Message{reply.Message}}); err != nil {
			t.Errorf("the message cannot be sent back: %v", err)
		}
	})
}
