package model_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/anthropic"
	"github.com/vakra-cluster/vakra/agentgw/model/openai"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const key, token = "sk-test-key-0123", "sk-test-header-4567"

// rig is a provider and its server, which sends whatever was last set.
type rig struct {
	*testing.T
	format   fakemodel.Format
	provider model.Provider
	server   *fakemodel.Server
	next     chan fakemodel.Response
	req      *model.Request
}

func newRig(t *testing.T, format fakemodel.Format) *rig {
	r := &rig{T: t, format: format, next: make(chan fakemodel.Response, 1), req: &model.Request{
		Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_SYSTEM, Content: "Be brief."}, {Role: vakrav1.Role_ROLE_USER, Content: "Who won?"}},
		Tools:    []*vakrav1.Tool{{Name: "f"}},
	}}
	r.server = fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return <-r.next })
	root, err := url.Parse(r.server.Root)
	if err != nil {
		t.Fatal(err)
	}
	web, header := &http.Client{Transport: &http.Transport{}}, http.Header{"x-proxy": {"Bearer " + token}}
	chat := &openai.Client{HTTP: web, BaseURL: root.JoinPath("v1"), Key: key, KeyHeader: "api-key", Model: "m", Header: header, MaxTokensField: "max_completion_tokens"}
	r.provider = map[fakemodel.Format]model.Provider{
		fakemodel.Chat: chat, fakemodel.Responses: openai.Responses{Client: chat},
		fakemodel.Messages: &anthropic.Client{HTTP: web, BaseURL: root, Key: key, Model: "m", Header: header},
	}[format]
	return r
}

func eachFormat(t *testing.T, name string, test func(*rig)) {
	for _, format := range []fakemodel.Format{fakemodel.Chat, fakemodel.Responses, fakemodel.Messages} {
		t.Run(name+string(format), func(t *testing.T) { test(newRig(t, format)) })
	}
}

func (r *rig) reply(response fakemodel.Response) *model.Reply {
	r.Helper()
	r.next <- response
	reply, err := r.provider.Complete(r.Context(), r.req)
	if err != nil {
		r.Fatal(err)
	}
	return reply
}

func (r *rig) fault(response fakemodel.Response) *model.Error {
	r.Helper()
	r.next <- response
	reply, err := r.provider.Complete(r.Context(), r.req)
	fault, ok := errors.AsType[*model.Error](err)
	if !ok {
		r.Fatalf("Complete = %v, %v; want a model.Error", reply, err)
	}
	return fault
}

// sent returns the request as the server sees it.
func (r *rig) sent() *fakemodel.Request {
	r.Helper()
	r.reply(fakemodel.Say("Boston"))
	requests := r.server.Take()
	return requests[len(requests)-1]
}

// add does what an agent does: it stores a message, gives its calls new ids and answers them.
func (r *rig) add(m *vakrav1.Message) {
	r.Helper()
	stored, err := proto.Marshal(m)
	m = &vakrav1.Message{}
	if err != nil || proto.Unmarshal(stored, m) != nil {
		r.Fatalf("the message cannot be stored: %v", err)
	}
	r.req.Messages = append(r.req.Messages, m)
	for i, call := range m.GetToolCalls() {
		call.Id = fmt.Sprintf("minted%d", len(r.req.Messages))
		r.req.Messages = append(r.req.Messages, &vakrav1.Message{Role: vakrav1.Role_ROLE_TOOL, ToolCallId: call.GetId(), Content: strings.Repeat("x", i)})
	}
}

func TestCallsComeAsWrittenAndGoBackWellFormed(t *testing.T) {
	long := strings.Repeat("a", 64)
	for name, tc := range map[string]struct{ tool, arguments, past string }{
		"good arguments":              {"f", `{"x":12345678901234567890}`, `{"x":12345678901234567890}`},
		"cut-off arguments":           {"f", `{"x": `, "{}"},
		"a list":                      {"f", "[]", "{}"},
		"null":                        {"f", "null", "{}"},
		"a name with a dot":           {"teams.list", "{}", "{}"},
		"long names that start alike": {long + "2", "{}", "{}"},
	} {
		eachFormat(t, name, func(r *rig) {
			r.req.Tools = append(r.req.Tools, &vakrav1.Tool{Name: "teams.list", InputSchema: `{"properties": {"x": {}}}`}, &vakrav1.Tool{Name: long + "1"}, &vakrav1.Tool{Name: long + "2"})
			m := r.reply(fakemodel.Use(model.Alias(tc.tool), tc.arguments)).Message
			if calls := m.GetToolCalls(); len(calls) != 1 || calls[0].GetName() != tc.tool || calls[0].GetArguments() != tc.arguments {
				r.Fatalf("message = %v; want a call of %s with %s", m, tc.tool, tc.arguments)
			}
			r.add(m)
			if got := r.sent().Messages[2]; got.Content != "" || got.ToolCalls[0].Function.Arguments != tc.past {
				r.Errorf("sent back %+v; want no text, and arguments %s", got, tc.past)
			}
		})
	}
}

