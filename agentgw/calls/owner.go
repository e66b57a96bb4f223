package calls

import (
	"context"
	"strings"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/memo"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Cached returns the reply kept under key, or else what pay returns, which is kept
// if worth says so. Callers that ask together pay once: after a change of leader,
// two attempts at an episode run side by side.
func (r *Router) Cached(ctx context.Context, key string, pay func() (*vakrav1.CompleteResponse, error), worth func(*vakrav1.Message) bool) (response *vakrav1.CompleteResponse, err error) {
	if key == "" {
		return r.keptOrPaid(key, pay, worth)
	}
	// They go one at a time and share nothing, so the later finds the earlier's reply on disk.
	for served := false; !served; {
		if _, left := r.turns.Get(ctx, key, func() (struct{}, int, error) {
			response, err = r.keptOrPaid(key, pay, worth)
			served = true
			return struct{}{}, memo.Unkept, nil
		}); left != nil {
			return nil, ctx.Err()
		}
	}
	return response, err
}

func (r *Router) keptOrPaid(key string, pay func() (*vakrav1.CompleteResponse, error), worth func(*vakrav1.Message) bool) (*vakrav1.CompleteResponse, error) {
	if kept := r.Replies.Get(key); kept != nil {
		kept.Replayed = true
		return kept, nil
	}
	response, err := pay()
	if reply := response.GetReply(); err == nil && reply != nil && worth(reply) {
		if err := r.Replies.Put(key, response); err != nil {
			r.Log.Warn("cannot keep a reply", "error", err) // which is no reason to lose it
		}
	}
	return response, err
}

// serve makes a call to a model that this gateway owns. A reply is charged before
// it is kept, so a kill between the two leaves none that was never counted. A blank
// one is not kept.
func (r *Router) serve(ctx context.Context, req *vakrav1.CompleteRequest) (*vakrav1.CompleteResponse, error) {
	pay := func() (*vakrav1.CompleteResponse, error) { return r.pay(ctx, req) }
	return r.Cached(ctx, req.GetReplyKey(), pay, func(m *vakrav1.Message) bool {
		return len(m.GetToolCalls()) > 0 || strings.TrimSpace(model.WithoutThoughts(m.GetContent())) != ""
	})
}

func (r *Router) pay(ctx context.Context, req *vakrav1.CompleteRequest) (*vakrav1.CompleteResponse, error) {
	endpoint, err := r.Broker.Endpoint(req.GetModel())
	if err != nil {
		return nil, err
	}
	reply, took, err := endpoint.Complete(ctx, &model.Request{
		Run: req.GetAccount().GetRun(), Messages: req.GetMessages(), Tools: req.GetTools(), Sampling: req.GetSampling(), Options: req.GetOptions(), Episode: req.GetEpisode(),
		Meter: r.Meter(req.GetModel(), req.GetAccount(), req.GetEpisode()), Allowance: req.GetAllowance().AsDuration(), Unsure: req.GetUnsure().AsDuration(),
	}, req.GetLimit().AsDuration())
	response := &vakrav1.CompleteResponse{Took: durationpb.New(took)}
	if err != nil {
		return response, err
	}
	reply.Message.Usage = reply.Usage
	response.Outcome, response.Warning, response.Unsure = &vakrav1.CompleteResponse_Reply{Reply: reply.Message}, reply.Warning, durationpb.New(reply.Unsure)
	return response, nil
}
