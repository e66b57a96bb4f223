package rpc

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

type callersOwn struct{}

// parrot does what a claim's text says.
type parrot struct {
	vakrav1.UnimplementedWorkServiceServer
	vakrav1.UnimplementedExecutorServiceServer
	waiting       chan struct{}
	wired, active atomic.Int32
}

func (p *parrot) obey(ctx context.Context, order string) (string, error) {
	p.active.Add(1)
	defer p.active.Add(-1)
	if _, ok := peer.FromContext(ctx); ok {
		p.wired.Add(1)
	}
	switch {
	case ctx.Value(callersOwn{}) != nil:
		return "", errors.New("a value has crossed")
	case order == "wait":
		p.waiting <- struct{}{}
		<-ctx.Done()
		return "", ctx.Err()
	case order == "refuse":
		return "", status.Error(codes.NotFound, "no")
	case order == "fail":
		return "", io.EOF
	case order == "garble":
		return "\xff", nil
	}
	return order, nil
}

func (p *parrot) CommitResult(ctx context.Context, req *vakrav1.CommitResultRequest) (*vakrav1.CommitResultResponse, error) {
	req.Result.Calls[0].Name = "changed"
	_, err := p.obey(ctx, req.GetResult().GetCalls()[0].GetResponse())
	return &vakrav1.CommitResultResponse{ToolListKept: true}, err
}

func (p *parrot) Play(stream vakrav1.ExecutorService_PlayServer) error {
	req, err := stream.Recv()
	if err != nil {
		return err
	}
	said, err := p.obey(stream.Context(), req.GetOpening().GetClaim())
	if err != nil {
		return err
	}
	return stream.Send(&vakrav1.PlayResponse{Step: &vakrav1.PlayResponse_Briefing{Briefing: &vakrav1.Briefing{Query: said}}})
}

// A server on TCP is called over the wire, so it shows what is right.
func TestDirectCallsEndAsThoseOverTheWire(t *testing.T) {
	for name, tc := range map[string]struct {
		order, then   string
		unary, stream codes.Code
	}{
		"a reply":                 {"hello", "", codes.OK, codes.OK},
		"a status":                {"refuse", "", codes.NotFound, codes.NotFound},
		"a plain error":           {"fail", "", codes.Unknown, codes.Unknown},
		"a request with bad text": {"\xff", "", codes.Internal, codes.Internal},
		"a reply with bad text":   {"garble", "", codes.OK, codes.Internal},
		"the caller leaves":       {"wait", "cancel", codes.Canceled, codes.Canceled},
		"the server stops":        {"wait", "stop", codes.Unavailable, codes.Unavailable},
	} {
		for _, network := range []string{"tcp", "unix"} {
			for kind, want := range map[string]codes.Code{"unary": tc.unary, "stream": tc.stream} {
				t.Run(name+"/"+network+"/"+kind, func(t *testing.T) {
					p := &parrot{waiting: make(chan struct{})}
					server, address := serveParrot(t, network, p)
					conn, err := server.DialRole(address)
					check(t, err)
					defer conn.Close()
					ctx, cancel := context.WithCancel(context.WithValue(t.Context(), callersOwn{}, true))
					defer cancel()
					if tc.then != "" {
						go func() {
							<-p.waiting
							map[string]func(){"cancel": cancel, "stop": server.Stop}[tc.then]()
						}()
					}
					if kind == "unary" {
						err = commit(ctx, t, vakrav1.NewWorkServiceClient(conn), tc.order)
					} else {
						err = play(ctx, t, vakrav1.NewExecutorServiceClient(conn), tc.order)
					}
					if status.Code(err) != want {
						t.Errorf("got %v, want %v", err, want)
					}
					if server.Stop(); p.active.Load() > 0 {
						t.Error("a handler outlived its server")
					}
					if network == "unix" && p.wired.Load() > 0 {
						t.Error("the call took the wire")
					}
				})
			}
		}
	}
}

// accepting tells when its server has begun to serve.
type accepting struct {
	net.Listener
	begun func()
}

func (a accepting) Accept() (net.Conn, error) {
	a.begun()
	return a.Listener.Accept()
}

func serveParrot(t *testing.T, network string, p *parrot) (*Server, string) {
	server, err := NewServer(Security{}, slog.New(slog.DiscardHandler))
	check(t, err)
	vakrav1.RegisterWorkServiceServer(server, p)
	vakrav1.RegisterExecutorServiceServer(server, p)
	at, scheme := "127.0.0.1:0", ""
	if network == "unix" {
		dir, err := os.MkdirTemp("", "rpc") //nolint:usetesting // a test's own folder is too long for a socket
		check(t, err)
		t.Cleanup(func() { _ = os.RemoveAll(dir) })
		at, scheme = filepath.Join(dir, "s"), SocketScheme
	}
	listener, err := net.Listen(network, at)
	check(t, err)
	begun := make(chan struct{})
	go func() { _ = server.Serve(accepting{listener, sync.OnceFunc(func() { close(begun) })}) }()
	t.Cleanup(server.Stop)
	<-begun
	return server, scheme + listener.Addr().String()
}

func commit(ctx context.Context, t *testing.T, work vakrav1.WorkServiceClient, order string) error {
	call := &vakrav1.Call{Response: order}
	reply, err := work.CommitResult(ctx, &vakrav1.CommitResultRequest{Result: &vakrav1.Result{Calls: []*vakrav1.Call{call}}})
	if call.GetName() != "" || err == nil && !reply.GetToolListKept() {
		t.Errorf("the request is now %v, and the reply is %v", call, reply)
	}
	return err
}

func play(ctx context.Context, t *testing.T, executor vakrav1.ExecutorServiceClient, order string) error {
	stream, err := executor.Play(ctx)
	check(t, err)
	if err := stream.Send(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Opening{Opening: &vakrav1.Opening{Claim: order}}}); err != nil {
		return err
	}
	reply, err := stream.Recv()
	if err != nil {
		return err
	}
	if _, end := stream.Recv(); reply.GetBriefing().GetQuery() != order || !errors.Is(end, io.EOF) {
		t.Errorf("got %v and then %v", reply, end)
	}
	return nil
}
