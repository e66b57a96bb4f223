package auth

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if (err == nil) != (part == "") || err != nil && !strings.Contains(err.Error(), part) {
		t.Errorf("got %v; want %q", err, part)
	}
}

func initDir(t *testing.T, r Request) string {
	dir := t.TempDir()
	r.Validity = DefaultValidity
	_, err := Init(dir, r)
	check(t, err)
	return dir
}

func read(t *testing.T, parts ...string) string {
	data, err := os.ReadFile(filepath.Join(parts...))
	check(t, err)
	return string(data)
}

func write(t *testing.T, dir, name, content string) {
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func open(t *testing.T, dir, name string) *TLS {
	keys, err := Files{filepath.Join(dir, name+".crt"), filepath.Join(dir, name+".key"), filepath.Join(dir, "ca.crt")}.Open(Flags("--tls"), nil)
	check(t, err)
	return keys
}

// age stands in for waiting until the files are read again.
func (w *watched[T]) age() { w.read = time.Time{} }

// handshake returns the client's error, or else the server's.
func handshake(t *testing.T, client, server *tls.Config) error {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", server)
	check(t, err)
	defer listener.Close()
	served := make(chan error, 1)
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			defer conn.Close()
			err = conn.(*tls.Conn).Handshake()
		}
		served <- err
	}()
	conn, err := tls.Dial("tcp", listener.Addr().String(), client)
	if err != nil {
		return err
	}
	defer conn.Close()
	return <-served
}

func TestInitKeepsKeysPrivateAndNeverOverwrites(t *testing.T) {
	dir := initDir(t, Request{Hosts: []string{"*.etcd.example", "10.0.0.5"}})
	for _, name := range []string{"ca.key", "coordinator.key", "executor.key", "gateway.key", "etcd.key", "operator.token"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v; want mode 0600", name, info, err)
		}
	}
	for _, host := range []string{"one.etcd.example", "10.0.0.5", "localhost", "::1"} {
		check(t, open(t, dir, "etcd").pair.get().Leaf.VerifyHostname(host))
	}
	if strings.Contains(read(t, dir, "tokens.yaml"), strings.TrimSpace(read(t, dir, "operator.token"))) {
		t.Error("tokens.yaml holds the token itself")
	}

	dir = t.TempDir()
	write(t, dir, "operator.token", "earlier")
	_, err := Init(dir, Request{Validity: time.Hour})
	wantError(t, err, "operator.token exists")
	if left, _ := os.ReadDir(dir); len(left) != 1 || read(t, dir, "operator.token") != "earlier" {
		t.Errorf("the folder holds %v; want it as it was", left)
	}
	for host, want := range map[string]string{"a.example:2379": "no scheme or port", "*.vakra.internal": "pass for another", "Gateway.vakra.internal": "pass for another"} {
		wantError(t, Request{Validity: time.Hour, Hosts: []string{host}}.Check(), want)
	}
}

func TestCertificatesFromAnotherIssuer(t *testing.T) {
	dir := t.TempDir()
	both := []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	later := time.Now().Add(time.Hour)
	authority := func(name string, parent *tls.Certificate) (*tls.Certificate, string) {
		template := &x509.Certificate{NotAfter: later, IsCA: true, KeyUsage: x509.KeyUsageCertSign}
		template.Subject.CommonName = name
		pair, files, err := issue(name, template, parent)
		check(t, err)
		return pair, string(files[0].data)
	}
	root, rootPEM := authority("root", nil)
	middle, middlePEM := authority("middle", root)
	write(t, dir, "ca.crt", rootPEM)
	name := []string{Coordinator.Name()}
	for title, tc := range map[string]struct {
		template      x509.Certificate
		atStart, dial string
	}{
		"the role's name is enough, through an intermediate": {x509.Certificate{DNSNames: name, ExtKeyUsage: both, NotAfter: later}, "", ""},
		"a role needs client use too":                        {x509.Certificate{DNSNames: name, ExtKeyUsage: both[:1], NotAfter: later}, "both server and client use", ""},
		"an old one is refused":                              {x509.Certificate{DNSNames: name, NotAfter: time.Now().Add(-time.Minute)}, "expired", "have it renewed"},
		"a wildcard is no role":                              {x509.Certificate{DNSNames: []string{"*.vakra.internal"}, NotAfter: later}, "is for no role", "is for no role"},
		"a proxy goes by its address":                        {x509.Certificate{IPAddresses: []net.IP{net.IPv6loopback}, NotAfter: later}, "is for no role", ""},
		"another role does not":                              {x509.Certificate{DNSNames: []string{Gateway.Name()}, IPAddresses: []net.IP{net.IPv6loopback}, NotAfter: later}, "is for the gateway", "is for the gateway"},
	} {
		t.Run(title, func(t *testing.T) {
			_, files, err := issue("leaf", &tc.template, middle)
			check(t, err)
			write(t, dir, "leaf.crt", string(files[0].data)+middlePEM)
			write(t, dir, "leaf.key", string(files[1].data))
			keys := open(t, dir, "leaf")
			wantError(t, keys.CheckOwn(Coordinator), tc.atStart)
			client, err := Files{CA: filepath.Join(dir, "ca.crt")}.Open(Flags("--tls"), nil)
			check(t, err)
			wantError(t, handshake(t, client.Client("::1", Coordinator), keys.Server()), tc.dial)
		})
	}
}

