package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// In a request's context: the address that its sender dialled, and its bearer token.
type (
	baseURLKey struct{}
	bearerKey  struct{}
)

var errNoKey = refuse(noToken, "this port serves the user who started it, at the whole address that it printed: HOST:PORT/KEY. "+
	"Over gRPC, send KEY as a bearer token. For a port without a key, give vakra run --agent-listen, or vakra env --listen")

// front is the one way in, for every protocol. It lets a request in before any of
// its body is read, and parts gRPC from the rest.
func (s *Server) front(rpc, plain http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hasKey := s.Key == ""
		if !hasKey {
			r, hasKey = s.Key.Admit(r)
		}
		scheme := "http"
		if r.TLS != nil || strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") {
			scheme = "https"
		}
		ctx := context.WithValue(r.Context(), baseURLKey{}, scheme+"://"+cmp.Or(s.Advertise, r.Host))
		r = r.WithContext(context.WithValue(ctx, bearerKey{}, cmp.Or(auth.Bearer(r.Header.Get("Authorization")), r.Header.Get("X-Api-Key"))))
		next, fail, most := plain, writeError, int64(maxRequestBytes)
		isGRPC := r.ProtoMajor == 2 && strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc")
		if isGRPC {
			// Served this way, gRPC reads ahead without bound. The slack leaves a
			// message that is too large to its own check, which says so.
			next, fail, most = rpc, writeStatus, most+maxSmallBytes
		}
		isHealth := isGRPC && strings.HasPrefix(r.URL.Path, "/grpc.health.v1.Health/")
		if isHealth || r.URL.Path == claimPath || r.URL.Path == vakrav1.AgentService_Claim_FullMethodName {
			most = maxSmallBytes
		}
		if !hasKey && (isGRPC || !strings.HasPrefix(r.URL.Path, episodesPath)) {
			fail(w, r, errNoKey)
			return
		}
		leave, err := s.admit(r, isHealth)
		if err != nil {
			fail(w, r, err)
			return
		}
		defer leave()
		r.Body = http.MaxBytesReader(w, r.Body, most)
		next.ServeHTTP(w, r)
	})
}

func (s *Server) admit(r *http.Request, isHealth bool) (leave func(), err error) {
	// Browsers name an origin on every POST. We serve no page, so even one that
	// matches Host is foreign: it got there by DNS rebinding.
	if site := r.Header.Get("Sec-Fetch-Site"); r.Header.Get("Origin") != "" || site != "" && site != "none" {
		return nil, refuse(fromBrowser, "requests from web pages are refused; send this one from a program, with no Origin header")
	}
	if encoding := r.Header.Get("Grpc-Encoding"); encoding != "" && encoding != "identity" {
		return nil, refuse(badRequest, "compressed requests are refused; send it as it is")
	}
	if isHealth {
		return s.count(connection(r.RemoteAddr), maxOpenHealth, "a connection's health checks")
	}
	if s.TLS != nil && r.TLS == nil {
		return nil, refuse(noToken, "this port needs TLS; connect with https, or with the cluster's ca.crt in VAKRA_TLS_CA")
	}
	grant, err := s.grant(r.Context())
	if grant == nil {
		return func() {}, err
	}
	return s.count(grant.Name, maxOpen, "a token's requests")
}

// connection keeps an address apart from a token's name, among the open calls.
type connection string

func (s *Server) count(caller any, most int, what string) (leave func(), err error) {
	if leave = s.open.enter(caller, most); leave == nil {
		return nil, refuse(tooMany, "at most %d of %s may be open at once; wait for some to end", most, what)
	}
	return leave, nil
}

// grant returns what a request's token allows now. It is nil, with no error, if the
// port is open to all.
func (s *Server) grant(ctx context.Context) (*auth.Grant, error) {
	if s.Tokens == nil {
		return nil, nil
	}
	const fix = "send an agent's as `Authorization: Bearer TOKEN`, or as an SDK's API key; `vakra credentials token` makes one"
	token, _ := ctx.Value(bearerKey{}).(string)
	switch grant := s.Tokens.Find(token); {
	case token == "":
		return nil, refuse(noToken, "the request has no token; %s", fix)
	case grant == nil:
		return nil, refuse(noToken, "the token is not known here, or was revoked; %s", fix)
	case grant.Role != auth.Agent:
		return nil, refuse(forbidden, "the token %q is an %s's, and plays no episodes; %s", grant.Name, grant.Role, fix)
	default:
		return grant, nil
	}
}

// grantedRun returns the run to which a claim is kept, or "" for any.
func grantedRun(grant *auth.Grant, req *vakrav1.ClaimRequest) (string, error) {
	switch {
	case grant == nil, grant.MayPlay(req.GetQueue(), req.GetRun()):
		return req.GetRun(), nil
	case grant.Agent != req.GetQueue():
		return "", refuse(forbidden, "the token %q plays only as %q; claim from that queue, or use a token for %q", grant.Name, grant.Agent, req.GetQueue())
	case req.GetRun() == "" && len(grant.Runs) == 1:
		return grant.Runs[0], nil
	}
	return "", refuse(forbidden, `the token %q plays only in the runs %s; name one as the claim's "run"`, grant.Name, strings.Join(grant.Runs, ", "))
}

// writeStatus refuses a gRPC call with a reply of trailers only.
func writeStatus(w http.ResponseWriter, _ *http.Request, err error) {
	r, _ := errors.AsType[*refusal](err)
	w.Header().Set("Content-Type", "application/grpc")
	w.Header().Set("Grpc-Status", strconv.Itoa(int(r.grpc)))
	w.Header().Set("Grpc-Message", url.PathEscape(r.message))
	w.WriteHeader(http.StatusOK)
}
