package client

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Episode is a claimed task. It is safe for concurrent use.
type Episode struct {
	*vakrav1.RemoteEpisode

	service vakrav1.AgentServiceClient
	held    context.Context
	release context.CancelFunc
	over    atomic.Bool
	log     atomic.Value // a string
}

// Call runs a tool with a JSON object of arguments. A tool's complaint is a
// response, not an error.
func (e *Episode) Call(ctx context.Context, name, arguments string) (*vakrav1.CallToolResponse, error) {
	return e.service.CallTool(ctx, &vakrav1.CallToolRequest{Token: e.GetToken(), Name: valid(name), Arguments: valid(arguments)})
}

// Complete asks a model, named PROVIDER/NAME, through the gateway. Tools and
// sampling may be nil. Put the reply's message into the next call as it is.
func (e *Episode) Complete(ctx context.Context, model string, messages []*vakrav1.Message, tools []*vakrav1.Tool, sampling *vakrav1.Sampling) (*vakrav1.CallModelResponse, error) {
	return e.service.CallModel(ctx, &vakrav1.CallModelRequest{Token: e.GetToken(), Model: model, Messages: messages, Tools: tools, Sampling: sampling})
}

// Answer ends the episode, and says how it ended once the result is durable. It
// is safe to repeat.
func (e *Episode) Answer(ctx context.Context, answer string) (vakrav1.Status, error) {
	return e.end(ctx, &vakrav1.AnswerRequest{Answer: valid(answer)})
}

// Fail is like Answer, for an agent that has none. It is scored as agent_error, unless
// why wraps [ErrHole]. A hole has no status.
func (e *Episode) Fail(ctx context.Context, why error) (vakrav1.Status, error) {
	req := &vakrav1.AnswerRequest{Error: cmp.Or(valid(why.Error()), "no reason given")}
	if errors.Is(why, ErrHole) {
		req.Error, req.Hole = "", req.GetError()
	}
	return e.end(ctx, req)
}

func (e *Episode) end(ctx context.Context, req *vakrav1.AnswerRequest) (vakrav1.Status, error) {
	req.Token = e.GetToken()
	req.Log, _ = e.log.Load().(string)
	reply, err := e.service.Answer(ctx, req)
	return reply.GetStatus(), err
}

// SetLog gives the text that Answer and Fail send along. Its last 8 KiB are kept with the episode.
func (e *Episode) SetLog(text string) { e.log.Store(valid(text)) }

// Done is closed when the episode is over or no longer held.
func (e *Episode) Done() <-chan struct{} { return e.held.Done() }

// Over reports whether the gateway has ended the episode. One that is done and not over was
// closed, or lost with the connection.
func (e *Episode) Over() bool { return e.over.Load() }

// Close gives the episode back, unless it has ended.
func (e *Episode) Close() { e.release() }

// valid mends text, such as a response cut in mid-letter, that gRPC would not send.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
