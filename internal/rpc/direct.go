package rpc

import (
	"context"
	"net"
	"strings"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/telemetry"
)

// A role calls a Unix socket that its own process serves directly, which spares an embedded
// run the framing and many copies of each long response. Neither side can tell: messages
// are checked and copied, errors are statuses, and only the trace and the end of a context
// pass. Such calls are not counted in gRPC's metrics.

// nearby has those servers' handlers, by address.
var nearby sync.Map

var errStopped = status.Error(codes.Unavailable, "the server has stopped")

// handlers are a server's methods, by their full names, and the direct calls to them.
type handlers struct {
	unary   map[string]func(ctx context.Context, read func(any) error) (any, error)
	streams map[string]func(grpc.ServerStream) error

	life  context.Context
	stop  context.CancelCauseFunc
	calls await.Busy
}

func newHandlers() *handlers {
	h := &handlers{unary: map[string]func(context.Context, func(any) error) (any, error){}, streams: map[string]func(grpc.ServerStream) error{}}
	h.life, h.stop = context.WithCancelCause(context.Background())
	return h
}

// RegisterService implements [grpc.ServiceRegistrar].
func (s *Server) RegisterService(service *grpc.ServiceDesc, impl any) {
	s.Server.RegisterService(service, impl)
	prefix := "/" + service.ServiceName + "/"
	for _, m := range service.Methods {
		s.handlers.unary[prefix+m.MethodName] = func(ctx context.Context, read func(any) error) (any, error) {
			return m.Handler(impl, ctx, read, nil)
		}
	}
	for _, m := range service.Streams {
		if m.ClientStreams && m.ServerStreams { // the others move bytes, which would be copied anyway
			s.handlers.streams[prefix+m.StreamName] = func(stream grpc.ServerStream) error { return m.Handler(impl, stream) }
		}
	}
}

// Serve returns when the server stops.
func (s *Server) Serve(listener net.Listener) error {
	if at, ok := listener.Addr().(*net.UnixAddr); ok && s.tls == nil {
		nearby.Store(SocketScheme+at.Name, s.handlers)
		defer nearby.CompareAndDelete(SocketScheme+at.Name, s.handlers)
	}
	return s.Server.Serve(listener)
}

// Stop ends every call, and waits for the handlers.
func (s *Server) Stop() {
	s.handlers.stop(errStopped)
	s.Server.Stop()
	s.handlers.calls.Wait(context.Background())
}

// handlersAt returns nil if the call must take the wire.
func handlersAt(ctx context.Context, conn *grpc.ClientConn) *handlers {
	found, _ := nearby.Load(conn.Target())
	if _, headers := metadata.FromOutgoingContext(ctx); found == nil || headers || ctx.Err() != nil {
		return nil
	}
	return found.(*handlers)
}

// begin returns a handler's context, whose cause is what the caller is told if it ends
// early. The caller must call done, and no handler if the context has ended.
func (h *handlers) begin(caller context.Context) (_ context.Context, end context.CancelCauseFunc, done func()) {
	idle := h.calls.Begin() // first, so that Stop either waits or has ended the context
	ctx, end := context.WithCancelCause(h.life)
	release := context.AfterFunc(caller, func() { end(status.FromContextError(caller.Err()).Err()) })
	return telemetry.Across(ctx, caller), end, func() {
		release()
		end(nil)
		idle()
	}
}

func callDirectly(caller context.Context, method string, req, reply any, conn *grpc.ClientConn, wire grpc.UnaryInvoker, options ...grpc.CallOption) error {
	h := handlersAt(caller, conn)
	if h == nil || h.unary[method] == nil {
		return wire(caller, method, req, reply, conn, options...)
	}
	ctx, _, done := h.begin(caller)
	defer done()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	answer, err := h.unary[method](ctx, func(into any) error { return deliver(into, req) })
	switch {
	case err == nil:
		return deliver(reply, answer)
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return asStatus(err)
}

// deliver copies a message into an empty one. They share only strings, which cannot change.
// It refuses what the wire would, since the receiver may have to store it, and encoding
// is the quickest way to find that out.
func deliver(into, from any) error {
	m, size := from.(proto.Message), 0
	if err := Encoded(m, func(data []byte) { size = len(data) }); err != nil {
		return status.Errorf(codes.Internal, "encode a %s: %v", proto.MessageName(m), err)
	}
	if size > MaxMessageBytes {
		return status.Errorf(codes.ResourceExhausted, "a message takes %d bytes, and the limit is %d", size, MaxMessageBytes)
	}
	proto.Merge(into.(proto.Message), m)
	return nil
}

// asStatus is a handler's error as gRPC would send it.
func asStatus(err error) error {
	s, ok := status.FromError(err)
	if !ok {
		s = status.FromContextError(err)
	}
	sent := s.Proto()
	sent.Message = strings.ToValidUTF8(sent.GetMessage(), "\uFFFD")
	return status.ErrorProto(sent)
}
