package rpc

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// guardOptions hold callers to the [rules].
func (s *Server) guardOptions() []grpc.ServerOption {
	if s.tls == nil {
		return nil
	}
	return []grpc.ServerOption{
		grpc.Creds(serverTLS{keys: s.tls, refused: s.refused}),
		// An interceptor would run only after a request had been read whole.
		grpc.InTapHandle(s.tap),
		grpc.RPCDecompressor(noGzip{}), //nolint:staticcheck // nothing else works for one server alone
	}
}

// OwnerOnly closes a port to the machine's other users; see [auth.OwnerOnly]. It
// leaves a port with TLS as it is, since the rules already guard that.
func (s *Server) OwnerOnly(listener net.Listener) net.Listener {
	if s.tls != nil {
		return listener
	}
	listener, ok := auth.OwnerOnly(listener, func(from string) {
		s.refused(from, errors.New("it is another user of this machine; to serve all of them, give an address with --listen"))
	})
	if !ok {
		s.log.Warn("this system does not say who calls, so any user of the machine can; --tls-cert, --tls-key and --tls-ca close the port")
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

func (s *Server) tap(ctx context.Context, call *tap.Info) (context.Context, error) {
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
		if err = s.admit(r.callers, link.identities, auth.Bearer(strings.Join(call.Header.Get("authorization"), ","))); err == nil {
			link.known.Store(true)
		}
	}
	if err != nil {
		s.refused(from.Addr.String(), err)
	}
	return ctx, err
}

// admit lets in a caller whose certificate or token is one of the allowed.
func (s *Server) admit(allowed, certified who, token string) error {
	if slices.ContainsFunc(certified, func(i auth.Identity) bool { return slices.Contains(allowed, i) }) {
		return nil
	}
	fix := "only the certificate of " + auth.Describe(allowed) + " may make this call"
	if slices.Contains(allowed, auth.Operator) {
		fix = "give an operator's token with --token-file or VAKRA_TOKEN"
		if s.tokens == nil {
			fix = "this process was started without --tokens, so give a certificate for " + auth.Operator.Name()
		}
	}
	switch grant := s.tokens.Find(token); {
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

func (s *Server) refused(from string, why error) {
	s.refusals.Do(func() { s.log.Warn("refused a caller", "from", from, "reason", Reason(why)) })
}
