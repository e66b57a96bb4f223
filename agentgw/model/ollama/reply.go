package ollama

import (
	"encoding/json"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// decodeReply reads a 200 response, as [wire.Server.Complete] wants it.
func decodeReply(body []byte, req *model.Request) (*model.Reply, error) {
	var response struct {
		Message *struct {
			Content, Thinking string
			Calls             []struct {
				ID       string
				Function struct {
					Name      string
					Arguments json.RawMessage
				}
			} `json:"tool_calls"`
		}
		Done   bool
		Reason string  `json:"done_reason"`
		Input  float64 `json:"prompt_eval_count"`
		Output float64 `json:"eval_count"`
	}
	if json.Unmarshal(body, &response) != nil || response.Message == nil {
		return nil, wire.ErrNoMessage
	}
	said := response.Message
	reply := &model.Reply{
		Message:  &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, Content: said.Content},
		Usage:    &vakrav1.Usage{ModelCalls: 1, InputTokens: wire.Count(response.Input), OutputTokens: wire.Count(response.Output)},
		Thoughts: said.Thinking,
	}
	if said.Thinking != "" { // under the name that the imitation has for it
		reply.Message.ProviderData = wire.Opaque(wire.Object{"reasoning": wire.Quote(said.Thinking)})
	}
	for _, call := range said.Calls {
		reply.Message.ToolCalls = append(reply.Message.ToolCalls, wire.Call(call.ID, call.Function.Name, call.Function.Arguments, req.Tools))
	}
	switch {
	case response.Done:
		return wire.Finish(reply, response.Reason, "")
	case endsInLoop(said.Thinking + said.Content):
		return wire.Finish(reply, model.Repetition, "")
	}
	return wire.Finish(reply, "abort", "")
}

// endsInLoop reports whether text ends as it does when Ollama gives up on a model
// that has written one token 30 times. It says only that the reply is not done.
func endsInLoop(text string) bool {
	const repeats, longestToken = 25, 32
	if len(text)-len(strings.TrimRight(text, " \t\r\n")) >= repeats {
		return true
	}
	for size := 1; size <= longestToken && size*repeats <= len(text); size++ {
		if strings.HasSuffix(text, strings.Repeat(text[len(text)-size:], repeats)) {
			return true
		}
	}
	return false
}
