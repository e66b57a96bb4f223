// Package authtest makes a cluster's credentials for a test.
package authtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// Secrets is a folder as `vakra credentials init` writes it.
type Secrets struct {
	t   testing.TB
	Dir string
}

// New makes one, with an authority of its own.
func New(t testing.TB) Secrets {
	t.Helper()
	s := Secrets{t, t.TempDir()}
	_, err := auth.Init(s.Dir, auth.Request{Validity: auth.DefaultValidity})
	s.check(err)
	return s
}

func (s Secrets) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Path returns that of a file in the folder.
func (s Secrets) Path(name string) string { return filepath.Join(s.Dir, name) }

// Files returns a role's.
func (s Secrets) Files(role auth.Identity) auth.Files {
	return auth.Files{Cert: s.Path(string(role) + ".crt"), Key: s.Path(string(role) + ".key"), CA: s.Path("ca.crt")}
}

// OperatorToken returns the first one.
func (s Secrets) OperatorToken() string {
	token, err := os.ReadFile(s.Path("operator.token"))
	s.check(err)
	return strings.TrimSpace(string(token))
}

// AgentToken adds one to tokens.yaml.
func (s Secrets) AgentToken(g auth.Grant) string {
	g.Role = auth.Agent
	token, err := auth.AddToken(s.Path("tokens.yaml"), g)
	s.check(err)
	return token
}
