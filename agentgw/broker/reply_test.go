package broker

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type responder = func(*fakemodel.Request) fakemodel.Response

func served(t *testing.T, respond responder) (*Endpoint, *fakemodel.Server) {
	server := fakemodel.Start(t, respond)
	e, err := withEnv(t, env{"OPENAI_BASE_URL": server.URL}).Endpoint("openai/m")
	if err != nil {
		t.Fatal(err)
	}
	return e, server
}

func inTurn(responses ...fakemodel.Response) responder {
	return func(*fakemodel.Request) fakemodel.Response {
		next := responses[0]
		responses = responses[min(1, len(responses)-1):]
		return next
	}
}

func asking(sampling *vakrav1.Sampling, texts ...string) *model.Request {
	req := &model.Request{Sampling: sampling, Tools: []*vakrav1.Tool{{Name: "f", Description: strings.Repeat("Finds. ", 20)}}}
	for _, text := range append([]string{"Who?"}, texts...) {
		req.Messages = append(req.Messages, &vakrav1.Message{Role: vakrav1.Role_ROLE_USER, Content: text})
	}
	return req
}

func TestOnlyAWholeReplyIsHeldAgainstTheModel(t *testing.T) {
	bob, blank, cut := fakemodel.Say("Bob"), fakemodel.Say(""), fakemodel.Cut("Ann or", 100, 2048)
	thought := fakemodel.Reply(`{"content": null, "reasoning_content": "Bob"}`)
	tooMuch := fakemodel.Fail(400, "", "max_tokens is too large: 16384. This model supports at most 8192 completion tokens")
	noTemperature := fakemodel.Fail(400, "unsupported_value", "'temperature' does not support 0 with this model")
	zero := 0.0
	for name, tc := range map[string]struct {
		sampling *vakrav1.Sampling
		respond  responder
		kind     model.Kind
		// said is in the reply's text, cut or warning, or in the error. sent is each request's max_tokens.
		said, sent string
	}{
		"a blank reply is asked for again":      {nil, inTurn(blank, bob), replied, "Bob", "0 0"},
		"and at last it counts":                 {nil, inTurn(blank), replied, "", "0 0 0"},
		"so is one that is only thoughts":       {nil, inTurn(fakemodel.Say("<think>Hm</think>"), bob), replied, "Bob", "0 0"},
		"a server that gives no text is blamed": {nil, inTurn(thought), model.Mangled, "--reasoning-parser", "0 0 0"},
		"so is one that leaves a call in it":    {nil, inTurn(fakemodel.Say("<tool_call><function=f></function></tool_call>")), model.Mangled, "--tool-call-parser", "0"},
		"or in the reasoning":                   {nil, inTurn(fakemodel.Reply(`{"reasoning": "<function=f>"}`)), model.Mangled, "--tool-call-parser", "0 0 0"},

		"a reply cut at the server's cap gets room": {nil, inTurn(cut, bob), replied, "Bob", "0 16384"},
		"as much as the model allows":               {nil, inTurn(cut, tooMuch, bob), replied, "Bob", "0 16384 8192"},
		"one that is still cut says so":             {nil, inTurn(cut, fakemodel.Cut("Ann", 100, 16384)), replied, "still cut after 16384 tokens; set max_tokens", "0 16384"},
		"the user's limit stands":                   {&vakrav1.Sampling{MaxTokens: new(int64(50))}, inTurn(cut), replied, "the run's max_tokens", "50"},
		"no limit would help a full window":         {nil, inTurn(fakemodel.Cut("Ann", 901, 7291)), replied, "context window of 8192", "0"},

		"our temperature is left unsent":  {&vakrav1.Sampling{Temperature: &zero, DefaultTemperature: true}, inTurn(noTemperature, bob), replied, "none is sent", "0 0"},
		"the user's is never dropped":     {&vakrav1.Sampling{Temperature: &zero}, inTurn(noTemperature, bob), model.Rejected, "temperature", "0"},
		"nor ours for another refusal":    {&vakrav1.Sampling{Temperature: &zero, DefaultTemperature: true}, inTurn(fakemodel.Fail(400, "", "no"), bob), model.Rejected, "no", "0"},
		"a format's own limit is lowered": {nil, inTurn(fakemodel.Fail(400, "", "max_tokens: 16000 > 8192, which is the maximum"), bob), replied, "Bob", "0 8192"},
		"a description is made to fit": {nil, inTurn(fakemodel.Fail(400, "string_above_max_length",
			"Invalid 'tools[0].function.description': string too long. Expected a string with maximum length 64, but got 140"), bob), replied, "shortened to 64", "0 0"},
		"a reply with no counts is estimated": {nil, inTurn(fakemodel.Response{Body: `{"choices": [{"message": {"content": "Bob"}}]}`}), replied, "estimated", "0"},
	} {
		t.Run(name, func(t *testing.T) {
			e, server := served(t, tc.respond)
			reply, _, err := e.Complete(t.Context(), asking(tc.sampling), limit)
			said := fmt.Sprint(err)
			if err == nil {
				said = reply.Message.GetContent() + reply.Message.GetCut() + reply.Warning
			}
			var sent []string
			for _, req := range server.Take() {
				var body struct {
					MaxTokens json.Number `json:"max_tokens"`
				}
				_ = json.Unmarshal(req.Body, &body)
				sent = append(sent, max("0", body.MaxTokens.String()))
			}
			if kindOf(t, err) != tc.kind || !strings.Contains(said, tc.said) || strings.Join(sent, " ") != tc.sent {
				t.Errorf("kind %d, %q after %v; want kind %d, %q after %s", kindOf(t, err), said, sent, tc.kind, tc.said, tc.sent)
			}
		})
	}
}

