package serve

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type messagesWriter struct {
	call  *Call
	think thinking
}

// message has no content yet.
func (w messagesWriter) message(u *vakrav1.Usage) Object {
	read, written := u.GetCachedInputTokens(), u.GetCacheWriteTokens()
	return Object{
		"id": "msg_" + w.call.id, "type": "message", "role": "assistant", "model": w.call.Model,
		"content": []Object{}, "stop_reason": nil, "stop_sequence": nil,
		"usage": Object{
			"input_tokens": max(0, u.GetInputTokens()-read-written), "cache_read_input_tokens": read, "cache_creation_input_tokens": written,
			"output_tokens": u.GetOutputTokens(), "output_tokens_details": Object{"thinking_tokens": u.GetReasoningTokens()},
		},
	}
}

func (w messagesWriter) Whole(reply *vakrav1.Message) Object {
	m := w.message(reply.GetUsage())
	switch m["content"] = w.content(reply); {
	case reply.GetCut() != "":
		m["stop_reason"] = "max_tokens"
	case len(reply.GetToolCalls()) > 0:
		m["stop_reason"] = "tool_use"
	case reply.GetStopSequence() != "":
		m["stop_reason"], m["stop_sequence"] = "stop_sequence", reply.GetStopSequence()
	default:
		m["stop_reason"] = "end_turn"
	}
	return m
}

func (w messagesWriter) content(reply *vakrav1.Message) (blocks []Object) {
	// An agent that asked for no thinking may take the first block for the text.
	if text, reasoned := reasoningOf(reply); reasoned && w.think.Type != "" && w.think.Type != "disabled" {
		if w.think.Display == "omitted" {
			text = ""
		}
		blocks = append(blocks, Object{"type": "thinking", "thinking": text, "signature": w.call.id})
	}
	if reply.GetContent() != "" || len(reply.GetToolCalls()) == 0 {
		blocks = append(blocks, Object{"type": "text", "text": reply.GetContent()})
	}
	for _, call := range reply.GetToolCalls() {
		blocks = append(blocks, Object{"type": "tool_use", "id": call.GetId(), "name": call.GetName(), "input": toolInput(call)})
	}
	return blocks
}

// toolInput must be an object. Arguments that are not one are wrapped, so that the call
// fails as it would in any other format, and does not run as if it had none.
func toolInput(call *vakrav1.ToolCall) json.RawMessage {
	written := call.GetArguments()
	if whole := wire.PastArguments(call); whole == written || strings.TrimSpace(written) == "" {
		return json.RawMessage(whole)
	}
	return json.RawMessage(`{"INVALID_JSON":` + string(wire.Quote(written)) + "}")
}

func (w messagesWriter) Opening(reply *vakrav1.Message) []Event {
	m := w.message(reply.GetUsage())
	usage := m["usage"].(Object)
	usage["output_tokens"] = 0 // some clients add the last event's to it
	delete(usage, "output_tokens_details")
	return []Event{typed("message_start", Object{"message": m})}
}

func (messagesWriter) Waiting() []Event { return []Event{typed("ping", Object{})} }

func (w messagesWriter) Rest(reply *vakrav1.Message) (events []Event) {
	m := w.Whole(reply)
	for i, block := range m["content"].([]Object) {
		opened := maps.Clone(block)
		events = append(events, typed("content_block_start", Object{"index": i, "content_block": opened}))
		add := func(kind, field string, value any) {
			events = append(events, typed("content_block_delta", Object{"index": i, "delta": Object{"type": kind, field: value}}))
		}
		switch block["type"] {
		case "thinking":
			opened["thinking"], opened["signature"] = "", ""
			add("thinking_delta", "thinking", block["thinking"])
			add("signature_delta", "signature", block["signature"])
		case "text":
			opened["text"] = ""
			add("text_delta", "text", block["text"])
		case "tool_use":
			opened["input"] = Object{}
			add("input_json_delta", "partial_json", string(block["input"].(json.RawMessage)))
		}
		events = append(events, typed("content_block_stop", Object{"index": i}))
	}
	ending := Object{"delta": Object{"stop_reason": m["stop_reason"], "stop_sequence": m["stop_sequence"]}, "usage": m["usage"]}
	return append(events, typed("message_delta", ending), typed("message_stop", Object{}))
}

func (messagesWriter) Failed(f Failure) []Event { return []Event{{"error", f.Anthropic()}} }
