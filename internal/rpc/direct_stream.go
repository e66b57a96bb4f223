package rpc

import (
	"context"
	"io"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
)

func streamDirectly(caller context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, wire grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	h := handlersAt(caller, conn)
	if h == nil || h.streams[method] == nil {
		return wire(caller, desc, conn, method, options...)
	}
	ctx, end, done := h.begin(caller)
	if ctx.Err() != nil {
		defer done()
		return nil, context.Cause(ctx)
	}
	up, down := make(chan proto.Message, 1), make(chan proto.Message, 1)
	go func() {
		defer done()
		GrowStack[[4 << 10]byte]()
		if err := h.streams[method](&directEnd{ctx: ctx, end: end, in: up, out: down}); err != nil {
			end(asStatus(err))
		}
		end(io.EOF)
	}()
	return &directEnd{ctx: ctx, end: end, in: down, out: up, client: true}, nil
}

// directEnd is either end of a direct stream, which has no headers. A sender can be
// one message ahead.
type directEnd struct {
	ctx     context.Context
	end     context.CancelCauseFunc
	in, out chan proto.Message
	client  bool
	closing sync.Once
}

func (e *directEnd) SendMsg(m any) error {
	if e.ctx.Err() == nil {
		sent := m.(proto.Message).ProtoReflect().New().Interface()
		if err := deliver(sent, m); err != nil {
			e.end(err)
			return err
		}
		select {
		case e.out <- sent:
			return nil
		case <-e.ctx.Done():
		}
	}
	if e.client {
		return io.EOF // RecvMsg says why
	}
	return context.Cause(e.ctx)
}

func (e *directEnd) RecvMsg(into any) error {
	var m proto.Message
	select {
	case m = <-e.in:
	case <-e.ctx.Done():
		select {
		case m = <-e.in: // it was sent before the end
		default:
			return context.Cause(e.ctx)
		}
	}
	if m == nil {
		return io.EOF
	}
	proto.Merge(into.(proto.Message), m)
	return nil
}

func (e *directEnd) CloseSend() error {
	e.closing.Do(func() { close(e.out) })
	return nil
}

func (e *directEnd) Context() context.Context   { return e.ctx }
func (*directEnd) Header() (metadata.MD, error) { return nil, nil }
func (*directEnd) Trailer() metadata.MD         { return nil }
func (*directEnd) SetHeader(metadata.MD) error  { return nil }
func (*directEnd) SendHeader(metadata.MD) error { return nil }
func (*directEnd) SetTrailer(metadata.MD)       {}
