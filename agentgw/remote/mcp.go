package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	mcptools "github.com/vakra-cluster/vakra/internal/tools/mcp"
	"github.com/vakra-cluster/vakra/internal/version"
)

type mcpServerKey struct{}

// newMCP serves episodes' tools. It keeps no sessions: the URL names the episode
// and the executor has the handles, so a client may reconnect for every call.
func newMCP() func(visit, http.ResponseWriter, *http.Request) error {
	handler := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		server, _ := r.Context().Value(mcpServerKey{}).(*mcp.Server)
		return server
	}, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxRequestBytes,
		// It would refuse a proxy on the same machine, and front keeps browsers out.
		DisableLocalhostProtection: true,
	})
	self := &mcp.Implementation{Name: "vakra", Version: version.String()}
	return func(e visit, w http.ResponseWriter, r *http.Request) error {
		server := mcp.NewServer(self, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
		server.AddReceivingMiddleware(e.answerForTools)
		handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), mcpServerKey{}, server)))
		return nil
	}
}

// answerForTools stands in for the SDK's own registry, which would sort the tools
// by name and check arguments before they are coerced.
func (e *episode) answerForTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
			seen, err := e.callTool(call.Params.Name, text(call.Params.Arguments))
			if err != nil {
				return nil, err
			}
			return mcptools.Result(seen.GetResponse(), !seen.GetOk()), nil
		}
		result, err := next(ctx, method, req)
		list, ok := result.(*mcp.ListToolsResult)
		if !ok || err != nil {
			return result, err
		}
		tools, err := e.tools()
		if err != nil {
			return nil, err
		}
		for _, tool := range tools {
			schema := json.RawMessage(cmp.Or(tool.GetInputSchema(), `{"type": "object"}`))
			list.Tools = append(list.Tools, &mcp.Tool{Name: tool.GetName(), Description: tool.GetDescription(), InputSchema: schema})
		}
		return list, nil
	}
}
