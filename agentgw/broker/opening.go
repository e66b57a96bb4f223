package broker

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// rehearsalLimit is the longest that one request of a rehearsal holds up a run's start.
const rehearsalLimit = time.Minute

// Trial is what a run will ask of a model.
type Trial struct {
	Sampling *vakrav1.Sampling
	Meter    model.Meter
	// Timeout is an agent's, and zero for a judge, which is only greeted.
	Timeout time.Duration
	// Prompt is an agent's largest opening, with the tools that it will be offered.
	Prompt *vakrav1.PromptSample
}

// Findings are what a probe learned of a model that may be run.
type Findings struct {
	// NotReady says why the model did not answer just now.
	NotReady           string
	TemperatureRefused bool
}

// Probe tries the model before a run, and gives it a fresh start. An error is evidence
// that the run cannot work as set up, and says what to change. A model that answers
// badly passes, and so does a server that fails to answer.
func (e *Endpoint) Probe(ctx context.Context, trial Trial) (found Findings, err error) {
	e.freshStart()
	base := &model.Request{Sampling: trial.Sampling, Meter: trial.Meter, Allowance: trial.Timeout}
	greet := func(req *model.Request) (reply *model.Reply, t *turn, err error) {
		t, err = e.once(ctx, asProbe(e.chatCall(req, greetingLimit, &reply)), greetingLimit)
		return reply, t, err
	}
	greeting, t, err := e.fitted(smallest(base), greet)
	if err == nil && t.own > time.Second && trial.Timeout > 0 {
		_, _, _ = e.fitted(smallest(base), greet) // for its time when idle: the first may have loaded the model
	}
	if err != nil {
		found.NotReady, err = e.greeted(ctx, t, err)
		return found, err
	}
	if trial.Timeout > 0 {
		limit := min(trial.Timeout, rehearsalLimit)
		err = refusal(e.rehearse(base, trial.Prompt, greeting, func(req *model.Request) (reply *model.Reply, t *turn, err error) {
			request := e.chatCall(req, limit, &reply)
			request.size.Probe = true
			t, err = e.once(ctx, request, limit)
			return reply, t, err
		}))
	}
	sent, _ := e.fitting(trial.Sampling).apply(base)
	found.TemperatureRefused = trial.Sampling != nil && trial.Sampling.Temperature != nil && sent.Sampling.Temperature == nil
	return found, errors.Join(ctx.Err(), err)
}

const rehearsalQuestion = "This is a test of your tools. What colour is crate 7?"

// crateTool takes well over leastToolTokens, however a template writes it.
var crateTool = &vakrav1.Tool{
	Name: "get_crate_colour",
	Description: "Returns the colour of one crate in the warehouse, by the number that is painted on its lid. Crates are numbered from 1 to 500, " +
		"and each has a single colour, which shows the harbour that it is bound for. The colour cannot be guessed from the number, " +
		"since crates are painted again whenever they come back empty. Ask for one crate at a time, and give its number as an integer.",
	InputSchema: `{"type": "object", "properties": {"number": {"type": "integer", "description": "The crate's number."}}, "required": ["number"]}`,
}

const leastToolTokens = 50

// rehearse plays an episode of our own, and then sends a prompt of the run's size.
func (e *Endpoint) rehearse(base *model.Request, prompt *vakrav1.PromptSample, greeting *model.Reply, send sender) error {
	question := &vakrav1.Message{Role: vakrav1.Role_ROLE_USER, Content: rehearsalQuestion}
	episode := *base
	episode.Messages, episode.Tools = []*vakrav1.Message{question}, []*vakrav1.Tool{crateTool}
	e.hasSpoken.Store(false)
	reply, t, err := e.usable(&episode, send)
	if err == nil && len(reply.Message.GetToolCalls()) > 0 && reply.Message.GetCut() == "" {
		episode.Messages = append(episode.Messages, reply.Message)
		for i, call := range reply.Message.GetToolCalls() {
			if call.GetId() == "" || i > 0 && call.GetId() == reply.Message.GetToolCalls()[0].GetId() {
				call.Id = model.CallID(i)
			}
			episode.Messages = append(episode.Messages, &vakrav1.Message{Role: vakrav1.Role_ROLE_TOOL, ToolCallId: call.GetId(), Content: `{"colour": "teal"}`})
		}
		_, _, err = e.usable(&episode, send)
	} else if err == nil && !strings.Contains(reply.Message.GetContent(), crateTool.GetName()) && toolsUncounted(greeting.Usage, reply.Usage) {
		err = e.explain(t.settings, model.Mangled, "its server leaves the tools out of the prompt, as its count of tokens shows; "+templateFix)
	}
	if refusal(err) != nil || prompt == nil {
		return err
	}
	const sentence = "Answer the question with the tools, and say only what they return. "
	full := brief(base)
	full.Messages, full.Tools = []*vakrav1.Message{question}, prompt.GetTools()
	if n := int(prompt.GetTextBytes()) / len(sentence); n > 0 {
		full.Messages = []*vakrav1.Message{{Role: vakrav1.Role_ROLE_SYSTEM, Content: strings.Repeat(sentence, n)}, question}
	}
	if reply, t, err = e.fitted(full, send); err != nil {
		return err
	}
	return e.checkPrompt(full, reply, t, send, true)
}

// toolsUncounted reports whether a count grew by the longer question, and not by the tool.
func toolsUncounted(without, with *vakrav1.Usage) bool {
	growth := with.GetInputTokens() - without.GetInputTokens()
	return without.GetEstimatedCalls()+with.GetEstimatedCalls() == 0 && growth > 0 && growth < leastToolTokens
}
