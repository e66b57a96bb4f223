package openai

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const testKey = "sk-test/0123456789"

func question() *model.Request {
	return &model.Request{
		Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: "Who won?"}},
		Tools:    []*vakrav1.Tool{{Name: "teams.list"}},
	}
}

func clientAt(t *testing.T, address string) *Client {
	t.Helper()
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return &Client{HTTP: &http.Client{Transport: &http.Transport{}}, BaseURL: base, Key: testKey, Model: "m"}
}

// serve returns a client of a server that always sends response.
func serve(t *testing.T, response fakemodel.Response) (*Client, *fakemodel.Server) {
	t.Helper()
	server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return response })
	return clientAt(t, server.URL), server
}

func faultOf(t *testing.T, c *Client) *model.Error {
	t.Helper()
	reply, err := c.Complete(t.Context(), question())
	fault, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("Complete = %v, %v; want a model.Error", reply, err)
	}
	return fault
}

func TestKeyIsSentOnlyIfSet(t *testing.T) {
	c, server := serve(t, fakemodel.Say("ok"))
	for key, want := range map[string]string{testKey: "Bearer " + testKey, "": ""} {
		c.Key = key
		if _, err := c.Complete(t.Context(), question()); err != nil {
			t.Fatal(err)
		}
		if got := server.Take()[0].Header.Get("Authorization"); got != want {
			t.Errorf("Authorization = %q; want %q", got, want)
		}
	}
}

func TestErrorsHoldNoSecret(t *testing.T) {
	escaped := strings.ReplaceAll(testKey, "/", `\/`)
	for name, response := range map[string]fakemodel.Response{
		"a quoted key":                   fakemodel.Fail(401, "invalid_api_key", "Incorrect API key provided: "+testKey),
		"a key in a 200":                 {Body: `{"error": "bad key ` + testKey + `"}`},
		"a key with JSON escapes":        {Status: 401, Body: `{"error": {"message": "bad key ` + escaped + `"}}`},
		"a key in an unknown shape":      {Status: 401, Body: `{"headers": ["` + escaped + `"]}`},
		"a key where the message is cut": {Status: 500, Body: strings.Repeat("x", 490) + testKey},
		"a key in the address":           {Status: 404, Body: "Cannot POST /v1/chat/completions?key=sk-test-query"},
		"the address's password":         {Status: 401, Body: "wrong password sk-test-password"},
	} {
		t.Run(name, func(t *testing.T) {
			c, _ := serve(t, response)
			c.BaseURL.User, c.BaseURL.RawQuery = url.UserPassword("me", "sk-test-password"), "key=sk-test-query"
			if got := faultOf(t, c).Message; strings.Contains(got, "sk-test") || !strings.Contains(got, "[key]") {
				t.Errorf("message = %q; want the secret replaced by [key]", got)
			}
		})
	}
}

func TestBrokenConnectionPassesAndNamesOnlyTheHost(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"before the response": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"within the body":     func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(handler)
			defer server.Close()
			c := clientAt(t, server.URL+"/secret/v1")
			if got := faultOf(t, c); got.Kind != model.Passing || !strings.Contains(got.Message, c.BaseURL.Host) || strings.Contains(got.Message, "secret") {
				t.Errorf("fault = %+v; want a passing one with the host and no path", *got)
			}
		})
	}
}

func TestCancellingIsNoFaultOfTheServer(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server := fakemodel.Start(t, func(r *fakemodel.Request) fakemodel.Response {
		cancel()
		<-r.Context.Done()
		return fakemodel.Response{}
	})
	if _, err := clientAt(t, server.URL).Complete(ctx, question()); !errors.Is(err, context.Canceled) {
		t.Errorf("Complete = %v; want context.Canceled", err)
	}
}

func TestEitherUsesChatOnlyForWhatResponsesLacks(t *testing.T) {
	c, server := serve(t, fakemodel.Say("ok"))
	for name, tc := range map[string]struct {
		sampling *vakrav1.Sampling
		want     fakemodel.Format
	}{
		"no settings":          {nil, fakemodel.Responses},
		"a field of both":      {&vakrav1.Sampling{ExtraBody: `{"tool_choice": "auto"}`}, fakemodel.Responses},
		"a seed":               {&vakrav1.Sampling{Seed: new(int64(0))}, fakemodel.Chat},
		"a field of chat only": {&vakrav1.Sampling{ExtraBody: `{"stop": ["x"]}`}, fakemodel.Chat},
	} {
		req := question()
		req.Sampling = tc.sampling
		if _, err := (Either{c}).Complete(t.Context(), req); err != nil || server.Take()[0].Format != tc.want {
			t.Errorf("with %s: %v, or it did not go to %s", name, err, tc.want)
		}
	}
}

func TestFieldsOfOursThatAModelRefusesAreMendedOnce(t *testing.T) {
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		switch body := string(req.Body); {
		case strings.Contains(body, `"max_tokens"`):
			return fakemodel.Fail(400, "", "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
		case strings.Contains(body, `"include"`):
			return fakemodel.Fail(400, "", "Encrypted content is not supported with this model.")
		}
		return fakemodel.Say("ok")
	})
	c, req := clientAt(t, server.URL), question()
	req.Sampling = &vakrav1.Sampling{MaxTokens: new(int64(99))}
	for _, provider := range []model.Provider{c, c, Responses{c}, Responses{c}} {
		if _, err := provider.Complete(t.Context(), req); err != nil {
			t.Error(err)
		}
	}
	if sent := server.Take(); len(sent) != 6 || *sent[1].MaxTokens != 99 {
		t.Errorf("%d requests; want one refusal for each format, and the limit kept", len(sent))
	}
}

func TestGeminiGetsAPlaceholderForACallThatItDidNotSign(t *testing.T) {
	for name, tc := range map[string]struct {
		model, signed string
		want          int
	}{
		"a given step gets it, once":  {"google/gemini-3.8-flash", "", 1},
		"a signed call keeps its own": {"gemini-3.8-flash", `{"extra_content": {"google": {"thought_signature": "abc"}}}`, 0},
		"another model gets none":     {"m", "", 0},
	} {
		req := question()
		req.Messages = append(req.Messages, &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, ToolCalls: []*vakrav1.ToolCall{{Name: "f", ProviderData: tc.signed}, {Name: "g"}}})
		if body, err := (&Client{Model: tc.model}).encodeRequest(req); err != nil || strings.Count(body.String(), "skip_thought_signature_validator") != tc.want {
			t.Errorf("%s: the body is %s, %v", name, body, err)
		}
	}
}

func TestTheCacheKeyFollowsTheTools(t *testing.T) {
	c, server := serve(t, fakemodel.Say("ok"))
	key := func(p model.Provider, tool, extra string) string {
		req := question()
		req.Tools, req.Sampling = []*vakrav1.Tool{{Name: tool}}, &vakrav1.Sampling{ExtraBody: extra}
		if _, err := p.Complete(t.Context(), req); err != nil {
			t.Fatal(err)
		}
		return wire.Text(wire.Fields(string(server.Take()[0].Body))["prompt_cache_key"])
	}
	if got := key(c, "a", ""); got != "" {
		t.Errorf("a server that may refuse a key got %q", got)
	}
	c.TakesCacheKey = true
	if a := key(c, "a", ""); a == "" || a != key(Responses{c}, "a", "") || a == key(c, "b", "") || key(c, "a", `{"prompt_cache_key": "mine"}`) != "mine" {
		t.Errorf("the key %q is not the same for the same tools alone, or replaces the user's", a)
	}
}
