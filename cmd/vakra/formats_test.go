package main

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func TestEveryRouteIsChargedReplayedAndKept(t *testing.T) {
	u, server := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Ada") })
	writeFile(t, u.path("sweep.yaml"), "endpoints: {openai: {price: {input: 50, output: 500}}}")
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1", "--config", "sweep.yaml", "--agent-model", "openai/own", "--budget", "1")
	want := func(url, body, part string) {
		t.Helper()
		response, err := http.Post(url, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if got, _ := io.ReadAll(response.Body); !strings.Contains(string(got), part) {
			t.Fatalf("POST %s = %s; want %s in it", url, got, part)
		}
	}
	for _, paid := range []int{3, 0} { // the second attempt repeats the first
		ep := claimRemotely(t, address)
		server.Take()
		want(ep.GetOpenaiUrl()+"/responses", `{"model": "gpt", "input": "Who?"}`, "Ada")
		for _, stop := range []string{"X", "Y"} {
			want(ep.GetAnthropicUrl()+"/v1/messages", `{"model": "claude", "stop_sequences": ["`+stop+`"], "messages": [{"role": "user", "content": "Who?"}]}`, "Ada")
		}
		sent := server.Take()
		if len(sent) != paid {
			t.Fatalf("the model got %d calls; want %d", len(sent), paid)
		}
		if paid > 0 {
			if sent[2].Model != "own" || !strings.Contains(string(sent[2].Body), `"stop":["Y"]`) {
				t.Errorf("the model got %s", sent[2].Body)
			}
			ep.Close()
			continue
		}
		want(ep.GetOpenaiUrl()+"/embeddings", `{"model": "small", "input": "Who?"}`, `"embedding":[`)
		want(ep.GetUrl()+"/answer", `{"answer": "Ada"}`, "STATUS_ANSWERED")
	}
	run.wait(0)
	got := readLines[struct {
		Messages []any
		Usage    struct {
			Agent struct {
				Calls int     `json:"model_calls"`
				Cost  float64 `json:"cost_usd"`
			}
		}
	}](t, u.path("out", "episodes.jsonl"))
	if len(got) != 1 || len(got[0].Messages) != 2 || got[0].Usage.Agent.Calls != 4 || got[0].Usage.Agent.Cost <= 0.031 {
		t.Errorf("episodes = %+v; want three replies at a cent each, and an embedding", got)
	}
}
