package rpc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// What a connection may use until a certificate or a token vouches for it. gRPC has
// one message limit for a whole server, and health is open to all, so a stranger is
// bounded by what it may send in all.
const (
	strangerBytes   = 256 << 10
	strangerStreams = 16
)

// serverTLS accepts a role's connections. One in plain text is let in too, for two
// things: a kubelet's health probe, which has no TLS, and being told what it lacks,
// where a failed handshake would look like an outage.
type serverTLS struct {
	credentials.TransportCredentials // nil: a server uses only the methods below
	keys                             *auth.TLS
	refused                          func(from string, why error)
}

func (serverTLS) Info() credentials.ProtocolInfo {
	return credentials.ProtocolInfo{SecurityProtocol: "tls"}
}

func (s serverTLS) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	const handshakeRecord = 22 // the first byte of every TLS connection
	first := make([]byte, 1)
	if _, err := io.ReadFull(raw, first); err != nil {
		return nil, nil, err
	}
	c := &caller{Conn: replayed{raw, io.MultiReader(bytes.NewReader(first), raw)}, plain: first[0] != handshakeRecord}
	if c.plain {
		return c, c, nil
	}
	conn, info, err := credentials.NewTLS(s.keys.Server()).ServerHandshake(c.Conn)
	if err != nil {
		s.refused(raw.RemoteAddr().String(), err)
		return nil, nil, err
	}
	if chains := info.(credentials.TLSInfo).State.VerifiedChains; len(chains) > 0 {
		c.identities = auth.Identities(chains[0][0])
	}
	c.Conn = conn
	c.known.Store(len(c.identities) > 0)
	return c, c, nil
}

// replayed is a connection with its first byte put back.
type replayed struct {
	net.Conn
	all io.Reader
}

func (r replayed) Read(p []byte) (int, error) { return r.all.Read(p) }

// caller is an accepted connection, and what is known of its other end.
type caller struct {
	net.Conn
	plain      bool
	identities who
	known      atomic.Bool
	read       int // while not known
	streams    atomic.Int32
}

func (*caller) AuthType() string { return "tls" }

func (c *caller) Read(p []byte) (int, error) {
	if c.known.Load() {
		return c.Conn.Read(p)
	}
	if c.read >= strangerBytes {
		return 0, errors.New("a stranger sent too much")
	}
	n, err := c.Conn.Read(p)
	c.read += n
	return n, err
}

// openStream counts a call that needs no credentials, until ctx ends.
func (c *caller) openStream(ctx context.Context) error {
	if c.known.Load() {
		return nil
	}
	if c.streams.Add(1) > strangerStreams {
		c.streams.Add(-1)
		return status.Errorf(codes.ResourceExhausted, "a connection without credentials may have %d calls open; close some", strangerStreams)
	}
	context.AfterFunc(ctx, func() { c.streams.Add(-1) })
	return nil
}
