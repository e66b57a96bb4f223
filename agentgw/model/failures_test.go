package model_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func TestFailuresMeanTheSameInEveryFormat(t *testing.T) {
	type response = fakemodel.Response
	fail := fakemodel.Fail
	claude := func(status int, kind, message string) response {
		return response{Status: status, Body: `{"type": "error", "error": {"type": "` + kind + `", "message": "` + message + `"}}`}
	}
	limited := fail(429, "", "This request would exceed the rate limit of 30,000 input tokens per minute; reduce the prompt length")
	limited.Header = map[string]string{"Retry-After": "7"}
	for name, tc := range map[string]struct {
		response response
		want     model.Error
	}{
		"a 429 gives its wait":           {limited, model.Error{Kind: model.Throttled, RetryAfter: 7 * time.Second}},
		"a 529 is an overload":           {fail(529, "", "x"), model.Error{Overloaded: true}},
		"so is a 503 that says so":       {fail(503, "", "The model is overloaded."), model.Error{Overloaded: true}},
		"so is a lack of capacity":       {fail(503, "", "llama is currently over capacity"), model.Error{Overloaded: true}},
		"so is a 200 that says so":       {claude(200, "overloaded_error", "Overloaded"), model.Error{Overloaded: true}},
		"a loading model is no overload": {fail(503, "", "Loading model"), model.Error{Loading: true}},
		"a bare 503 is neither":          {response{Status: 503}, model.Error{}},
		"a 500 passes":                   {claude(500, "api_error", "Internal server error"), model.Error{}},
		"so does a huge one":             {fail(500, "", strings.Repeat("x", 9<<20)), model.Error{}},
		"a huge reply is not read":       {fakemodel.Say(strings.Repeat("x", 9<<20)), model.Error{Kind: model.Mangled}},
		"a 504 passes":                   {claude(504, "timeout_error", "timed out"), model.Error{}},
		"a 200 with an error passes":     {fail(200, "", "x"), model.Error{}},
		"a 200 with nothing passes":      {response{Body: `{"choices": [], "output": [], "content": []}`}, model.Error{}},
		"a cut-off 200 passes":           {response{Body: `{"content": [{"te`}, model.Error{}},
		"a spent quota halts":            {fail(429, "insufficient_quota", "x"), model.Error{Kind: model.Unavailable}},
		"a daily quota halts":            {fail(429, "", "Rate limit reached on tokens per day"), model.Error{Kind: model.Unavailable}},
		"a billing error halts":          {claude(402, "billing_error", "x"), model.Error{Kind: model.Unavailable}},
		"a spending limit halts":         {claude(400, "invalid_request_error", "You have reached your specified API usage limits."), model.Error{Kind: model.Unavailable}},
		"a 401 is a bad setting":         {fail(401, "", "invalid x-api-key"), model.Error{Kind: model.Misconfigured, KeyRefused: true}},
		"so is Bedrock's old token":      {fail(403, "", "Bearer Token has expired"), model.Error{Kind: model.Misconfigured, KeyRefused: true}},
		"so is a key without permission": {claude(403, "permission_error", "x"), model.Error{Kind: model.Misconfigured}},
		"so is a 404":                    {fail(404, "", "model: m"), model.Error{Kind: model.Misconfigured}},
		"a refused setting is rejected":  {fail(400, "", "temperature is not supported"), model.Error{Kind: model.Rejected}},
		"a filtered reply is no answer":  {response{Body: `{"choices": [{"finish_reason": "content_filter", "message": {"content": "Bos"}}]}`}, model.Error{Kind: model.Filtered}},
		"a long prompt overflows":        {fail(400, "context_length_exceeded", "x"), model.Error{Kind: model.ContextOverflow}},
		"so does no room for the reply":  {claude(400, "invalid_request_error", "input length and `max_tokens` exceed context limit"), model.Error{Kind: model.ContextOverflow}},
		"so does a negative limit":       {fail(400, "", "max_tokens must be at least 1, got -186."), model.Error{Kind: model.ContextOverflow}},
		"so does a 413":                  {fail(413, "", "x"), model.Error{Kind: model.ContextOverflow}},
		"a checked call is the model's":  {fail(400, "tool_use_failed", "x"), model.Error{Kind: model.BadToolCall}},
	} {
		eachFormat(t, name, func(r *rig) {
			got, want := r.fault(tc.response), tc.want
			if want.Message, want.Usage = got.Message, got.Usage; *got != want {
				r.Errorf("fault = %#v; want %#v", *got, want)
			}
		})
	}
}

func TestSecretsAreSentAndNeverShown(t *testing.T) {
	for name, response := range map[string]fakemodel.Response{
		"in an error": fakemodel.Fail(401, "", "bad "+key+" or "+token),
		"in a 200":    {Body: `{"status": "failed", "error": {"code": "invalid_prompt", "message": "bad ` + key + " or " + token + `"}}`},
	} {
		eachFormat(t, name, func(r *rig) {
			if got := r.fault(response).Message; !strings.Contains(got, "bad [key] or [key]") {
				r.Errorf("message = %q; want both secrets removed", got)
			}
			h := r.server.Take()[0].Header
			if cmp.Or(h.Get("Api-Key"), h.Get("X-Api-Key")) != key || h.Get("Authorization") != "" || h.Get("X-Proxy") != "Bearer "+token {
				r.Errorf("headers = %v; want the bare key and the extra header", h)
			}
		})
	}
}

func TestKeyDoesNotFollowARedirectToAnotherServer(t *testing.T) {
	eachFormat(t, "", func(r *rig) {
		other := fakemodel.Start(r.T, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("x") })
		got := r.fault(fakemodel.Response{Status: 307, Header: map[string]string{"Location": other.Root + string(r.format)}})
		if got.Kind != model.Misconfigured || len(other.Take()) > 0 {
			r.Errorf("fault = %+v; want a bad setting, and no request to the other server", *got)
		}
	})
}

func TestARedirectOnTheSameServerGetsTheSameBody(t *testing.T) {
	eachFormat(t, "", func(r *rig) {
		r.next <- fakemodel.Response{Status: 307, Header: map[string]string{"Location": r.server.Root + string(r.format)}}
		go func() { r.next <- fakemodel.Say("Boston") }()
		_, err := r.provider.Complete(r.Context(), r.req)
		if got := r.server.Take(); err != nil || len(got) != 2 || string(got[0].Body) != string(got[1].Body) {
			r.Errorf("got %v after %d requests; want a reply to the second of two equal ones", err, len(got))
		}
	})
}
