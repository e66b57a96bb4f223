package main

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// tlsFlags are a role's, from a folder that `credentials init` wrote.
func tlsFlags(dir, role string) []string {
	return []string{"--tls-cert", dir + "/" + role + ".crt", "--tls-key", dir + "/" + role + ".key", "--tls-ca", dir + "/ca.crt"}
}

// startSecured starts a cluster with the credentials in "secrets", on an etcd that
// demands a client's certificate. It also returns where agents connect.
func startSecured(u *user) (c *standing, agents string) {
	t := u.t
	program := testkit.Program(t, "etcd")
	c = &standing{user: u, etcd: "https://" + freeAddress(t), address: freeAddress(t), roles: map[string]*process{}}
	peer := "https://" + freeAddress(t)
	etcd := exec.Command(program, "--data-dir", "etcd", "--listen-client-urls", c.etcd, "--advertise-client-urls", c.etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer,
		"--cert-file", "secrets/etcd.crt", "--key-file", "secrets/etcd.key", "--trusted-ca-file", "secrets/ca.crt", "--client-cert-auth",
		"--peer-cert-file", "secrets/etcd.crt", "--peer-key-file", "secrets/etcd.key", "--peer-trusted-ca-file", "secrets/ca.crt",
		"--peer-client-cert-auth", "--peer-cert-allowed-hostname", "etcd.vakra.internal")
	etcd.Dir, etcd.Env = u.dir, []string{"ETCD_UNSUPPORTED_ARCH=arm64"}
	startProcess(t, etcd)
	agents = freeAddress(t)
	c.start("coordinator", append(tlsFlags("secrets", "coordinator"), "--tokens", "secrets/tokens.yaml", "--etcd-roles")...).await("only its own keys")
	c.start("gateway", append(tlsFlags("secrets", "gateway"), "--tokens", "secrets/tokens.yaml", "--agent-listen", agents)...)
	c.start("executor", tlsFlags("secrets", "executor")...)
	for _, role := range c.roles {
		role.await("joined the cluster")
	}
	c.roles["coordinator"].await("leading")
	return c, agents
}

// with returns the same user with more variables set.
func (u *user) with(env ...string) *user {
	return &user{t: u.t, dir: u.dir, env: slices.Concat(u.env, env)}
}

