package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// gRPC calls carry their trace in the W3C header, and have no spans of their own:
// most of them belong to no episode.
const traceHeader = "traceparent"

// TraceParent names ctx's span in the W3C form, or is "" if it has none that is exported.
func TraceParent(ctx context.Context) string {
	if !trace.SpanContextFromContext(ctx).IsSampled() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceHeader]
}

func underParent(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceHeader: parent})
}

// Within returns ctx as a part of other's trace. It still ends when ctx does.
func Within(ctx, other context.Context) context.Context {
	return trace.ContextWithSpanContext(ctx, trace.SpanContextFromContext(other))
}

// Across returns ctx with the trace that a gRPC call from caller would bring.
func Across(ctx, caller context.Context) context.Context {
	if parent := TraceParent(caller); parent != "" {
		return underParent(ctx, parent)
	}
	return ctx
}

func outgoing(ctx context.Context) context.Context {
	if parent := TraceParent(ctx); parent != "" {
		return metadata.AppendToOutgoingContext(ctx, traceHeader, parent)
	}
	return ctx
}

func incoming(ctx context.Context) context.Context {
	if tracer.Load() != nil {
		if parents := metadata.ValueFromIncomingContext(ctx, traceHeader); len(parents) > 0 {
			return underParent(ctx, parents[0])
		}
	}
	return ctx
}

func sendUnary(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
	return next(outgoing(ctx), method, req, reply, conn, options...)
}

func sendStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return next(outgoing(ctx), desc, conn, method, options...)
}

func receiveUnary(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	return next(incoming(ctx), req)
}

func receiveStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	return next(server, tracedStream{stream, incoming(stream.Context())})
}

type tracedStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s tracedStream) Context() context.Context { return s.ctx }
