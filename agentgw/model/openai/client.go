// Package openai speaks Chat Completions and Responses, not streamed, and
// Embeddings to OpenAI and to the many servers that imitate it.
//
// Those servers bend the formats, so this package sends only what all of them
// take and reads leniently. That is why it does not use OpenAI's SDK.
package openai

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Client is a [model.Provider], by Chat Completions, and a [model.Embedder].
type Client struct {
	HTTP *http.Client
	// BaseURL is the address up to and including /v1, or its equivalent.
	BaseURL *url.URL
	// Key is sent unless empty.
	Key   string
	Model string
	// KeyHeader is the header that holds the bare key, such as Azure's api-key.
	// If it is empty, the key is a bearer token.
	KeyHeader string
	// Header holds further headers. Their values are secrets, like the key.
	Header http.Header
	// MaxTokensField is the server's name for the limit on a reply. Empty means
	// max_tokens; OpenAI wants max_completion_tokens.
	MaxTokensField string
	// Gemini says that the model is one, whatever its name.
	Gemini bool
	// TakesCacheKey says that the server knows prompt_cache_key. Some refuse what they do not know.
	TakesCacheKey bool

	// These are set once a model has refused the name max_tokens, as OpenAI's do
	// behind a proxy, and to include reasoning, as those do that have none.
	newerName, noReasoning atomic.Bool
}

// Complete implements [model.Provider].
func (c *Client) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	newerName := c.newerName.Load()
	body, err := c.encodeRequest(req)
	if err != nil {
		return nil, err
	}
	reply, err := c.server().Complete(ctx, "chat/completions", body, func(body []byte) (*model.Reply, error) { return decodeReply(body, req) })
	if !newerName && err != nil && strings.Contains(err.Error(), "Use 'max_completion_tokens' instead") {
		c.newerName.Store(true)
		return c.Complete(ctx, req)
	}
	return wire.Warn(reply, wire.Unsent(req, vakrav1.ApiFormat_API_FORMAT_CHAT)...), err
}

func (c *Client) server() wire.Server {
	return wire.Server{HTTP: c.HTTP, BaseURL: c.BaseURL, Key: c.Key, KeyHeader: c.KeyHeader, Header: c.Header}
}
