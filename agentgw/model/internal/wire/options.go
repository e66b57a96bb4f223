package wire

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// A remote agent may call in one format a model that speaks another. This file has what
// several providers do with such a request.

// Own returns the fields that only a format has, if the agent called in that one.
func Own(req *model.Request, format vakrav1.ApiFormat) Object {
	if req.Options.GetFormat() != format {
		return nil
	}
	return Fields(req.Options.GetOwnFields())
}

// Extra returns the fields to merge into a body of a format: ours, then the format's own,
// then the request's extra_body.
func Extra(req *model.Request, format vakrav1.ApiFormat, ours Body) string {
	if req.Options == nil {
		return req.Sampling.GetExtraBody()
	}
	all := Body{}
	maps.Copy(all, ours)
	all.merge(Own(req, format))
	all.merge(Fields(req.Sampling.GetExtraBody()))
	data, _ := json.Marshal(all) // they were just read as JSON
	return string(data)
}

// ChatExtra is [Extra] with the request's options, as Chat Completions spells them.
func ChatExtra(req *model.Request) string {
	o, body := req.Options, Body{}
	if o != nil && len(req.Tools) > 0 { // OpenAI refuses these without tools
		if name := o.GetForcedTool(); name != "" {
			body["tool_choice"] = Body{"type": "function", "function": Body{"name": model.Alias(name)}}
		} else if choice := o.GetToolChoice(); choice != "" {
			body["tool_choice"] = choice
		}
		// Several calls are the default, and some servers refuse the field.
		if o.GetFormat() == vakrav1.ApiFormat_API_FORMAT_CHAT || !o.GetParallelCalls() {
			Set(body, "parallel_tool_calls", o.ParallelCalls)
		}
	}
	if stop := o.GetStop(); len(stop) > 0 {
		body["stop"] = stop
	}
	if format := Fields(o.GetTextFormat()); Text(format["type"]) == "json_schema" {
		delete(format, "type")
		body["response_format"] = Body{"type": "json_schema", "json_schema": format}
	} else if format != nil {
		body["response_format"] = format
	}
	return Extra(req, vakrav1.ApiFormat_API_FORMAT_CHAT, body)
}

// Effort returns the reasoning effort for one of OpenAI's formats. Most of their servers
// have no word for Anthropic's highest.
func Effort(req *model.Request) string {
	effort := req.Sampling.GetReasoningEffort()
	if req.Options.GetFormat() == vakrav1.ApiFormat_API_FORMAT_MESSAGES && (effort == "xhigh" || effort == "max") {
		return "high"
	}
	return effort
}

// Unsent names the settings that would have changed a reply, and that a format has no place for.
func Unsent(req *model.Request, format vakrav1.ApiFormat) (names []string) {
	if req.Options == nil || req.Options.GetFormat() == format {
		return nil
	}
	own := Fields(req.Options.GetOwnFields())
	for _, name := range []string{"frequency_penalty", "logit_bias", "presence_penalty", "top_k"} {
		value := Text(own[name])
		if n, err := strconv.ParseFloat(value, 64); value != "" && value != "{}" && (err != nil || n != 0) {
			names = append(names, name)
		}
	}
	if req.Sampling != nil && req.Sampling.Seed != nil && format != vakrav1.ApiFormat_API_FORMAT_CHAT {
		names = append(names, "seed")
	}
	return names
}

// Warn notes in a reply, which may be nil, the settings that were left out.
func Warn(reply *model.Reply, unsent ...string) *model.Reply {
	if reply != nil && len(unsent) > 0 {
		reply.Warning = "the model's format has no place for the agent's " + strings.Join(unsent, ", ") + ", so calls went without"
	}
	return reply
}

// StopAt stands in for stop sequences that a server cannot be given. What the model wrote
// after one is paid for, and thrown away.
func StopAt(m *vakrav1.Message, stops []string) {
	text := m.GetContent()
	for _, stop := range stops {
		if at := strings.Index(text, stop); at >= 0 && at < len(m.GetContent()) {
			m.Content, m.StopSequence, m.ToolCalls, m.ProviderData, m.Cut = text[:at], stop, nil, "", ""
		}
	}
}

// PlacesSystem reports whether the agent's format lets it put system messages anywhere.
func PlacesSystem(req *model.Request) bool {
	return req.Options != nil && req.Options.GetFormat() != vakrav1.ApiFormat_API_FORMAT_CHAT
}

// billingBlock opens Claude Code's system prompt. It is meant for Anthropic's API, and
// differs by task, so that no other server could cache what follows it.
const billingBlock = "x-anthropic-billing-header:"

// ForTemplate returns the messages as any chat template takes them: with one system message,
// at the start, and no two of the user's in a row. Those written for Chat Completions stay as they are.
func ForTemplate(req *model.Request) []*vakrav1.Message {
	if !PlacesSystem(req) {
		return req.Messages
	}
	var (
		messages []*vakrav1.Message
		role     = vakrav1.Role_ROLE_SYSTEM
		texts    []string
	)
	begin := func(next vakrav1.Role) {
		if texts != nil {
			messages = append(messages, &vakrav1.Message{Role: role, Content: strings.Join(texts, "\n\n")})
		}
		role, texts = next, nil
	}
	for _, m := range req.Messages {
		switch own := m.GetRole(); {
		case own == vakrav1.Role_ROLE_ASSISTANT, own == vakrav1.Role_ROLE_TOOL:
			begin(vakrav1.Role_ROLE_USER)
			messages = append(messages, m)
			continue
		case own == vakrav1.Role_ROLE_SYSTEM && strings.HasPrefix(m.GetContent(), billingBlock) && !strings.Contains(m.GetContent(), "\n"):
			continue
		case own == vakrav1.Role_ROLE_USER && role != own:
			begin(own)
		}
		texts = append(texts, m.GetContent())
	}
	begin(role)
	return messages
}
