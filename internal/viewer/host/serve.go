package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// OnlyAs serves the requests that name this machine: by an IP address, as localhost,
// by its own name or by one of names. A site that points its own name at this
// machine (DNS rebinding) could otherwise read a page that has no token.
func OnlyAs(names []string, remedy string, next http.Handler) http.Handler {
	own, _ := os.Hostname()
	names = append([]string{"localhost", own}, names...)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked := hostOf(r.Host)
		_, err := netip.ParseAddr(asked)
		if err != nil && (asked == "" || !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(hostOf(name), asked) })) {
			http.Error(w, fmt.Sprintf("this server does not answer to the name %.100q; use its IP address, or %s", asked, remedy), http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// under serves a site below /KEY/. The page asks for its data by relative paths, so it
// needs no cookie, which a browser would also send to other users' ports.
func under(key auth.Key, site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch inner, ok := key.Admit(r); {
		case !ok:
			http.Error(w, "open the whole address that vakra view printed, as the user who started it", http.StatusForbidden)
		case r.URL.Path == "/"+string(key):
			http.Redirect(w, r, r.URL.Path+"/", http.StatusFound)
		default:
			site.ServeHTTP(w, inner)
		}
	})
}

// hostOf drops the port, if there is one.
func hostOf(address string) string { return (&url.URL{Host: address}).Hostname() }

// Serve serves until ctx ends, and then returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return ctx },
		// A browser that does not trust the certificate yet fails many handshakes.
		ErrorLog:    slog.NewLogLogger(log.Handler(), slog.LevelDebug),
		ReadTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 32 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
