package main

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These tests put a model that knows every answer behind servers that behave as real ones do.

func TestAServerThatQueuesCostsNoEpisode(t *testing.T) {
	o, slot := newOracle(t, source.Location{}), make(chan struct{}, 1)
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		slot <- struct{}{}
		defer func() { <-slot }()
		time.Sleep(150 * time.Millisecond)
		return o.respond(req)
	})
	u.run(0, "run", "--capability", "2", "--limit", "8", "--model", "openai/careful", "--timeout", "3s", "--out", "out")
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 32})
}

func TestAServerThatCutsPromptsIsNeverScored(t *testing.T) {
	o := newOracle(t, source.Location{})
	var window, opened atomic.Int64
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.IsProbe() && opened.Load() > 0 || req.Tokens() <= int(window.Load()) {
			return fakemodel.Counted(o.respond(req), req.Tokens(), 10)
		}
		return fakemodel.Counted(fakemodel.Say("How can I help?"), int(window.Load()), 5)
	})
	window.Store(2048)
	mustContain(t, &u.run(exitFailed, ten()...).stderr, "to 2048", "OLLAMA_CONTEXT_LENGTH")
	if asked := questions(server.Take()); len(asked) > 0 {
		t.Errorf("the probe asked %v", asked)
	}

	opened.Store(1) // as if the server were started anew after the probe
	mustContain(t, &u.run(exitHoles, ten()...).stdout, "cut a prompt")
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful infra_error -": 10})

	window.Store(1 << 20)
	u.run(0, ten()...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
}

func TestACutReplyGetsRoomOrIsAnOutputLimit(t *testing.T) {
	o := newOracle(t, source.Location{})
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.MaxTokens == nil || *req.MaxTokens < 8192 {
			return fakemodel.Cut("Let me think", 100, 2048)
		}
		return o.respond(req)
	})
	u.run(0, ten()...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
	mustContain(t, &u.run(0, ten("--max-tokens", "2048", "--out", "short")...).stdout, "output_limit", "--max-tokens")
	wantTally(t, u.episodes("short"), map[string]int{"openai/careful output_limit 0": 10})
}

func TestOnlyOurOwnTemperatureIsLeftUnsent(t *testing.T) {
	o := newOracle(t, source.Location{})
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Temperature != nil {
			return fakemodel.Fail(400, "unsupported_value", "'temperature' does not support 0 with this model.")
		}
		return o.respond(req)
	})
	for _, more := range [][]string{nil, {"--epochs", "2"}} {
		mustContain(t, &u.run(0, ten(append(more, "--judge", "openai/judge")...)...).stdout, "Judge: openai/judge")
	}
	u.run(0, "runs", "rejudge", "out", "--judge-votes", "3")
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 20})
	manifest := u.exported("out").Manifest
	refused := &vakrav1.Sampling{DefaultTemperature: true}
	if agent, judge := manifest.Settings.Agents[0], manifest.Judge; !proto.Equal(agent.GetReact().GetSampling(), refused) ||
		!proto.Equal(judge.Sampling.Sampling, refused) || judge.Name != "openai/judge (best of 3)" {
		t.Errorf("the manifest has %+v and %+v; want both without a temperature, and why", agent, judge)
	}

	mustContain(t, &u.run(exitFailed, ten("--temperature", "0", "--out", "typed")...).stderr, "--temperature none")
	for _, file := range []string{"temperature: 0", "defaults: {temperature: 0}", "judge: {model: openai/judge, sampling: {temperature: 0}}"} {
		writeFile(t, u.path("sweep.yaml"), file)
		mustContain(t, &u.run(exitFailed, ten("--config", "sweep.yaml", "--out", "written")...).stderr, "temperature")
	}
}

