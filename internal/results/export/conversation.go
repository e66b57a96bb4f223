package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/results"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	system    = "system"
	user      = "user"
	assistant = "assistant"
	tool      = "tool"
)

type message struct {
	Role string `json:"role"`
	// Content is nil in a reply that only calls tools.
	Content    *string    `json:"content,omitempty"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	// Weight is 0 in a reply that is context, and not to be learned.
	Weight *int `json:"weight,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name string `json:"name"`
		// Arguments is the text of a JSON object.
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// newToolCall sends what the gateway would: a name that providers accept, and an
// empty object for arguments that are not one, since chat templates parse them.
func newToolCall(id, name string, arguments json.RawMessage) toolCall {
	c := toolCall{ID: id, Type: "function"}
	c.Function.Name, c.Function.Arguments = model.Alias(name), string(arguments)
	if !strings.HasPrefix(c.Function.Arguments, "{") {
		c.Function.Arguments = "{}"
	}
	return c
}

// fromTranscript returns the model's own conversation, or nil unless its messages
// are one that a trainer would take.
func fromTranscript(e *results.Episode) (messages []message) {
	if !isWhole(e) {
		return nil
	}
	question := -1
	for i, m := range e.Messages {
		if m.Role == user && m.Content == e.Query {
			question = i
		}
	}
	made := 0
	for i, m := range e.Messages {
		out := message{Role: m.Role, Content: &m.Content, ToolCallID: m.ToolCallID}
		if len(m.ToolCalls) > 0 && (m.Content == "" || m.CallsFromText) {
			out.Content = nil
		}
		for _, c := range m.ToolCalls {
			out.ToolCalls = append(out.ToolCalls, newToolCall(c.ID, c.Name, c.Arguments))
			// Other calls may lie between, such as one that the provider refused.
			if n := slices.IndexFunc(e.Calls[made:], func(run results.Call) bool { return model.Alias(run.Name) == model.Alias(c.Name) }); n >= 0 {
				if made += n + 1; !worthLearning(e.Calls[made-1]) {
					out.Weight = new(0)
				}
			}
		}
		if m.Role == assistant && i < question && len(m.ToolCalls) == 0 {
			out.Weight = new(0) // an earlier turn's answer, which the task supplied
		}
		messages = append(messages, out)
	}
	return messages
}

// isWhole reports whether an episode's messages are one thread that has a question,
// answers every call, and ends with a reply. A remote agent's may be anything.
func isWhole(e *results.Episode) bool {
	var open []string
	asked, called := false, false
	for _, m := range e.Messages {
		switch i := slices.Index(open, m.ToolCallID); {
		case m.Thread != "":
			return false
		case m.Role == tool && i >= 0:
			open = slices.Delete(open, i, i+1)
		case len(open) > 0:
			return false
		case m.Role == system || m.Role == user:
			asked = asked || m.Role == user
		case m.Role == assistant && asked && (m.Content != "" || len(m.ToolCalls) > 0):
			for _, c := range m.ToolCalls {
				if c.ID == "" {
					return false
				}
				open, called = append(open, c.ID), true
			}
		default:
			return false
		}
	}
	return asked && len(open) == 0 && e.Messages[len(e.Messages)-1].Role == assistant && (called || len(e.Calls) == 0)
}

// fromCalls writes an episode as the ReAct agent would have played it, a call at a time.
func fromCalls(e *results.Episode) (messages []message) {
	briefing := &vakrav1.Briefing{Query: e.Query, Policy: results.OrZero(e.Policy)}
	if e.Opening != nil {
		briefing.Table = e.Opening.Response
	}
	for _, turn := range e.History {
		briefing.History = append(briefing.History, &vakrav1.Turn{Query: turn.Query, Answer: turn.Answer})
	}
	for _, m := range agent.Opening(briefing) {
		out := message{Role: strings.ToLower(strings.TrimPrefix(m.GetRole().String(), "ROLE_")), Content: new(m.GetContent())}
		if out.Role == assistant {
			out.Weight = new(0)
		}
		messages = append(messages, out)
	}
	for i, c := range e.Calls {
		// Nine letters and digits is the only form that Mistral's templates take.
		id := fmt.Sprintf("call%05d", i)
		ask := message{Role: assistant, ToolCalls: []toolCall{newToolCall(id, c.Name, c.Arguments)}}
		if !worthLearning(c) {
			ask.Weight = new(0)
		}
		messages = append(messages, ask, message{Role: tool, ToolCallID: id, Content: &c.Response})
	}
	return append(messages, message{Role: assistant, Content: &e.Answer})
}

// worthLearning is false for a bad call, so that a model learns only the recovery from it.
// A call that met an injected fault was not the agent's mistake.
func worthLearning(c results.Call) bool { return c.OK || c.ToolFault != "" }
