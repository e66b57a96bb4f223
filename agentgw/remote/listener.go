package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// eitherListener gives TLS connections as such, and plain ones as they are, so that
// their requests can be refused in words.
type eitherListener struct {
	net.Listener
	keys     *auth.TLS
	open     context.Context
	close    context.CancelFunc
	accepted chan accepted
	work     sync.WaitGroup
}

type accepted struct {
	conn net.Conn
	err  error
}

func listenForEither(inner net.Listener, keys *auth.TLS) *eitherListener {
	l := &eitherListener{Listener: inner, keys: keys, accepted: make(chan accepted)}
	l.open, l.close = context.WithCancel(context.Background())
	l.work.Go(func() {
		for l.open.Err() == nil {
			// A silent connection must not hold up the next.
			if raw, err := inner.Accept(); err == nil {
				l.work.Go(func() { l.sort(raw) })
			} else {
				l.hand(accepted{err: err}) // the server knows which errors pass
			}
		}
	})
	return l
}

func (l *eitherListener) sort(raw net.Conn) {
	keep := context.AfterFunc(l.open, func() { _ = raw.Close() })
	err := raw.SetReadDeadline(time.Now().Add(headerTimeout))
	conn, isTLS, unread := auth.Sniff(raw)
	if isTLS {
		conn = tls.Server(conn, l.keys.Server("h2", "http/1.1"))
	}
	if !keep() || errors.Join(err, unread, raw.SetReadDeadline(time.Time{})) != nil || !l.hand(accepted{conn: conn}) {
		_ = raw.Close()
	}
}

func (l *eitherListener) hand(a accepted) bool {
	select {
	case l.accepted <- a:
		return true
	case <-l.open.Done():
		return false
	}
}

func (l *eitherListener) Accept() (net.Conn, error) {
	select {
	case a := <-l.accepted:
		return a.conn, a.err
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *eitherListener) Close() error {
	l.close()
	defer l.work.Wait()
	return l.Listener.Close()
}
