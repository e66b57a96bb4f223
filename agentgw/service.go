package agentgw

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/calls"
	"github.com/vakra-cluster/vakra/agentgw/embedding"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// service is what the other roles, and other gateways, call.
type service struct {
	vakrav1.UnimplementedGatewayServiceServer
	router     *calls.Router
	embeddings *embedding.Cache
	// These count what a drain waits for.
	judging, calling *await.Busy
}

func (s service) Complete(ctx context.Context, req *vakrav1.CompleteRequest) (*vakrav1.CompleteResponse, error) {
	defer s.calling.Begin()()
	reply, err := s.router.Complete(ctx, req, true)
	return reply, s.callError(err)
}

func (s service) Embed(ctx context.Context, req *vakrav1.EmbedRequest) (*vakrav1.EmbedResponse, error) {
	defer s.calling.Begin()()
	reply, err := calls.AtOwner(ctx, s.router, req.GetModel(), endpoints.Embedding, req.GetForwarded(),
		func() (*vakrav1.EmbedResponse, error) {
			var cost atomic.Int64
			meter := s.router.Meter(req.GetModel(), req.GetAccount(), nil)
			if meter != nil {
				meter = tally{meter, &cost}
			}
			vectors, err := s.embeddings.Embed(ctx, req.GetModel(), meter, req.GetTexts())
			reply := &vakrav1.EmbedResponse{CostNanos: cost.Load()}
			for _, values := range vectors {
				reply.Vectors = append(reply.Vectors, &vakrav1.Vector{Values: values})
			}
			return reply, err
		},
		func(owner vakrav1.GatewayServiceClient) (*vakrav1.EmbedResponse, error) {
			return owner.Embed(ctx, &vakrav1.EmbedRequest{Model: req.GetModel(), Texts: req.GetTexts(), Account: req.GetAccount(), Forwarded: true})
		})
	return reply, s.callError(err)
}

// tally adds up what a meter is charged.
type tally struct {
	model.Meter
	nanos *atomic.Int64
}

func (t tally) Charge(ticket string, cost int64) {
	t.nanos.Add(cost)
	t.Meter.Charge(ticket, cost)
}

// rulingBytes bounds the results that a process judges by the rules at once, since that takes
// some twenty times their size in memory. A larger one is judged alone.
const rulingBytes = 32 << 20

var ruling = semaphore.NewWeighted(rulingBytes)

func (s service) Judge(ctx context.Context, req *vakrav1.JudgeRequest) (*vakrav1.JudgeResponse, error) {
	defer s.judging.Begin()()
	p := &panel{router: s.router, spec: req.GetJudge(), account: req.GetAccount(), episode: req.GetResult().GetKey()}
	if score.IsRules(req.GetJudge().GetName()) {
		if err := checkRules(req.GetJudge()); err != nil {
			return nil, err
		}
		size := int64(min(proto.Size(req.GetResult()), rulingBytes))
		if err := ruling.Acquire(ctx, size); err != nil {
			return nil, s.callError(err)
		}
		defer ruling.Release(size)
	}
	ctx, end := telemetry.TraceJudging(ctx, req)
	verdict, err := score.Verdict(ctx, p.judge(), req.GetResult())
	if end(verdict, err); err != nil {
		return nil, s.callError(err)
	}
	verdict.Usage = &p.usage
	return &vakrav1.JudgeResponse{Verdict: verdict}, nil
}

// callError gives an error its code, which tells a model that is out of reach
// from a request that failed. One that has a code keeps it.
func (s service) callError(err error) error {
	_, coded := status.FromError(err)
	switch {
	case coded:
		return err
	case s.router.Life.Err() != nil, errors.Is(err, embedding.ErrClosed):
		return wireError(codes.Unavailable, err) // another gateway can answer
	case broker.Halts(err):
		return wireError(codes.FailedPrecondition, err)
	}
	return wireError(codes.Aborted, err)
}

func wireError(code codes.Code, err error) error {
	return status.Error(code, strings.ToValidUTF8(err.Error(), "\uFFFD"))
}
