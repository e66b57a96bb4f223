// Package auth says who is at the other end of a link: a role by the name in its
// certificate, an operator or an agent by a token. It also makes both.
//
// Files are read again when they change, so rotation needs no restart. A
// certificate is checked when a connection opens, and a token at every call.
//
// It does not decide what a caller may do. Package rpc has that table, and a
// [Grant] holds an agent's bounds.
package auth

import (
	"crypto/x509"
	"slices"
	"strings"
)

// Identity is a kind of party to a link.
type Identity string

// The identities. An agent has only a token, and an operator has either.
const (
	Coordinator Identity = "coordinator"
	Executor    Identity = "executor"
	Gateway     Identity = "gateway"
	Etcd        Identity = "etcd"
	Operator    Identity = "operator"
	Agent       Identity = "agent"
)

// Name is the DNS name that a certificate must list to have the identity. It is
// never looked up, and no public authority may issue a name under .internal.
func (i Identity) Name() string { return string(i) + ".vakra.internal" }

// Identities returns those that a certificate has. A wildcard gives none.
func Identities(cert *x509.Certificate) []Identity {
	return slices.DeleteFunc([]Identity{Coordinator, Executor, Gateway, Etcd, Operator}, func(i Identity) bool {
		return !slices.ContainsFunc(cert.DNSNames, func(name string) bool { return strings.EqualFold(name, i.Name()) })
	})
}

// Describe names identities in a sentence, as "the gateway or the operator".
func Describe(identities []Identity) string {
	if len(identities) == 0 {
		return "no role"
	}
	names := make([]string, len(identities))
	for n, i := range identities {
		names[n] = "the " + string(i)
	}
	return strings.Join(names, " or ")
}
