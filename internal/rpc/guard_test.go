package rpc

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/testkit/authtest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// served has no method of vakra's, so a call that is let in is UNIMPLEMENTED.
type served struct {
	*Server
	address string
}

func serve(t *testing.T, security Security) served {
	t.Helper()
	s, err := NewServer(security, slog.New(slog.DiscardHandler))
	check(t, err)
	listener, err := security.Listen("127.0.0.1:0", "--listen", false)
	check(t, err)
	go func() { _ = s.Serve(listener) }()
	t.Cleanup(s.Stop)
	return served{s, listener.Addr().String()}
}

func serveSecured(t *testing.T, secrets authtest.Secrets, role auth.Identity) served {
	return serve(t, Security{Role: role, TLS: secrets.Files(role), Tokens: secrets.Path("tokens.yaml")})
}

func dialAs(t *testing.T, a Access, address string) *grpc.ClientConn {
	t.Helper()
	conn, err := a.Dial(address)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func invoke(t *testing.T, conn *grpc.ClientConn, method string) error {
	return conn.Invoke(t.Context(), method, &emptypb.Empty{}, &emptypb.Empty{})
}

func wantStatus(t *testing.T, err error, code codes.Code, part string) {
	t.Helper()
	if status.Code(err) != code || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("got %v; want %v with %q", err, code, part)
	}
}

// ourMethods returns every method in the protos.
func ourMethods() (methods []string) {
	protoregistry.GlobalFiles.RangeFilesByPackage("vakra.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				methods = append(methods, "/"+string(service.FullName())+"/"+string(service.Methods().Get(j).Name()))
			}
		}
		return true
	})
	return methods
}

func TestEveryMethodHasARuleAndEveryRuleAMethod(t *testing.T) {
	methods := ourMethods()
	for service, info := range serveSecured(t, authtest.New(t), auth.Executor).GetServiceInfo() {
		for _, method := range info.Methods {
			methods = append(methods, "/"+service+"/"+method.Name)
		}
	}
	for _, method := range methods {
		// AgentService has a port of its own, and is nobody's to call on a role's.
		if _, ok := ruleFor(method); ok == strings.HasPrefix(method, "/vakra.v1.AgentService/") {
			t.Errorf("%s has a rule: %v; say who may call it in rules.go", method, ok)
		}
	}
	for name := range rules {
		if !slices.ContainsFunc(methods, func(m string) bool { return strings.HasPrefix(m+"/", "/"+name+"/") }) {
			t.Errorf("the rule for %s matches no method", name)
		}
	}
}

func TestEachCallerReachesOnlyItsMethods(t *testing.T) {
	secrets := authtest.New(t)
	agentToken := secrets.AgentToken(auth.Grant{Name: "mine", Agent: "mine", Models: []string{"*"}})
	address, ca := serveSecured(t, secrets, auth.Coordinator).address, auth.Files{CA: secrets.Path("ca.crt")}
	for identity, tc := range map[auth.Identity]struct {
		access  Access
		refusal codes.Code
	}{
		"stranger":       {Access{TLS: ca}, codes.Unauthenticated},
		"guesser":        {Access{TLS: ca, Token: "vakra_GUESS"}, codes.Unauthenticated},
		"unencrypted":    {Access{Token: secrets.OperatorToken()}, codes.Unauthenticated},
		auth.Agent:       {Access{TLS: ca, Token: agentToken}, codes.PermissionDenied},
		auth.Operator:    {Access{TLS: ca, TokenFile: secrets.Path("operator.token")}, codes.PermissionDenied},
		auth.Coordinator: {Access{TLS: secrets.Files(auth.Coordinator)}, codes.PermissionDenied},
		auth.Executor:    {Access{TLS: secrets.Files(auth.Executor)}, codes.PermissionDenied},
		auth.Gateway:     {Access{TLS: secrets.Files(auth.Gateway)}, codes.PermissionDenied},
		auth.Etcd:        {Access{TLS: secrets.Files(auth.Etcd)}, codes.PermissionDenied},
	} {
		conn := dialAs(t, tc.access, address)
		for _, method := range ourMethods() {
			want := tc.refusal
			if r, known := ruleFor(method); !known {
				want = codes.PermissionDenied
			} else if slices.Contains(r.callers, identity) {
				want = codes.Unimplemented
			}
			if err := invoke(t, conn, method); status.Code(err) != want {
				t.Errorf("%s calls %s: %v; want %v", identity, method, err, want)
			}
		}
		_, err := healthpb.NewHealthClient(conn).Check(t.Context(), &healthpb.HealthCheckRequest{})
		wantStatus(t, err, codes.OK, "")
	}
}

// These stand apart from the table, so that a careless row fails a test.
func TestWhatNoRuleMayAllow(t *testing.T) {
	for name, r := range rules {
		if slices.Contains(r.callers, auth.Agent) || slices.Contains(r.callers, auth.Etcd) || r.open != strings.HasPrefix(name, "grpc.health.") {
			t.Errorf("%s is open to %v, and to strangers: %v", name, r.callers, r.open)
		}
	}
	for method, barred := range map[string]who{
		vakrav1.RunService_ExportRun_FullMethodName:     {auth.Executor, auth.Gateway},
		vakrav1.ChunkService_FetchChunks_FullMethodName: {auth.Gateway},
		vakrav1.WorkService_CommitResult_FullMethodName: {auth.Gateway, auth.Operator},
		vakrav1.GatewayService_Complete_FullMethodName:  {auth.Executor, auth.Operator},
	} {
		if r, _ := ruleFor(method); slices.ContainsFunc(barred, func(i auth.Identity) bool { return slices.Contains(r.callers, i) }) {
			t.Errorf("%s is open to %v", method, r.callers)
		}
	}
}

