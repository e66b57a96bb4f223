package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Responses is a [model.Provider] by the Responses API.
// It leaves no state on the server: reasoning comes back encrypted, and goes with
// the next request. The client's MaxTokensField plays no part.
type Responses struct {
	Client *Client
}

// Complete implements [model.Provider].
func (r Responses) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	plain := r.Client.noReasoning.Load()
	body, err := r.encodeRequest(req)
	if err != nil {
		return nil, err
	}
	reply, err := r.Client.server().Complete(ctx, "responses", body, func(body []byte) (*model.Reply, error) { return decodeResponse(body, req) })
	if !plain && err != nil && strings.Contains(err.Error(), "Encrypted content is not supported") {
		r.Client.noReasoning.Store(true)
		return r.Complete(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	wire.StopAt(reply.Message, req.Options.GetStop())
	return wire.Warn(reply, wire.Unsent(req, vakrav1.ApiFormat_API_FORMAT_RESPONSES)...), nil
}

var responsesTools = wire.NewToolFormat(func(tool *vakrav1.Tool) any {
	// Strict is the default here, and would make every optional argument required.
	return wire.Body{
		"type": "function", "name": model.Alias(tool.GetName()), "description": tool.GetDescription(),
		"parameters": model.Parameters(tool.GetInputSchema()), "strict": false,
	}
})

func (r Responses) encodeRequest(req *model.Request) (*wire.Payload, error) {
	s := cmp.Or(req.Sampling, &vakrav1.Sampling{})
	switch {
	case s.Seed != nil && req.Options == nil:
		return nil, wire.NoPlace("the Responses API", "seed", "leave it unset")
	case s.ReasoningBudget != nil:
		return nil, wire.NoPlace("the Responses API", "reasoning_budget", "use reasoning_effort")
	}
	var input []any
	for _, m := range req.Messages {
		switch m.GetRole() {
		case vakrav1.Role_ROLE_ASSISTANT:
			for _, item := range pastOutput(m) {
				input = append(input, item)
			}
		case vakrav1.Role_ROLE_TOOL:
			input = append(input, wire.Body{"type": "function_call_output", "call_id": m.GetToolCallId(), "output": m.GetContent()})
		default:
			input = append(input, wire.Body{"type": "message", "role": wire.Roles[m.GetRole()], "content": m.GetContent()})
		}
	}
	body := wire.Body{"model": r.Client.Model, "input": input, "store": false}
	if !r.Client.noReasoning.Load() {
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if len(req.Tools) > 0 {
		body["tools"] = wire.Tools{Format: responsesTools, List: req.Tools}
		r.Client.setCacheKey(body, req)
	}
	wire.Set(body, "temperature", s.Temperature)
	wire.Set(body, "top_p", s.TopP)
	wire.Set(body, "max_output_tokens", s.MaxTokens)
	if effort := wire.Effort(req); effort != "" {
		body["reasoning"] = wire.Body{"effort": effort}
	}
	setOptions(body, req)
	return body.Encode(wire.Extra(req, vakrav1.ApiFormat_API_FORMAT_RESPONSES, nil), "input", "messages", "background", "conversation", "previous_response_id")
}

// leastOutput is the lowest max_output_tokens that OpenAI takes.
const leastOutput = 16

// sharedFields are spelled alike in both of OpenAI's formats.
var sharedFields = []string{"metadata", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "safety_identifier", "service_tier", "user"}

func setOptions(body wire.Body, req *model.Request) {
	o, text := req.Options, wire.Body{}
	if most := req.Sampling.GetMaxTokens(); o != nil && most > 0 {
		body["max_output_tokens"] = max(most, leastOutput)
	}
	if o != nil && len(req.Tools) > 0 {
		if name := o.GetForcedTool(); name != "" {
			body["tool_choice"] = wire.Body{"type": "function", "name": model.Alias(name)}
		} else if choice := o.GetToolChoice(); choice != "" {
			body["tool_choice"] = choice
		}
		wire.Set(body, "parallel_tool_calls", o.ParallelCalls)
	}
	if format := o.GetTextFormat(); format != "" {
		text["format"] = json.RawMessage(format)
	}
	for name, value := range wire.Own(req, vakrav1.ApiFormat_API_FORMAT_CHAT) {
		if name == "verbosity" {
			text[name] = value
		} else if slices.Contains(sharedFields, name) {
			body[name] = value
		}
	}
	if len(text) > 0 {
		body["text"] = text
	}
}

// pastOutput returns the items of one of the model's messages. The server wants
// each reasoning item with the item that followed it, and the reverse.
func pastOutput(m *vakrav1.Message) []wire.Object {
	layout := wire.LoadLayout(wire.ResponsesLayout, m.GetProviderData())
	text := m.GetContent()
	if m.GetCallsFromText() && !slices.ContainsFunc(layout, isReasoning) {
		text = "" // the call would stand there twice
	}
	var items []wire.Object
	if textOf(layout) != text {
		// The message is not as the server wrote it, so its items no longer apply.
		layout = nil
		if text != "" {
			items = append(items, wire.Object{"type": wire.Quote("message"), "role": wire.Quote("assistant"), "content": wire.Quote(text)})
		}
	}
	calls := m.GetToolCalls()
	for _, item := range layout {
		if wire.Text(item["type"]) == "function_call" {
			if len(calls) == 0 {
				continue
			}
			item, calls = callItem(item, calls[0]), calls[1:]
		}
		items = append(items, item)
	}
	for len(items) > 0 && isReasoning(items[len(items)-1]) {
		items = items[:len(items)-1] // cut off while thinking
	}
	for _, call := range calls {
		items = append(items, callItem(wire.Object{}, call))
	}
	return items
}

func callItem(slot wire.Object, call *vakrav1.ToolCall) wire.Object {
	slot["type"], slot["call_id"] = json.RawMessage(`"function_call"`), wire.Quote(call.GetId())
	slot["name"], slot["arguments"] = wire.Quote(model.Alias(call.GetName())), wire.Quote(wire.PastArguments(call))
	return slot
}

func isReasoning(item wire.Object) bool { return wire.Text(item["type"]) == "reasoning" }
