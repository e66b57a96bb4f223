package fakemodel

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
)

// ollamaRoot keeps Ollama's own API off the server's usual addresses, where a client
// of Ollama's finds only the imitation of OpenAI's.
const ollamaRoot = "/ollama"

func (r *Request) parseOllama() error {
	var body struct {
		Model    string
		Stream   *bool
		Think    any
		Tools    []Call
		Messages []struct {
			Role, Content string
			CallID        string `json:"tool_call_id"`
			Calls         []struct {
				ID       string
				Function struct {
					Name      string
					Arguments map[string]json.RawMessage
				}
			} `json:"tool_calls"`
		}
		Options struct {
			Temperature *float64
			TopP        *float64 `json:"top_p"`
			Seed        *int64
			Limit       *int64 `json:"num_predict"`
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	} else if body.Stream == nil || *body.Stream {
		return errors.New("the reply would be streamed")
	}
	o := body.Options
	r.Model, r.Tools, r.Temperature, r.TopP, r.Seed, r.MaxTokens = body.Model, body.Tools, o.Temperature, o.TopP, o.Seed, o.Limit
	r.ReasoningEffort, _ = body.Think.(string)
	r.Reasons = body.Think != nil && body.Think != false
	for _, m := range body.Messages {
		message := Message{Role: m.Role, Content: m.Content, ToolCallID: m.CallID}
		for _, call := range m.Calls {
			arguments, _ := json.Marshal(call.Function.Arguments) // they were just read as JSON
			message.ToolCalls = append(message.ToolCalls, newCall(call.ID, call.Function.Name, string(arguments)))
		}
		r.Messages = append(r.Messages, message)
	}
	return nil
}

func ollamaReply(c *completion, req *Request, n int64) object {
	m := c.Choices[0].Message
	var calls []object
	for _, call := range m.ToolCalls {
		arguments := json.RawMessage(call.Function.Arguments)
		if !json.Valid(arguments) {
			arguments = json.RawMessage("{}")
		}
		calls = append(calls, object{"id": call.ID, "function": object{"name": call.Function.Name, "arguments": arguments}})
	}
	message := object{"role": "assistant", "content": m.Content, "tool_calls": calls}
	if req.Reasons {
		message["thinking"] = fmt.Sprintf("Thought %d.", n)
	}
	return object{
		"model": req.Model, "message": message, "done": true, "done_reason": cmp.Or(map[string]string{"length": "length"}[c.Choices[0].Reason], "stop"),
		"prompt_eval_count": c.Usage.Input, "eval_count": c.Usage.Output,
	}
}
