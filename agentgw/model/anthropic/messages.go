package anthropic

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type turn struct {
	Role    string        `json:"role"`
	Content []wire.Object `json:"content"`
}

// encodeMessages joins neighbours of one role, so that the results of a reply's
// calls are one user turn. The API refuses blank text and empty turns.
// With inPlace, a system message within the conversation stays there, as the user's.
func encodeMessages(messages []*vakrav1.Message, inPlace bool) (system []wire.Object, turns []turn) {
	for _, m := range messages {
		role, blocks := "user", []wire.Object(nil)
		switch m.GetRole() {
		case vakrav1.Role_ROLE_SYSTEM:
			if blocks = textBlocks(m.GetContent()); !inPlace || len(turns) == 0 {
				system, blocks = append(system, blocks...), nil
			}
		case vakrav1.Role_ROLE_ASSISTANT:
			role, blocks = "assistant", pastContent(m)
		case vakrav1.Role_ROLE_TOOL:
			result := wire.Object{"type": wire.Quote("tool_result"), "tool_use_id": callID(m.GetToolCallId())}
			if !isBlank(m.GetContent()) {
				result["content"] = wire.Quote(m.GetContent())
			}
			if m.GetProviderData() == wire.FailedResult {
				result["is_error"] = json.RawMessage("true")
			}
			blocks = append(blocks, result)
		default:
			blocks = textBlocks(m.GetContent())
		}
		if last := len(turns) - 1; last >= 0 && turns[last].Role == role {
			turns[last].Content = append(turns[last].Content, blocks...)
		} else if len(blocks) > 0 {
			turns = append(turns, turn{role, blocks})
		}
	}
	return system, turns
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func textBlocks(text string) []wire.Object {
	if isBlank(text) {
		return nil
	}
	return []wire.Object{{"type": wire.Quote("text"), "text": wire.Quote(text)}}
}

// callID fits an id to the API, which has the same rule for ids as for names.
func callID(id string) json.RawMessage { return wire.Quote(model.Alias(id)) }

// pastContent returns the blocks of one of the model's messages, with its
// thinking as it came and where it stood.
func pastContent(m *vakrav1.Message) []wire.Object {
	layout := wire.LoadLayout(wire.MessagesLayout, m.GetProviderData())
	text := m.GetContent()
	if m.GetCallsFromText() {
		text = "" // the call would stand there twice
	}
	if textOf(layout) != text {
		layout = slices.DeleteFunc(layout, func(b wire.Object) bool { return kindOf(b) == "text" })
		at := slices.IndexFunc(layout, func(b wire.Object) bool { return kindOf(b) == "tool_use" })
		if at < 0 {
			at = len(layout)
		}
		layout = slices.Insert(layout, at, textBlocks(text)...)
	}
	var blocks []wire.Object
	calls := m.GetToolCalls()
	for _, block := range layout {
		switch kind := kindOf(block); {
		case kind == "text":
			blocks = append(blocks, textBlocks(wire.Text(block["text"]))...)
		case kind == "tool_use" && len(calls) > 0:
			blocks, calls = append(blocks, useBlock(calls[0])), calls[1:]
		case kind != "tool_use" && kind != "":
			blocks = append(blocks, block)
		}
	}
	for _, call := range calls {
		blocks = append(blocks, useBlock(call))
	}
	for len(blocks) > 0 && strings.HasSuffix(kindOf(blocks[len(blocks)-1]), "thinking") {
		blocks = blocks[:len(blocks)-1] // cut off while thinking; a turn may not end so
	}
	return blocks
}

func useBlock(call *vakrav1.ToolCall) wire.Object {
	return wire.Object{
		"type": wire.Quote("tool_use"), "id": callID(call.GetId()),
		"name": wire.Quote(model.Alias(call.GetName())), "input": json.RawMessage(wire.PastArguments(call)),
	}
}

func kindOf(block wire.Object) string { return wire.Text(block["type"]) }

func textOf(blocks []wire.Object) string {
	var text strings.Builder
	for _, block := range blocks {
		if kindOf(block) == "text" {
			text.WriteString(wire.Text(block["text"]))
		}
	}
	return text.String()
}
