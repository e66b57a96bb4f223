package remote

import (
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/soheilhy/cmux"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// acceptPause keeps a listener that fails, as with too many open files, from spinning.
const acceptPause = 50 * time.Millisecond

// Port says where a server listens, and what closes it to strangers.
type Port struct {
	Address string
	TLS     auth.Files
	// Tokens is a file of them.
	Tokens   string
	Insecure bool
	// Errors name Flag for the address, and TLSFlags followed by -cert and -key.
	Flag, TLSFlags string
}

// Listen gives the server its certificate and tokens, and opens its port. Without
// both, one beyond loopback is refused.
func (s *Server) Listen(p Port) (_ net.Listener, err error) {
	if s.TLS, err = p.TLS.Open(auth.Flags(p.TLSFlags), s.log); err != nil {
		return nil, err
	}
	if s.Tokens, err = auth.OpenTokens(p.Tokens, s.log); err != nil {
		return nil, err
	}
	var lacks []string
	if s.TLS == nil {
		lacks = []string{p.TLSFlags + "-cert", p.TLSFlags + "-key"}
	}
	if s.Tokens == nil {
		lacks = append(lacks, "--tokens")
	}
	return rpc.Listen(p.Address, p.Flag, p.Insecure, lacks)
}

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
