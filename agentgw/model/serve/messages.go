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

var messagesTools = newToolFormat(func(tool fields) (entry, error) {
	if kind := tool.text("type"); kind != "" && kind != "custom" {
		return hostedTool(kind)
	}
	return function(tool, "input_schema"), nil
})

// Fields that need a beta's header are dropped, as the header is. So are those that change the price.
var messagesOthers = others{
	own: []string{"thinking", "output_config", "top_k", "metadata", "service_tier", "inference_geo"},
	dropped: []string{
		"cache_control", "context_management", "compaction", "diagnostics", "speed", "fallbacks", "fallback_credit_token", "billing_policy",
	},
	refused: map[string]string{"mcp_servers": "connect to the server from the agent, and offer its tools", "container": leaveOut, "thread": "send the whole conversation"},
}

// thinking is the setting of that name.
type thinking struct {
	Type, Display string
	Budget        int64 `json:"budget_tokens"`
}

// effort is the nearest word of other formats. It is empty where the model decides.
func (t thinking) effort() string {
	switch {
	case t.Type == "disabled":
		return "none"
	case t.Type != "enabled":
		return ""
	case t.Budget < 4096:
		return "low"
	case t.Budget < 16384:
		return "medium"
	}
	return "high"
}

// Messages is the [Reader] of Anthropic's Messages API.
func Messages(body []byte, memory *Memory) (*Call, error) {
	top, tools, err := messagesTools.split(body, memory.lastTools.Load())
	if err != nil {
		return nil, err
	}
	var (
		c                           = newCall(vakrav1.ApiFormat_API_FORMAT_MESSAGES, tools)
		s                           = c.Sampling
		system                      parts
		turns                       []fields
		choice                      json.RawMessage
		stop                        stops
		think                       thinking
		config, format, olderFormat fields
	)
	err = top.take(Object{
		"model": &c.Model, "system": &system, "messages": &turns, "stream": &c.Stream,
		"temperature": &s.Temperature, "top_p": &s.TopP, "max_tokens": &s.MaxTokens,
		"tool_choice": &choice, "stop_sequences": &stop, "output_config": &config, "output_format": &olderFormat,
	})
	// Thinking is taken from a copy, since it also goes to Anthropic as it came.
	if err := cmp.Or(err, config.take(Object{"format": &format}), maps.Clone(top).take(Object{"thinking": &think})); err != nil {
		return nil, err
	}
	if format == nil {
		format = olderFormat
	}
	withdrawn := map[string]bool{}
	if err := c.addBlocks(vakrav1.Role_ROLE_SYSTEM, system, withdrawn); err != nil {
		return nil, fmt.Errorf("system: %w", err)
	}
	if len(turns) == 0 {
		return nil, errors.New(`give at least one of "messages"`)
	}
	for i, turn := range turns {
		if err := c.addTurn(turn, withdrawn); err != nil {
			return nil, fmt.Errorf("messages[%d]: %w", i, err)
		}
		if effort := wire.Fields(turn["output_config"])["effort"]; effort != nil { // it holds from that turn on
			config = fields{"effort": effort}
		}
	}
	s.ReasoningEffort = cmp.Or(think.effort(), config.text("effort"))
	if effort := config.text("effort"); effort != "" { // the rest of it needs a beta's header
		top.putBack("output_config", fields{"effort": wire.Quote(effort)})
	}
	c.settleTools(withdrawn)
	c.Writer = messagesWriter{c, think}
	return c, cmp.Or(messagesOthers.sort(top, c), c.setStops(stop), c.setFormat(format), c.finish(choice))
}

func (c *Call) addTurn(turn fields, withdrawn map[string]bool) error {
	var blocks parts
	if err := turn.take(Object{"content": &blocks}); err != nil {
		return err
	}
	if role := turn.text("role"); role != "user" && role != "assistant" && role != "system" {
		return fmt.Errorf("role %.60q is not user, assistant or system", role)
	}
	return c.addBlocks(roles[turn.text("role")], blocks, withdrawn)
}

// addBlocks makes a message of each of the user's blocks, which is how they go back to Anthropic.
func (c *Call) addBlocks(role vakrav1.Role, blocks parts, withdrawn map[string]bool) error {
	for i, block := range blocks {
		var err error
		switch kind := block.text("type"); wire.Roles[role] + " " + kind {
		case "system text", "user text", "assistant text":
			c.say(role, block.text("text"))
		case "assistant thinking", "assistant redacted_thinking":
			c.sign(block.text("signature"))
		case "assistant tool_use":
			m := c.reply()
			m.ToolCalls = append(m.ToolCalls, &vakrav1.ToolCall{Id: block.text("id"), Name: block.text("name"), Arguments: block.text("input")})
		case "user tool_result":
			err = c.addResult(block)
		case "system tool_addition", "system tool_removal":
			tool := fields(wire.Fields(block["tool"]))
			name := cmp.Or(tool.text("name"), wire.Text(wire.Fields(tool["definition"])["name"]))
			if withdrawn[name] = kind == "tool_removal"; tool["definition"] != nil {
				err = c.offer(tool["definition"])
			}
		default:
			return notText(i, kind)
		}
		if err != nil {
			return fmt.Errorf("content[%d]: %w", i, err)
		}
	}
	return nil
}

func (c *Call) addResult(block fields) (err error) {
	var content parts
	m := c.add(vakrav1.Role_ROLE_TOOL, "")
	if err := block.take(Object{"content": &content, "tool_use_id": &m.ToolCallId}); err != nil {
		return err
	}
	if block.text("is_error") == "true" || block.text("status") == "failed" {
		m.ProviderData = wire.FailedResult
	}
	m.Content, err = content.text()
	return err
}
