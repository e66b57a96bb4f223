package openai

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// decodeResponse is [decodeReply] for the Responses API.
func decodeResponse(body []byte, req *model.Request) (*model.Reply, error) {
	var response, incomplete, failure wire.Object
	var output []wire.Object
	if json.Unmarshal(body, &response) != nil {
		return nil, wire.ErrNoMessage
	}
	_ = json.Unmarshal(response["incomplete_details"], &incomplete) // both are null in a good reply
	_ = json.Unmarshal(response["error"], &failure)
	reply := &model.Reply{Usage: decodeUsage(response["usage"])}
	status, code := wire.Text(response["status"]), wire.Text(failure["code"])
	why := wire.Text(failure["message"]) + " (" + code + ")"
	switch kind := wire.Refusal(why); {
	case code == "data_residency_mismatch":
		return nil, &model.Error{Kind: model.Misconfigured, Message: why}
	case code != "" && kind != model.Rejected, code == "invalid_prompt":
		return nil, &model.Error{Kind: kind, Message: why, Usage: reply.Usage}
	case code != "", json.Unmarshal(response["output"], &output) != nil, len(output) == 0 && status != "incomplete":
		return reply, wire.ErrNoMessage
	}
	reply.Message = decodeOutput(output, req.Tools)
	for _, item := range output {
		if isReasoning(item) {
			reply.Thoughts += wire.Content(item["content"])
		}
	}
	return wire.Finish(reply, cmp.Or(wire.Text(incomplete["reason"]), status), "")
}

func decodeOutput(output []wire.Object, tools []*vakrav1.Tool) *vakrav1.Message {
	message := &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT}
	var layout []wire.Object
	orphans := false
	for _, item := range output {
		// Some servers write nulls that they refuse to read.
		maps.DeleteFunc(item, func(_ string, value json.RawMessage) bool {
			return string(value) == "null" && wire.Text(item["type"]) != "function_call"
		})
		switch wire.Text(item["type"]) {
		case "":
			continue
		case "function_call":
			message.ToolCalls = append(message.ToolCalls, wire.Call(wire.Text(item["call_id"]), wire.Text(item["name"]), item["arguments"], tools))
			maps.DeleteFunc(item, func(key string, value json.RawMessage) bool {
				return key == "call_id" || key == "name" || key == "arguments" || string(value) == "null"
			})
		case "reasoning":
			if wire.Text(item["encrypted_content"]) == "" && wire.Content(item["content"]) == "" {
				orphans = true // it is only an id, of something that was not stored
				continue
			}
		}
		layout = append(layout, item)
	}
	for _, item := range layout {
		if orphans && !isReasoning(item) {
			delete(item, "id") // by which the server would miss the reasoning
		}
	}
	message.Content, message.ProviderData = textOf(layout), wire.SaveLayout(wire.ResponsesLayout, layout)
	return message
}

// textOf leaves out a model's commentary on its work, if it also said something else.
func textOf(items []wire.Object) string {
	var answer, commentary strings.Builder
	for _, item := range items {
		if wire.Text(item["phase"]) == "commentary" {
			commentary.WriteString(itemText(item))
		} else {
			answer.WriteString(itemText(item))
		}
	}
	return cmp.Or(answer.String(), commentary.String())
}

// itemText returns what an item says to the user, which may be a refusal.
func itemText(item wire.Object) string {
	if wire.Text(item["type"]) != "message" {
		return ""
	}
	text := wire.Content(item["content"])
	var parts []wire.Object
	_ = json.Unmarshal(item["content"], &parts) // it may be a string
	for _, part := range parts {
		text += wire.Text(part["refusal"])
	}
	return text
}
