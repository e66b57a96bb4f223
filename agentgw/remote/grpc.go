package remote

import (
	"context"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// service is AgentService.
type service struct {
	vakrav1.UnimplementedAgentServiceServer
	server *Server
}

func (s service) Claim(req *vakrav1.ClaimRequest, stream vakrav1.AgentService_ClaimServer) error {
	ctx := stream.Context()
	for ctx.Err() == nil {
		reply, e, err := s.server.claim(ctx, req, 0)
		switch {
		case err != nil:
			return err
		case reply.GetFinished():
			return stream.Send(reply)
		case e != nil:
			return hold(e, reply, stream)
		}
	}
	return ctx.Err()
}

// hold hands an episode over, and keeps it for as long as the stream lasts.
func hold(e *episode, reply *vakrav1.ClaimResponse, stream vakrav1.AgentService_ClaimServer) error {
	if err := stream.Send(reply); err != nil {
		e.giveBack(agent.ErrUndelivered)
		return err
	}
	until := e.settled
	if e.asked.GetSendsLog() { // the close tells it to stop and answer
		until = e.over
	}
	err := await.Closed(stream.Context(), until)
	if err != nil {
		e.vanish("its claim's stream closed")
	}
	return err
}

func (s service) CallTool(ctx context.Context, req *vakrav1.CallToolRequest) (*vakrav1.CallToolResponse, error) {
	e, leave, err := s.server.visit(ctx, req.GetToken())
	if err != nil {
		return nil, err
	}
	defer leave()
	return e.callTool(req.GetName(), req.GetArguments())
}

func (s service) CallModel(ctx context.Context, req *vakrav1.CallModelRequest) (*vakrav1.CallModelResponse, error) {
	if s.server.env != nil {
		return nil, errNotInEnvironment
	}
	e, leave, err := s.server.visit(ctx, req.GetToken())
	if err != nil {
		return nil, err
	}
	defer leave()
	name, _ := e.resolve(req.GetModel(), "")
	reply, err := e.callModel(modelCall{name: name, Request: &model.Request{Messages: req.GetMessages(), Tools: req.GetTools(), Sampling: req.GetSampling()}})
	return &vakrav1.CallModelResponse{Message: reply, Usage: reply.GetUsage()}, err
}

func (s service) Answer(ctx context.Context, req *vakrav1.AnswerRequest) (*vakrav1.AnswerResponse, error) {
	e, leave, err := s.server.visit(ctx, req.GetToken())
	if err != nil {
		return nil, err
	}
	defer leave()
	return e.answer(ctx, req)
}
