package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var chatTools = newToolFormat(func(tool fields) (entry, error) {
	var described fields
	if tool.text("type") != "function" {
		return entry{}, errors.New(`"type" must be "function"`)
	}
	err := tool.take(Object{"function": &described})
	return function(described, "parameters"), err
})

const leaveOut = "leave it out"

var chatOthers = others{
	own: []string{
		"frequency_penalty", "presence_penalty", "logit_bias", "verbosity", "prediction", "modalities", "store", "metadata", "user",
		"safety_identifier", "service_tier", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention",
	},
	refused: map[string]string{
		"functions": `give them as "tools"`, "function_call": `give "tool_choice"`,
		"audio": leaveOut, "logprobs": leaveOut, "top_logprobs": leaveOut, "web_search_options": leaveOut,
	},
}

// Chat is the [Reader] of OpenAI's Chat Completions.
func Chat(body []byte, memory *Memory) (*Call, error) {
	top, tools, err := chatTools.split(body, memory.lastTools.Load())
	if err != nil {
		return nil, err
	}
	var (
		c        = newCall(vakrav1.ApiFormat_API_FORMAT_CHAT, tools)
		s        = c.Sampling
		messages []fields
		options  struct {
			IncludeUsage bool `json:"include_usage"`
		}
		newerMaxTokens *int64
		choices        = 1
		choice         json.RawMessage
		stop           stops
		format, schema fields
	)
	err = top.take(Object{
		"model": &c.Model, "messages": &messages, "n": &choices, "stream": &c.Stream, "stream_options": &options,
		"temperature": &s.Temperature, "top_p": &s.TopP, "seed": &s.Seed, "reasoning_effort": &s.ReasoningEffort,
		"max_tokens": &s.MaxTokens, "max_completion_tokens": &newerMaxTokens,
		"tool_choice": &choice, "parallel_tool_calls": &c.Options.ParallelCalls, "stop": &stop, "response_format": &format,
	})
	if err := cmp.Or(err, format.take(Object{"json_schema": &schema})); err != nil {
		return nil, err
	}
	if choices != 1 {
		return nil, errors.New(`"n" must be 1; make a call for each choice`)
	}
	s.MaxTokens = cmp.Or(newerMaxTokens, s.MaxTokens)
	maps.Copy(format, schema)
	for i, m := range messages {
		if err := c.addChatMessage(m); err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, err)
		}
	}
	c.Writer = newChatWriter(c, options.IncludeUsage)
	return c, cmp.Or(chatOthers.sort(top, c), c.setStops(stop), c.setFormat(format), c.finish(choice))
}

func (c *Call) addChatMessage(f fields) error {
	var (
		m       = c.add(vakrav1.Role_ROLE_UNSPECIFIED, "")
		role    string
		content parts
		calls   []fields
	)
	// Clients add the dropped fields by themselves, and not every format has a place for them.
	err := f.take(Object{
		"role": &role, "content": &content, "tool_calls": &calls, "tool_call_id": &m.ToolCallId,
		"name": nil, "refusal": nil, "annotations": nil, "parsed": nil,
	})
	if err != nil {
		return err
	}
	if m.Role = roles[role]; m.Role == vakrav1.Role_ROLE_UNSPECIFIED {
		return fmt.Errorf("role %.60q is not system, developer, user, assistant or tool", role)
	}
	if m.Content, err = content.text(); err != nil {
		return err
	}
	m.ProviderData = f.rest()
	for i, written := range calls {
		call := &vakrav1.ToolCall{}
		var function fields
		if err := written.take(Object{"id": &call.Id, "function": &function, "type": nil, "index": nil}); err != nil {
			return fmt.Errorf("tool_calls[%d]: %w", i, err)
		}
		call.Name, call.Arguments, call.ProviderData = function.text("name"), wire.Text(function["arguments"]), written.rest()
		m.ToolCalls = append(m.ToolCalls, call)
	}
	return nil
}
