package serve

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type responsesWriter struct {
	call    *Call
	memory  *Memory
	created int64
	sent    int // events

	// These are the request's.
	instructions, previous string
	choice                 json.RawMessage
	store                  bool
	conversation           items
}

func newResponsesWriter(c *Call, memory *Memory) *responsesWriter {
	return &responsesWriter{call: c, memory: memory, created: time.Now().Unix(), store: true}
}

// response has no output yet. It leaves the request's tools and instructions to the last
// one of a stream, since they can be long.
func (w *responsesWriter) response(status string) Object {
	s, o := w.call.Sampling, w.call.Options
	r := Object{
		"id": "resp_" + w.call.id, "object": "response", "created_at": w.created, "model": w.call.Model, "status": status,
		"output": []Object{}, "usage": nil, "error": nil, "incomplete_details": nil, "metadata": Object{}, "store": w.store,
		"tools": []Object{}, "tool_choice": "auto", "parallel_tool_calls": o.ParallelCalls == nil || o.GetParallelCalls(),
		"temperature": s.Temperature, "top_p": s.TopP, "max_output_tokens": s.MaxTokens, "instructions": nil, "previous_response_id": nil,
	}
	if wire.Text(w.choice) != "" {
		r["tool_choice"] = w.choice
	}
	if w.previous != "" {
		r["previous_response_id"] = w.previous
	}
	if format := o.GetTextFormat(); format != "" {
		r["text"] = Object{"format": json.RawMessage(format)}
	}
	return r
}

// Whole also stores the response, for a later request to name.
func (w *responsesWriter) Whole(reply *vakrav1.Message) Object {
	r, u := w.response("completed"), reply.GetUsage()
	if reply.GetCut() != "" {
		r["status"], r["incomplete_details"] = "incomplete", Object{"reason": "max_output_tokens"}
	}
	output := w.output(reply)
	r["output"], r["usage"] = output, Object{
		"input_tokens": u.GetInputTokens(), "output_tokens": u.GetOutputTokens(), "total_tokens": u.GetInputTokens() + u.GetOutputTokens(),
		"input_tokens_details":  Object{"cached_tokens": u.GetCachedInputTokens(), "cache_write_tokens": u.GetCacheWriteTokens()},
		"output_tokens_details": Object{"reasoning_tokens": u.GetReasoningTokens()},
	}
	if echo := w.call.tools.echo; echo != nil {
		r["tools"] = echo()
	}
	if w.instructions != "" {
		r["instructions"] = w.instructions
	}
	if w.store {
		all := slices.Clone(w.conversation)
		for _, item := range output {
			raw, _ := json.Marshal(item) // it holds only text and what was read as JSON
			all = append(all, raw)
			keep(w.memory.items, fmt.Sprint("item ", item["id"]), items{raw}, len(raw))
		}
		keep(w.memory.items, fmt.Sprint("response ", r["id"]), all, all.size())
	}
	return r
}

func (w *responsesWriter) output(reply *vakrav1.Message) (output []Object) {
	id, calls := w.call.id, reply.GetToolCalls()
	if text, reasoned := reasoningOf(reply); reasoned {
		summary := []Object{}
		if text != "" {
			summary = append(summary, Object{"type": "summary_text", "text": text})
		}
		output = append(output, Object{"type": "reasoning", "id": "rs_" + id, "summary": summary, "encrypted_content": id})
	}
	if reply.GetContent() != "" || len(calls) == 0 {
		output = append(output, Object{
			"type": "message", "id": "msg_" + id, "role": "assistant", "status": "completed",
			"content": []Object{textPart(reply.GetContent())},
		})
	}
	for i, call := range calls {
		from := w.call.originOf(call.GetName())
		item := Object{"type": from.item, "id": fmt.Sprintf("fc_%s_%d", id, i), "call_id": call.GetId(), "name": from.name, "status": "completed"}
		switch from.item {
		case functionCall:
			item["arguments"] = call.GetArguments()
		case customCall:
			// A model that wrote something else is told so by the tool.
			if item["input"] = call.GetArguments(); wire.Fields(call.GetArguments())["input"] != nil {
				item["input"] = wire.Text(wire.Fields(call.GetArguments())["input"])
			}
		case searchCall:
			item["execution"], item["arguments"] = "client", json.RawMessage(wire.PastArguments(call))
			delete(item, "name")
		}
		if from.namespace != "" {
			item["namespace"] = from.namespace
		}
		output = append(output, item)
	}
	if reply.GetCut() != "" {
		output[len(output)-1]["status"] = "incomplete"
	}
	return output
}

