package toolbox

import (
	"cmp"
	"log/slog"

	"github.com/vakra-cluster/vakra/internal/tools/bi"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
	"github.com/vakra-cluster/vakra/internal/tools/search"
	"github.com/vakra-cluster/vakra/internal/tools/sql"
)

// HostConfig is what a process's own settings give its tools.
type HostConfig struct {
	// MCP lists the servers that suites may name.
	MCP []mcp.Server
	// Embedder makes vectors for retrievers. Without one they can rank only by BM25.
	Embedder search.Embedder
	Log      *slog.Logger
	// TableBytes and IndexBytes, unless 0, are the budgets of [bi.Cache] and [search.Shared].
	TableBytes, IndexBytes int64
}

// Host is what the tools of all of a process's domains share. The zero value
// works: it shares nothing, has no embedder and allows no MCP server.
type Host struct {
	Tables    *bi.Cache
	Servers   *mcp.Servers
	Search    *search.Shared
	Responses *sql.Responses
}

// NewHost connects to nothing until a tool needs it.
func NewHost(cfg HostConfig) (Host, error) {
	servers, err := mcp.NewServers(cfg.MCP, cfg.Log)
	indexes := search.NewShared(cfg.Embedder, cmp.Or(cfg.IndexBytes, search.DefaultBudget))
	return Host{Tables: bi.NewCache(cmp.Or(cfg.TableBytes, bi.DefaultBudget)), Servers: servers, Search: indexes, Responses: sql.NewResponses()}, err
}

// Close ends the MCP servers' connections and commands.
func (h Host) Close() error { return h.Servers.Close() }
