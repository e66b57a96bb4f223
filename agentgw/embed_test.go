package agentgw

import (
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// embeddingOn has a chat model that works, and an embedder that does if refusal is 0.
func embeddingOn(t *testing.T, refusal int) (*Gateway, *fakemodel.Server) {
	server := fakemodel.Start(t, always(fakemodel.Say("OK")))
	if refusal != 0 {
		server.OnEmbed(func(*fakemodel.EmbedRequest) fakemodel.Response { return fakemodel.Response{Status: refusal} })
	}
	g, _ := start(t, startEtcd(t), server, "")
	return g, server
}

func shortlisting() *vakrav1.ReactAgent {
	return &vakrav1.ReactAgent{Model: "openai/m", ToolEmbedder: "openai/e", TopKTools: 2, Timeout: durationpb.New(time.Hour)}
}

func TestEmbeddersAreProbedAloneAndWithTheirAgent(t *testing.T) {
	for refusal, want := range map[int]codes.Code{0: codes.OK, 503: codes.OK, 400: codes.FailedPrecondition, 404: codes.FailedPrecondition} {
		g, _ := embeddingOn(t, refusal)
		for _, req := range []*vakrav1.ProbeRequest{
			{Subject: &vakrav1.ProbeRequest_Embedder{Embedder: "openai/e"}}, {Subject: &vakrav1.ProbeRequest_Agent{Agent: shortlisting()}},
		} {
			if got, err := g.service.Probe(t.Context(), req); status.Code(err) != want || (got.GetNotReady() != "") != (refusal == 503) {
				t.Errorf("on %d, Probe(%v) = %v, %v; want %v", refusal, req, got, err, want)
			}
		}
	}
}

func TestEmbed(t *testing.T) {
	for refusal, want := range map[int]codes.Code{0: codes.OK, 400: codes.Aborted, 401: codes.FailedPrecondition} {
		g, _ := embeddingOn(t, refusal)
		got, err := g.service.Embed(t.Context(), &vakrav1.EmbedRequest{Model: "openai/e", Texts: []string{"owl", "wren"}})
		if status.Code(err) != want || err == nil && !slices.Equal(got.GetVectors()[1].GetValues(), fakemodel.Vector("wren")) {
			t.Errorf("on %d, Embed = %v, %v; want %v", refusal, got, err, want)
		}
	}
}

func playShortlisted(t *testing.T, g *Gateway) (*vakrav1.Ending, error) {
	claim := &vakrav1.Claim{Agent: &vakrav1.AgentSpec{Kind: &vakrav1.AgentSpec_React{React: shortlisting()}}}
	return g.agent(claim).Play(t.Context(), &agent.Episode{Briefing: &vakrav1.Briefing{Query: "which"}, Tools: agent.NewTools("", []*vakrav1.Tool{
		{Name: "a", Description: "owls"}, {Name: "b", Description: "which"}, {Name: "docs", Description: "wrens", Retriever: true},
	})})
}

// BM25 would choose a, since "which" is too common a word for it.
func TestToolEmbedderChoosesTheShortlist(t *testing.T) {
	g, server := embeddingOn(t, 0)
	for range 2 {
		if ending, err := playShortlisted(t, g); err != nil || !slices.Equal(ending.GetShortlist(), []string{"b", "docs"}) {
			t.Errorf("the shortlist is %q, %v; want b and docs", ending.GetShortlist(), err)
		}
	}
	if got, want := server.TakeEmbedded(), []string{"a: owls", "b: which", "docs: wrens", "which"}; !slices.Equal(got, want) {
		t.Errorf("embedded %q; want %q", got, want)
	}
}

// A 413 from the agent's own model would be its context_overflow.
func TestToolEmbeddersFailureIsAFault(t *testing.T) {
	for refusal, halts := range map[int]bool{413: false, 401: true} {
		g, server := embeddingOn(t, refusal)
		if ending, err := playShortlisted(t, g); err == nil || broker.Halts(err) != halts || len(server.Take()) != 0 {
			t.Errorf("on %d, Play = %v, %v; want a fault before any chat, halting %v", refusal, ending, err, halts)
		}
	}
}
