package remote

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAnEpisodeOverPlainHTTP(t *testing.T) {
	g := start(t)
	g.add()
	url := g.claimURL(`{"queue": "mine"}`)
	g.want(url+"/call", `{"name": "zebra", "arguments": {"x":2.0}}`, http.StatusOK, `1 zebra {\"x\":2.0}`, `"ok":true`)
	g.want(url+"/call", `{"name": "apple", "arguments": "{}"}`, http.StatusOK, `2 apple {}`, `"ok":false`)
	g.want(url+"/heartbeat", "", http.StatusOK, `"seconds_left":3`)
	for range 2 {
		g.want(url+"/answer", `{"answer": [1, 2]}`, http.StatusOK, "STATUS_ANSWERED")
	}
	if got := g.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetAnswer(); got != "[1, 2]" {
		t.Errorf("answer = %q", got)
	}
	g.want(url+"/heartbeat", "", http.StatusGone, "episode_ended")
	g.claims <- nil
	g.want("/v1/claim", `{"queue": "mine"}`, http.StatusOK, `"episode":null`, `"finished":false`)
	close(g.claims)
	g.want("/v1/claim", `{"queue": "mine"}`, http.StatusOK, `"finished":true`)
}

func TestARepairsStepsComeWithTheEpisodeAndAreItsFirstCalls(t *testing.T) {
	g := start(t)
	g.given = []*vakrav1.GivenStep{{Name: "zebra", Arguments: "{}", Response: "stripes", Ok: true}}
	ep := g.claim()
	defer ep.Close()
	if given := ep.GetGiven(); len(given) != 1 || given[0].GetResponse() != "stripes" {
		t.Errorf("the agent is given %v", given)
	}
	seen, err := ep.Call(t.Context(), "zebra", "{}")
	if err != nil {
		t.Fatal(err)
	}
	own := &vakrav1.Message{Role: vakrav1.Role_ROLE_TOOL, ToolCallId: "1", Content: seen.GetResponse()}
	if _, err := ep.Complete(t.Context(), "openai/m", []*vakrav1.Message{own}, nil, nil); err != nil {
		t.Fatal(err)
	}
	if _, err := ep.Answer(t.Context(), "Ada"); err != nil {
		t.Fatal(err)
	}
	if got := g.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetTranscript()[0]; got.GetResponseOfCall() != 1 {
		t.Errorf("its own call is stored as %v; want it to be the second", got)
	}
}

func TestALapsedLeaseGivesTheEpisodeBack(t *testing.T) {
	g := start(t)
	g.add()
	url := g.claimURL(`{"queue": "mine", "lease_seconds": 0.05}`)
	if got := <-g.outcomes; got.err == nil || !strings.Contains(got.err.Error(), "lease of 50ms") {
		t.Errorf("outcome = %v", got)
	}
	if url != "" { // on a slow machine the lease lapses before the claim is answered
		g.want(url+"/answer", `{"answer": "late"}`, http.StatusGone, "episode_given_back")
	}
}

func TestURLsFollowTheRequest(t *testing.T) {
	g := start(t)
	g.add()
	_, reply := g.post("/v1/claim", `{"queue": "mine"}`, "Host", "eval.example:8443", "X-Forwarded-Proto", "https")
	if strings.Count(reply, `"https://eval.example:8443/v1/episodes/`) != 4 {
		t.Errorf("claim = %s", reply)
	}
}

func TestBadRequestsLeaveTheEpisodeOpen(t *testing.T) {
	g := start(t)
	ep := g.claim()
	chat := ep.OpenaiUrl + "/chat/completions"
	const hello = `"model": "openai/m", "messages": [{"role": "user", "content": "Hi"}]`
	for name, tc := range map[string]struct {
		url, body string
		code      int
		says      string
		headers   []string
	}{
		"a claim needs a queue":        {"/v1/claim", `{}`, 400, "remote:NAME", nil},
		"a lease is bounded":           {"/v1/claim", `{"queue": "q", "lease_seconds": 1e99}`, 400, "at most 3600", nil},
		"a web page cannot claim":      {"/v1/claim", `{"queue": "q"}`, 403, "cross_origin", []string{"Origin", "http://" + g.address}},
		"a web page cannot use MCP":    {ep.McpUrl, `{}`, 403, "cross_origin", []string{"Sec-Fetch-Site", "cross-site"}},
		"an unknown path names others": {"/claim", `{}`, 404, "/v1/claim", nil},
		"an unknown token opens none":  {"/v1/episodes/x/mcp", `{}`, 404, "unknown_episode", nil},
		"a misspelt field is named":    {ep.Url + "/answer", `{"anwser": "x"}`, 400, "anwser", nil},
		"an answer is needed":          {ep.Url + "/answer", `{}`, 400, "give", nil},
		"text must be UTF-8":           {ep.Url + "/answer", "{\"answer\": [\"\xff\"]}", 400, "UTF-8", nil},
		"a body is bounded":            {ep.Url + "/call", strings.Repeat(" ", maxRequestBytes+1), 413, "16 MiB", nil},
		"a chat needs messages":        {chat, `{"model": "openai/m"}`, 400, "messages", nil},
		"a wrong type is named":        {chat, `{` + hello + `, "seed": "x"}`, 400, "seed", nil},
		"there is one choice":          {chat, `{` + hello + `, "n": 2}`, 400, "must be 1", nil},
		"a call cannot be redirected":  {chat, `{` + hello + `, "api_base": "elsewhere"}`, 400, "api_base", nil},
		"a schema is an object":        {chat, `{` + hello + `, "tools": [{"type": "function", "function": {"name": "f", "parameters": 1}}]}`, 400, "tools[0]", nil},
		"only text is brokered":        {chat, `{"model": "m", "messages": [{"role": "user", "content": [{"type": "image_url"}]}]}`, 400, "messages[0]", nil},
	} {
		t.Run(name, func(t *testing.T) {
			if code, reply := g.post(tc.url, tc.body, tc.headers...); code != tc.code || !strings.Contains(reply, tc.says) {
				t.Errorf("reply = %d %s; want %d and %q", code, reply, tc.code, tc.says)
			}
		})
	}
	g.want(ep.Url+"/heartbeat", "", http.StatusOK)
}

func TestMCPKeepsTheEpisodeAcrossConnections(t *testing.T) {
	ep := start(t).claim()
	for i, name := range []string{"zebra", "unknown"} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: ep.McpUrl}, nil)
		if err != nil {
			t.Fatal(err)
		}
		list, err := session.ListTools(t.Context(), nil)
		if err != nil || len(list.Tools) != 2 || list.Tools[0].Name != "zebra" {
			t.Fatalf("ListTools = %v, %v; want the task's, in order", list, err)
		}
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(`{"x":2.0}`)})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := result.Content[0].(*mcp.TextContent).Text, fmt.Sprintf(`%d %s {"x":2.0}`, i+1, name); got != want || result.IsError != (i == 1) {
			t.Errorf("CallTool = %q, complaint %v; want %q", got, result.IsError, want)
		}
		session.Close()
	}
}

func TestAnMCPResultSaysThatItIsComplete(t *testing.T) {
	g := start(t)
	_, reply := g.post(g.claim().McpUrl, callZebra, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	if !strings.Contains(reply, `"resultType":"complete"`) {
		t.Errorf("reply = %s", reply)
	}
}
