package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/testkit/authtest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// closedGateway is a gateway with TLS and tokens.
type closedGateway struct {
	*gateway
	secrets authtest.Secrets
	tokens  map[string]string // by name
	https   *http.Client
}

func startClosed(t *testing.T) *closedGateway {
	c := &closedGateway{secrets: authtest.New(t)}
	c.tokens = map[string]string{"none": "", "unknown": "vakra_UNKNOWN", "operator": c.secrets.OperatorToken()}
	for _, g := range []auth.Grant{
		{Name: "mine", Agent: "mine", Models: []string{"openai/small", "ollama/*"}},
		{Name: "theirs", Agent: "theirs", Models: []string{"*"}},
		{Name: "day", Agent: "mine", Runs: []string{"day"}, Models: []string{"*"}},
		{Name: "week", Agent: "mine", Runs: []string{"day", "night"}},
	} {
		c.tokens[g.Name] = c.secrets.AgentToken(g)
	}
	c.gateway = start(t, func(s *Server) {
		var err error
		s.TLS, err = c.secrets.Files(auth.Gateway).Open(auth.Flags("--tls"), nil)
		check(t, err)
		s.Tokens, err = auth.OpenTokens(c.secrets.Path("tokens.yaml"), nil)
		check(t, err)
	})
	ca, err := os.ReadFile(c.secrets.Path("ca.crt"))
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	c.https = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(c.https.CloseIdleConnections)
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *closedGateway) dial(credentials client.Credentials) *client.Client {
	gateway, err := credentials.Dial(c.address)
	check(c.t, err)
	c.t.Cleanup(func() { gateway.Close() })
	return gateway
}

func (c *closedGateway) as(name string) *client.Client {
	return c.dial(client.Credentials{CA: c.secrets.Path("ca.crt"), Token: c.tokens[name]})
}

// service reaches episodes that the token did not claim, as package client cannot.
func (c *closedGateway) service(name string) vakrav1.AgentServiceClient {
	keys, err := auth.Files{CA: c.secrets.Path("ca.crt")}.Open(auth.Flags("--tls"), nil)
	check(c.t, err)
	options := keys.DialOptions(auth.Gateway)
	if secret, err := auth.NewSecret(c.tokens[name]); err == nil {
		options = append(options, grpc.WithPerRPCCredentials(secret))
	}
	conn, err := grpc.NewClient(c.address, options...)
	check(c.t, err)
	c.t.Cleanup(func() { conn.Close() })
	return vakrav1.NewAgentServiceClient(conn)
}

func (c *closedGateway) wantHTTPS(name, url, body string, code int, part string) {
	c.t.Helper()
	req, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, url, strings.NewReader(body))
	check(c.t, err)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + c.tokens[name]}}
	response, err := c.https.Do(req)
	check(c.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != code || !strings.Contains(string(reply), part) {
		c.t.Errorf("POST %s as %s = %d %s, %v; want %d with %q", url, name, response.StatusCode, reply, err, code, part)
	}
}

func (c *closedGateway) claimAtNight() *client.Episode {
	c.add(func(claim *vakrav1.Claim) { claim.Key.Run = "night" })
	ep, err := c.as("mine").Claim(c.t.Context(), queue)
	check(c.t, err)
	return ep
}

func wantRefusal(t *testing.T, err error, code codes.Code, part string) {
	t.Helper()
	if status.Code(err) != code || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v; want %v with %q", err, code, part)
	}
}

