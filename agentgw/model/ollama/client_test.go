package ollama

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/openai"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These tests are of windows that no small model has. cmd/vakra tries the real server.

func clientAt(t *testing.T, root string) *Client {
	base, err := url.Parse(root + "/v1")
	if err != nil {
		t.Fatal(err)
	}
	return New(&openai.Client{HTTP: &http.Client{Transport: &http.Transport{}}, BaseURL: base, Model: "m"})
}

func saying(text string) *model.Request {
	return &model.Request{Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: text}}}
}

func TestTheWindowIsRaisedAsFarAsNeeded(t *testing.T) {
	for name, tc := range map[string]struct {
		own, trained, tokens, bytes int
		asked                       string
		fits                        bool
	}{
		"a short prompt leaves it alone":     {4096, 131072, 500, 2000, "[0]", true},
		"a long one raises it in advance":    {4096, 131072, 15000, 60000, "[32768]", true},
		"a dense one raises it when refused": {4096, 131072, 5000, 5000, "[0 8192]", true},
		"the server's own is never lowered":  {131072, 131072, 100000, 400000, "[0]", true},
		"the model's limit is an overflow":   {4096, 8192, 15000, 60000, "[32768 65536]", false},
		"so is more than VAKRA asks for":     {4096, 131072, 100000, 400000, "[65536]", false},
	} {
		t.Run(name, func(t *testing.T) {
			var asked []int
			mux := http.NewServeMux()
			mux.HandleFunc("GET /api/version", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"version": "0.24.0"}`) })
			mux.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(w, `{"models": [{"name": "m:latest", "context_length": %d}]}`, tc.own)
			})
			mux.HandleFunc("POST /api/chat", func(w http.ResponseWriter, r *http.Request) {
				var body struct {
					Options struct {
						Window int `json:"num_ctx"`
					}
				}
				_ = json.NewDecoder(r.Body).Decode(&body)
				if asked = append(asked, body.Options.Window); tc.tokens > min(max(body.Options.Window, tc.own), tc.trained) {
					http.Error(w, `{"error": "the input length exceeds the context length"}`, http.StatusBadRequest)
					return
				}
				_, _ = io.WriteString(w, `{"message": {"content": "Bob"}, "done": true, "done_reason": "stop"}`)
			})
			server := httptest.NewServer(mux)
			defer server.Close()
			_, err := clientAt(t, server.URL).Complete(t.Context(), saying(strings.Repeat("x", tc.bytes)))
			if fmt.Sprint(asked) != tc.asked || tc.fits != (err == nil) || !tc.fits && model.Class(err) != "context_overflow" {
				t.Errorf("asked for %v, and got %v; want %s, and a reply: %t", asked, err, tc.asked, tc.fits)
			}
		})
	}
}

func TestAnAddressWithOnlyTheImitationIsSpokenToSo(t *testing.T) {
	server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Bob") })
	if reply, err := clientAt(t, server.Root).Complete(t.Context(), saying("Who?")); err != nil || reply.Message.GetContent() != "Bob" {
		t.Errorf("Complete = %v, %v", reply, err)
	}
}

func TestAProxysPassingRefusalDoesNotDecideTheFormat(t *testing.T) {
	for _, code := range []int{http.StatusTooManyRequests, http.StatusBadGateway} {
		var refused atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if !refused.Swap(true) {
				w.WriteHeader(code)
				return
			}
			fmt.Fprint(w, `{"version": "1"}`)
		}))
		t.Cleanup(server.Close)
		c := clientAt(t, server.URL)
		_, first := c.isNative(t.Context())
		if native, err := c.isNative(t.Context()); first == nil || !native {
			t.Errorf("HTTP %d gave %v, and then native = %t, %v; want an error, and then true", code, first, native, err)
		}
	}
}

func TestSettingsInOpenAIsWordsBecomeOptions(t *testing.T) {
	req := saying("Who?")
	req.Sampling = &vakrav1.Sampling{
		Temperature: new(0.0), MaxTokens: new(int64(9)), ReasoningEffort: "none",
		ExtraBody: `{"stop": "x", "response_format": {"type": "json_object"}, "options": {"top_k": 3}}`,
	}
	body, err := encodeRequest("m", req, 8192)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`"options":{"num_ctx":8192,"num_predict":9,"stop":["x"],"temperature":0,"top_k":3,"top_p":1}`,
		`"think":false`, `"format":"json"`, `"truncate":false`, `"shift":false`, `"stream":false`,
	} {
		if !strings.Contains(body.String(), want) {
			t.Errorf("the body lacks %s: %s", want, body)
		}
	}
}

var replies = map[string]struct{ body, outcome string }{
	"a call":                       {`{"message": {"thinking": "Hm", "tool_calls": [{"function": {"name": "f", "arguments": {"id": 3}}}]}, "done": true, "done_reason": "stop"}`, `f{"id": 3}`},
	"a reply at a limit":           {`{"message": {"content": "Bo"}, "done": true, "done_reason": "length"}`, "length"},
	"a model that loops":           {`{"message": {"content": "So` + strings.Repeat(" no", 31) + `"}, "done": false}`, model.Repetition},
	"any other that is not done":   {`{"message": {"content": "Bo"}, "done": false}`, "passing"},
	"a model that was only loaded": {`{"message": {"content": ""}, "done": true, "done_reason": "load"}`, "passing"},
}

func TestReplies(t *testing.T) {
	for name, tc := range replies {
		reply, err := decodeReply([]byte(tc.body), saying("Who?"))
		got := model.Class(err)
		if err == nil {
			got = reply.Message.GetCut()
			for _, call := range reply.Message.GetToolCalls() {
				got += call.GetName() + call.GetArguments()
			}
		}
		if got != tc.outcome {
			t.Errorf("%s gives %q; want %q", name, got, tc.outcome)
		}
	}
}

// Whatever is accepted as a reply must cross gRPC and go back as history.
func FuzzDecodeReply(f *testing.F) {
	for _, tc := range replies {
		f.Add([]byte(tc.body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		req := saying("Who?")
		reply, err := decodeReply(body, req)
		if err != nil {
			return
		}
		req.Messages = append(req.Messages, reply.Message)
		_, stored := proto.Marshal(reply.Message)
		if _, sent := encodeRequest("m", req, 0); errors.Join(stored, sent) != nil {
			t.Error(stored, sent)
		}
	})
}
