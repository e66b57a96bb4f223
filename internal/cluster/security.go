package cluster

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/telemetry/logs"
)

// Security is a role's certificates and tokens. With none, anyone who can connect
// may do anything.
type Security struct {
	// Role is whose certificate TLS must be.
	Role Role
	// TLS is for every link between roles, and the default for the two below.
	TLS      auth.Files
	EtcdTLS  auth.Files
	AgentTLS auth.Files
	// Tokens is the file of operators' and agents' tokens.
	Tokens string
}

// newGuard reads a role's credentials.
func newGuard(s Security, log *slog.Logger) (*guard, error) {
	g := &guard{log: log}
	var err error
	if g.tls, err = s.TLS.Open(auth.Flags("--tls"), log); err == nil && g.tls != nil {
		err = g.tls.CheckOwn(auth.Identity(s.Role))
	}
	if err != nil || s.Role != Coordinator { // a gateway's tokens are for its agent port
		return g, err
	}
	if s.Tokens != "" && g.tls == nil {
		return nil, errors.New("--tokens alone would close nothing, since only a certificate tells a role from a stranger; add --tls-cert, --tls-key and --tls-ca")
	}
	g.tokens, err = auth.OpenTokens(s.Tokens, log)
	return g, err
}

// lacks names the flags without which a role's port must stay on loopback.
func (s Security) lacks() (flags []string) {
	if s.TLS.Cert == "" {
		flags = []string{"--tls-cert", "--tls-key", "--tls-ca"}
	}
	if s.Role == Coordinator && s.Tokens == "" {
		flags = append(flags, "--tokens")
	}
	return flags
}

// Listen opens a port. If it lacks some flags to be safe, it must be on loopback
// unless insecure. Errors name the address's own flag.
func Listen(address, flag string, insecure bool, lacks []string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err == nil && !resolved.IP.IsLoopback() && !insecure && len(lacks) > 0 {
		return nil, fmt.Errorf("%s %s is reachable from other machines, and needs %s (`vakra credentials init DIR` makes the files); "+
			"or listen on 127.0.0.1, or pass --insecure on a network that you trust", flag, address, strings.Join(lacks, ", "))
	}
	var listener net.Listener
	if err == nil {
		listener, err = net.ListenTCP("tcp", resolved)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with %s", err, flag)
	}
	return listener, nil
}

// forEtcd is EtcdTLS with its defaults.
func (s Security) forEtcd() auth.Files {
	files := s.EtcdTLS
	if files.Cert == "" && files.Key == "" {
		files.Cert, files.Key = s.TLS.Cert, s.TLS.Key
	}
	if files.CA == "" {
		files.CA = s.TLS.CA
	}
	return files
}

// dialEtcd returns a client that connects on first use.
func dialEtcd(cfg Config, log *slog.Logger, options ...grpc.DialOption) (*clientv3.Client, error) {
	keys, err := cfg.Security.forEtcd().Open(auth.Flags("--etcd"), log)
	if err != nil {
		return nil, err
	}
	config := clientv3.Config{Endpoints: cfg.Etcd, Logger: logs.Etcd(log), DialKeepAliveTime: pingInterval, DialKeepAliveTimeout: pingTimeout, DialOptions: options}
	if keys == nil {
		return clientv3.New(config)
	}
	plain := 0
	for _, endpoint := range cfg.Etcd {
		if address, ok := strings.CutPrefix(endpoint, "http://"); ok {
			if plain++; !auth.Loopback(strings.TrimSuffix(address, "/")) && !cfg.Insecure {
				return nil, fmt.Errorf("--etcd %s is not encrypted, and whoever can write to etcd can take over the cluster; use https://, or pass --insecure", endpoint)
			}
		} else if strings.HasPrefix(endpoint, socketScheme) {
			plain++
		}
	}
	switch plain {
	case 0:
		// The client's own TLS setting would never see a file change. It also tells a
		// caller only that time ran out, so the reason is logged here.
		var noise throttle
		config.DialOptions = append(config.DialOptions, grpc.WithTransportCredentials(keys.To(auth.Etcd, func(address string, err error) {
			if err != nil && noise.allow() {
				log.Error("cannot connect to etcd", "address", address, "error", err)
			}
		})))
	case len(cfg.Etcd):
	default:
		return nil, errors.New("--etcd mixes http:// with TLS; give every member the same scheme")
	}
	return clientv3.New(config)
}