func TestACallerChecksWhomItHasReached(t *testing.T) {
	secrets := authtest.New(t)
	gateway, executor := serveSecured(t, secrets, auth.Gateway), serveSecured(t, secrets, auth.Executor)
	call := func(to served, method string) error {
		conn, err := gateway.DialRole(to.address)
		check(t, err)
		defer conn.Close()
		return invoke(t, conn, method)
	}
	// An executor's certificate lists no address at all.
	wantStatus(t, call(executor, vakrav1.ExecutorService_Play_FullMethodName), codes.Unimplemented, "")
	wantStatus(t, call(executor, vakrav1.GatewayService_Complete_FullMethodName), codes.Unavailable, "is for the executor, not for the gateway")
	wantStatus(t, call(serveSecured(t, authtest.New(t), auth.Executor), vakrav1.ExecutorService_Play_FullMethodName), codes.Unavailable, "unknown authority")

	operator := Access{TLS: auth.Files{CA: secrets.Path("ca.crt")}, Token: secrets.OperatorToken()}
	list := vakrav1.RunService_ListRuns_FullMethodName
	wantStatus(t, invoke(t, dialAs(t, operator, gateway.address), list), codes.Unauthenticated, "is for the gateway, not for the coordinator")
	wantStatus(t, invoke(t, dialAs(t, operator, serve(t, Security{}).address), list), codes.Unauthenticated, "does not speak TLS")
}

func TestAStrangerCannotMakeARoleBufferMuch(t *testing.T) {
	secrets := authtest.New(t)
	address, ca := serveSecured(t, secrets, auth.Coordinator).address, auth.Files{CA: secrets.Path("ca.crt")}
	large := &healthpb.HealthCheckRequest{Service: strings.Repeat("x", 4*strangerBytes)}
	for _, stranger := range []Access{{}, {TLS: ca}} {
		conn := dialAs(t, stranger, address)
		health := healthpb.NewHealthClient(conn)
		_, err := health.Check(t.Context(), large, grpc.UseCompressor(gzip.Name))
		wantStatus(t, err, codes.Internal, "compressed requests are refused")
		_, err = health.Check(t.Context(), large)
		wantStatus(t, err, codes.Unavailable, "")

		health = healthpb.NewHealthClient(dialAs(t, stranger, address))
		ctx, stop := context.WithCancel(t.Context())
		for i := range strangerStreams + 1 {
			watch, err := health.Watch(ctx, &healthpb.HealthCheckRequest{})
			check(t, err)
			if _, err = watch.Recv(); i < strangerStreams {
				check(t, err)
			} else {
				wantStatus(t, err, codes.ResourceExhausted, "16 calls open")
			}
		}
		stop()
	}
	operator := dialAs(t, Access{TLS: ca, Token: secrets.OperatorToken()}, address)
	wantStatus(t, invoke(t, operator, vakrav1.RunService_ListRuns_FullMethodName), codes.Unimplemented, "")
	_, err := healthpb.NewHealthClient(operator).Check(t.Context(), large)
	wantStatus(t, err, codes.NotFound, "") // it was read whole
}

func TestAListIsServedByWhicheverAddressAnswers(t *testing.T) {
	first, second := serve(t, Security{}), serve(t, Security{})
	second.Health.SetServingStatus("second", healthpb.HealthCheckResponse_SERVING)
	health := healthpb.NewHealthClient(dialAs(t, Access{}, first.address+", "+second.address))
	first.Stop()
	check(t, Retry(t.Context(), func() error {
		_, err := health.Check(t.Context(), &healthpb.HealthCheckRequest{Service: "second"})
		return err
	}))
}

// Each is refused before anything is dialled.
func TestAccessThatIsRefusedAtOnce(t *testing.T) {
	for list, want := range map[string]string{
		"vakra.invalid:7400":                "unencrypted",
		"127.0.0.1:7400,vakra.invalid:7400": "unencrypted",
		"127.0.0.1:7400,":                   `"" is not HOST:PORT`,
		"https://127.0.0.1:7400":            "is not HOST:PORT",
	} {
		if _, err := (Access{Token: "vakra_ANY"}).Dial(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Dial(%q) = %v; want %q", list, err, want)
		}
	}
	dialAs(t, Access{Token: "vakra_ANY", Insecure: true}, "vakra.invalid:7400") // and never used
}

func TestRequireOperator(t *testing.T) {
	secrets := authtest.New(t)
	agentToken := secrets.AgentToken(auth.Grant{Name: "mine", Agent: "mine"})
	page := serveSecured(t, secrets, auth.Coordinator).RequireOperator(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	for token, want := range map[string]int{
		"": http.StatusUnauthorized, "vakra_GUESS": http.StatusUnauthorized, agentToken: http.StatusForbidden, secrets.OperatorToken(): http.StatusOK,
	} {
		bearer, basic := httptest.NewRequest(http.MethodGet, "/", nil), httptest.NewRequest(http.MethodGet, "/", nil)
		bearer.Header.Set("Authorization", "Bearer "+token)
		basic.SetBasicAuth("anyone", token)
		for _, req := range []*http.Request{bearer, basic} {
			reply := httptest.NewRecorder()
			if page.ServeHTTP(reply, req); reply.Code != want {
				t.Errorf("%s: %d; want %d", req.Header.Get("Authorization"), reply.Code, want)
			}
		}
	}
}

// Each is refused before a port is opened.
func TestListeningBeyondLoopbackNeedsPermission(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0"} {
		if _, err := (Security{}).Listen(address, "--listen", false); err == nil || !strings.Contains(err.Error(), "--insecure") {
			t.Errorf("Listen(%q) = %v; want a refusal that names --insecure", address, err)
		}
	}
}
