package mcp

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

var errClosed = errors.New("it has been closed")

// client keeps a connection to one server, and replaces it when it fails.
type client struct {
	Server
	token  string
	given  *secret.Set
	log    *slog.Logger
	limits limits
	turns  chan struct{}

	// life outlasts any caller, since one episode's end must not cut off the others.
	life    context.Context
	end     context.CancelFunc
	keepers sync.WaitGroup

	mu      sync.Mutex
	current *link
	listing *listing // the last one read
}

// link is one try at a connection. All who wait for it share its outcome, so a
// server that cannot start is not started once for each.
type link struct {
	ready chan struct{} // closed once either err or the next two are set
	err   error

	conn    *conn
	listing *listing

	users   sync.WaitGroup
	retired chan struct{}
}

func newClient(server Server, log *slog.Logger, limits limits) *client {
	c := &client{Server: server, log: log, limits: limits, turns: make(chan struct{}, callsAtOnce)}
	c.token = strings.TrimSpace(os.Getenv(server.tokenVariable()))
	c.given = server.secrets(c.token)
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// blame is the way out for every error of the server's.
func (c *client) blame(err error) error { return c.Server.blame(c.given.Err(err)) }

func (c *client) list(ctx context.Context) (*listing, error) {
	l, err := c.acquire(ctx)
	if err != nil {
		return nil, c.blame(err)
	}
	defer l.users.Done()
	return l.listing, nil
}

// acquire returns a connected link. The caller ends its use with users.Done.
func (c *client) acquire(ctx context.Context) (*link, error) {
	c.mu.Lock()
	if c.life.Err() != nil {
		c.mu.Unlock()
		return nil, errClosed
	}
	if c.current == nil {
		l := &link{ready: make(chan struct{}), retired: make(chan struct{})}
		c.current = l
		c.keepers.Go(func() { c.keep(l) })
	}
	l := c.current
	l.users.Add(1)
	c.mu.Unlock()

	var err error
	select {
	case <-l.ready:
		err = l.err
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		l.users.Done()
		return nil, err
	}
	return l, nil
}

// keep runs a link from its start to its end.
func (c *client) keep(l *link) {
	if l.conn, l.listing, l.err = c.connect(); l.err != nil {
		c.retire(l)
		close(l.ready)
		return
	}
	c.mu.Lock()
	if c.listing.equal(l.listing) {
		l.listing = c.listing
	}
	c.listing = l.listing
	c.mu.Unlock()
	close(l.ready)

	select {
	case <-l.conn.broken:
		c.log.Warn("lost the MCP server; the next call connects again")
	case <-l.retired:
	case <-c.life.Done():
	}
	c.retire(l)
	l.users.Wait() // one call's trouble must not end the others
	select {
	case <-time.After(c.limits.grace): // the SDK cancels an abandoned call in the background
	case <-l.conn.broken:
	case <-c.life.Done():
	}
	l.conn.close()
}

// retire makes later calls use a new link.
func (c *client) retire(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == l {
		c.current = nil
		close(l.retired)
	}
}

func (c *client) close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.keepers.Wait()
}