func TestASecuredCluster(t *testing.T) {
	u, _ := withModels(t, newOracle(t, source.Location{}).respond)
	u.run(0, "credentials", "init", "secrets")
	u.run(0, "credentials", "init", "other")
	agentToken := u.run(0, "credentials", "token", "secrets/tokens.yaml", "--agent", "mine", "--model", "openai/careful").stdout.String()
	writeFile(t, u.path("mine.token"), agentToken)
	c, agents := startSecured(u)
	operatorToken, err := os.ReadFile(u.path("secrets", "operator.token"))
	if err != nil {
		t.Fatal(err)
	}
	operator := u.with("VAKRA_TLS_CA=secrets/ca.crt", "VAKRA_TOKEN="+string(operatorToken))
	as := func(t *testing.T, u *user) *user { return &user{t: t, dir: u.dir, env: u.env} }

	t.Run("finishes a sweep through whichever coordinator answers", func(t *testing.T) {
		as(t, operator).run(0, "run", "--cluster", freeAddress(t)+","+c.address, "--agent", "gold", "--model", "openai/careful",
			"--capability", "2", "--domain", "ferry_line", "--limit", "3", "--out", "out")
		wantTally(t, u.episodes("out"), map[string]int{"gold answered 1": 3, "openai/careful answered 1": 3})
	})

	t.Run("has a standby check the caller before it passes a call on", func(t *testing.T) {
		standby := freeAddress(t)
		as(t, u).start(append([]string{"coordinator", "--tokens", "secrets/tokens.yaml",
			"--etcd", c.etcd, "--dir", "standby", "--archive", "archive", "--listen", standby}, tlsFlags("secrets", "coordinator")...)...).await("joined the cluster")
		as(t, operator).run(0, "run", "--cluster", standby, "--agent", "gold", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--out", "passed-on")
		wantTally(t, u.episodes("passed-on"), map[string]int{"gold answered 1": 1})
		refused := as(t, operator).run(exitFailed, "runs", "list", "--cluster", standby, "--token-file", "mine.token")
		mustContain(t, &refused.stderr, "is an agent's")
	})

	examples := map[string]func(*testing.T) []string{"Go": goExample}
	for _, name := range pythonExamples {
		examples[name] = func(t *testing.T) []string { return append(pythonExample(t, name), "--model", "openai/careful") }
	}
	for name, example := range examples {
		t.Run("is played by the example in "+name, func(t *testing.T) {
			program, out := example(t), name
			play := func(token string, code int) *process {
				p := as(t, u).with("VAKRA_TLS_CA=secrets/ca.crt", "VAKRA_TOKEN="+token).startProgram(append(program, agents, "mine")...)
				p.wait(code)
				return p
			}
			run := []string{"run", "--cluster", c.address, "--agent", "remote:mine", "--capability", "2", "--domain", "ferry_line", "--limit", "2", "--name", out}
			as(t, operator).run(0, append(run, "--detach")...)
			if name == "Go" { // the Python package's own tests have its refusals
				mustContain(t, &play(string(operatorToken), 1).stderr, "is an operator's, and plays no episodes")
			}
			play(agentToken, 0)
			as(t, operator).run(0, append(run, "--out", out)...)
			if got := u.episodes(out); len(got) != 2 || got[0].Status != "answered" || len(got[0].Calls) != 1 {
				t.Errorf("episodes = %+v; want two, answered after a call", got)
			}
		})
	}

	ca, token := []string{"--tls-ca", "secrets/ca.crt"}, []string{"--token-file", "secrets/operator.token"}
	for name, tc := range map[string]struct {
		flags []string
		want  string
	}{
		"no TLS":                     {token, "this cluster needs TLS; give its ca.crt with --tls-ca"},
		"no token":                   {ca, "no token, and no role's certificate; give an operator's token with --token-file"},
		"another cluster's token":    {append(ca, "--token-file", "other/operator.token"), "the token is not known here"},
		"an agent's token":           {append(ca, "--token-file", "mine.token"), `the token "mine" is an agent's`},
		"an executor's certificate":  {tlsFlags("secrets", "executor"), "the certificate is for the executor"},
		"the wrong authority":        {append(token, "--tls-ca", "other/ca.crt"), "unknown authority; give that cluster's own ca.crt with --tls-ca"},
		"a stranger's certificate":   {append(tlsFlags("other", "coordinator"), ca...), "it refused this side's certificate"},
		"a key in place of a token":  {append(ca, "--token-file", "secrets/ca.key"), "--token-file: secrets/ca.key: want one token"},
		"a token in place of the CA": {[]string{"--tls-ca", "secrets/operator.token"}, "--tls-ca: secrets/operator.token holds no certificate"},
	} {
		t.Run("stops a run with "+name, func(t *testing.T) {
			p := as(t, u).run(exitFailed, append([]string{"run", "--cluster", c.address, "--domain", "ferry_line", "--limit", "1"}, tc.flags...)...)
			mustContain(t, &p.stderr, tc.want)
			if strings.Contains(p.stderr.String(), "no coordinator answers") {
				t.Errorf("the refusal was tried again as an outage:\n%s", &p.stderr)
			}
		})
	}

	t.Run("keeps a stranger out of etcd", func(t *testing.T) {
		p := as(t, u).start(append([]string{"executor", "--dir", "stranger", "--etcd", c.etcd, "--etcd-ca", "secrets/ca.crt"}, tlsFlags("other", "executor")...)...)
		p.await("it refused this side's certificate")
	})

	for name := range c.roles {
		log := c.stop(name).stderr.String()
		if strings.Contains(log, strings.TrimSpace(agentToken)) || strings.Contains(log, strings.TrimSpace(string(operatorToken))) {
			t.Errorf("the %s logged a token:\n%s", name, log)
		}
	}
}

// Each is refused before it opens a port beyond loopback, or dials etcd.
func TestARoleRefusesToStartUnprotected(t *testing.T) {
	u := newUser(t)
	u.run(0, "credentials", "init", "secrets")
	u.run(0, "credentials", "init", "other")
	role := func(name string, flags ...[]string) []string {
		return slices.Concat([]string{name, "--dir", name, "--etcd", "127.0.0.1:0"}, slices.Concat(flags...))
	}
	beyond, agents, tokens := []string{"--listen", "0.0.0.0:0"}, []string{"--agent-listen", "0.0.0.0:0"}, []string{"--tokens", "secrets/tokens.yaml"}
	for want, args := range map[string][]string{
		"--listen 0.0.0.0:0 is reachable from other machines, and needs --tls-cert, --tls-key, --tls-ca (": role("executor", beyond),
		"--listen 0.0.0.0:0 is reachable from other machines, and needs --tokens":                          role("coordinator", beyond, tlsFlags("secrets", "coordinator")),
		"--agent-listen 0.0.0.0:0 is reachable from other machines, and needs --tokens":                    role("gateway", agents, tlsFlags("secrets", "gateway")),
		"and needs --agent-tls-cert, --agent-tls-key (":                                                    role("gateway", agents, tokens),
		"and needs --agent-tls-cert, --agent-tls-key, --tokens":                                            append([]string{"run", "--agent", "remote:mine", "--limit", "1"}, agents...),
		"--tokens alone would close nothing":                                                               role("coordinator", tokens),
		"secrets/gateway.crt is for the gateway; give the executor's":                                      role("executor", tlsFlags("secrets", "gateway")),
		"want one from an authority in other/ca.crt":                                                       role("executor", tlsFlags("secrets", "executor"), []string{"--tls-ca", "other/ca.crt"}),
		"a role needs all of --tls-cert, --tls-key and --tls-ca":                                           role("executor", []string{"--tls-ca", "secrets/ca.crt"}),
		"--etcd http://etcd.invalid:2379 is not encrypted":                                                 role("executor", tlsFlags("secrets", "executor"), []string{"--etcd", "http://etcd.invalid:2379"}),
		"secrets/ca.crt exists": {"credentials", "init", "secrets"},
	} {
		mustContain(t, &u.run(exitFailed, args...).stderr, want)
	}
}

func TestTheEmbeddedClustersAgentPortTakesTLSAndTokens(t *testing.T) {
	// A standing cluster's credentials, left in the environment, are no obstacle.
	u := newUser(t, "VAKRA_TLS_CA=secrets/ca.crt", "VAKRA_TOKEN=vakra_ELSEWHERE")
	u.run(0, "credentials", "init", "secrets")
	token := u.run(0, "credentials", "token", "secrets/tokens.yaml", "--agent", "mine").stdout.String()
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1",
		"--agent-tls-cert", "secrets/gateway.crt", "--agent-tls-key", "secrets/gateway.key", "--tokens", "secrets/tokens.yaml")
	for _, tc := range []struct {
		token string
		want  codes.Code
	}{{"", codes.Unauthenticated}, {token, codes.OK}} {
		gateway, err := client.Credentials{CA: u.path("secrets", "ca.crt"), Token: tc.token}.Dial(address)
		if err != nil {
			t.Fatal(err)
		}
		err = gateway.Play(t.Context(), client.Queue{Name: "mine"}, func(context.Context, *client.Episode) (string, error) { return "let in", nil })
		if gateway.Close(); status.Code(err) != tc.want && (tc.want != codes.OK || !client.Gone(err)) {
			t.Fatalf("Play = %v; want %v", err, tc.want)
		}
	}
	run.wait(0)
	if got := u.episodes("out"); len(got) != 1 || got[0].Answer != "let in" {
		t.Errorf("episodes = %+v", got)
	}
}
