package live

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/coordinator"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/testkit/authtest"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOnlyAnOperatorGetsData(t *testing.T) {
	etcd, err := localetcd.Start(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(etcd.Close)
	secrets := authtest.New(t)
	agentToken := secrets.AgentToken(auth.Grant{Name: "mine", Agent: "mine"})
	cfg := coordinator.Config{Dir: t.TempDir(), Config: cluster.Config{
		Listen: "127.0.0.1:0", Etcd: etcd.Endpoints(), Lease: time.Hour,
		Security: rpc.Security{Role: auth.Coordinator, TLS: secrets.Files("coordinator"), Tokens: secrets.Path("tokens.yaml")},
	}}
	c, err := coordinator.New(cfg)
	check(t, err)
	page, err := Open(c.Process(), Config{Config: cfg.Config, Address: "127.0.0.1:0", Dir: cfg.Dir})
	check(t, err)
	roletest.Background(t, func(ctx context.Context) error { return page.Beside(ctx, c.Run) })

	authority, err := os.ReadFile(secrets.Path("ca.crt"))
	check(t, err)
	trust := &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "coordinator.vakra.internal"}
	trust.RootCAs.AppendCertsFromPEM(authority)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: trust}}
	defer client.CloseIdleConnections()
	get := func(path, token string) (status int, body []byte) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, page.URL()+path, nil)
		check(t, err)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		reply, err := client.Do(request)
		check(t, err)
		defer reply.Body.Close()
		body, err = io.ReadAll(reply.Body)
		check(t, err)
		return reply.StatusCode, body
	}
	want := func(path, token string, status int, text string) {
		t.Helper()
		got, body := get(path, token)
		// A coordinator that has just won the election refuses at once until it is ready to lead.
		for deadline := time.Now().Add(time.Minute); got == http.StatusServiceUnavailable && time.Now().Before(deadline); {
			got, body = get(path, token)
		}
		if got != status || !strings.Contains(string(body), text) {
			t.Errorf("/%s gives %d %.200q; want %d with %q", path, got, body, status, text)
		}
	}
	for name := range strings.FieldsSeq("runs run nodes summary index tools search episode briefs history pair") {
		want("api/"+name+"?run=night", "", http.StatusUnauthorized, "give an operator's token")
		want("api/"+name+"?run=night", "not-a-token", http.StatusUnauthorized, "give an operator's token")
		want("api/"+name+"?run=night", agentToken, http.StatusForbidden, "an agent's token")
	}
	want("", "", http.StatusOK, `data-host="live"`)
	want("api/runs", secrets.OperatorToken(), http.StatusOK, `"runs"`)
	want("api/nodes", secrets.OperatorToken(), http.StatusOK, `"role":"coordinator"`)
	want("api/run?run=night", secrets.OperatorToken(), http.StatusNotFound, "night")
}

func TestAnOpenCoordinatorKeepsItsPageOnLoopback(t *testing.T) {
	cfg := cluster.Config{Listen: "127.0.0.1:0"}
	etcd, err := localetcd.Start(t.Context(), t.TempDir())
	check(t, err)
	defer etcd.Close()
	cfg.Etcd = etcd.Endpoints()
	process, err := cluster.NewProcess(cfg)
	check(t, err)
	defer process.Close()
	if _, err := Open(process, Config{Config: cfg, Address: ":0"}); err == nil || !strings.Contains(err.Error(), "--web") || !strings.Contains(err.Error(), "--insecure") {
		t.Errorf("Open = %v; want a refusal that names --web and --insecure", err)
	}
}
