package cluster

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// guard holds the callers of a role's port to the [rules].
type guard struct {
	tls    *auth.TLS // nil if the port is open to all
	tokens *auth.Tokens
	log    *slog.Logger
	noise  throttle
}

func (g *guard) serverOptions() []grpc.ServerOption {
	if g.tls == nil {
		return nil
	}
	return []grpc.ServerOption{
		grpc.Creds(serverTLS{keys: g.tls, refused: g.refused}),
		// An interceptor would run only after a request had been read whole.
		grpc.InTapHandle(g.tap),
		grpc.RPCDecompressor(noGzip{}), //nolint:staticcheck // nothing else works for one server alone
	}
}

// ownerOnly leaves a port with TLS as it is, since the rules already guard that.
func (g *guard) ownerOnly(listener net.Listener) net.Listener {
	if g.tls != nil {
		return listener
	}
	listener, ok := auth.OwnerOnly(listener, func(from string) {
		g.refused(from, errors.New("it is another user of this machine; to serve all of them, give an address with --listen"))
	})
	if !ok {
		g.log.Warn("this system does not say who calls, so any user of the machine can; --tls-cert, --tls-key and --tls-ca close the port")
	}
	return listener
}

// noGzip keeps a stranger's few bytes from swelling. Libraries register gzip for
// the whole process, and no caller of ours uses it.
type noGzip struct{}

func (noGzip) Type() string { return "gzip" }
func (noGzip) Do(io.Reader) ([]byte, error) {
	return nil, errors.New("compressed requests are refused; send it as it is")
}

func (g *guard) tap(ctx context.Context, call *tap.Info) (context.Context, error) {
	from, _ := peer.FromContext(ctx)
	link := from.AuthInfo.(*caller) // every connection has been through serverTLS
	r, known := ruleFor(call.FullMethodName)
	var err error
	switch {
	case !known:
		err = status.Errorf(codes.PermissionDenied, "nobody may call %.200q; check that both ends run the same version of vakra", call.FullMethodName)
	case r.open:
		err = link.openStream(ctx)
	case link.plain:
		err = status.Error(codes.Unauthenticated, "this cluster needs TLS; give its ca.crt with --tls-ca or VAKRA_TLS_CA")
	default:
		if err = g.admit(r.callers, link.identities, auth.Bearer(strings.Join(call.Header.Get("authorization"), ","))); err == nil {
			link.known.Store(true)
		}
	}
	if err != nil {
		g.refused(from.Addr.String(), err)
	}
	return ctx, err
}

// admit lets in a caller whose certificate or token is one of the allowed.
func (g *guard) admit(allowed, certified who, token string) error {
	if slices.ContainsFunc(certified, func(i auth.Identity) bool { return slices.Contains(allowed, i) }) {
		return nil
	}
	fix := "only the certificate of " + auth.Describe(allowed) + " may make this call"
	if slices.Contains(allowed, auth.Operator) {
		fix = "give an operator's token with --token-file or VAKRA_TOKEN"
		if g.tokens == nil {
			fix = "this process was started without --tokens, so give a certificate for " + auth.Operator.Name()
		}
	}
	switch grant := g.tokens.Find(token); {
	case grant != nil && slices.Contains(allowed, grant.Role):
		return nil
	case grant != nil:
		return status.Errorf(codes.PermissionDenied, "the token %q is an %s's; %s", grant.Name, grant.Role, fix)
	case token != "":
		return status.Errorf(codes.Unauthenticated, "the token is not known here, or was revoked; %s", fix)
	case len(certified) > 0:
		return status.Errorf(codes.PermissionDenied, "the certificate is for %s; %s", auth.Describe(certified), fix)
	}
	return status.Errorf(codes.Unauthenticated, "the call has no token, and no role's certificate; %s", fix)
}

func (g *guard) refused(from string, why error) {
	if g.noise.allow() {
		g.log.Warn("refused a caller", "from", from, "reason", Reason(why))
	}
}

// RequireOperator serves only requests that carry an operator's token, as a bearer
// token or as the password of basic authentication, which a browser asks for. A
// process without TLS is open to all, and so is the handler. Encrypting the link is
// the caller's duty.
func (p *Process) RequireOperator(next http.Handler) http.Handler {
	if p.guard.tls == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, token, basic := r.BasicAuth()
		if !basic {
			token = auth.Bearer(r.Header.Get("Authorization"))
		}
		switch grant := p.guard.tokens.Find(token); {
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

// throttle lets one line a second into the log, so that a stranger cannot fill it.
type throttle struct{ last atomic.Int64 }

func (t *throttle) allow() bool {
	now := time.Now().Unix()
	return t.last.Swap(now) != now
}
