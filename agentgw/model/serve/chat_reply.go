package serve

import (
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type chatWriter struct {
	call        *Call
	created     int64
	streamUsage bool
}

func newChatWriter(c *Call, streamUsage bool) Writer {
	return chatWriter{c, time.Now().Unix(), streamUsage}
}

func (w chatWriter) envelope(kind string, usage any, choices ...Object) Object {
	return Object{
		"id": "chatcmpl-" + w.call.id, "object": kind, "created": w.created, "model": w.call.Model,
		"usage": usage, "choices": append([]Object{}, choices...),
	}
}

func (w chatWriter) Whole(reply *vakrav1.Message) Object {
	return w.envelope("chat.completion", chatUsage(reply.GetUsage()), Object{"index": 0, "message": chatMessage(reply, false), "finish_reason": finishReason(reply)})
}

func (chatWriter) Opening(*vakrav1.Message) []Event { return nil }

func (chatWriter) Waiting() []Event { return []Event{{}} }

func (w chatWriter) Rest(reply *vakrav1.Message) []Event {
	const chunk = "chat.completion.chunk"
	events := []Event{
		{Data: w.envelope(chunk, nil, Object{"index": 0, "delta": chatMessage(reply, true), "finish_reason": nil})},
		{Data: w.envelope(chunk, nil, Object{"index": 0, "delta": Object{}, "finish_reason": finishReason(reply)})},
	}
	if w.streamUsage {
		events = append(events, Event{Data: w.envelope(chunk, chatUsage(reply.GetUsage()))})
	}
	return append(events, Event{Data: "[DONE]"})
}

func (chatWriter) Failed(f Failure) []Event { return []Event{{Data: f.OpenAI()}} }

func finishReason(reply *vakrav1.Message) string {
	switch {
	case reply.GetCut() != "":
		return "length"
	case len(reply.GetToolCalls()) > 0:
		return "tool_calls"
	}
	return "stop"
}

func chatMessage(m *vakrav1.Message, delta bool) Object {
	message := unpack(m.GetProviderData())
	message["role"], message["content"] = "assistant", m.GetContent()
	var calls []Object
	for i, c := range m.GetToolCalls() {
		call := unpack(c.GetProviderData())
		call["id"], call["type"], call["function"] = c.GetId(), "function", Object{"name": c.GetName(), "arguments": c.GetArguments()}
		if delta {
			call["index"] = i
		}
		calls = append(calls, call)
	}
	if calls != nil {
		message["tool_calls"] = calls
		if m.GetContent() == "" {
			message["content"] = nil
		}
	}
	return message
}

// unpack spreads provider data as fields, which [fields.rest] gathers again.
func unpack(data string) Object {
	spread := Object{}
	for key, value := range wire.Fields(data) {
		spread[key] = value
	}
	return spread
}

func chatUsage(u *vakrav1.Usage) Object {
	return Object{
		"prompt_tokens": u.GetInputTokens(), "completion_tokens": u.GetOutputTokens(), "total_tokens": u.GetInputTokens() + u.GetOutputTokens(),
		"prompt_tokens_details":     Object{"cached_tokens": u.GetCachedInputTokens()},
		"completion_tokens_details": Object{"reasoning_tokens": u.GetReasoningTokens()},
	}
}
