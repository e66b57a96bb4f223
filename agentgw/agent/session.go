package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// session is one episode of a model's work, in any design. Its threads share the
// episode's clock, steps and accounts.
type session struct {
	React
	ep      *Episode
	offered []*vakrav1.Tool
	ending  *vakrav1.Ending
	spent   time.Duration
	calls   int32 // that the executor has run
}

// stop is an error that ends the episode as the agent's own failure.
type stop struct {
	status vakrav1.Status
	why    string
}

func (s stop) Error() string { return s.why }

var errOutOfSteps = stop{vakrav1.Status_STATUS_STEP_LIMIT, "no answer within the step limit"}

// play gives design a session, and makes an ending of what it returns.
func (r React) play(ctx context.Context, ep *Episode, design func(*session) (answer string, err error)) (*vakrav1.Ending, error) {
	offered, err := ep.Tools.Shortlist(ctx, ep.Briefing.GetQuery(), r.TopK, r.EmbedTools)
	if err != nil {
		return nil, err
	}
	ending := &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Usage: &vakrav1.Usage{}}
	s := &session{React: r, ep: ep, offered: offered, ending: ending, calls: int32(len(ep.Briefing.GetGiven()))}
	for _, step := range ep.Briefing.GetGiven() {
		step.Response = s.shown(step.GetResponse())
	}
	ending.Answer, err = design(s)
	if own, ok := errors.AsType[stop](err); ok {
		ending.Status, ending.Error = own.status, own.why
	} else if err != nil {
		return &vakrav1.Ending{Usage: ending.GetUsage(), Replayed: ending.GetReplayed()}, err
	}
	ending.AgentTime = durationpb.New(s.spent)
	for _, m := range ending.GetTranscript() {
		if m.ResponseOfCall != nil && s.exceeds(m.GetContent()) {
			m.ResponseOfCall = nil // the transcript is what the model saw
		} else if m.ResponseOfCall != nil {
			m.Content = "" // the executor has it
		}
	}
	if len(offered) < len(ep.Tools.List) {
		for _, tool := range offered {
			ending.Shortlist = append(ending.Shortlist, tool.GetName())
		}
	}
	return ending, nil
}

// thread is one conversation with the model. It only ever grows, which signed
// reasoning and prompt caches both depend on.
type thread struct {
	*session
	name    string
	request model.Request
	ids     map[string]bool
}

func (s *session) thread(name string, tools []*vakrav1.Tool, opening []*vakrav1.Message) *thread {
	t := &thread{session: s, name: name, request: model.Request{Tools: tools, Sampling: s.Sampling}, ids: map[string]bool{}}
	for _, m := range opening {
		t.add(m)
	}
	return t
}

func (t *thread) add(m *vakrav1.Message) {
	m.Thread = t.name
	t.request.Messages, t.ending.Transcript = append(t.request.Messages, m), append(t.ending.Transcript, m)
}

// converse hands the model's calls to act, until it replies without any.
func (t *thread) converse(ctx context.Context, act func([]*vakrav1.ToolCall) error) (answer string, err error) {
	for {
		message, err := t.ask(ctx)
		if err != nil {
			return "", err
		}
		if len(message.GetToolCalls()) == 0 {
			return model.WithoutThoughts(message.GetContent()), nil
		}
		if err := act(message.GetToolCalls()); err != nil {
			return "", err
		}
	}
}

// ask returns the model's next message, with its calls ready to be answered.
func (t *thread) ask(ctx context.Context) (*vakrav1.Message, error) {
	outOfTime := stop{vakrav1.Status_STATUS_TIMEOUT, fmt.Sprintf("no answer within %s of the model's time", t.Timeout)}
	for t.spent < t.Timeout {
		reply, took, err := t.Model.Complete(ctx, &t.request, t.Timeout-t.spent)
		t.spent += took
		fault, _ := errors.AsType[*model.Error](err)
		switch {
		case err == nil && reply.Message.GetCut() != "":
			model.Record(t.ending, reply)
			t.add(reply.Message)
			return nil, stop{vakrav1.Status_STATUS_OUTPUT_LIMIT, reply.Message.GetCut()}
		case err == nil:
			return t.accept(reply), nil
		case fault != nil && fault.Kind == model.OutOfTime:
			return nil, outOfTime
		case fault != nil && fault.Kind == model.ContextOverflow:
			return nil, stop{vakrav1.Status_STATUS_CONTEXT_OVERFLOW, fault.Message}
		case fault != nil && fault.Kind == model.BadToolCall:
			err = t.reject(fault.Message)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, outOfTime
}

// leakWarning points at the server, since no prompt can mend this.
const leakWarning = "control tokens leak into tool names, so the model's server is misreading its output; mend the server's tool parser"

func (t *thread) accept(reply *model.Reply) *vakrav1.Message {
	model.Record(t.ending, reply)
	message := reply.Message
	if len(message.GetToolCalls()) == 0 {
		message.ToolCalls = callsInText(model.WithoutThoughts(message.GetContent()), t.request.Tools)
		message.CallsFromText = len(message.ToolCalls) > 0
	}
	for _, call := range message.GetToolCalls() {
		// Some servers give no id, or the same one to every call.
		for n := len(t.ids); call.GetId() == "" || t.ids[call.GetId()]; n++ {
			call.Id = model.CallID(n)
		}
		t.ids[call.GetId()] = true
		if before, _, leaked := strings.Cut(call.GetName(), "<|"); leaked {
			model.Record(t.ending, &model.Reply{Warning: leakWarning})
			if name, known := model.RealName(before, t.request.Tools); known && !t.Spec.GetKeepToolNames() {
				call.WrittenName, call.Name = call.GetName(), name
			}
		}
	}
	t.add(message)
	return message
}

// use has the executor run calls, and answers each in order.
func (t *thread) use(calls []*vakrav1.ToolCall) error {
	for _, call := range calls {
		response, err := t.step(call.GetName(), call.GetArguments())
		if err != nil {
			return err
		}
		t.add(&vakrav1.Message{Role: vakrav1.Role_ROLE_TOOL, ToolCallId: call.GetId(), Content: response, ResponseOfCall: proto.Int32(t.calls - 1)})
	}
	return nil
}

func (s *session) step(name, arguments string) (response string, err error) {
	seen, err := s.ep.Call(name, arguments)
	if err != nil {
		return "", err
	}
	if seen.GetStepLimit() {
		return "", errOutOfSteps
	}
	s.calls++
	return s.shown(seen.GetResponse()), nil
}

// shown is as much of a tool's response as the model gets. The note on a cut one takes
// it past the cap, which is how [session.exceeds] knows it later.
func (s *session) shown(response string) string {
	if !s.exceeds(response) {
		return response
	}
	kept := strings.ToValidUTF8(response[:s.Spec.GetMaxResponseBytes()], "")
	return fmt.Sprintf("%s\n(cut: %d more bytes)", kept, len(response)-len(kept))
}

func (s *session) exceeds(response string) bool {
	most := int(s.Spec.GetMaxResponseBytes())
	return most > 0 && len(response) > most
}

// rejectedCall stands in the trajectory for a call that the provider refused to
// pass on, so that it uses up a step like any other bad call.
const rejectedCall = "(rejected by the provider)"

// reject tells the model that the provider refused its call.
func (t *thread) reject(why string) error {
	t.ending.Usage.ModelCalls++
	if _, err := t.step(rejectedCall, ""); err != nil {
		return err
	}
	t.add(say(vakrav1.Role_ROLE_USER, "Your tool call was rejected. "+why))
	return nil
}
