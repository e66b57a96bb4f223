package remote

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// serveChat is /chat/completions. The broker has whole replies only, so a stream
// begins when the model has finished, and an error always has its status.
func serveChat(e visit, w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	req, err := parseChat(body, e.lastTools.Load())
	if err != nil {
		return refuse(badRequest, "%v", err)
	}
	reply, err := e.callModel(req.call)
	if err != nil {
		return err
	}
	e.lastTools.Store(req.tools)
	id, created := "chatcmpl-"+rand.Text(), time.Now().Unix()
	envelope := func(kind string, usage any, choices ...object) object {
		return object{"id": id, "object": kind, "created": created, "model": req.call.GetModel(), "usage": usage, "choices": append([]object{}, choices...)}
	}
	message, usage, reason := chatMessage(reply.GetMessage(), req.stream), chatUsage(reply.GetUsage()), finishReason(reply.GetMessage())
	if !req.stream {
		writeJSON(w, http.StatusOK, envelope("chat.completion", usage, object{"index": 0, "message": message, "finish_reason": reason}))
		return nil
	}
	const chunk = "chat.completion.chunk"
	chunks := []object{
		envelope(chunk, nil, object{"index": 0, "delta": message, "finish_reason": nil}),
		envelope(chunk, nil, object{"index": 0, "delta": object{}, "finish_reason": reason}),
	}
	if req.streamUsage {
		chunks = append(chunks, envelope(chunk, usage))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	for _, c := range chunks {
		data, _ := json.Marshal(c) // it holds only text, numbers and what was read as JSON
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
	return nil
}

func finishReason(reply *vakrav1.Message) string {
	switch {
	case reply.GetCut() != "":
		return "length"
	case len(reply.GetToolCalls()) > 0:
		return "tool_calls"
	}
	return "stop"
}

func chatMessage(m *vakrav1.Message, delta bool) object {
	message := unpack(m.GetProviderData())
	message["role"], message["content"] = "assistant", m.GetContent()
	var calls []object
	for i, c := range m.GetToolCalls() {
		call := unpack(c.GetProviderData())
		call["id"], call["type"], call["function"] = c.GetId(), "function", object{"name": c.GetName(), "arguments": c.GetArguments()}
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
func unpack(data string) object {
	var raw fields
	_ = json.Unmarshal([]byte(data), &raw) // empty data gives no fields
	spread := object{}
	for key, value := range raw {
		spread[key] = value
	}
	return spread
}

func chatUsage(u *vakrav1.Usage) object {
	return object{
		"prompt_tokens": u.GetInputTokens(), "completion_tokens": u.GetOutputTokens(), "total_tokens": u.GetInputTokens() + u.GetOutputTokens(),
		"prompt_tokens_details":     object{"cached_tokens": u.GetCachedInputTokens()},
		"completion_tokens_details": object{"reasoning_tokens": u.GetReasoningTokens()},
	}
}
