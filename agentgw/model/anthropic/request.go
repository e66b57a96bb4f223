package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// The API requires max_tokens, and thinking counts against it. Unless it is set,
// a reply gets this much beside its budget, or twice this with an effort.
const defaultMaxTokens = 16000

func encodeRequest(name string, req *model.Request) (*wire.Payload, error) {
	s := cmp.Or(req.Sampling, &vakrav1.Sampling{})
	if s.Seed != nil && req.Options == nil {
		return nil, wire.NoPlace("Anthropic's Messages API", "seed", "leave it unset")
	}
	system, turns := encodeMessages(req.Messages, wire.PlacesSystem(req))
	body := wire.Body{"model": name, "messages": turns, "max_tokens": defaultMaxTokens}
	if len(system) > 0 {
		body["system"] = system
	}
	// A call without tools, such as a judge's, is seldom continued, and writing to
	// the cache costs more than plain input.
	if n := len(req.Tools); n > 0 {
		last := encodeTool(req.Tools[n-1])
		body["tools"] = wire.Tools{Format: toolFormat, List: req.Tools[:n-1], Last: last}
		markForCache([]wire.Object{last}, system, turns)
	}
	switch effort := s.GetReasoningEffort(); {
	case effort == "", req.Options.GetFormat() == ownFormat: // whose thinking goes as it came
	case effort == "none":
		body["thinking"] = wire.Body{"type": "disabled"}
	default:
		if effort == "minimal" {
			effort = "low"
		}
		body["output_config"], body["thinking"] = wire.Body{"effort": effort}, wire.Body{"type": "adaptive"}
		body["max_tokens"] = 2 * defaultMaxTokens
	}
	if budget := s.GetReasoningBudget(); budget != 0 {
		body["thinking"], body["max_tokens"] = wire.Body{"type": "enabled", "budget_tokens": budget}, budget+defaultMaxTokens
	} else if s.ReasoningBudget != nil {
		body["thinking"] = wire.Body{"type": "disabled"}
	}
	wire.Set(body, "max_tokens", s.MaxTokens)
	wire.Set(body, "temperature", s.Temperature)
	wire.Set(body, "top_p", s.TopP)
	if err := setOptions(body, req); err != nil {
		return nil, err
	}
	return body.Encode(wire.Extra(req, ownFormat, nil), "messages", "system")
}

const ownFormat = vakrav1.ApiFormat_API_FORMAT_MESSAGES

func setOptions(body wire.Body, req *model.Request) error {
	o := cmp.Or(req.Options, &vakrav1.CallOptions{})
	if single := o.ParallelCalls != nil && !o.GetParallelCalls(); len(req.Tools) > 0 && (single || o.GetToolChoice() != "") {
		choice := wire.Body{"type": cmp.Or(o.GetToolChoice(), "auto")}
		if name := o.GetForcedTool(); name != "" {
			choice["type"], choice["name"] = "tool", model.Alias(name)
		} else if o.GetToolChoice() == "required" {
			choice["type"] = "any"
		}
		if single && o.GetToolChoice() != "none" {
			choice["disable_parallel_tool_use"] = true
		}
		body["tool_choice"] = choice
	}
	// The API refuses a sequence that is only white space.
	if stops := slices.DeleteFunc(slices.Clone(o.GetStop()), isBlank); len(stops) > 0 {
		body["stop_sequences"] = stops
	}
	if o.GetTextFormat() == "" {
		return nil
	}
	format := wire.Fields(o.GetTextFormat())
	if kindOf(format) != "json_schema" {
		return wire.NoPlace("Anthropic's Messages API", "of a response format without a schema", "give one of the type json_schema")
	}
	config, ok := body["output_config"].(wire.Body)
	if !ok {
		config = wire.Body{}
	}
	config["format"], body["output_config"] = wire.Body{"type": "json_schema", "schema": format["schema"]}, config
	return nil
}

var toolFormat = wire.NewToolFormat(func(tool *vakrav1.Tool) any { return encodeTool(tool) })

func encodeTool(tool *vakrav1.Tool) wire.Object {
	return wire.Object{
		"name": wire.Quote(model.Alias(tool.GetName())), "description": wire.Quote(tool.GetDescription()),
		"input_schema": inputSchema(tool.GetInputSchema()),
	}
}

// inputSchema adds the type that the API requires and a schema may leave out.
func inputSchema(schema string) json.RawMessage {
	raw := model.Parameters(schema)
	var fields wire.Object
	if json.Unmarshal(raw, &fields) != nil || fields == nil || fields["type"] != nil {
		return raw
	}
	fields["type"] = wire.Quote("object")
	raw, _ = json.Marshal(fields) // they were just read as JSON
	return raw
}

// markForCache sets the four breakpoints that a request may have. Episodes share
// the tools and the system prompt. The last user turn is written for the next
// call, and the one before is what the last call wrote: the server would look
// only 20 blocks back for it.
func markForCache(tools, system []wire.Object, turns []turn) {
	ends := [][]wire.Object{tools, system}
	for _, t := range slices.Backward(turns) {
		if t.Role == "user" && len(ends) < 4 {
			ends = append(ends, t.Content)
		}
	}
	for _, blocks := range ends {
		if len(blocks) > 0 {
			blocks[len(blocks)-1]["cache_control"] = json.RawMessage(`{"type":"ephemeral"}`)
		}
	}
}
