package deploy

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

// The paths of our namespace and its pods.
const (
	namespace = "/api/v1/namespaces/vakra"
	pods      = namespace + "/pods"
)

// apiServer is a real kube-apiserver on loopback, with an etcd of its own.
type apiServer struct {
	t                *testing.T
	url, token       string
	home, kubeconfig string
	client           *http.Client
}

func startAPIServer(t *testing.T) *apiServer {
	etcd, server := testkit.Program(t, "etcd"), testkit.Program(t, "kube-apiserver")
	testkit.Program(t, "kubectl")
	dir, ports := t.TempDir(), freePorts(t, 3)
	in := func(name string) string { return filepath.Join(dir, name) }
	a := &apiServer{t: t, url: "https://127.0.0.1:" + ports[0], token: rand.Text(), home: dir, kubeconfig: in("kubeconfig")}

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	must(t, writeFile(in("accounts.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}), 0o600))
	must(t, writeFile(in("tokens.csv"), []byte(a.token+",admin,admin,system:masters\n"), 0o600))
	must(t, writeFile(a.kubeconfig, fmt.Appendf(nil, `
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: apiserver.crt}}]
users: [{name: admin, user: {token: %q}}]
`, a.url, a.token), 0o600))

	store, peer := "http://127.0.0.1:"+ports[1], "http://127.0.0.1:"+ports[2]
	daemon(t, etcd, "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	await(t, "the API server's etcd", func() bool { return answers(store + "/health") })
	daemon(t, server, "--etcd-servers="+store, "--bind-address=127.0.0.1", "--secure-port="+ports[0], "--cert-dir="+dir,
		"--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24",
		"--token-auth-file="+in("tokens.csv"), "--authorization-mode=RBAC", "--service-account-issuer="+a.url,
		"--service-account-key-file="+in("accounts.key"), "--service-account-signing-key-file="+in("accounts.key"))
	await(t, "a ready API server", func() bool {
		certificates, _ := os.ReadFile(in("apiserver.crt")) // the server writes it as it starts
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(certificates)
		a.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
		return a.call(http.MethodGet, "/readyz", nil, nil) == nil
	})
	return a
}

// startControllers runs the controllers that make pods, and those that they need.
func (a *apiServer) startControllers() {
	daemon(a.t, testkit.Program(a.t, "kube-controller-manager"), "--kubeconfig="+a.kubeconfig, "--secure-port=0", "--leader-elect=false",
		"--flex-volume-plugin-dir="+a.t.TempDir(),
		"--controllers=deployment,replicaset,statefulset,job,cronjob,disruption,serviceaccount,garbagecollector")
}

// answers reports whether a plain HTTP probe succeeds.
func answers(url string) bool {
	_, ok := get(url)
	return ok
}

func get(url string) (page string, ok bool) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: stuck}
	response, err := client.Get(url)
	if err != nil {
		return "", false
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err == nil && response.StatusCode == http.StatusOK
}

// call makes one request, with JSON both ways.
func (a *apiServer) call(method, path string, body, reply any) error {
	var content []byte
	if body != nil {
		var err error
		if content, err = json.Marshal(body); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(a.t.Context(), method, a.url+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/strategic-merge-patch+json")
	}
	response, err := a.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err = io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, content)
	case reply == nil:
		return nil
	}
	return json.Unmarshal(content, reply)
}

// env leads kubectl to this server, and to nobody's own cluster.
func (a *apiServer) env() []string {
	return []string{"KUBECONFIG=" + a.kubeconfig, "HOME=" + a.home, "PATH=" + os.Getenv("PATH")}
}

func (a *apiServer) tryKubectl(stdin string, args ...string) (string, error) {
	cmd := exec.CommandContext(patient(a.t), "kubectl", append([]string{"--kubeconfig", a.kubeconfig, "--namespace", "vakra"}, args...)...)
	cmd.Env, cmd.Stdin = a.env(), strings.NewReader(stdin)
	return output(cmd)
}

func (a *apiServer) kubectl(args ...string) string {
	a.t.Helper()
	said, err := a.tryKubectl("", args...)
	must(a.t, err)
	return said
}