func TestLeakedControlTokenIsNotRepaired(t *testing.T) {
	eachFormat(t, "", func(r *rig) {
		const name = "f<|channel|>commentary"
		m := r.reply(fakemodel.Use(name, "")).Message
		r.add(m)
		if got := r.sent().Messages[2].ToolCalls[0].Function; m.GetToolCalls()[0].GetName() != name || got.Arguments != "{}" {
			r.Errorf("got %v and sent back %+v; want the name as written, and {}", m, got)
		}
	})
}

func TestManyCallsWithOneIDKeepTheirOrderAndTheirReasoning(t *testing.T) {
	var calls []string
	for i := range 200 {
		calls = append(calls, fmt.Sprintf(`{"id": "", "function": {"name": "f", "arguments": "{\"i\":%d}"}}`, i))
	}
	eachFormat(t, "", func(r *rig) {
		r.req.Sampling = &vakrav1.Sampling{ReasoningEffort: "low"}
		r.add(r.reply(fakemodel.Reply(`{"content": "Looking.", "tool_calls": [` + strings.Join(calls, ",") + `]}`)).Message)
		r.add(r.reply(fakemodel.Use("f", "{}")).Message)
		sent := r.sent()
		if m := sent.Messages[2]; m.Content != "Looking." || len(m.ToolCalls) != 200 {
			r.Fatalf("sent back %q and %d calls", m.Content, len(m.ToolCalls))
		}
		for i, call := range sent.Messages[2].ToolCalls {
			if call.Function.Arguments != fmt.Sprintf(`{"i":%d}`, i) || len(sent.Observations()[i]) != i {
				r.Fatalf("call %d = %+v, answered by %q", i, call, sent.Observations()[i])
			}
		}
		mark := map[fakemodel.Format]string{fakemodel.Responses: `"encrypted_content":`, fakemodel.Messages: `"signature":`}[r.format]
		if mark != "" && strings.Count(string(sent.Body), mark) != 2 {
			r.Errorf("the request does not hold %s for both turns", mark)
		}
	})
}

func TestCallInTheTextGoesBackAsACall(t *testing.T) {
	for _, effort := range []string{"", "low"} {
		eachFormat(t, "effort="+effort, func(r *rig) {
			r.req.Sampling = &vakrav1.Sampling{ReasoningEffort: effort}
			m := r.reply(fakemodel.Say(`{"name": "f"}`)).Message
			m.ToolCalls, m.CallsFromText = []*vakrav1.ToolCall{{Name: "f"}}, true
			r.add(m)
			needed := effort != "" && r.format == fakemodel.Responses // as the item that followed the reasoning
			if got := r.sent().Messages[2]; len(got.ToolCalls) != 1 || (got.Content != "") != needed {
				r.Errorf("sent back %+v; want one call, and text: %t", got, needed)
			}
		})
	}
}

func TestHugeHistoryIsSentWhole(t *testing.T) {
	eachFormat(t, "", func(r *rig) {
		r.req.Messages[1].Content = strings.Repeat("0123456789", 1_000_000)
		if got := r.sent().Question(); got != r.req.Messages[1].GetContent() {
			r.Errorf("the server got %d characters", len(got))
		}
	})
}

func counted(usage string) fakemodel.Response {
	return fakemodel.Response{Body: `{"choices": [{"message": {"content": "x"}}], "usage": {` + usage + `}}`}
}

func TestUsageMeansTheSameInEveryFormat(t *testing.T) {
	eachFormat(t, "", func(r *rig) {
		got := r.reply(counted(`"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
"completion_tokens_details": {"reasoning_tokens": 5}`)).Usage
		want := &vakrav1.Usage{ModelCalls: 1, InputTokens: 100, OutputTokens: 20, CachedInputTokens: 60, CacheWriteTokens: 30, ReasoningTokens: 5}
		if !proto.Equal(got, want) {
			r.Errorf("usage = %v; want %v", got, want)
		}
	})
}
