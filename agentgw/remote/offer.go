package remote

import (
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// describe is all that the agent is told of a task, but for its URLs.
func (e *episode) describe(task *agent.Episode, shortlist []*vakrav1.Tool) (*vakrav1.RemoteEpisode, error) {
	b, spec := task.Briefing, e.claim.GetAgent()
	offer := &vakrav1.RemoteEpisode{
		Token: e.token, Key: e.claim.GetKey(), Model: spec.GetRemote().GetModel(),
		Query: b.GetQuery(), History: b.GetHistory(), Policy: b.GetPolicy(), Table: b.GetTable(), Given: b.GetGiven(),
		Tools: task.Tools.List, Shortlist: namesOf(shortlist),
		MaxSteps: spec.GetMaxSteps(), TimeoutSeconds: spec.GetRemote().GetTimeout().AsDuration().Seconds(), LeaseSeconds: e.leaseTime.Seconds(),
	}
	for _, m := range agent.Opening(b) {
		message, err := structpb.NewStruct(openingMessage(m))
		if err != nil {
			return nil, err
		}
		offer.Messages = append(offer.Messages, message)
	}
	return offer, nil
}

// openingMessage is in OpenAI's chat format. An opening has no reasoning, and no field of a provider's.
func openingMessage(m *vakrav1.Message) object {
	message := object{"role": strings.ToLower(strings.TrimPrefix(m.GetRole().String(), "ROLE_")), "content": m.GetContent()}
	var calls []any
	for _, c := range m.GetToolCalls() {
		calls = append(calls, object{"id": c.GetId(), "type": "function", "function": object{"name": c.GetName(), "arguments": c.GetArguments()}})
	}
	if calls != nil {
		message["tool_calls"], message["content"] = calls, nil
	}
	if id := m.GetToolCallId(); id != "" {
		message["tool_call_id"] = id
	}
	return message
}

func namesOf(tools []*vakrav1.Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.GetName()
	}
	return names
}
