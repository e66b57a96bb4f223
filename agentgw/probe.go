package agentgw

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/calls"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/score"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Probe is made at the model's owner, since it also lifts a pause there.
func (s service) Probe(ctx context.Context, req *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error) {
	name, sampling, use := req.GetAgent().GetModel(), req.GetAgent().GetSampling(), endpoints.Chat
	switch subject := req.GetSubject().(type) {
	case *vakrav1.ProbeRequest_Embedder:
		name, use = subject.Embedder, endpoints.Embedding
	case *vakrav1.ProbeRequest_Judge:
		if score.IsRules(subject.Judge.GetName()) {
			return &vakrav1.ProbeResponse{}, checkRules(subject.Judge)
		}
		if err := score.CheckPrompts(subject.Judge); err != nil {
			return nil, wireError(codes.FailedPrecondition, err)
		}
		name, sampling = judgeModel(subject.Judge)
	}
	reply, err := calls.AtOwner(ctx, s.router, name, use, req.GetForwarded(),
		func() (*vakrav1.ProbeResponse, error) { return s.probeHere(ctx, req, name, sampling) },
		func(owner vakrav1.GatewayServiceClient) (*vakrav1.ProbeResponse, error) {
			forward := proto.CloneOf(req)
			forward.Forwarded = true
			return owner.Probe(ctx, forward)
		})
	if _, coded := status.FromError(err); !coded {
		return nil, wireError(codes.FailedPrecondition, err)
	}
	if embedder := req.GetAgent().GetToolEmbedder(); err == nil && embedder != "" && !req.GetForwarded() {
		var second *vakrav1.ProbeResponse
		second, err = s.Probe(ctx, &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Embedder{Embedder: embedder}, NeedsPrice: req.GetNeedsPrice()})
		reply.NotReady = strings.Trim(reply.GetNotReady()+"; "+second.GetNotReady(), "; ")
		reply.CostNanos += second.GetCostNanos()
	}
	return reply, err
}

func (s service) probeHere(ctx context.Context, req *vakrav1.ProbeRequest, name string, sampling *vakrav1.Sampling) (*vakrav1.ProbeResponse, error) {
	if req.GetNeedsPrice() {
		if err := s.router.CheckPrice(name); err != nil {
			return nil, err
		}
	}
	spent := &tab{most: req.GetMostNanos()}
	if req.GetEmbedder() != "" {
		notReady, err := s.embeddings.Probe(ctx, name, spent)
		return &vakrav1.ProbeResponse{NotReady: notReady, CostNanos: spent.Load()}, err
	}
	endpoint, err := s.router.Broker.Endpoint(name)
	if err != nil {
		return nil, err
	}
	trial := broker.Trial{Sampling: sampling, Meter: spent, Timeout: req.GetAgent().GetTimeout().AsDuration()}
	if spec := req.GetAgent(); spec != nil {
		trial.Prompt = largest(req.GetSamples(), topK(s.router.Catalog, spec), len(spec.GetSystemPrompt()))
	}
	found, err := endpoint.Probe(ctx, trial)
	return &vakrav1.ProbeResponse{NotReady: found.NotReady, TemperatureRefused: found.TemperatureRefused, CostNanos: spent.Load()}, err
}

// largest returns the sample that makes the longest prompt for an agent, or nil.
func largest(samples []*vakrav1.PromptSample, topK, systemBytes int) (most *vakrav1.PromptSample) {
	size := func(s *vakrav1.PromptSample) int64 { return int64(proto.Size(s)) + s.GetTextBytes() }
	for _, sample := range samples {
		if offered := (&vakrav1.PromptSample{Tools: agent.Typical(sample.GetTools(), topK), TextBytes: sample.GetTextBytes() + int64(systemBytes)}); size(offered) > size(most) {
			most = offered
		}
	}
	return most
}

// tab is a [model.Meter] for a run that does not exist yet. The coordinator charges the sum.
type tab struct {
	atomic.Int64
	most int64 // zero is no limit
}

func (*tab) Limited() bool { return false }

func (t *tab) Reserve(_ context.Context, likely int64) (string, error) {
	if t.most > 0 && likely > 0 && t.Load()+likely > t.most {
		return "", errors.New("the probe has spent its share of the budget")
	}
	return "", nil
}

func (t *tab) Charge(_ string, cost int64) { t.Add(cost) }
