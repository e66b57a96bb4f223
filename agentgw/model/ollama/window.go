package ollama

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/model"
)

const (
	// leastWindow is Ollama's default on a machine without a large GPU.
	leastWindow = 4096
	// mostWindow is what VAKRA's own agent asks for. More takes memory that the
	// server may not have, so it is the user's to set, with OLLAMA_CONTEXT_LENGTH.
	mostWindow = 65536
)

// window is the model's context, in tokens. It only grows, and by doubling, since
// Ollama loads the model again at each change.
type window struct {
	tokens int64 // as far as is known
	asked  int64 // sent as num_ctx, unless the server's own will do
}

// likelyTokens errs high, and leaves some room for the reply.
func likelyTokens(req *model.Request) int64 { return int64(req.Bytes())/3 + 2048 }

// widen returns a window that holds need, up to [mostWindow]. Ollama gives no more
// than the model was trained with, whatever it is asked for.
func (c *Client) widen(ctx context.Context, need int64) window {
	c.mu.Lock()
	w := c.window
	c.mu.Unlock()
	if w.tokens = max(w.tokens, leastWindow); need <= w.tokens || w.tokens >= mostWindow {
		return w
	}
	loaded := c.loadedWindow(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.window.tokens > w.tokens {
		return c.window // another call was first
	}
	if w.tokens = max(w.tokens, loaded); w.tokens < min(need, mostWindow) {
		for w.tokens < min(need, mostWindow) {
			w.tokens = min(2*w.tokens, mostWindow)
		}
		w.asked = w.tokens
	}
	c.window = w
	return w
}

// loadedWindow is zero if the server does not say.
func (c *Client) loadedWindow(ctx context.Context) int64 {
	var running struct {
		Models []struct {
			Name    string `json:"name"`
			Context int64  `json:"context_length"`
		} `json:"models"`
	}
	if response, err := c.server.Get(ctx, "api/ps"); err == nil {
		_ = json.Unmarshal(response.Body, &running)
	}
	for _, m := range running.Models {
		if strings.EqualFold(strings.TrimSuffix(m.Name, ":latest"), strings.TrimSuffix(c.chat.Model, ":latest")) {
			return m.Context
		}
	}
	return 0
}
