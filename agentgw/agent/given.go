package agent

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// recall shows the model a repair's given steps as its own calls, one to a turn.
// It returns the calls and their responses.
func (t *thread) recall() (calls []*vakrav1.ToolCall, responses []*vakrav1.Message) {
	for i, step := range t.ep.Briefing.GetGiven() {
		call, response := t.recallCall(step.GetName(), step.GetArguments(), step.GetResponse())
		response.ResponseOfCall = proto.Int32(int32(i))
		calls, responses = append(calls, call), append(responses, response)
	}
	return calls, responses
}

// recallDelegations shows a planner each given step as one that it delegated.
func (t *thread) recallDelegations() {
	for _, step := range t.ep.Briefing.GetGiven() {
		asked := pyjson.NewObject("step", fmt.Sprintf("Call %s with %s", step.GetName(), step.GetArguments()))
		t.recallCall(delegateTool.GetName(), pyjson.Dumps(asked), step.GetResponse())
	}
}

func (t *thread) recallCall(name, arguments, result string) (*vakrav1.ToolCall, *vakrav1.Message) {
	call := &vakrav1.ToolCall{Name: name, Arguments: arguments, Id: model.CallID(len(t.ids))}
	response := &vakrav1.Message{Role: vakrav1.Role_ROLE_TOOL, ToolCallId: call.GetId(), Content: result}
	t.ids[call.GetId()] = true
	t.add(&vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, ToolCalls: []*vakrav1.ToolCall{call}})
	t.add(response)
	return call, response
}
