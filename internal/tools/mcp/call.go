package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/tools"
)

// call runs a tool for an episode that was offered the given tools.
func (c *client) call(ctx context.Context, offered *listing, name, arguments string) (string, error) {
	if !json.Valid([]byte(arguments)) {
		return "", tools.Failure("NaN and Infinity cannot be sent to this tool")
	}
	select {
	case c.turns <- struct{}{}:
		defer func() { <-c.turns }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	// A tool may have effects, so a call is sent again only if it cannot have run.
	result, unheard, err := c.send(ctx, offered, name, arguments)
	if unheard {
		result, _, err = c.send(ctx, offered, name, arguments)
	}
	var response string
	if err == nil {
		response, err = readResult(result)
	}
	failure, failed := errors.AsType[tools.Failure](err)
	switch {
	case max(len(response), len(failure)) > c.limits.responseBytes:
		return "", tools.Failf("the response is larger than %d bytes; ask for less", c.limits.responseBytes)
	case failed:
		return "", tools.Failure(c.given.InError(string(failure)))
	case err != nil:
		return "", c.blame(err)
	}
	return response, nil
}

// send makes one request. With an error, unheard says that no tool ran because
// the connection was stale.
func (c *client) send(caller context.Context, offered *listing, name, arguments string) (result json.RawMessage, unheard bool, err error) {
	l, err := c.acquire(caller)
	if err != nil {
		return nil, false, err
	}
	defer l.users.Done()
	if l.listing != offered {
		return nil, false, errors.New("it came back with other tools than this episode was offered")
	}
	ctx, cancel := within(caller, c.limits.call)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	ctx, e := watch(ctx)
	_, err = l.conn.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	refusal, status := e.refusal(err), e.httpStatus()
	switch {
	case err == nil || e.result() != nil: // the SDK refuses kinds of content that it does not know
		return e.result(), false, nil
	case refusal != nil && refusal.Code == jsonrpc.CodeInvalidParams:
		return nil, false, tools.Failure(refusal.Message)
	case refusal != nil && status < http.StatusBadRequest:
		return nil, false, fmt.Errorf("it answered with JSON-RPC error %d: %s", refusal.Code, refusal.Message)
	case caller.Err() != nil:
		return nil, false, context.Cause(caller)
	case c.life.Err() != nil:
		return nil, false, errClosed
	}
	// Even a server that is only silent is replaced: it may be stuck for good.
	c.retire(l)
	// A restarted server answers an old session with 404, or some with 400.
	unheard = !e.wasSent() || status == 0 && errors.Is(err, sdk.ErrSessionMissing) || status == http.StatusNotFound || status == http.StatusBadRequest
	return nil, unheard, l.conn.explain(ctx, err, e)
}

// readResult returns the text of the first content item, which is all that
// VAKRA's evaluator reads. An item that is not text is given as its JSON.
func readResult(raw json.RawMessage) (string, error) {
	var result struct {
		Content    []json.RawMessage
		IsError    bool
		ResultType string
	}
	var first struct{ Text *string }
	var text string
	err := json.Unmarshal(raw, &result)
	if err == nil && len(result.Content) > 0 {
		if err = json.Unmarshal(result.Content[0], &first); first.Text != nil {
			text = *first.Text
		} else {
			text = strings.ToValidUTF8(string(result.Content[0]), "\uFFFD")
		}
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("the answer is not a tool's result: %w", err)
	case result.ResultType != "" && result.ResultType != "complete":
		return "", fmt.Errorf("it answered %q, but an episode can use only complete results", result.ResultType)
	case result.IsError:
		return "", tools.Failure(cmp.Or(text, "the server gave no reason"))
	}
	return text, nil
}
