// Package ollama speaks Ollama's own chat API, not streamed.
//
// Ollama also imitates OpenAI's, but there it cuts a long prompt in silence, and its
// window, 4,096 tokens on most machines, cannot be set. Here it is told to refuse
// such a prompt, and the window is raised to what the requests need.
package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/agentgw/model/internal/wire"
	"github.com/vakra-cluster/vakra/agentgw/model/openai"
)

// Client is a [model.Provider].
type Client struct {
	server wire.Server
	// Chat serves an address that has only the imitation, as behind some proxies.
	Chat *openai.Client

	mu      sync.Mutex
	greeted bool
	native  bool
	window  window
}

// New takes a client of the server's /v1.
func New(chat *openai.Client) *Client {
	root := *chat.BaseURL
	root.Path = strings.TrimSuffix(root.Path, "/v1")
	return &Client{Chat: chat, server: wire.Server{HTTP: chat.HTTP, BaseURL: &root, Key: chat.Key, Header: chat.Header}}
}

// Complete implements [model.Provider]. A prompt that is refused for the window is
// sent again in a larger one.
func (c *Client) Complete(ctx context.Context, req *model.Request) (*model.Reply, error) {
	if native, err := c.isNative(ctx); err != nil {
		return nil, err
	} else if !native {
		return c.Chat.Complete(ctx, req)
	}
	for size := c.widen(ctx, likelyTokens(req)); ; {
		body, err := encodeRequest(c.Chat.Model, req, size.asked)
		if err != nil {
			return nil, err
		}
		reply, err := c.server.Complete(ctx, "api/chat", body, func(body []byte) (*model.Reply, error) { return decodeReply(body, req) })
		reply = obey(reply, req)
		fault, _ := errors.AsType[*model.Error](err)
		had := size.tokens
		if (fault == nil || fault.Kind != model.ContextOverflow) && !cramped(reply, had) {
			return reply, err
		}
		switch size = c.widen(ctx, had+1); {
		case size.tokens == had:
			return reply, err
		case reply != nil: // as a failed try, its time is not the model's
			return nil, &model.Error{Kind: model.Passing, Message: "the reply reached the end of Ollama's window, which was raised", Usage: reply.Usage}
		}
	}
}

// cramped reports whether a reply was cut by its window before it had room enough.
func cramped(reply *model.Reply, window int64) bool {
	return reply != nil && reply.Message.GetCut() != "" && reply.Usage.GetOutputTokens() < model.ReplyRoom &&
		reply.Usage.GetInputTokens()+reply.Usage.GetOutputTokens() >= window-1
}

func (c *Client) isNative(ctx context.Context) (bool, error) {
	c.mu.Lock()
	greeted, native := c.greeted, c.native
	c.mu.Unlock()
	if greeted {
		return native, nil
	}
	response, err := c.server.Get(ctx, "api/version")
	if err != nil {
		return false, err
	}
	if response.Status > http.StatusNotImplemented || response.Status == http.StatusTooManyRequests {
		return false, c.server.Refused(response, nil) // from a proxy, which says nothing of its server
	}
	var about struct{ Version string }
	_ = json.Unmarshal(response.Body, &about) // anything else is not Ollama's
	c.mu.Lock()
	defer c.mu.Unlock()
	c.greeted, c.native = true, about.Version != ""
	return c.native, nil
}
