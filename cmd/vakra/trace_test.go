package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestSeparateProcessesGiveEachEpisodeOneTrace(t *testing.T) {
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	r := startReceiver(u, "grpc")
	c := startStanding(u, "executor")
	// The first gateway comes to own the model, and the second then forwards to it.
	u.run(0, "run", "--cluster", c.address, "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--model", "openai/careful", "--out", "first")
	c.start("gateway-2").await("joined the cluster")
	u.run(0, ten("--cluster", c.address, "--agent", "gold,lexical", "--judge", "openai/judge", "--epochs", "2", "--concurrency", "1")...)
	for name := range c.roles {
		c.stop(name)
	}

	episodes, traces := map[string]episode{}, r.traces(t)
	for _, e := range u.episodes("out") {
		episodes[fmt.Sprint(e.Agent, e.Task, e.Epoch)] = e
	}
	if len(episodes) != 60 || len(traces) != 61 {
		t.Fatalf("%d traces for 1 + %d episodes", len(traces), len(episodes))
	}
	chats := 0
	for _, trace := range traces {
		root := trace.under("", "invoke_agent")[0]
		judged := trace.under(root.id, "evaluate")
		if len(judged) != 1 {
			t.Fatalf("%d evaluations in %+v", len(judged), trace)
		}
		own := trace.under(root.id, "chat")
		chats += len(own) + len(trace.under(judged[0].id, "chat"))
		e, second := episodes[root.attributes["gen_ai.agent.name"]+root.attributes["vakra.task"]+root.attributes["vakra.epoch"]]
		if !second || root.attributes["vakra.run"] == "first" {
			continue
		}
		root.want(t, "gen_ai.operation.name=invoke_agent", "openinference.span.kind=AGENT", "vakra.status="+e.Status, "vakra.domain=ferry_line")
		if want := []string{"gen_ai.evaluation.result score=" + figure(e.Score), "gen_ai.evaluation.result strict=" + figure(e.Strict)}; !slices.Equal(judged[0].events, want) {
			t.Errorf("events = %q; want %q", judged[0].events, want)
		}
		calls := trace.under(root.id, "execute_tool")
		if len(calls) != len(e.Calls) || (e.Agent == "openai/careful") != (len(own) == len(calls)+1) {
			t.Fatalf("%s made %d calls, and has %d tool and %d chat spans", e.Agent, len(e.Calls), len(calls), len(own))
		}
		for i, call := range calls {
			if call.want(t, "gen_ai.tool.name="+e.Calls[i].Name, "openinference.span.kind=TOOL"); call.service != "vakra-executor" {
				t.Errorf("a tool's span came from %q", call.service)
			}
		}
		for _, chat := range own {
			chat.want(t, "gen_ai.operation.name=chat", "gen_ai.provider.name=openai", "gen_ai.request.model=careful",
				"gen_ai.usage.input_tokens=100", "gen_ai.usage.output_tokens=10", "openinference.span.kind=LLM")
		}
		if text := fmt.Sprint(trace); strings.Contains(text, e.Query) || strings.Contains(text, testKey) || strings.Contains(text, "messages") {
			t.Fatalf("content was sent unasked: %s", text)
		}
	}
	if paid := len(slices.DeleteFunc(server.Take(), (*fakemodel.Request).IsProbe)); chats != paid {
		t.Errorf("%d chat spans for %d model calls", chats, paid)
	}
}

func TestARemoteAgentsTraceHasContentOnRequest(t *testing.T) {
	u, _ := withModels(t, func(*fakemodel.Request) fakemodel.Response { return fakemodel.Say("Ada") })
	r := startReceiver(u, "http/protobuf")
	u.env = append(u.env, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true")
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1")
	playRemotely(t, address, func(ctx context.Context, ep *client.Episode) (string, error) {
		if _, err := ep.Call(ctx, "made_up", `{"id": 7}`); err != nil {
			return "", err
		}
		reply, err := ep.Complete(ctx, "openai/careful", []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: "Who?"}}, nil, nil)
		return reply.GetMessage().GetContent(), err
	})
	run.wait(0)
	traces := r.traces(t)
	if len(traces) != 1 {
		t.Fatalf("traces = %+v; want one", traces)
	}
	for _, trace := range traces {
		root := trace.under("", "invoke_agent")[0]
		root.want(t, "input.value="+u.episodes("out")[0].Query, "output.value=Ada")
		trace.under(root.id, "execute_tool")[0].want(t, "gen_ai.tool.name=made_up", `gen_ai.tool.call.arguments={"id": 7}`, "error.type=unknown_tool")
		trace.under(root.id, "chat")[0].want(t,
			`gen_ai.input.messages=[{"parts":[{"content":"Who?","type":"text"}],"role":"user"}]`,
			`gen_ai.output.messages=[{"finish_reason":"stop","parts":[{"content":"Ada","type":"text"}],"role":"assistant"}]`)
	}
}

func TestALaterAttemptJoinsItsEpisodesTrace(t *testing.T) {
	o := newOracle(t, source.Location{})
	var paid atomic.Bool
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if len(req.Observations()) > 0 && !paid.Load() {
			return fakemodel.Fail(http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota.")
		}
		return o.respond(req)
	})
	r := startReceiver(u, "http/protobuf")
	args := []string{"run", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--model", "openai/careful", "--out", "out"}
	u.run(exitHoles, args...)
	paid.Store(true)
	u.run(0, args...)
	traces := r.traces(t)
	if len(traces) != 1 {
		t.Fatalf("traces = %+v; want one", traces)
	}
	for _, trace := range traces {
		attempts := trace.under("", "invoke_agent")
		if len(attempts) != 2 || attempts[0].status != "unavailable" || len(trace.under(attempts[1].id, "evaluate")) != 1 {
			t.Fatalf("trace = %+v; want a failed attempt, then a judged one", trace)
		}
		trace.under(attempts[1].id, "chat")[0].want(t, "vakra.replayed=true", "gen_ai.usage.input_tokens=")
	}
}

func TestTracesThatCannotBeSentCostARunNothing(t *testing.T) {
	u := newUser(t, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+closedPort(t), "OTEL_EXPORTER_OTLP_HEADERS=Bearer "+testKey)
	wantNowhere(u, []string{testKey}, u.run(0, "run", "--agent", "gold", "--domain", "ferry_line", "--limit", "1", "--out", "out"))
	wantTally(t, u.episodes("out"), map[string]int{"gold answered 1": 4})
}
