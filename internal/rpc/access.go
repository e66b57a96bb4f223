package rpc

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// SocketScheme begins the address of a role on a Unix socket.
const SocketScheme = "unix://"

// Access is what a user's command needs to be let into a cluster. The zero value
// is for a cluster without TLS or tokens.
type Access struct {
	TLS auth.Files
	// TokenFile, if set, is used in place of Token.
	TokenFile, Token string
	// Insecure allows sending the token beyond loopback without TLS.
	Insecure bool
}

// Dial returns a user's connection to the coordinators in a comma list. It connects
// on first use. Calls take turns among those that answer, so a retry gets past one
// that is cut off. A certificate that either side refuses gives UNAUTHENTICATED,
// which is not worth a retry.
func (a Access) Dial(list string, extra ...grpc.DialOption) (*grpc.ClientConn, error) {
	if strings.HasPrefix(list, SocketScheme) { // an embedded cluster's, which needs no credentials
		return Dial(list, extra...)
	}
	addresses := strings.Split(list, ",")
	var state resolver.State
	for i := range addresses {
		addresses[i] = strings.TrimSpace(addresses[i])
		if _, port, err := net.SplitHostPort(addresses[i]); err != nil || port == "" || strings.Contains(addresses[i], "/") {
			return nil, fmt.Errorf("%q is not HOST:PORT", addresses[i])
		}
		state.Endpoints = append(state.Endpoints, resolver.Endpoint{Addresses: []resolver.Address{{Addr: addresses[i], ServerName: addresses[i]}}})
	}
	options, err := a.options(addresses)
	if err != nil {
		return nil, err
	}
	if len(addresses) > 1 {
		// Standing in for the default scheme keeps the target as the user wrote it.
		fixed := manual.NewBuilderWithScheme("dns")
		fixed.InitialState(state)
		options = append(options, grpc.WithResolvers(fixed), grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`))
	}
	return Dial(strings.Join(addresses, ","), append(options, extra...)...)
}

func (a Access) options(addresses []string) (options []grpc.DialOption, err error) {
	keys, err := a.TLS.Open(auth.Flags("--tls"), nil)
	if err != nil {
		return nil, err
	}
	if keys != nil {
		options = keys.DialOptions(auth.Coordinator)
	}
	var secret auth.Secret
	switch {
	case a.TokenFile != "":
		if secret, err = auth.OpenSecret(a.TokenFile); err != nil {
			return nil, fmt.Errorf("--token-file: %w", err)
		}
	case a.Token != "":
		if secret, err = auth.NewSecret(a.Token); err != nil {
			return nil, fmt.Errorf("VAKRA_TOKEN: %w", err)
		}
	default:
		return options, nil
	}
	if keys == nil && !a.Insecure && slices.ContainsFunc(addresses, func(address string) bool { return !auth.Loopback(address) }) {
		return nil, errors.New("the token would cross the network unencrypted; give the cluster's ca.crt with --tls-ca or VAKRA_TLS_CA, or pass --insecure")
	}
	return append(options, grpc.WithPerRPCCredentials(secret)), nil
}
