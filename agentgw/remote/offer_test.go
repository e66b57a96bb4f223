package remote

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAnEpisodeHasTheBuiltInLoopsOpening(t *testing.T) {
	g := start(t)
	g.given = []*vakrav1.GivenStep{{Name: "zebra", Arguments: `{"n": 2.0}`, Response: "striped", Ok: true}}
	g.add()
	var reply struct {
		Episode struct{ Messages []map[string]any }
	}
	if err := json.Unmarshal([]byte(g.want("/v1/claim", `{"queue": "mine"}`, http.StatusOK)), &reply); err != nil {
		t.Fatal(err)
	}
	messages := reply.Episode.Messages
	if system, _ := messages[0]["content"].(string); len(messages) != 5 || messages[0]["role"] != "system" || !strings.Contains(system, "Be brief.") {
		t.Fatalf("the messages are %v", messages)
	}
	id := messages[4]["tool_call_id"]
	want := []map[string]any{
		{"role": "user", "content": "Hello?"},
		{"role": "user", "content": "Who?"},
		{"role": "assistant", "content": nil, "tool_calls": []any{object{"id": id, "type": "function", "function": object{"name": "zebra", "arguments": `{"n": 2.0}`}}}},
		{"role": "tool", "tool_call_id": id, "content": "striped"},
	}
	if id == nil || !reflect.DeepEqual(messages[1:], want) {
		t.Errorf("the messages are %v", messages[1:])
	}
}

func TestOnlyAnAgentThatAsksIsHeldToTheShortlist(t *testing.T) {
	for claim, shortlist := range map[string][]string{`{"queue": "mine"}`: nil, `{"queue": "mine", "shortlist": true}`: {"zebra"}} {
		g := start(t)
		g.add(func(c *vakrav1.Claim) { c.GetAgent().GetRemote().TopKTools = new(int32(1)) })
		var reply struct {
			Episode struct {
				URL       string
				Tools     []any
				Shortlist []string
			}
		}
		if err := json.Unmarshal([]byte(g.want("/v1/claim", claim, http.StatusOK)), &reply); err != nil {
			t.Fatal(err)
		}
		ep := reply.Episode
		_, listed := g.post(ep.URL+mcpPath, `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
		if len(ep.Tools) != 2 || len(ep.Shortlist) != 1 || !strings.Contains(listed, "zebra") || strings.Contains(listed, "apple") != (shortlist == nil) {
			t.Errorf("%s gives %+v, and over MCP %s", claim, ep, listed)
		}
		g.want(ep.URL+"/answer", `{"answer": "Ada", "log": "`+strings.Repeat("é", maxLog)+ep.URL+` end."}`, http.StatusOK)
		ending := g.wantEnding(vakrav1.Status_STATUS_ANSWERED)
		if !slices.Equal(ending.GetShortlist(), shortlist) {
			t.Errorf("%s records %v", claim, ending.GetShortlist())
		}
		if log := ending.GetLog(); len(log) > maxLog || !strings.HasSuffix(log, " end.") || strings.Contains(log, ep.URL) {
			t.Errorf("the log has %d bytes, and ends in %q", len(log), log[len(log)-100:])
		}
	}
}
