package auth

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// Secret is the token that a caller sends, as gRPC's per-call credentials. Whoever
// dials must see to it that the link is fit for it; see [Loopback].
type Secret struct{ token func() string }

// NewSecret returns a fixed token.
func NewSecret(token string) (Secret, error) {
	token, err := cleanToken(token)
	return Secret{func() string { return token }}, err
}

// OpenSecret returns the token in a file, which is read again when it changes.
func OpenSecret(path string) (Secret, error) {
	file, err := watch(nil, func(contents [][]byte) (string, error) {
		token, err := cleanToken(string(contents[0]))
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return token, nil
	}, path)
	return Secret{file.get}, err
}

func cleanToken(text string) (string, error) {
	token := strings.TrimSpace(text)
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("want one token and nothing else, as `vakra credentials` makes them")
	}
	secret.Remember("token", token)
	return token, nil
}

// GetRequestMetadata implements gRPC's PerRPCCredentials.
func (s Secret) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + s.token()}, nil
}

// RequireTransportSecurity implements gRPC's PerRPCCredentials.
func (Secret) RequireTransportSecurity() bool { return false }

// Loopback reports whether a HOST:PORT is plainly on this machine. It looks nothing
// up, since the answer could differ when the address is dialled.
func Loopback(address string) bool {
	host, _, err := net.SplitHostPort(address)
	return err == nil && (host == "localhost" || net.ParseIP(host).IsLoopback())
}
