// Package anthropic speaks the Messages API, not streamed.
//
// It shares its transport and its sorting of errors with the other formats, and
// does not use Anthropic's SDK: blocks must go back as they came, any field may be
// added to a request, and the SDK's version 2 has no temperature or top_p.
package anthropic

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
)

// apiVersion is not the newest, but the one that has sampling settings.
const apiVersion = "2023-06-01"

// Client is a [model.Provider].
type Client struct {
	HTTP *http.Client
	// BaseURL is the address without /v1.
	BaseURL *url.URL
	// Key is sent as x-api-key, unless empty.
	Key   string
	Model string
	// Header holds further headers. Their values are secrets, like the key.
	Header http.Header
}

// Complete implements [model.Provider]. Only ctx limits how long it takes.
func (c *Client) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	body, err := encodeRequest(c.Model, req)
	if err != nil {
		return nil, err
	}
	server := wire.Server{
		HTTP: c.HTTP, BaseURL: c.BaseURL, Key: c.Key, KeyHeader: "X-Api-Key",
		Fixed: http.Header{"Anthropic-Version": {apiVersion}}, Header: c.Header,
	}
	reply, err := server.Complete(ctx, "v1/messages", body, func(body []byte) (*model.Reply, error) { return decodeReply(body, req) })
	if err != nil {
		return nil, err
	}
	wire.StopAt(reply.Message, slices.DeleteFunc(slices.Clone(req.Options.GetStop()), func(stop string) bool { return !isBlank(stop) }))
	return wire.Warn(reply, wire.Unsent(req, ownFormat)...), nil
}