const callZebra = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "zebra", "arguments": {}}}`

func chatWith(model, more string) string {
	return `{"model": "` + model + `", "messages": [{"role": "user", "content": "Who?"}]` + more + `}`
}

func TestOnlyItsOwnAgentReachesAnEpisodeByAnyDoor(t *testing.T) {
	c := startClosed(t)
	ep, ctx := c.claimAtNight(), t.Context()
	for name, want := range map[string]struct {
		kind
		part string
	}{
		"none":     {noToken, "has no token"},
		"unknown":  {noToken, "not known here"},
		"operator": {forbidden, "is an operator's"},
		"theirs":   {forbidden, "another agent's or another run's"},
		"day":      {forbidden, "another agent's or another run's"},
	} {
		service := c.service(name)
		_, err := service.CallTool(ctx, &vakrav1.CallToolRequest{Token: ep.GetToken(), Name: "zebra"})
		wantRefusal(t, err, want.grpc, want.part)
		_, err = service.CallModel(ctx, &vakrav1.CallModelRequest{Token: ep.GetToken(), Model: "openai/small", Messages: question})
		wantRefusal(t, err, want.grpc, want.part)
		_, err = service.Answer(ctx, &vakrav1.AnswerRequest{Token: ep.GetToken(), Answer: "not mine"})
		wantRefusal(t, err, want.grpc, want.part)
		for url, body := range map[string]string{
			ep.GetUrl() + "/call": `{"name": "zebra"}`, ep.GetUrl() + "/answer": `{"answer": "not mine"}`, ep.GetUrl() + "/heartbeat": "",
			ep.GetMcpUrl(): callZebra, ep.GetOpenaiUrl() + "/chat/completions": chatWith("openai/small", ""),
		} {
			c.wantHTTPS(name, url, body, want.http, want.part)
		}
	}
	// The first step is still to be taken, and a second token of the agent may take it.
	c.wantHTTPS("week", ep.GetMcpUrl(), callZebra, http.StatusOK, "1 zebra")
	c.wantHTTPS("mine", ep.GetOpenaiUrl()+"/chat/completions", chatWith("openai/small", ""), http.StatusOK, "Ada")
	c.wantHTTPS("mine", ep.GetUrl()+"/answer", `{"answer": "mine"}`, http.StatusOK, "ANSWERED")
	if ending := c.wantEnding(vakrav1.Status_STATUS_ANSWERED); ending.GetAnswer() != "mine" || ending.GetUsage().GetModelCalls() != 1 {
		t.Errorf("ending = %v; want only the owner's call and answer", ending)
	}
}

func TestAClaimKeepsToItsGrant(t *testing.T) {
	c := startClosed(t)
	for _, tc := range []struct {
		name, run string
		kind
		part string
	}{
		{"none", "", noToken, "vakra credentials token"},
		{"operator", "", forbidden, "plays no episodes"},
		{"theirs", "", forbidden, "plays only as"},
		{"day", "night", forbidden, "only in the runs day;"},
		{"week", "", forbidden, "only in the runs day, night; name one"},
	} {
		_, err := c.as(tc.name).Claim(t.Context(), client.Queue{Name: "mine", Run: tc.run})
		wantRefusal(t, err, tc.grpc, tc.part)
		c.wantHTTPS(tc.name, "https://"+c.address+claimPath, `{"queue": "mine", "run": "`+tc.run+`"}`, tc.http, tc.part)
	}
	if len(c.asked) > 0 {
		t.Error("a refused claim reached the coordinator")
	}
	if run, err := grantedRun(&auth.Grant{Role: auth.Agent, Agent: "mine", Runs: []string{"day"}}, &vakrav1.ClaimRequest{Queue: "mine"}); run != "day" {
		t.Errorf("a claim in any run, with a token for one, is for %q, %v", run, err)
	}
}

func TestAnAgentReachesOnlyItsModels(t *testing.T) {
	c := startClosed(t)
	ep := c.claimAtNight()
	chat := ep.GetOpenaiUrl() + "/chat/completions"
	for _, name := range []string{"openai/large", "openai/small2", "ollama/a,large"} {
		_, err := ep.Complete(t.Context(), name, question, nil, nil)
		wantRefusal(t, err, codes.PermissionDenied, "it may call openai/small, ollama/*")
		c.wantHTTPS("mine", chat, chatWith(name, ""), http.StatusForbidden, "is not granted the model")
	}
	c.wantHTTPS("week", chat, chatWith("openai/small", ""), http.StatusForbidden, "it may call none")
	for _, field := range []string{"MODEL", "models", "fallbacks", "context_window_fallbacks"} {
		c.wantHTTPS("mine", chat, chatWith("openai/small", `, "`+field+`": "large"`), http.StatusBadRequest, "the gateway's to set")
	}
	c.wantHTTPS("mine", chat, chatWith("ollama/any", ""), http.StatusOK, "Ada")
	_, err := ep.Answer(t.Context(), "")
	check(t, err)
	if calls := c.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetUsage().GetModelCalls(); calls != 1 {
		t.Errorf("%d model calls were made; want the granted one", calls)
	}
}

func TestAnAgentIsToldWhatItsLinkLacks(t *testing.T) {
	c := startClosed(t)
	_, err := c.dial(client.Credentials{Token: c.tokens["mine"]}).Claim(t.Context(), queue)
	wantRefusal(t, err, codes.Unauthenticated, "this port needs TLS")
	c.want(claimPath, `{"queue": "mine"}`, http.StatusUnauthorized, "this port needs TLS")
	_, err = c.dial(client.Credentials{CA: authtest.New(t).Path("ca.crt"), Token: c.tokens["mine"]}).Claim(t.Context(), queue)
	wantRefusal(t, err, codes.Unauthenticated, "unknown authority")
	// Refused before anything is dialled.
	if _, err := (client.Credentials{Token: c.tokens["mine"]}).Dial("gateway.invalid:7300"); err == nil || !strings.Contains(err.Error(), "unencrypted") {
		t.Errorf("a token for another machine, without TLS: %v", err)
	}
}

func TestHealthIsOpenButTakesLittle(t *testing.T) {
	c := startClosed(t)
	conn, err := grpc.NewClient(c.address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	check(t, err)
	defer conn.Close()
	health := healthpb.NewHealthClient(conn)
	if _, err := health.Check(t.Context(), &healthpb.HealthCheckRequest{}); err != nil {
		t.Errorf("health without credentials: %v", err)
	}
	_, err = health.Check(t.Context(), &healthpb.HealthCheckRequest{Service: strings.Repeat("x", 2*maxSmallBytes)})
	wantRefusal(t, err, codes.Unavailable, "too large")
}

func TestOversizedRequestsAreRefusedAndTheEpisodeGoesOn(t *testing.T) {
	c := startClosed(t)
	ep := c.claimAtNight()
	_, err := ep.Call(t.Context(), "zebra", strings.Repeat("x", maxRequestBytes+2*maxSmallBytes))
	wantRefusal(t, err, codes.ResourceExhausted, "larger than max")
	c.wantHTTPS("mine", "https://"+c.address+claimPath, strings.Repeat(" ", maxSmallBytes+1), http.StatusRequestEntityTooLarge, "larger than 4 KiB")
	c.tokens["long"] = strings.Repeat("x", 2*maxHeaderBytes)
	c.wantHTTPS("long", ep.GetUrl()+"/heartbeat", "", http.StatusRequestHeaderFieldsTooLarge, "")
	_, err = ep.Answer(t.Context(), "still here")
	check(t, err)
}

func TestAnEpisodesModelCallsAreBounded(t *testing.T) {
	g := start(t)
	held, release := make(chan struct{}, maxOpenInEpisode), make(chan struct{})
	g.complete = func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error) {
		select {
		case held <- struct{}{}:
		default:
		}
		<-release
		return said("Ada"), 0, nil
	}
	ep := g.claim()
	call := func() error {
		_, err := ep.Complete(t.Context(), "openai/small", question, nil, nil)
		return err
	}
	ended := make(chan error, maxOpenInEpisode)
	for range maxOpenInEpisode {
		go func() { ended <- call() }()
		<-held
	}
	wantRefusal(t, call(), codes.ResourceExhausted, "at most 64 of an episode's requests")
	close(release)
	for range maxOpenInEpisode {
		check(t, <-ended)
	}
	for range leastModelCalls - maxOpenInEpisode {
		check(t, call())
	}
	wantRefusal(t, call(), codes.ResourceExhausted, "has made its 1000 model calls")
	_, err := ep.Answer(t.Context(), "in the end")
	check(t, err)
}

func TestASilentConnectionHoldsUpNoOther(t *testing.T) {
	c := startClosed(t)
	silent, err := net.Dial("tcp", c.address)
	check(t, err)
	defer silent.Close()
	c.want(claimPath, `{"queue": "mine"}`, http.StatusUnauthorized, "this port needs TLS")
	reply, err := c.https.Post("https://"+c.address+claimPath, "application/json", nil)
	check(t, err)
	if reply.Body.Close(); reply.StatusCode != http.StatusUnauthorized {
		t.Errorf("over TLS and without a token: %s", reply.Status)
	}
}
