package explore

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/tools"
	mcptools "github.com/vakra-cluster/vakra/internal/tools/mcp"
	"github.com/vakra-cluster/vakra/internal/version"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// ServeMCP serves the tools until the client leaves or ctx ends. It then closes in.
func ServeMCP(ctx context.Context, o Options, in io.ReadCloser, out io.Writer) error {
	c, err := o.choose()
	if err != nil {
		return err
	}
	// Without its database a server would start, and then fail every call.
	if _, _, err := source.Databases(c.src, c.domain, c.toolset); err != nil {
		return err
	}
	return c.withSession(ctx, c.src, slog.LevelInfo, func(session *tools.Session) error {
		capabilities := &mcp.ToolCapabilities{ListChanged: c.scope.Capability == suite.TableTools}
		name := &mcp.Implementation{Name: "vakra", Title: c.domain, Version: version.String()}
		server := mcp.NewServer(name, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: capabilities}})
		s := &toolServer{life: ctx, name: name, server: server, session: session, jobs: make(chan func())}
		s.direct = newDirect(s, in, out)
		go s.work()
		defer func() { s.jobs <- nil }() // the SDK has waited for its requests by then, and this waits for a direct call
		server.AddReceivingMiddleware(s.intercept)
		if err := server.Run(ctx, &mcp.IOTransport{Reader: s.direct, Writer: keptOpen{s.direct}}); ctx.Err() == nil {
			return err
		}
		return nil
	})
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// toolServer answers for the tools in place of the SDK's own registry, which
// would sort them by name and check arguments before they are coerced.
type toolServer struct {
	life   context.Context
	name   *mcp.Implementation
	server *mcp.Server
	direct *direct

	// Only jobs use the session. They run in turn on one goroutine: the SDK gives each request
	// a new one, and growing its stack would be a quarter of a typical call.
	jobs    chan func()
	session *tools.Session
}

func (s *toolServer) work() {
	for job := <-s.jobs; job != nil; job = <-s.jobs {
		job()
	}
}

func (s *toolServer) do(job func()) {
	done := make(chan struct{})
	s.jobs <- func() {
		defer close(done)
		job()
	}
	<-done
}

func (s *toolServer) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil {
			s.direct.accepted.Store(new(envelopeOf(call.Params.Meta)))
			return s.callForSDK(ctx, call.Params)
		}
		result, err = next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			s.do(func() { list.Tools = s.list() })
		}
		return result, err
	}
}

func (s *toolServer) list() []*mcp.Tool {
	list := []*mcp.Tool{}
	for _, spec := range s.session.Specs() {
		list = append(list, &mcp.Tool{Name: spec.GetName(), Description: spec.GetDescription(), InputSchema: json.RawMessage(spec.GetInputSchema())})
	}
	return list
}

func (s *toolServer) callForSDK(ctx context.Context, params *mcp.CallToolParamsRaw) (_ mcp.Result, err error) {
	// The SDK waits for calls when it stops, and does not cancel them.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	var text string
	var failed bool
	if s.do(func() { text, failed, err = s.call(ctx, params) }); err != nil {
		return nil, err
	}
	return mcptools.Result(text, failed), nil
}

func (s *toolServer) call(ctx context.Context, params *mcp.CallToolParamsRaw) (text string, failed bool, _ error) {
	arguments := string(params.Arguments)
	if arguments == "null" {
		arguments = ""
	}
	before := s.session.Digest()
	call, err := s.session.Call(ctx, params.Name, arguments)
	if s.session.Digest() != before {
		s.announce()
	}
	return call.GetResponse(), call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK, err
}

// announce tells the client that the list has changed. The SDK knows how each
// protocol version wants to hear it, but says it only when its own registry,
// which we never show, is written to.
func (s *toolServer) announce() {
	s.server.AddTool(&mcp.Tool{Name: "unlisted", InputSchema: json.RawMessage(`{"type": "object"}`)}, nil)
}
