package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"
)

// ToRoles returns gRPC's credentials for reaching any role, at whatever address.
func (t *TLS) ToRoles() credentials.TransportCredentials {
	return &transport{keys: t, want: []Identity{Coordinator, Executor, Gateway}, report: func(string, error) {}}
}

// To returns gRPC's credentials for reaching one kind of server; see [TLS.Client].
// report hears why an address will not do, which gRPC keeps only as text, and hears
// nil when it does.
func (t *TLS) To(server Identity, report func(address string, err error)) credentials.TransportCredentials {
	return &transport{keys: t, want: []Identity{server}, byHost: true, report: report}
}

// DialOptions are [TLS.To] for a caller that must not wait on a refusal. To gRPC a
// failed handshake is one more way of being UNAVAILABLE; here it is UNAUTHENTICATED.
func (t *TLS) DialOptions(server Identity) []grpc.DialOption {
	r := &refusals{}
	return []grpc.DialOption{
		grpc.WithTransportCredentials(t.To(server, func(address string, err error) { r.byAddress.Store(address, err) })),
		grpc.WithChainUnaryInterceptor(r.unary), grpc.WithChainStreamInterceptor(r.stream),
	}
}

// transport opens connections with the files as they are at that moment.
type transport struct {
	credentials.TransportCredentials // nil: a client uses only the methods below

	keys   *TLS
	want   []Identity
	byHost bool
	report func(address string, err error)
}

func (*transport) Info() credentials.ProtocolInfo {
	return credentials.ProtocolInfo{SecurityProtocol: "tls"}
}

func (t *transport) Clone() credentials.TransportCredentials { return t } // it never changes

func (t *transport) ClientHandshake(ctx context.Context, address string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	var host string
	if t.byHost {
		host, _, _ = net.SplitHostPort(address)
	}
	conn, info, err := credentials.NewTLS(t.keys.Client(host, t.want...)).ClientHandshake(ctx, address, raw)
	if err != nil {
		t.explain(address, err)
		return nil, nil, err
	}
	// In TLS 1.3 a server's verdict on our certificate comes with the first read.
	return &firstRead{Conn: conn, done: func(err error) { t.explain(address, err) }}, info, nil
}

// explain reports the outcomes that trying again would not change.
func (t *transport) explain(address string, err error) {
	_, untrusted := errors.AsType[untrustedError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	alert, _ := errors.AsType[*net.OpError](err)
	switch {
	case err == nil, untrusted:
		t.report(address, err)
	case plain:
		t.report(address, fmt.Errorf("it does not speak TLS; start it with a certificate, or connect without %s", t.keys.flags.CA))
	case alert != nil && alert.Op == "remote error":
		t.report(address, fmt.Errorf("it refused this side's certificate (%w); give %s one from an authority that it trusts", alert.Err, t.keys.flags.Cert))
	}
}

type firstRead struct {
	net.Conn
	once sync.Once
	done func(error)
}

func (f *firstRead) Read(p []byte) (int, error) {
	n, err := f.Conn.Read(p)
	f.once.Do(func() { f.done(err) })
	return n, err
}

// refusals is how each address's last handshake went.
type refusals struct {
	byAddress sync.Map // to an error, or to nil
}

func (r *refusals) final(conn *grpc.ClientConn, err error) error {
	if status.Code(err) != codes.Unavailable || conn.GetState() == connectivity.Ready {
		return err
	}
	for address, why := range r.byAddress.Range {
		if why != nil {
			return status.Errorf(codes.Unauthenticated, "cannot connect to %s: %v", address, why)
		}
	}
	return err
}

func (r *refusals) unary(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
	return r.final(conn, next(ctx, method, req, reply, conn, options...))
}

func (r *refusals) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := next(ctx, desc, conn, method, options...)
	return stream, r.final(conn, err)
}
