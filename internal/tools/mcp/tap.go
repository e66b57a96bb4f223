package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// exchange records what became of a request. The SDK decodes schemas into maps,
// which lose their key order and large numbers, and it gives its own errors the
// same type as a server's.
type exchange struct {
	mu       sync.Mutex
	sent     bool
	status   int // HTTP's, if any
	response *jsonrpc.Response
}

type exchangeKey struct{}

// watch records the last request that is made under the returned context.
func watch(ctx context.Context) (context.Context, *exchange) {
	e := &exchange{}
	return context.WithValue(ctx, exchangeKey{}, e), e
}

// note changes the exchange that ctx watches, if any.
func note(ctx context.Context, change func(*exchange)) {
	if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		e.mu.Lock()
		defer e.mu.Unlock()
		change(e)
	}
}

// result is the result as the server wrote it, or nil.
func (e *exchange) result() json.RawMessage {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.response == nil || e.response.Error != nil {
		return nil
	}
	return e.response.Result
}

// refusal returns the JSON-RPC error that the server answered with, or nil.
func (e *exchange) refusal(err error) *jsonrpc.Error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.response != nil {
		err = e.response.Error
	} else if e.status < 400 {
		return nil
	}
	// In the body of an HTTP error, it comes first in the SDK's chain.
	const rejectedByTransport = -32005
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && (e.response != nil || refusal.Code != rejectedByTransport) {
		return refusal
	}
	return nil
}

func (e *exchange) httpStatus() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.status
}

func (e *exchange) wasSent() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.sent
}

// tapped is a carrier whose messages fill in exchanges, with no secret in their results.
type tapped struct {
	carrier
	given *secret.Set
}

func (t tapped) Connect(ctx context.Context) (sdk.Connection, error) {
	inner, err := t.carrier.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &tap{Connection: inner, carrier: t.carrier, given: t.given}, nil
}

type tap struct {
	sdk.Connection
	carrier carrier
	given   *secret.Set
	waiting sync.Map // request id to func(*jsonrpc.Response)
}

func (t *tap) Write(ctx context.Context, msg jsonrpc.Message) error {
	request, ok := msg.(*jsonrpc.Request)
	if !ok || !request.IsCall() {
		return t.Connection.Write(ctx, msg)
	}
	forget := context.AfterFunc(ctx, func() { t.waiting.Delete(request.ID) })
	t.waiting.Store(request.ID, func(response *jsonrpc.Response) {
		forget()
		if response.Result != nil {
			response.Result = json.RawMessage(t.given.InReply(string(response.Result)))
		}
		note(ctx, func(e *exchange) { e.response = response })
		// The SDK tells only its own, unwrapped, connections the version.
		var result struct{ ProtocolVersion string }
		if request.Method == "initialize" && json.Unmarshal(response.Result, &result) == nil {
			t.carrier.agreed(result.ProtocolVersion)
		}
	})
	note(ctx, func(e *exchange) { e.sent, e.response = true, nil })
	return t.Connection.Write(ctx, msg)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := t.Connection.Read(ctx)
	if response, ok := msg.(*jsonrpc.Response); ok {
		if record, ok := t.waiting.LoadAndDelete(response.ID); ok {
			record.(func(*jsonrpc.Response))(response)
		}
	}
	return msg, err
}
