package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/version"
)

// handshakeVersion is the last protocol version that opens with "initialize".
// It is tried first: later ones open with a request that some older servers
// ignore or exit on.
const handshakeVersion = "2025-11-25"

var errSilent = errors.New("no answer")

// within ends ctx after d of awake time, with errSilent as the cause.
func within(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return awake.WithTimeoutCause(ctx, d, fmt.Errorf("%w in %v", errSilent, d))
}

// carrier is what a connection runs over: a command's pipes, or HTTP.
type carrier interface {
	sdk.Transport
	// agreed reports the protocol version.
	agreed(version string)
	// explain adds what the carrier knows about an error in an exchange.
	explain(err error, e *exchange) error
	// release frees the carrier. It may be called more than once.
	release()
}

// conn is an MCP session over a carrier.
type conn struct {
	carrier carrier
	session *sdk.ClientSession
	broken  chan struct{} // closed when the session has ended
}

func (c *conn) close() {
	_ = c.session.Close() // the server may be gone already
	c.carrier.release()
}

// connect opens a session and reads the tools.
func (c *client) connect() (*conn, *listing, error) {
	ctx, cancel := within(c.life, c.limits.start)
	defer cancel()
	conn, e, err := c.handshake(ctx, false, handshakeVersion)
	if err != nil && e.refusal(err) != nil {
		var again error
		if conn, _, again = c.handshake(ctx, false, ""); again == nil {
			err = nil
		}
	}
	// The specification's sign of a server that has only the older HTTP transport.
	if status := e.httpStatus(); err != nil && (status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed) {
		var again error
		if conn, _, again = c.handshake(ctx, true, handshakeVersion); again == nil {
			err = nil
		} else {
			err = fmt.Errorf("%w; as SSE: %w; check the URL's path, which is often /mcp or /sse", err, again)
		}
	}
	if err != nil {
		return nil, nil, fmt.Errorf("connect: %w", err)
	}
	listing, err := conn.list(ctx, c.log)
	if err != nil {
		conn.close()
		return nil, nil, fmt.Errorf("list tools: %w", err)
	}
	return conn, listing, nil
}

// handshake tries one way to open a session. No version means the latest.
func (c *client) handshake(ctx context.Context, sse bool, protocolVersion string) (*conn, *exchange, error) {
	conn := &conn{broken: make(chan struct{})}
	if c.URL != "" {
		conn.carrier = newWeb(c.Server, c.token, sse)
	} else {
		conn.carrier = newProcess(c.Server, &tail{log: c.log, given: c.given}, c.limits.grace)
	}
	// With no capabilities, a server cannot ask for our folders, models or user.
	client := sdk.NewClient(&sdk.Implementation{Name: "vakra", Version: version.String()},
		&sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}, MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}})
	ctx, e := watch(ctx)
	var err error
	conn.session, err = client.Connect(ctx, tapped{conn.carrier, c.given}, &sdk.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		err = conn.explain(ctx, err, e)
		conn.carrier.release()
		return nil, e, err
	}
	conn.carrier.agreed(conn.session.InitializeResult().ProtocolVersion)
	go func() {
		_ = conn.session.Wait() // the calls that it cuts off report why
		close(conn.broken)
	}()
	return conn, e, nil
}

// explain words the error of an exchange under ctx.
func (c *conn) explain(ctx context.Context, err error, e *exchange) error {
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if errors.Is(err, context.Canceled) {
		return err
	}
	return c.carrier.explain(err, e)
}
