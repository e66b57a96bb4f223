package anthropic

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These are written as Go encodes them, so that they can be compared as text.
const (
	thinking = `{"signature":"c2ln","thinking":"hm","type":"thinking"}`
	redacted = `{"data":"ZW5j","type":"redacted_thinking"}`
	words    = `{"text":"Looking.","type":"text"}`
	use      = `{"id":"a","input":{"x":1},"name":"f","type":"tool_use"}`
)

func stopped(reason string, blocks ...string) []byte {
	return []byte(`{"stop_reason": "` + reason + `", "content": [` + strings.Join(blocks, ",") + `]}`)
}

func TestBlocksGoBack(t *testing.T) {
	for name, tc := range map[string]struct{ got, want []string }{
		"thinking stays where it stood": {[]string{thinking, words, use, redacted, use}, []string{thinking, words, use, redacted, use}},
		"blank text goes":               {[]string{thinking, `{"type":"text","text":"\n\n"}`, use}, []string{thinking, use}},
		"unfinished thinking goes":      {[]string{words, thinking}, []string{words}},
		"an empty reply is no turn":     {nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			reply, err := decodeReply(stopped("end_turn", tc.got...), &model.Request{})
			if err != nil {
				t.Fatal(err)
			}
			want := `[{"role":"assistant","content":[` + strings.Join(tc.want, ",") + `]}]`
			if tc.want == nil {
				want = "null"
			}
			_, turns := encodeMessages([]*vakrav1.Message{reply.Message}, false)
			if got, err := json.Marshal(turns); string(got) != want {
				t.Errorf("sent back %s, %v; want %s", got, err, want)
			}
		})
	}
}

func TestCallCutOffByTheLimitIsNotWhole(t *testing.T) {
	reply, err := decodeReply(stopped("max_tokens", use, use), &model.Request{})
	if err != nil {
		t.Fatal(err)
	}
	if calls := reply.Message.GetToolCalls(); calls[0].GetArguments() != `{"x":1}` || json.Valid([]byte(calls[1].GetArguments())) {
		t.Errorf("calls = %v; want only the last one cut off", calls)
	}
}

func TestUnfinishedReplyIsNoAnswer(t *testing.T) {
	for reason, want := range map[string]model.Kind{"refusal": model.Filtered, "pause_turn": model.Passing, "server_timeout": model.Passing, "model_context_window_exceeded": model.ContextOverflow} {
		_, err := decodeReply(stopped(reason, words), &model.Request{})
		if fault, ok := errors.AsType[*model.Error](err); !ok || fault.Kind != want {
			t.Errorf("%s gives %#v; want kind %d", reason, err, want)
		}
	}
}

func TestCacheEndsAtToolsSystemAndTheLastTwoUserTurns(t *testing.T) {
	req := &model.Request{Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_SYSTEM, Content: "s"}}}
	for _, text := range []string{"u1", "u2", "u3"} {
		req.Messages = append(req.Messages, &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, Content: "a"}, &vakrav1.Message{Role: vakrav1.Role_ROLE_USER, Content: text})
	}
	const mark = `"cache_control":{"type":"ephemeral"},`
	if body, err := encodeRequest("m", req); err != nil || strings.Contains(body.String(), mark) {
		t.Errorf("without tools, request = %s, %v; want nothing cached", body, err)
	}
	req.Tools = []*vakrav1.Tool{{Name: "f", Description: "first"}, {Name: "g", Description: "last"}}
	body, err := encodeRequest("m", req)
	for _, end := range []string{`"description":"last"`, `"text":"s"`, `"text":"u2"`, `"text":"u3"`} {
		if !strings.Contains(body.String(), mark+end) || strings.Count(body.String(), mark) != 4 {
			t.Errorf("request = %s, %v; want four marks, one at %s", body, err, end)
		}
	}
}

// Whatever is accepted as a reply must cross gRPC and go back as history.
func FuzzDecodeReply(f *testing.F) {
	f.Add(stopped("tool_use", thinking, words, use, redacted, "null", use))
	f.Add(stopped("max_tokens", use))
	f.Fuzz(func(t *testing.T, body []byte) {
		reply, err := decodeReply(body, &model.Request{})
		if err != nil {
			return
		}
		if _, err := proto.Marshal(reply.Message); err != nil {
			t.Errorf("the message cannot be stored: %v", err)
		}
		if _, err := encodeRequest("m", &model.Request{Messages: []*vakrav1.Message{reply.Message}}); err != nil {
			t.Errorf("the message cannot be sent back: %v", err)
		}
	})
}
