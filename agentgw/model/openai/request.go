package openai

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func (c *Client) encodeRequest(req *model.Request) (*wire.Payload, error) {
	s := cmp.Or(req.Sampling, &vakrav1.Sampling{})
	if s.ReasoningBudget != nil {
		return nil, wire.NoPlace("Chat Completions", "reasoning_budget", "use reasoning_effort, or the server's own field in extra_body")
	}
	gemini := strings.Contains(strings.ToLower(c.Model), "gemini") || c.Gemini
	messages := []map[string]any{}
	for _, m := range wire.ForTemplate(req) {
		messages = append(messages, encodeMessage(m, gemini))
	}
	body := wire.Body{"model": c.Model, "messages": messages}
	if len(req.Tools) > 0 {
		body["tools"] = wire.Tools{Format: wire.ChatTools, List: req.Tools}
		c.setCacheKey(body, req)
	}
	wire.Set(body, "temperature", s.Temperature)
	wire.Set(body, "top_p", s.TopP)
	wire.Set(body, "seed", s.Seed)
	if c.newerName.Load() {
		wire.Set(body, "max_completion_tokens", s.MaxTokens)
	} else {
		wire.Set(body, cmp.Or(c.MaxTokensField, "max_tokens"), s.MaxTokens)
	}
	if effort := wire.Effort(req); effort != "" {
		body["reasoning_effort"] = effort
	}
	return body.Encode(wire.ChatExtra(req), "messages")
}

// setCacheKey has the provider send calls with the same tools to the machine that has cached them.
func (c *Client) setCacheKey(body wire.Body, req *model.Request) {
	if c.TakesCacheKey {
		body["prompt_cache_key"] = fmt.Sprintf("vakra-%016x", req.ToolsHash())
	}
}

// unsigned is what Gemini takes in place of the signature of a call that it did not make.
var unsigned = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)

func encodeMessage(m *vakrav1.Message, gemini bool) map[string]any {
	fields := providerFields(m.GetProviderData())
	fields["role"], fields["content"] = wire.Roles[m.GetRole()], m.GetContent()
	if m.GetRole() == vakrav1.Role_ROLE_TOOL {
		fields["tool_call_id"] = m.GetToolCallId()
	}
	var calls []any
	for _, call := range m.GetToolCalls() {
		sent := providerFields(call.GetProviderData())
		sent["id"], sent["type"] = call.GetId(), "function"
		sent["function"] = map[string]any{"name": model.Alias(call.GetName()), "arguments": wire.PastArguments(call)}
		if gemini && calls == nil && call.GetProviderData() == "" && !strings.Contains(m.GetProviderData(), "signature") && !strings.Contains(m.GetProviderData(), "reasoning_details") {
			sent["extra_content"] = unsigned // only a message's first call is signed
		}
		calls = append(calls, sent)
	}
	if calls != nil {
		fields["tool_calls"] = calls
		// Some servers refuse empty text, and a call read from the text would
		// otherwise stand there twice.
		if m.GetContent() == "" || m.GetCallsFromText() {
			fields["content"] = nil
		}
	}
	return fields
}

// providerFields unpacks what [wire.Opaque] kept.
func providerFields(data string) map[string]any {
	raw := wire.Fields(data)
	fields := make(map[string]any, len(raw)+3)
	for key, value := range raw {
		if !wire.IsLayout(key) { // another format's data means nothing here
			fields[key] = value
		}
	}
	return fields
}
