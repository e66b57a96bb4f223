package openai

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type choice struct {
	Message      wire.Object     `json:"message"`
	FinishReason json.RawMessage `json:"finish_reason"`
	// Routers add the provider's own reason: OpenRouter here, and LiteLLM below.
	NativeReason json.RawMessage `json:"native_finish_reason"`
	Specific     json.RawMessage `json:"provider_specific_fields"`
	// The stop sequence that ended the reply, from vLLM and from SGLang.
	StopReason  json.RawMessage `json:"stop_reason"`
	MatchedStop json.RawMessage `json:"matched_stop"`
}

// decodeReply reads a 200 response, as [wire.Server.Complete] wants it.
func decodeReply(body []byte, req *model.Request) (*model.Reply, error) {
	var response struct {
		Choices []choice        `json:"choices"`
		Usage   json.RawMessage `json:"usage"`
	}
	err := json.Unmarshal(body, &response)
	reply := &model.Reply{Message: &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT}, Usage: decodeUsage(response.Usage)}
	if err != nil || len(response.Choices) == 0 {
		return reply, wire.ErrNoMessage
	}
	// Only one reply is ever asked for, so several choices are its parts. Some proxies
	// make one of each of the provider's blocks.
	found := false
	for _, part := range response.Choices {
		if err := addPart(reply, part.Message, req.Tools); err != nil {
			return reply, err
		}
		found = found || len(part.Message) > 0
	}
	for _, part := range response.Choices {
		native := cmp.Or(wire.Text(part.NativeReason), wire.Text(wire.Fields(part.Specific)["native_finish_reason"]))
		if _, err := wire.Finish(reply, wire.Text(part.FinishReason), native); err != nil {
			return nil, err
		}
		if stop := cmp.Or(wire.Text(part.StopReason), wire.Text(part.MatchedStop)); slices.Contains(req.Options.GetStop(), stop) {
			reply.Message.StopSequence = stop
		}
	}
	if !found {
		return reply, wire.ErrNoMessage
	}
	return reply, nil
}

func addPart(reply *model.Reply, fields wire.Object, tools []*vakrav1.Tool) error {
	message := reply.Message
	if text := cmp.Or(wire.Content(fields["content"]), wire.Content(fields["refusal"])); text != message.GetContent() {
		message.Content += text
	}
	message.ProviderData = cmp.Or(message.GetProviderData(), wire.Opaque(fields, "role", "content", "tool_calls", "function_call", "refusal", "annotations", "audio"))
	reply.Thoughts += cmp.Or(wire.Text(fields["reasoning_content"]), wire.Text(fields["reasoning"]))
	var calls []wire.Object
	if raw := fields["tool_calls"]; raw != nil && json.Unmarshal(raw, &calls) != nil {
		return wire.ErrNoMessage
	}
	if older := fields["function_call"]; len(calls) == 0 && wire.Text(older) != "" {
		calls = []wire.Object{{"function": older}} // the format's first way to write a call
	}
	for _, written := range calls {
		var function wire.Object
		_ = json.Unmarshal(written["function"], &function) // a call without one names no tool, and is told so
		call := wire.Call(wire.Text(written["id"]), wire.Text(function["name"]), function["arguments"], tools)
		call.ProviderData = wire.Opaque(written, "id", "type", "function", "index")
		message.ToolCalls = append(message.ToolCalls, call)
	}
	return nil
}
