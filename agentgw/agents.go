package agentgw

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// agent is the one place that knows the kinds of agent that run in a gateway.
func (g *Gateway) agent(claim *vakrav1.Claim) agent.Agent {
	switch kind := claim.GetAgent().GetKind().(type) {
	case *vakrav1.AgentSpec_Gold, *vakrav1.AgentSpec_Predictions:
		return agent.Scripted{}
	case *vakrav1.AgentSpec_Lexical:
		return agent.Lexical{}
	case *vakrav1.AgentSpec_React:
		react := g.react(claim, kind.React)
		switch kind.React.GetDesign() {
		case vakrav1.Design_DESIGN_UNSPECIFIED:
			return react
		case vakrav1.Design_DESIGN_FACTS:
			return agent.Facts(react)
		case vakrav1.Design_DESIGN_PLANNER:
			return agent.Planner(react)
		}
	}
	return unknownAgent{}
}

func (g *Gateway) react(claim *vakrav1.Claim, spec *vakrav1.ReactAgent) agent.React {
	react := agent.React{
		Model: g.router.Model(claim, spec.GetModel()), Spec: spec, Sampling: proto.CloneOf(spec.GetSampling()),
		Timeout: spec.GetTimeout().AsDuration(), TopK: topK(g.router.Catalog, spec), EmbedTools: g.toolEmbedder(claim, spec),
	}
	if react.Sampling != nil && react.Sampling.Seed != nil {
		*react.Sampling.Seed += int64(claim.GetKey().GetEpoch() - 1) // or every epoch would be the first again
	}
	return react
}

// shortlisted is an agent whose model is offered a shortlist: the built-in loop, or a remote one.
type shortlisted interface {
	GetModel() string
	GetTopKTools() int32
	GetToolEmbedder() string
}

// toolEmbedder is nil for BM25.
func (g *Gateway) toolEmbedder(claim *vakrav1.Claim, spec shortlisted) agent.Embed {
	if spec.GetToolEmbedder() == "" {
		return nil
	}
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		vectors, _, err := g.embed(ctx, &vakrav1.EmbedRequest{Model: spec.GetToolEmbedder(), Texts: texts, Account: claim.GetAccount()})
		return vectors, err
	}
}

// topK is the most tools that an agent is offered, or zero for all.
func topK(catalog *endpoints.Catalog, spec shortlisted) int {
	k := int(spec.GetTopKTools())
	// A model that is unknown here is refused when it is called.
	if limits, _, _ := catalog.Terms(spec.GetModel()); limits.Tools > 0 && (k == 0 || limits.Tools < k) {
		return limits.Tools
	}
	return k
}

func (g *Gateway) embed(ctx context.Context, req *vakrav1.EmbedRequest) (_ [][]float32, costNanos int64, _ error) {
	reply, err := g.service.Embed(ctx, req)
	if err != nil {
		fault := &model.Error{Kind: model.Passing, Message: rpc.Reason(err)}
		if status.Code(err) == codes.FailedPrecondition {
			fault.Kind = model.Unavailable
		}
		return nil, 0, fault
	}
	vectors := make([][]float32, len(reply.GetVectors()))
	for i, vector := range reply.GetVectors() {
		vectors[i] = vector.GetValues()
	}
	return vectors, reply.GetCostNanos(), nil
}

// unknownAgent stands in for a kind that a newer release added.
type unknownAgent struct{}

func (unknownAgent) Play(context.Context, *agent.Episode) (*vakrav1.Ending, error) {
	return nil, &model.Error{Kind: model.Misconfigured, Message: "this gateway does not know that kind of agent; upgrade it"}
}
