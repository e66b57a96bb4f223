package remote

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const fullChat = `{"model": "openai/m", "temperature": 0, "max_completion_tokens": 50, "tool_choice": "auto", "top_k": 5, "stop": null,
	"tools": [{"type": "function", "function": {"name": "zebra", "parameters": {"type": "object"}}}],
	"messages": [
		{"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
		{"role": "assistant", "content": null, "refusal": null, "reasoning": "hm",
			"tool_calls": [{"id": "a", "type": "function", "function": {"name": "zebra", "arguments": "{}"}, "signature": "s"}]},
		{"role": "tool", "tool_call_id": "a", "content": "1 zebra {}"}]`

func TestAChatIsBrokeredCountedAndKept(t *testing.T) {
	want := &vakrav1.CallModelRequest{
		Sampling: &vakrav1.Sampling{Temperature: new(0.0), MaxTokens: new(int64(50)), ExtraBody: `{"top_k":5}`},
		Tools:    []*vakrav1.Tool{{Name: "zebra", InputSchema: `{"type": "object"}`}},
		Messages: []*vakrav1.Message{
			{Role: vakrav1.Role_ROLE_SYSTEM, Content: "Be brief."},
			{Role: vakrav1.Role_ROLE_ASSISTANT, ProviderData: `{"reasoning":"hm"}`, ToolCalls: []*vakrav1.ToolCall{{Id: "a", Name: "zebra", Arguments: "{}", ProviderData: `{"signature":"s"}`}}},
			{Role: vakrav1.Role_ROLE_TOOL, ToolCallId: "a", Content: "1 zebra {}"},
		},
	}
	g := start(t)
	g.complete = func(_ context.Context, req *model.Request, _ time.Duration) (*model.Reply, time.Duration, error) {
		if got := (&vakrav1.CallModelRequest{Messages: req.Messages, Tools: req.Tools, Sampling: req.Sampling}); !proto.Equal(got, want) {
			t.Errorf("request = %v; want %v", got, want)
		}
		reply := said("")
		reply.Message.ProviderData = `{"reasoning":"so"}`
		reply.Message.ToolCalls = []*vakrav1.ToolCall{{Id: "a", Name: "zebra", Arguments: "{}", ProviderData: `{"signature":"t"}`}}
		return reply, 20 * time.Minute, nil
	}
	ep := g.claim()
	g.want(ep.Url+"/call", `{"name": "zebra", "arguments": {}}`, http.StatusOK)
	chat := ep.OpenaiUrl + "/chat/completions"
	parts := []string{`"reasoning":"so"`, `"signature":"t"`, `"id":"call00002"`, `"finish_reason":"tool_calls"`, `"total_tokens":12`}
	g.want(chat, fullChat+`}`, http.StatusOK, parts...)
	events := g.want(chat, fullChat+`, "stream": true, "stream_options": {"include_usage": true}}`, http.StatusOK, append(parts, `"choices":[]`, `"delta"`)...)
	if strings.Count(events, "data: ") != 4 || !strings.HasSuffix(events, "\n\ndata: [DONE]\n\n") {
		t.Errorf("events = %s", events)
	}
	g.want(ep.Url+"/answer", `{"answer": "Ada"}`, http.StatusOK)
	ending := g.wantEnding(vakrav1.Status_STATUS_ANSWERED)
	if kept := ending.GetTranscript(); ending.GetUsage().GetInputTokens() != 20 || ending.GetAgentTime().AsDuration() < 40*time.Minute ||
		len(kept) != 4 || kept[2].ResponseOfCall == nil || kept[2].GetContent() != "" {
		t.Errorf("ending = %v", ending)
	}
}

func TestWhoseFaultAModelErrorIs(t *testing.T) {
	const notScored, goesOn = vakrav1.Status_STATUS_UNSPECIFIED, vakrav1.Status_STATUS_ANSWERED
	for name, tc := range map[string]struct {
		kind    model.Kind
		message string
		code    int
		says    string
		ending  vakrav1.Status
	}{
		"a rejected body is the agent's":     {model.Rejected, "no", 400, "invalid_request", goesOn},
		"an unknown provider is the agent's": {model.Misconfigured, "x/m: unknown provider; try openai", 404, "model_not_found", goesOn},
		"an unknown model is the agent's":    {model.Misconfigured, "openai/m: 404 Not Found: The model `m` does not exist", 404, "model_not_found", goesOn},
		"a long conversation is the agent's": {model.ContextOverflow, "long", 400, "long (context_length_exceeded)", goesOn},
		"a refused call is the model's":      {model.BadToolCall, "bad", 400, "tool_use_failed", goesOn},
		"a slow model runs out of time":      {model.OutOfTime, "slow", 410, "timeout", vakrav1.Status_STATUS_TIMEOUT},
		"a filter is nobody's":               {model.Filtered, "unsafe", 410, "given_back", notScored},
		"a bad key is the operator's":        {model.Misconfigured, "openai/m: 401: bad key; check the model's name", 410, "given_back", notScored},
		"a bad address is the operator's":    {model.Misconfigured, "openai/m: 404 Not Found: no page; check the model's name", 410, "given_back", notScored},
		"an outage is the provider's":        {model.Unavailable, "down", 410, "given_back", notScored},
	} {
		t.Run(name, func(t *testing.T) {
			g, fault := start(t), &model.Error{Kind: tc.kind, Message: tc.message}
			g.complete = func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
				return nil, 0, fault
			}
			ep := g.claim()
			g.want(ep.OpenaiUrl+"/chat/completions", fullChat+"}", tc.code, tc.says)
			if got, _ := ep.Answer(t.Context(), "Ada"); got != tc.ending {
				t.Errorf("Answer = %v; want %v", got, tc.ending)
			}
			if got := <-g.outcomes; errors.Is(got.err, fault) != (tc.ending == notScored) {
				t.Errorf("outcome = %v", got)
			}
		})
	}
}

func TestAnAgentThatTiresOfAnOutageIsNotScored(t *testing.T) {
	g, fault := start(t), &model.Error{Kind: model.Unavailable, Message: "down"}
	patience, giveUp := context.WithCancel(t.Context())
	outage := make(chan struct{})
	g.complete = func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
		giveUp()
		<-outage
		return nil, 0, fault
	}
	ep := g.claim()
	_, err := ep.Complete(patience, "openai/m", question, nil, nil)
	go func() { _, _ = ep.Fail(t.Context(), err) }()
	for code := http.StatusOK; code == http.StatusOK; {
		code, _ = g.post(ep.Url+"/heartbeat", "")
	}
	close(outage)
	if got := <-g.outcomes; !errors.Is(got.err, fault) {
		t.Errorf("outcome = %v; want the provider's fault", got)
	}
}
