package rpc

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/telemetry"
)

// MaxMessageBytes bounds any gRPC message. The largest is an episode's result.
const MaxMessageBytes = 256 << 20

// Fixed windows spare gRPC the pings by which it would measure the link after nearly every
// message. These fill 1 Gbit/s at 30 ms.
const (
	streamWindow = 4 << 20
	connWindow   = 16 << 20
)

// Pings end the streams of a peer that is frozen or cut off.
const (
	PingInterval = 10 * time.Second
	PingTimeout  = 20 * time.Second
)

// DialRole returns this role's connection to another.
func (s *Server) DialRole(address string, extra ...grpc.DialOption) (*grpc.ClientConn, error) {
	options := []grpc.DialOption{grpc.WithChainUnaryInterceptor(callDirectly), grpc.WithChainStreamInterceptor(streamDirectly)}
	if s.tls != nil {
		options = []grpc.DialOption{grpc.WithTransportCredentials(s.tls.ToRoles()), grpc.WithPerRPCCredentials(rightServer{})}
	}
	return Dial(address, slices.Concat(extra, options, telemetry.DialOptions())...)
}

// rightServer holds each call back unless the peer has the role that serves it. An
// address in etcd proves nothing: a pod's may since have gone to another role.
type rightServer struct{}

func (rightServer) RequireTransportSecurity() bool { return true }

func (rightServer) GetRequestMetadata(ctx context.Context, _ ...string) (map[string]string, error) {
	call, _ := credentials.RequestInfoFromContext(ctx)
	has := auth.Identities(call.AuthInfo.(credentials.TLSInfo).State.PeerCertificates[0])
	if r, _ := ruleFor(call.Method); r.server != "" && !slices.Contains(has, r.server) {
		return nil, status.Errorf(codes.Unavailable, "the peer's certificate is for %s, not for the %s; check each role's --advertise", auth.Describe(has), r.server)
	}
	return nil, nil
}

// Dial returns a connection to a role, without TLS unless extra says otherwise. It
// connects on first use.
func Dial(address string, extra ...grpc.DialOption) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, append([]grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		// Labs set HTTPS_PROXY to reach providers; the cluster is not behind it.
		grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connWindow),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessageBytes)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: PingInterval, Timeout: PingTimeout}),
		// The default backs off to two minutes, long after a role has restarted.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 5 * time.Second,
		}),
	}, extra...)...)
}

// Retry repeats a call for as long as the peer is unavailable, which is how a
// change of leader looks. When ctx ends it returns the last error.
func Retry(ctx context.Context, call func() error) error {
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		err := call()
		if status.Code(err) != codes.Unavailable || await.Sleep(ctx, wait) != nil {
			return err
		}
	}
}

// Reason is an error's text for people, without gRPC's wrapping.
func Reason(err error) string {
	// A wrapped status is left whole: its context is worth keeping.
	if s, ok := err.(interface{ GRPCStatus() *status.Status }); ok {
		return s.GRPCStatus().Message()
	}
	return err.Error()
}
