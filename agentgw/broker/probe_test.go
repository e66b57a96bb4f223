package broker

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestProbe(t *testing.T) {
	const key = "sk-test-0123456789"
	for name, tc := range map[string]struct {
		response       fakemodel.Response
		notReady, stop string
	}{
		"an answer is ready":              {fakemodel.Say("OK"), "", ""},
		"a rate limit is ready":           {fakemodel.Fail(429, "", "slow down"), "", ""},
		"a bad call is ready":             {fakemodel.Fail(400, "tool_use_failed", "no"), "", ""},
		"a loading server is waited for":  {fakemodel.Fail(503, "", "Loading model"), "Loading model", ""},
		"a spent quota stops no run":      {fakemodel.Fail(429, "insufficient_quota", "no"), "insufficient_quota", ""},
		"a bad key names its variable":    {fakemodel.Fail(401, "", "bad key "+key), "", "OPENAI_API_KEY"},
		"an unknown model is named":       {fakemodel.Fail(404, "", "no"), "", "openai/m: HTTP 404"},
		"a lack of tool calling stops":    {fakemodel.Fail(400, "", "m does not support tools"), "", "does not support tools"},
		"a refused temperature has a fix": {fakemodel.Fail(400, "", "'temperature' does not support 0"), "", "--temperature none"},
		"so has a refused length":         {fakemodel.Fail(400, "", "'max_completion_tokens' is not supported"), "", "leave max_tokens unsent"},
		"the first setting is the one":    {fakemodel.Fail(400, "", "top_p cannot go with temperature"), "", "leave top_p unsent"},
		"a setting has its name here":     {fakemodel.Fail(400, "", "Unknown parameter: reasoning_effort"), "", "leave reasoning unsent"},
	} {
		t.Run(name, func(t *testing.T) {
			server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return tc.response })
			e, err := withEnv(t, env{"OPENAI_BASE_URL": server.URL, "OPENAI_API_KEY": key}).Endpoint("openai/m")
			if err != nil {
				t.Fatal(err)
			}
			found, err := e.Probe(t.Context(), Trial{Sampling: &vakrav1.Sampling{Temperature: proto.Float64(0)}, Timeout: limit})
			notReady := found.NotReady
			said := fmt.Sprint(notReady, err)
			if (notReady == "") != (tc.notReady == "") || (err == nil) != (tc.stop == "") || !strings.Contains(said, tc.notReady+tc.stop) || strings.Contains(said, key) {
				t.Errorf("Probe = %q, %v; want %q, %q and no key", notReady, err, tc.notReady, tc.stop)
			}
			for _, sent := range server.Take() {
				if !sent.IsProbe() || sent.Temperature == nil {
					t.Errorf("sent %s; want a question of our own, with the run's temperature", sent.Body)
				}
			}
		})
	}
}

func TestRehearsalRefusesOnlyOnEvidence(t *testing.T) {
	say, thought := fakemodel.Say("OK"), fakemodel.Reply(`{"content": null, "reasoning_content": "Teal."}`)
	withTools := func(response fakemodel.Response) responder {
		return func(req *fakemodel.Request) fakemodel.Response {
			if len(req.Tools) > 0 {
				return response
			}
			return say
		}
	}
	whenLong := func(response fakemodel.Response) responder {
		return func(req *fakemodel.Request) fakemodel.Response {
			if req.Tokens() > 3000 {
				return response
			}
			return say
		}
	}
	for name, tc := range map[string]struct {
		respond responder
		stop    string
	}{
		"plain text passes":              {func(req *fakemodel.Request) fakemodel.Response { return fakemodel.Counted(say, req.Tokens(), 1) }, ""},
		"so does a blank reply":          {withTools(fakemodel.Say("")), ""},
		"so does a garbled call":         {withTools(fakemodel.Say(`<tool_call>{"nam`)), ""},
		"so does a model that rambles":   {withTools(fakemodel.Cut("and", 100, 2048)), ""},
		"so does a fault that may pass":  {whenLong(fakemodel.Fail(500, "", "oops")), ""},
		"so does a filter":               {whenLong(fakemodel.Fail(400, "content_filter", "no")), ""},
		"a call in the text stops":       {withTools(fakemodel.Say("<tool_call><function=f><parameter=id>3</parameter></function></tool_call>")), "--tool-call-parser"},
		"only reasoning stops":           {inTurn(thought), "--reasoning-parser"},
		"also after a call":              {inTurn(thought, fakemodel.Use(crateTool.GetName(), "{}"), thought), "--reasoning-parser"},
		"a template with no tools stops": {withTools(fakemodel.Fail(400, "", "m does not support tools")), "TEMPLATE"},
		"a short window stops":           {whenLong(fakemodel.Fail(400, "", "Range of input length should be [1, 3000]")), "--max-model-len"},
		"a low rate of tokens stops":     {whenLong(fakemodel.Fail(429, "", "Request too large on tokens per min")), "account's limit"},
		"too many tools stop":            {whenLong(fakemodel.Fail(400, "", "Invalid 'tools': array too long.")), "--top-k-tools"},
		"a silent cut stops, however small": {func(req *fakemodel.Request) fakemodel.Response {
			return fakemodel.Counted(say, min(req.Tokens(), 4777), 1)
		}, "OLLAMA_CONTEXT_LENGTH"},
		"tools left out in silence stop": {func(req *fakemodel.Request) fakemodel.Response {
			return fakemodel.Counted(say, 20+len(req.Question())/4, 1)
		}, "--chat-template-file"},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := served(t, tc.respond)
			found, err := e.Probe(t.Context(), Trial{Timeout: limit, Prompt: &vakrav1.PromptSample{TextBytes: 20000, Tools: []*vakrav1.Tool{{Name: "f"}}}})
			if found != (Findings{}) || (err == nil) != (tc.stop == "") || !strings.Contains(fmt.Sprint(err), tc.stop) {
				t.Errorf("Probe = %+v, %v; want %q", found, err, tc.stop)
			}
		})
	}
}
