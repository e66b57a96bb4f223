package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxConversation is as large as a request may be, and holds when earlier items are written out.
const maxConversation = 16 << 20

var responsesOthers = others{
	own: []string{
		"reasoning", "text", "truncation", "metadata", "user", "safety_identifier", "service_tier",
		"prompt_cache_key", "prompt_cache_options", "prompt_cache_retention",
	},
	dropped: []string{"include", "stream_options", "max_tool_calls", "client_metadata", "context_management", "storage_routing"},
	refused: map[string]string{
		"background": "wait for the response", "conversation": `give "previous_response_id", or the whole conversation as "input"`,
		"prompt": `give its text as "instructions"`, "top_logprobs": leaveOut,
	},
}

// Responses is the [Reader] of OpenAI's Responses API.
func Responses(body []byte, memory *Memory) (*Call, error) {
	top, tools, err := responsesTools.split(body, memory.lastTools.Load())
	if err != nil {
		return nil, err
	}
	var (
		c                       = newCall(vakrav1.ApiFormat_API_FORMAT_RESPONSES, tools)
		s                       = c.Sampling
		w                       = newResponsesWriter(c, memory)
		input                   items
		reasoning, text, format fields
	)
	err = top.take(Object{
		"model": &c.Model, "input": &input, "instructions": &w.instructions, "previous_response_id": &w.previous, "store": &w.store, "stream": &c.Stream,
		"temperature": &s.Temperature, "top_p": &s.TopP, "max_output_tokens": &s.MaxTokens, "reasoning": &reasoning, "text": &text,
		"tool_choice": &w.choice, "parallel_tool_calls": &c.Options.ParallelCalls,
	})
	if err := cmp.Or(err, reasoning.take(Object{"effort": &s.ReasoningEffort}), text.take(Object{"format": &format})); err != nil {
		return nil, err
	}
	top.putBack("reasoning", reasoning)
	top.putBack("text", text)
	if w.conversation, err = memory.conversation(w.previous, input); err != nil {
		return nil, err
	} else if len(w.conversation) == 0 {
		return nil, errors.New(`give "input"`)
	}
	if w.instructions != "" {
		c.say(vakrav1.Role_ROLE_SYSTEM, w.instructions)
	}
	for i, item := range w.conversation {
		if err := c.addItem(wire.Fields(item)); err != nil {
			return nil, fmt.Errorf("input[%d]: %w", i-len(w.conversation)+len(input), err)
		}
	}
	c.settleTools(nil)
	c.Writer = w
	return c, cmp.Or(responsesOthers.sort(top, c), c.setFormat(format), c.finish(w.choice))
}

// items is "input", which may be just the user's text.
type items []json.RawMessage

func (list *items) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]json.RawMessage)(list))
	}
	*list = items{slices.Concat([]byte(`{"role":"user","content":`), data, []byte("}"))}
	return nil
}

const forgotten = `is not known; responses are kept only within their episode, unless "store" is false, and up to 32 MiB, so send the whole conversation`

// conversation returns the items of a previous response, if one is named, and then those of
// input, with references written out.
func (m *Memory) conversation(previous string, input items) (all items, _ error) {
	if previous != "" {
		if all = slices.Clone(find(m.items, "response "+previous)); all == nil {
			return nil, fmt.Errorf("previous_response_id: %.100q %s", previous, forgotten)
		}
	}
	for i, raw := range input {
		var item struct{ Type, ID, Role string }
		if json.Unmarshal(raw, &item) == nil && item.ID != "" && item.Role == "" && cmp.Or(item.Type, "item_reference") == "item_reference" {
			found := find(m.items, "item "+item.ID)
			if found == nil {
				return nil, fmt.Errorf("input[%d]: the item %.100q %s", i, item.ID, forgotten)
			}
			raw = found[0]
		}
		all = append(all, raw)
	}
	if all.size() > maxConversation {
		return nil, fmt.Errorf("with its earlier items the conversation is larger than %d MiB; send less", maxConversation>>20)
	}
	return all, nil
}

func (list items) size() (n int) {
	for _, item := range list {
		n += len(item)
	}
	return n
}

func (c *Call) addItem(item fields) error {
	var (
		content, output parts
		tools           []json.RawMessage
	)
	if err := item.take(Object{"content": &content, "output": &output, "tools": &tools}); err != nil {
		return err
	}
	call := &vakrav1.ToolCall{Id: item.text("call_id"), Name: flatName(item.text("namespace"), item.text("name")), Arguments: item.text("arguments")}
	switch kind := cmp.Or(item.text("type"), "message"); kind {
	case "message":
		role := roles[item.text("role")]
		if role == vakrav1.Role_ROLE_UNSPECIFIED || role == vakrav1.Role_ROLE_TOOL {
			return fmt.Errorf("role %.60q is not system, developer, user or assistant", item.text("role"))
		}
		text, err := content.text()
		c.say(role, text)
		return err
	case "reasoning":
		c.sign(cmp.Or(item.text("encrypted_content"), strings.TrimPrefix(item.text("id"), "rs_")))
	case functionCall, customCall, searchCall:
		switch kind {
		case customCall:
			call.Arguments = `{"input":` + string(wire.Quote(item.text("input"))) + "}"
		case searchCall:
			call.Name = searchTool
		}
		m := c.reply()
		m.ToolCalls = append(m.ToolCalls, call)
	case "function_call_output", "custom_tool_call_output":
		text, err := output.text()
		c.add(vakrav1.Role_ROLE_TOOL, text).ToolCallId = call.GetId()
		return err
	case "tool_search_output":
		known, names := len(c.brought.list), []string{}
		err := c.offer(tools...)
		for _, tool := range c.brought.list[known:] {
			names = append(names, tool.GetName())
		}
		c.add(vakrav1.Role_ROLE_TOOL, "Tools found: "+cmp.Or(strings.Join(names, ", "), "none")+".").ToolCallId = call.GetId()
		return err
	case "additional_tools":
		return c.offer(tools...)
	default:
		return fmt.Errorf("an item of the type %.60q is not brokered; send messages, reasoning, and functions' calls and outputs", kind)
	}
	return nil
}