func TestRotationNeedsNoRestart(t *testing.T) {
	dir, next := initDir(t, Request{}), initDir(t, Request{})
	server, old, renewed := open(t, dir, "executor"), open(t, initDir(t, Request{Authority: dir}), "gateway"), open(t, next, "gateway")
	want := func(client *TLS, part string) {
		t.Helper()
		server.pair.age()
		server.roots.age()
		wantError(t, handshake(t, client.Client("", Executor), server.Server()), part)
	}
	want(old, "")
	write(t, dir, "executor.crt", read(t, next, "executor.crt"))
	want(old, "") // half a pair is not used
	write(t, dir, "executor.key", read(t, next, "executor.key"))
	want(old, "its certificate is from an unknown authority")
	want(renewed, "signed by unknown authority")
	write(t, dir, "ca.crt", read(t, dir, "ca.crt")+read(t, next, "ca.crt"))
	want(renewed, "")
}

func TestTokensComeAndGoWithoutARestart(t *testing.T) {
	dir := initDir(t, Request{})
	path := filepath.Join(dir, "tokens.yaml")
	tokens, err := OpenTokens(path, nil)
	check(t, err)
	known := func(token string) bool {
		tokens.grants.age()
		return tokens.Find(token) != nil
	}
	var mu sync.Mutex
	var adding sync.WaitGroup
	made := map[string]string{}
	for i := range 8 {
		adding.Go(func() {
			token, err := AddToken(path, Grant{Name: fmt.Sprint(i), Role: Agent, Agent: "mine"})
			wantError(t, err, "")
			mu.Lock()
			defer mu.Unlock()
			made[fmt.Sprint(i)] = token
		})
	}
	adding.Wait()
	check(t, RevokeToken(path, "3"))
	for _, name := range slices.Sorted(maps.Keys(made)) {
		if known(made[name]) != (name != "3") {
			t.Errorf("token %s is known: %v", name, known(made[name]))
		}
	}
	_, err = AddToken(path, Grant{Name: "4", Role: Operator})
	wantError(t, err, "choose another with --name")
	wantError(t, RevokeToken(path, "3"), `no token named "3"`)
	if text := read(t, path); !strings.HasPrefix(text, "# Digests") {
		t.Errorf("the file lost its comment:\n%s", text)
	}
	write(t, dir, "tokens.yaml", "tokens: [")
	if !known(made["4"]) || known(digest(made["4"])) {
		t.Error("a damaged file must leave the tokens as they were, and a digest is no token")
	}

	secret, err := OpenSecret(filepath.Join(dir, "operator.token"))
	if sent, _ := secret.GetRequestMetadata(t.Context()); err != nil || !known(Bearer(sent["authorization"])) {
		t.Errorf("the operator's token is not accepted as it is sent: %v", err)
	}
}

var someDigest = digest("some")

var badTokenFiles = map[string]string{
	"":                 "is not a list of tokens",
	"vakra_THETOKEN\n": "is not a list of tokens",
	"format: 2\nx: 1":  "upgrade vakra",
	"format: 1\ntokens:\n- {name: a, role: agent, agent: a, run: [x], sha256: " + someDigest + "}":                                         "line 3: field run not found",
	"format: 1\ntokens:\n- {name: a, role: admin, sha256: " + someDigest + "}":                                                             "token 1 (a): its role",
	"format: 1\ntokens:\n- {name: a, role: agent, sha256: " + someDigest + "}":                                                             "needs agent",
	"format: 1\ntokens:\n- {name: a, role: operator, runs: [x], sha256: " + someDigest + "}":                                               "cannot be kept to",
	"format: 1\ntokens:\n- {name: a, role: operator, sha256: vakra_THETOKEN}":                                                              "64 hex digits",
	"format: 1\ntokens:\n- {name: a, role: agent, agent: a, models: ['*/x'], sha256: " + someDigest + "}":                                  "is not PROVIDER/NAME",
	"format: 1\ntokens:\n- {name: a, role: operator, sha256: " + someDigest + "}\n- {name: b, role: operator, sha256: " + someDigest + "}": "token 2 (b): token 1 has the same",
}

func TestABadTokensFileIsRefusedByPlace(t *testing.T) {
	for text, want := range badTokenFiles {
		_, err := parseTokens("tokens.yaml", []byte(text))
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "THETOKEN") {
			t.Errorf("the error quotes a token: %v", err)
		}
	}
}

func FuzzAddingATokenKeepsTheOthers(f *testing.F) {
	f.Add(emptyTokens)
	f.Add("format: 1\ntokens:\n")
	f.Add("format: 1\ntokens:\n- {name: a, role: operator, sha256: " + someDigest + "}")
	for text := range badTokenFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		edited, token, err := withToken("f", []byte(text), Grant{Name: "new", Role: Operator})
		if err != nil {
			return
		}
		before, _ := parseTokens("f", []byte(text))
		after, err := parseTokens("f", edited)
		if want := append(before, Grant{Name: "new", Role: Operator, SHA256: digest(token)}); err != nil || fmt.Sprint(after) != fmt.Sprint(want) {
			t.Errorf("grants = %v, %v; want %v", after, err, want)
		}
	})
}
