package anthropic

import (
	"encoding/json"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// decodeReply reads a 200 response, as [wire.Server.Complete] wants it.
func decodeReply(body []byte, req *model.Request) (*model.Reply, error) {
	var response wire.Object
	if json.Unmarshal(body, &response) != nil {
		return nil, wire.ErrNoMessage
	}
	reply := &model.Reply{Message: &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT}, Usage: decodeUsage(response["usage"])}
	message, reason := reply.Message, wire.Text(response["stop_reason"])
	var blocks []wire.Object
	// A model may end its turn with nothing to say, but then it gives a reason.
	if (json.Unmarshal(response["content"], &blocks) != nil || len(blocks) == 0) && reason == "" {
		return reply, wire.ErrNoMessage
	}
	message.Content, message.StopSequence = textOf(blocks), wire.Text(response["stop_sequence"])
	opaque := false
	for i, block := range blocks {
		switch kindOf(block) {
		case "text", "":
		case "tool_use":
			call := wire.Call(wire.Text(block["id"]), wire.Text(block["name"]), block["input"], req.Tools)
			if reason == "max_tokens" && i == len(blocks)-1 {
				// The server closes the input of a call that was cut off. It must not run as if whole.
				call.Arguments = strings.TrimSuffix(call.Arguments, "}")
			}
			message.ToolCalls = append(message.ToolCalls, call)
			blocks[i] = wire.Object{"type": block["type"]}
		default:
			opaque, reply.Thoughts = true, reply.Thoughts+wire.Text(block["thinking"])
		}
	}
	if opaque {
		message.ProviderData = wire.SaveLayout(wire.MessagesLayout, blocks)
	}
	return wire.Finish(reply, reason, "")
}

func decodeUsage(raw json.RawMessage) *vakrav1.Usage {
	var u struct {
		Uncached float64 `json:"input_tokens"`
		Read     float64 `json:"cache_read_input_tokens"`
		Written  float64 `json:"cache_creation_input_tokens"`
		Output   float64 `json:"output_tokens"`
		Details  struct {
			Thinking float64 `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	}
	_ = json.Unmarshal(raw, &u) // a reply is good without its counts
	read, written, output := wire.Count(u.Read), wire.Count(u.Written), wire.Count(u.Output)
	return &vakrav1.Usage{
		ModelCalls: 1, InputTokens: wire.Count(u.Uncached) + read + written, CachedInputTokens: read, CacheWriteTokens: written,
		OutputTokens: output, ReasoningTokens: min(output, wire.Count(u.Details.Thinking)),
	}
}
