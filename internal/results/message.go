package results

import (
	"encoding/json"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Message is an entry of the model's conversation, in no provider's format.
type Message struct {
	Role          string          `json:"role"`
	Content       string          `json:"content"`
	ToolCalls     []MessageCall   `json:"tool_calls,omitempty"`
	ToolCallID    string          `json:"tool_call_id,omitempty"`
	CallsFromText bool            `json:"calls_from_text,omitempty"`
	ProviderData  json.RawMessage `json:"provider_data,omitempty"`
	Thread        string          `json:"thread,omitempty"`
	Usage         *Usage          `json:"usage,omitempty"`
}

// MessageCall is a tool call as the model wrote it.
type MessageCall struct {
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Arguments   json.RawMessage `json:"arguments"`
	WrittenName string          `json:"written_name,omitempty"`
	// WrittenArguments is set if they came encoded twice, and were decoded.
	WrittenArguments string `json:"written_arguments,omitempty"`
}

// messagesOf restores the transcript, whose tool messages are stored as
// references to the calls' responses.
func messagesOf(result *vakrav1.Result) []Message {
	calls := result.GetCalls()
	messages := []Message{}
	for _, stored := range result.GetEnding().GetTranscript() {
		m := Message{
			Role:          strings.ToLower(strings.TrimPrefix(stored.GetRole().String(), "ROLE_")),
			Content:       stored.GetContent(),
			ToolCallID:    stored.GetToolCallId(),
			CallsFromText: stored.GetCallsFromText(),
			Thread:        stored.GetThread(),
		}
		if usage := stored.GetUsage(); usage != nil {
			m.Usage = new(UsageOf(usage))
		}
		// The transcript is the agent's own account, so its index may be anything.
		if i := stored.ResponseOfCall; i != nil && *i >= 0 && int(*i) < len(calls) {
			m.Content = calls[*i].GetResponse()
		}
		if data := stored.GetProviderData(); data != "" {
			m.ProviderData = objectOrText(data)
		}
		for _, c := range stored.GetToolCalls() {
			m.ToolCalls = append(m.ToolCalls, MessageCall{
				ID: c.GetId(), Name: c.GetName(), Arguments: writtenArguments(c.GetArguments()), WrittenName: c.GetWrittenName(), WrittenArguments: c.GetWrittenArguments(),
			})
		}
		messages = append(messages, m)
	}
	return messages
}
