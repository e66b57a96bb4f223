package remote

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/soheilhy/cmux"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// acceptPause keeps a listener that fails, as with too many open files, from spinning.
const acceptPause = 50 * time.Millisecond

// serveOn gives web a port with TLS as two listeners. Plain connections are let in for
// health checks, and so that their requests can be refused in words.
func (s *Server) serveOn(listener net.Listener, web *http.Server) error {
	if s.TLS == nil {
		return web.Serve(listener)
	}
	mux := cmux.New(listener)
	mux.SetReadTimeout(headerTimeout)
	mux.HandleError(func(error) bool { return await.Sleep(s.life, acceptPause) == nil })
	secure := tls.NewListener(mux.Match(cmux.TLS()), &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return s.TLS.Server("h2", "http/1.1"), nil
	}})
	plain := mux.Match(func(r io.Reader) bool { // cmux.Any would take a silent one too
		n, _ := r.Read(make([]byte, 1))
		return n > 0
	})
	// These end with the listener, or at most headerTimeout later.
	go func() { _ = mux.Serve() }()
	go func() { _ = web.Serve(secure) }()
	return web.Serve(plain)
}