func TestACutPromptIsNeverAnswered(t *testing.T) {
	prose := func(tokens int) string { return strings.Repeat("Who won it? ", tokens/3) }
	counting := func(count func(whole int, req *fakemodel.Request) int) responder {
		return func(req *fakemodel.Request) fakemodel.Response {
			return fakemodel.Counted(fakemodel.Say("How can I help?"), count(req.Tokens(), req), 5)
		}
	}
	window := func(n int) responder {
		return counting(func(whole int, _ *fakemodel.Request) int { return min(whole, n) })
	}
	continued := func(before int, texts ...string) *model.Request {
		req := asking(nil, texts...)
		req.Messages[1].Role, req.Messages[1].Usage = vakrav1.Role_ROLE_ASSISTANT, &vakrav1.Usage{InputTokens: int64(before)}
		return req
	}
	for name, tc := range map[string]struct {
		respond responder
		req     *model.Request
		want    model.Kind
	}{
		"a cut to a quarter":            {window(4096), asking(nil, prose(15000)), model.Mangled},
		"a cut of a tenth":              {window(4096), asking(nil, prose(4500)), model.Mangled},
		"a cut to an odd size":          {window(2345), asking(nil, prose(9000)), model.Mangled},
		"a conversation that outgrows":  {window(3333), continued(3200, prose(3000), prose(700)), model.Mangled},
		"a prompt that fits":            {window(4096), asking(nil, prose(3000)), replied},
		"a count that is round by luck": {counting(func(whole int, _ *fakemodel.Request) int { return whole - asking(nil, prose(4000)).Bytes()/4 + 4000 }), asking(nil, prose(4000)), replied},
		"a count that is a placeholder": {counting(func(int, *fakemodel.Request) int { return 2168 }), continued(2168, prose(9000), prose(700)), replied},
		"a count of only what is new":   {counting(func(whole int, _ *fakemodel.Request) int { return whole - 8000 }), continued(8000, prose(8000), prose(1200)), replied},
		"a run of spaces":               {window(2345), asking(nil, strings.Repeat(" ", 50000)), replied},
		"a dropped question": {counting(func(whole int, req *fakemodel.Request) int {
			if len(req.Messages) > 1 {
				return whole - len(req.Messages[0].Content)/4 - 1500
			}
			return whole
		}), continued(3000, prose(3000), prose(1400)), model.Mangled},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := served(t, tc.respond)
			if _, _, err := e.Complete(t.Context(), tc.req, limit); kindOf(t, err) != tc.want || err != nil && !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
				t.Errorf("Complete = %v; want kind %d", err, tc.want)
			}
		})
	}
}
