package rpc

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// ListenForBrowsers opens a further port of a coordinator, on the terms of its own:
// with its certificate if it has one, and otherwise on loopback unless
// insecure. Whatever is served there belongs behind [Server.RequireOperator].
func (s *Server) ListenForBrowsers(address, flag string, insecure bool) (listener net.Listener, secure bool, err error) {
	if s.tls != nil && s.tokens == nil {
		return nil, false, fmt.Errorf("%s needs --tokens on a coordinator with TLS, since a browser shows an operator's token", flag)
	}
	if listener, err = s.security.Listen(address, flag, insecure); err != nil || s.tls == nil {
		return listener, false, err
	}
	return tls.NewListener(listener, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config := s.tls.Server("http/1.1")
		config.ClientAuth = tls.NoClientCert // or a browser may ask its user to choose one
		return config, nil
	}}), true, nil
}

// RequireOperator serves only requests that carry an operator's token, as a bearer
// token or as the password of basic authentication, which a browser asks for. A
// process without TLS is open to all, and so is the handler. Encrypting the link is
// the caller's duty.
func (s *Server) RequireOperator(next http.Handler) http.Handler {
	if s.tls == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, token, basic := r.BasicAuth()
		if !basic {
			token = auth.Bearer(r.Header.Get("Authorization"))
		}
		switch grant := s.tokens.Find(token); {
		case grant == nil:
			w.Header().Set("WWW-Authenticate", `Basic realm="vakra"`)
			http.Error(w, "give an operator's token, as a bearer token or as the password", http.StatusUnauthorized)
		case grant.Role != auth.Operator:
			http.Error(w, "that is an agent's token; give an operator's", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