func textPart(text string) Object {
	return Object{"type": "output_text", "text": text, "annotations": []any{}, "logprobs": []any{}}
}

func (w *responsesWriter) event(name string, data Object) Event {
	data["sequence_number"] = w.sent
	w.sent++
	return typed(name, data)
}

func (w *responsesWriter) Opening(*vakrav1.Message) []Event {
	return append([]Event{w.event("response.created", Object{"response": w.response("in_progress")})}, w.Waiting()...)
}

// Waiting is an event and no comment, since Codex counts only events as signs of life.
func (w *responsesWriter) Waiting() []Event {
	return []Event{w.event("response.in_progress", Object{"response": w.response("in_progress")})}
}

func (w *responsesWriter) Rest(reply *vakrav1.Message) (events []Event) {
	r := w.Whole(reply)
	for i, item := range r["output"].([]Object) {
		events = append(events, w.itemEvents(i, item)...)
	}
	return append(events, w.event(fmt.Sprint("response.", r["status"]), Object{"response": r}))
}

// itemEvents opens an item empty and fills it, since clients add the deltas up.
func (w *responsesWriter) itemEvents(index int, item Object) []Event {
	opened := maps.Clone(item)
	events := []Event{w.event("response.output_item.added", Object{"output_index": index, "item": opened})}
	add := func(name string, data Object) {
		data["output_index"], data["item_id"] = index, item["id"]
		events = append(events, w.event("response."+name, data))
	}
	if item["status"] != nil {
		opened["status"] = "in_progress"
	}
	switch item["type"] {
	case "reasoning":
		opened["summary"] = []Object{}
		for i, part := range item["summary"].([]Object) {
			add("reasoning_summary_part.added", Object{"summary_index": i, "part": Object{"type": "summary_text", "text": ""}})
			add("reasoning_summary_text.delta", Object{"summary_index": i, "delta": part["text"]})
			add("reasoning_summary_text.done", Object{"summary_index": i, "text": part["text"]})
			add("reasoning_summary_part.done", Object{"summary_index": i, "part": part})
		}
	case "message":
		opened["content"] = []Object{}
		part := item["content"].([]Object)[0]
		add("content_part.added", Object{"content_index": 0, "part": textPart("")})
		add("output_text.delta", Object{"content_index": 0, "delta": part["text"], "logprobs": []any{}})
		add("output_text.done", Object{"content_index": 0, "text": part["text"], "logprobs": []any{}})
		add("content_part.done", Object{"content_index": 0, "part": part})
	case functionCall:
		opened["arguments"] = ""
		add("function_call_arguments.delta", Object{"delta": item["arguments"]})
		add("function_call_arguments.done", Object{"arguments": item["arguments"], "name": item["name"]})
	case customCall:
		opened["input"] = ""
		add("custom_tool_call_input.delta", Object{"delta": item["input"]})
		add("custom_tool_call_input.done", Object{"input": item["input"]})
	}
	return append(events, w.event("response.output_item.done", Object{"output_index": index, "item": item}))
}

// Failed says it twice, as OpenAI does: its SDKs raise at the first, and Codex reads the second.
func (w *responsesWriter) Failed(f Failure) []Event {
	fault, r := f.OpenAI(), w.response("failed")
	fault["code"], fault["message"], r["error"] = f.Code, f.Message, Object{"code": f.Code, "message": f.Message}
	return []Event{w.event("error", fault), w.event("response.failed", Object{"response": r})}
}
