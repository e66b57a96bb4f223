package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// securityFlags adds a role's certificates and tokens.
func securityFlags(flags *pflag.FlagSet, role cluster.Role, cfg *cluster.Config) {
	s := &cfg.Security
	s.Role = auth.Identity(role)
	flags.StringVar(&s.TLS.Cert, "tls-cert", "", "this role's certificate, as a PEM `FILE`; it turns on mutual TLS")
	flags.StringVar(&s.TLS.Key, "tls-key", "", "the `FILE` of that certificate's key")
	flags.StringVar(&s.TLS.CA, "tls-ca", "", "the `FILE` of the authorities that sign the roles' certificates")
	flags.StringVar(&s.EtcdTLS.Cert, "etcd-cert", "", "the certificate `FILE` to show etcd (default: --tls-cert)")
	flags.StringVar(&s.EtcdTLS.Key, "etcd-key", "", "the `FILE` of that certificate's key")
	flags.StringVar(&s.EtcdTLS.CA, "etcd-ca", "", "the `FILE` of the authorities that sign etcd's certificate (default: --tls-ca)")
	switch role {
	case cluster.Coordinator:
		flags.StringVar(&s.Tokens, "tokens", "", "the YAML `FILE` of the tokens that operators may show")
	case cluster.Gateway:
		agentPortFlags(flags, s)
	}
	flags.BoolVar(&cfg.Insecure, "insecure", false, "listen beyond loopback even without TLS and tokens")
}

// agentPortFlags adds what closes --agent-listen to strangers.
func agentPortFlags(flags *pflag.FlagSet, s *rpc.Security) {
	flags.StringVar(&s.AgentTLS.Cert, "agent-tls-cert", "", "the certificate `FILE` to show remote agents (default: a gateway's own, if it has one)")
	flags.StringVar(&s.AgentTLS.Key, "agent-tls-key", "", "the `FILE` of that certificate's key")
	flags.StringVar(&s.Tokens, "tokens", "", "the YAML `FILE` of the tokens that remote agents must show")
}

// accessFlags adds what a command needs to be let into the cluster at --cluster.
// The token is no flag's value, which would show it to every user of the machine.
func accessFlags(flags *pflag.FlagSet, a *rpc.Access) {
	flags.StringVar(&a.TLS.CA, "tls-ca", "", "the `FILE` of the cluster's authority; it turns on TLS (default: $VAKRA_TLS_CA)")
	flags.StringVar(&a.TLS.Cert, "tls-cert", "", "an operator's certificate `FILE`, in place of a token")
	flags.StringVar(&a.TLS.Key, "tls-key", "", "the `FILE` of that certificate's key")
	flags.StringVar(&a.TokenFile, "token-file", "", "the `FILE` of an operator's token (default: the token in $VAKRA_TOKEN)")
	flags.BoolVar(&a.Insecure, "insecure", false, "go beyond loopback unprotected: send a token without TLS, or serve agents without TLS and tokens")
	a.TLS.CA, a.Token = os.Getenv("VAKRA_TLS_CA"), os.Getenv("VAKRA_TOKEN")
}
