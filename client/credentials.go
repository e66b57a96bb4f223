package client

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path"
	"strings"

	"google.golang.org/grpc"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// Credentials let an agent into a gateway. The zero value is for one without TLS
// or tokens.
type Credentials struct {
	// CA is a PEM file of the authorities that the gateway's certificate may come
	// from. It turns on TLS.
	CA string
	// Token is from `vakra credentials token`.
	Token string
	// Insecure allows sending the token beyond loopback without TLS.
	Insecure bool
}

// FromEnv returns the credentials in VAKRA_TLS_CA and VAKRA_TOKEN.
func FromEnv() Credentials {
	return Credentials{CA: os.Getenv("VAKRA_TLS_CA"), Token: os.Getenv("VAKRA_TOKEN")}
}

// Dial is the package's [Dial], with the credentials. A gateway whose certificate
// cannot be trusted gives UNAUTHENTICATED, as a bad token does.
func (c Credentials) Dial(address string, options ...grpc.DialOption) (*Client, error) {
	keys, err := auth.Files{CA: c.CA}.Open(auth.Files{Cert: "a proxy", CA: "VAKRA_TLS_CA or Credentials.CA"}, nil)
	if err != nil {
		return nil, err
	}
	var own []grpc.DialOption
	var token string
	if keys != nil {
		own = keys.DialOptions(auth.Gateway)
	}
	if _, key := cutKey(address); c.Token != "" && key == "" { // a port with a key knows no tokens
		if keys == nil && !c.Insecure && !auth.Loopback(address) {
			return nil, fmt.Errorf("the token would reach %s unencrypted; name the cluster's ca.crt in VAKRA_TLS_CA or Credentials.CA, or set Credentials.Insecure", address)
		}
		secret, err := auth.NewSecret(c.Token)
		if err != nil {
			return nil, fmt.Errorf("VAKRA_TOKEN or Credentials.Token: %w", err)
		}
		own, token = append(own, grpc.WithPerRPCCredentials(secret)), strings.TrimSpace(c.Token)
	}
	client, err := Dial(address, append(own, options...)...)
	if err == nil {
		client.keys, client.token = keys, token
	}
	return client, err
}

// HTTP returns a client for an episode's URLs, with the same TLS and token. Its requests go
// to the dialled gateway, whatever host they name.
func (c *Client) HTTP() *http.Client {
	t := &transport{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment}, scheme: "http", token: c.token}
	t.host = path.Base(c.conn.Target()) // without a prefix such as dns:///
	if c.keys != nil {
		host, _, _ := net.SplitHostPort(t.host) // with no port, only a gateway's own certificate will do
		t.scheme, t.TLSClientConfig = "https", c.keys.Client(host, auth.Gateway)
	}
	return &http.Client{Transport: t}
}

type transport struct {
	*http.Transport
	scheme, host, token string
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host, r.Host = t.scheme, t.host, ""
	r.Header.Del("X-Api-Key") // where Anthropic's SDKs put their key
	if t.token != "" {
		r.Header.Set("Authorization", "Bearer "+t.token)
	}
	return t.Transport.RoundTrip(r)
}
