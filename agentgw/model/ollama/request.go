package ollama

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// optionNames are the fields of OpenAI's format that Ollama's imitation makes options
// of. Remote agents and extra_body give them so.
var optionNames = map[string]string{
	"temperature": "temperature", "top_p": "top_p", "seed": "seed", "max_tokens": "num_predict", "stop": "stop",
	"frequency_penalty": "frequency_penalty", "presence_penalty": "presence_penalty",
}

// levels has Ollama's nearest word for the efforts that it lacks.
var levels = map[string]string{"minimal": "low", "xhigh": "high"}

// chosenTools does what can be done of tool_choice, which Ollama lacks.
func chosenTools(req *model.Request) []*vakrav1.Tool {
	if req.Options.GetToolChoice() == "none" {
		return nil
	}
	if i := slices.IndexFunc(req.Tools, func(t *vakrav1.Tool) bool { return t.GetName() == req.Options.GetForcedTool() }); i >= 0 {
		return req.Tools[i : i+1]
	}
	return req.Tools
}

// obey holds a reply to the options that Ollama lacks, or says that it does not keep them.
func obey(reply *model.Reply, req *model.Request) *model.Reply {
	o := req.Options
	if reply == nil || o == nil {
		return reply
	}
	calls := reply.Message.GetToolCalls()
	if o.ParallelCalls != nil && !o.GetParallelCalls() && len(calls) > 1 {
		reply.Message.ToolCalls = calls[:1]
	}
	unsent := slices.DeleteFunc(wire.Unsent(req, vakrav1.ApiFormat_API_FORMAT_CHAT), func(name string) bool { return name == "top_k" })
	if o.GetToolChoice() == "required" && len(calls) == 0 {
		unsent = append(unsent, "tool_choice")
	}
	return wire.Warn(reply, unsent...)
}

// encodeRequest gives the model the settings that FromChatRequest, in Ollama's
// openai.go, would. window is zero for the server's own.
func encodeRequest(name string, req *model.Request, window int64) (*wire.Payload, error) {
	s := cmp.Or(req.Sampling, &vakrav1.Sampling{})
	if s.ReasoningBudget != nil {
		return nil, wire.NoPlace("Ollama's API", "reasoning_budget", "use reasoning_effort")
	}
	options := wire.Body{"temperature": 1, "top_p": 1}
	body := wire.Body{"model": name, "messages": encodeMessages(wire.ForTemplate(req)), "options": options, "stream": false, "truncate": false, "shift": false}
	if tools := chosenTools(req); len(tools) > 0 {
		body["tools"] = wire.Tools{Format: wire.ChatTools, List: tools}
	}
	if window > 0 {
		options["num_ctx"] = window
	}
	wire.Set(options, "temperature", s.Temperature)
	wire.Set(options, "top_p", s.TopP)
	wire.Set(options, "seed", s.Seed)
	wire.Set(options, "num_predict", s.MaxTokens)

	var extra struct {
		Effort    string                  `json:"reasoning_effort"`
		Reasoning struct{ Effort string } `json:"reasoning"`
		Format    struct {
			Type   string
			Schema struct{ Schema json.RawMessage } `json:"json_schema"`
		} `json:"response_format"`
	}
	asChat := wire.ChatExtra(req)
	fields := wire.Fields(asChat)
	_ = json.Unmarshal([]byte(asChat), &extra) // Encode refuses a faulty one
	if k := wire.Own(req, vakrav1.ApiFormat_API_FORMAT_MESSAGES)["top_k"]; k != nil {
		options["top_k"] = k
	}
	for field, option := range optionNames {
		if value := fields[field]; field == "stop" && len(value) > 0 && value[0] == '"' {
			options[option] = []json.RawMessage{value}
		} else if wire.Text(value) != "" {
			options[option] = value
		}
	}
	if effort := cmp.Or(extra.Reasoning.Effort, extra.Effort, s.GetReasoningEffort()); effort == "none" {
		body["think"] = false
	} else if effort != "" {
		body["think"] = cmp.Or(levels[effort], effort)
	}
	if extra.Format.Type == "json_object" {
		body["format"] = "json"
	} else if schema := extra.Format.Schema.Schema; schema != nil {
		body["format"] = schema
	}
	return body.Encode(s.GetExtraBody(), "messages", "truncate", "shift")
}

func encodeMessages(messages []*vakrav1.Message) []wire.Body {
	encoded, names := make([]wire.Body, len(messages)), map[string]string{}
	for i, m := range messages {
		fields := wire.Body{"role": wire.Roles[m.GetRole()], "content": m.GetContent()}
		var kept struct{ Reasoning string }
		if json.Unmarshal([]byte(m.GetProviderData()), &kept) == nil && kept.Reasoning != "" {
			fields["thinking"] = kept.Reasoning
		}
		var calls []wire.Body
		for _, call := range m.GetToolCalls() {
			names[call.GetId()] = model.Alias(call.GetName())
			function := wire.Body{"name": names[call.GetId()], "arguments": json.RawMessage(wire.PastArguments(call))}
			calls = append(calls, wire.Body{"id": call.GetId(), "function": function})
		}
		if calls != nil {
			if fields["tool_calls"] = calls; m.GetCallsFromText() {
				fields["content"] = "" // the call would stand there twice
			}
		}
		if m.GetRole() == vakrav1.Role_ROLE_TOOL {
			fields["tool_call_id"], fields["tool_name"] = m.GetToolCallId(), names[m.GetToolCallId()]
		}
		encoded[i] = fields
	}
	return encoded
}
