package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// summaryText bounds the texts of a sample's summary, all of which stay in memory.
const summaryText = 400

// sampleHead is what a sample shares with its summary.
type sampleHead struct {
	ID         string                  `json:"id"`
	Epoch      int32                   `json:"epoch"`
	Input      string                  `json:"input"`
	Target     string                  `json:"target"`
	Metadata   object                  `json:"metadata"`
	Scores     map[string]inspectScore `json:"scores,omitempty"`
	ModelUsage object                  `json:"model_usage"`
	TotalTime  *float64                `json:"total_time,omitempty"`
}

// sample is an episode, as Inspect's EvalSample.
type sample struct {
	sampleHead
	Messages []inspectMessage `json:"messages"`
	Output   object           `json:"output"`
	// Inspect's viewer expects these, though its reader does not.
	Events      []object `json:"events"`
	Store       object   `json:"store"`
	Attachments object   `json:"attachments"`
	// Error is set for a hole, which has no scores.
	Error object `json:"error,omitempty"`
}

type sampleSummary struct {
	sampleHead
	Error        any  `json:"error,omitempty"`
	Completed    bool `json:"completed"`
	MessageCount int  `json:"message_count"`
}

type inspectScore struct {
	Value       int    `json:"value"`
	Answer      string `json:"answer"`
	Explanation string `json:"explanation,omitempty"`
}

type inspectMessage struct {
	Role       string   `json:"role"`
	Content    string   `json:"content"`
	ToolCalls  []object `json:"tool_calls,omitempty"`
	ToolCallID string   `json:"tool_call_id,omitempty"`
	Function   string   `json:"function,omitempty"`
	Error      object   `json:"error,omitempty"`
	Metadata   object   `json:"metadata,omitempty"`
}

func sampleOf(e *results.Episode) sample {
	r := rowOf(e)
	s := sample{
		sampleHead: sampleHead{
			ID: e.TaskKey().Name(), Epoch: e.Epoch,
			Input: e.Query, Target: results.OrZero(r.GoldAnswer), ModelUsage: usageByModel(e.Agent, e.Usage.Agent), TotalTime: r.WallSeconds,
			Metadata: object{
				"capability": e.Capability, "domain": e.Domain, "task": e.Task, "weight": r.Weight,
				"status": e.Status, "failure": e.Failure, "exact_match": e.ExactMatch,
			},
		},
		Messages: inspectMessages(e), Output: object{"model": e.Agent, "choices": []object{}, "completion": e.Answer},
		Events: []object{}, Store: object{}, Attachments: object{},
	}
	if r.Answer != nil {
		s.Output["choices"] = []object{{"message": inspectMessage{Role: assistant, Content: e.Answer}, "stop_reason": "stop"}}
	}
	switch why := results.OrZero(e.FailureEvidence); {
	case e.Score != nil && e.Strict != nil:
		s.Scores = map[string]inspectScore{byScore: {*e.Score, e.Answer, why}, byStrict: {*e.Strict, e.Answer, why}}
	case e.Status == results.StatusInfraError:
		s.Error = newInspectError(cmp.Or(results.OrZero(e.Error), e.Status))
	case r.JudgeError != nil:
		s.Error = newInspectError("not judged: " + *r.JudgeError)
	}
	return s
}

func (s sample) summary() sampleSummary {
	short := sampleSummary{sampleHead: s.sampleHead, Error: s.Error["message"], Completed: true, MessageCount: len(s.Messages)}
	short.Input, short.Target, short.Scores = plain.Brief(s.Input, summaryText), plain.Brief(s.Target, summaryText), map[string]inspectScore{}
	for name, score := range s.Scores {
		short.Scores[name] = inspectScore{Value: score.Value, Answer: plain.Brief(score.Answer, summaryText)}
	}
	return short
}

// inspectMessages takes the agent's own messages, however they end, unless they lack its calls.
func inspectMessages(e *results.Episode) []inspectMessage {
	own := e.Messages
	if len(own) == 0 || len(e.Calls) > 0 && !slices.ContainsFunc(own, func(m results.Message) bool { return len(m.ToolCalls) > 0 }) {
		own = messagesOfCalls(e)
	}
	messages, called := []inspectMessage{}, map[string]string{}
	for _, m := range own {
		out := inspectMessage{Role: m.Role, Content: m.Content}
		switch m.Role {
		case system, user:
		case assistant:
			for _, c := range m.ToolCalls {
				called[c.ID], out.ToolCalls = c.Name, append(out.ToolCalls, inspectCall(c))
			}
		case tool:
			out.ToolCallID, out.Function = m.ToolCallID, called[m.ToolCallID]
			if slices.ContainsFunc(e.Calls, func(c results.Call) bool { return !c.OK && c.Response == m.Content }) {
				out.Error = object{"type": "unknown", "message": m.Content}
			}
		default: // a remote agent's may be anything, and Inspect would refuse the whole log
			out.Role = user
		}
		if m.Thread != "" {
			out.Metadata = object{"thread": m.Thread}
		}
		messages = append(messages, out)
	}
	return messages
}

func inspectCall(c results.MessageCall) object {
	call := object{"id": c.ID, "type": "function", "function": c.Name, "arguments": c.Arguments}
	if !bytes.HasPrefix(c.Arguments, []byte("{")) {
		call["arguments"], call["parse_error"] = json.RawMessage("{}"), "the arguments are not an object: "+string(c.Arguments)
	}
	return call
}

// messagesOfCalls has no system prompt, since it is not known that the agent had one.
func messagesOfCalls(e *results.Episode) (messages []results.Message) {
	for _, turn := range e.History {
		messages = append(messages, results.Message{Role: user, Content: turn.Query}, results.Message{Role: assistant, Content: turn.Answer})
	}
	messages = append(messages, results.Message{Role: user, Content: e.Query})
	for i, c := range e.Calls {
		id := fmt.Sprint("call", i+1)
		messages = append(messages,
			results.Message{Role: assistant, ToolCalls: []results.MessageCall{{ID: id, Name: c.Name, Arguments: c.Arguments}}},
			results.Message{Role: tool, ToolCallID: id, Content: c.Response})
	}
	if e.Status == results.StatusAnswered {
		messages = append(messages, results.Message{Role: assistant, Content: e.Answer})
	}
	return messages
}