func TestABudgetCountsAllThatIsBilled(t *testing.T) {
	o := newOracle(t, source.Location{})
	const dear = "endpoints:\n  openai:\n    price: {input: 10, output: 0}\n"
	for name, tc := range map[string]struct {
		respond func(*fakemodel.Request) (fakemodel.Response, int)
		says    string
	}{
		"replies with no counts": {func(req *fakemodel.Request) (fakemodel.Response, int) {
			reply := o.respond(req)
			reply.Body = strings.Replace(reply.Body, `"usage"`, `"unread"`, 1)
			return reply, req.Tokens()
		}, "an estimate"},
		"replies that cannot be used": {func(req *fakemodel.Request) (fakemodel.Response, int) {
			reply := fakemodel.Counted(o.respond(req), req.Tokens(), 1)
			if !req.IsProbe() {
				reply.Body = strings.Replace(reply.Body, `"stop"`, `"error"`, 1)
			}
			return reply, req.Tokens()
		}, "budget"},
		"replies far dearer than their size": {func(req *fakemodel.Request) (fakemodel.Response, int) {
			return fakemodel.Counted(o.respond(req), 15001, 1), 15001
		}, "budget"},
	} {
		t.Run(name, func(t *testing.T) {
			var tokens atomic.Int64
			u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
				reply, billed := tc.respond(req)
				tokens.Add(int64(billed))
				return reply
			})
			writeFile(t, u.path("sweep.yaml"), dear)
			p := u.run(exitHoles, "run", "--config", "sweep.yaml", "--capability", "2", "--model", "openai/careful", "--budget", "1", "--out", "out")
			mustContain(t, &p.stdout, tc.says)
			if billed := float64(tokens.Load()) * 10 / 1e6; billed < 0.9 || billed > 1.3 {
				t.Errorf("a budget of $1 was billed $%.2f", billed)
			}
		})
	}
}

func TestABudgetCountsEmbeddings(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	server.OnEmbed(func(req *fakemodel.EmbedRequest) fakemodel.Response {
		reply := fakemodel.Embeddings(req)
		reply.Body = `{"usage": {"prompt_tokens": 100},` + reply.Body[1:]
		return reply
	})
	writeFile(t, u.path("sweep.yaml"), "endpoints:\n  openai:\n    price: {input: 0, output: 0}\n    models: {e: {price: {input: 100}}}\n")
	u.run(0, ten("--config", "sweep.yaml", "--capability", "4", "--top-k-tools", "20", "--tool-embedder", "openai/e", "--embedder", "openai/e")...)
	if got, want := *u.exported("out").Spent, float64(len(server.TakeEmbeds()))/100; got != want || want < 0.03 {
		t.Errorf("the run has spent $%v; want the $%v of its embeddings", got, want)
	}
}

func TestAKeyCommandOutlastsItsTokens(t *testing.T) {
	o := newOracle(t, source.Location{})
	var u *user
	var calls atomic.Int32
	u, _ = withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if calls.Add(1) == 10 {
			writeFile(t, u.path("token"), "second-secret-token")
		}
		if token, _ := os.ReadFile(u.path("token")); req.Header.Get("Authorization") != "Bearer "+string(token) {
			return fakemodel.Fail(401, "", "expired")
		}
		return o.respond(req)
	})
	writeFile(t, u.path("token"), "first-secret-token")
	writeFile(t, u.path("sweep.yaml"), "concurrency: 1\nendpoints: {openai: {key_command: cat token}}")
	u.run(0, ten("--config", "sweep.yaml")...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
}

func TestAControlTokenInAToolsNameCostsNoEpisode(t *testing.T) {
	o := newOracle(t, source.Location{})
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		reply := o.respond(req)
		reply.Body = strings.Replace(reply.Body, `", "arguments"`, `<|channel|>commentary", "arguments"`, 1)
		return reply
	})
	u.run(0, ten()...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
	writeFile(t, u.path("sweep.yaml"), "defaults: {repair_tool_names: false}")
	u.run(0, ten("--config", "sweep.yaml", "--out", "kept")...)
	wantTally(t, u.episodes("kept"), map[string]int{"openai/careful answered 0": 10})
}
