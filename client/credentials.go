package client

import (
	"fmt"
	"os"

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
		own = append(own, grpc.WithPerRPCCredentials(secret))
	}
	return Dial(address, append(own, options...)...)
}
