package rpc

import (
	"fmt"
	"net"
	"strings"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// Security is a role's certificates and tokens. With none, anyone who can connect
// may do anything.
type Security struct {
	// Role is whose certificate TLS must be.
	Role auth.Identity
	// TLS is for every link between roles, and the default for the two below.
	TLS      auth.Files
	EtcdTLS  auth.Files
	AgentTLS auth.Files
	// Tokens is the file of operators' and agents' tokens.
	Tokens string
}

// Listen opens a role's port, which must be on loopback unless s protects it or it is insecure.
func (s Security) Listen(address, flag string, insecure bool) (net.Listener, error) {
	var flags []string
	if s.TLS.Cert == "" {
		flags = []string{"--tls-cert", "--tls-key", "--tls-ca"}
	}
	if s.Role == auth.Coordinator && s.Tokens == "" {
		flags = append(flags, "--tokens")
	}
	return Listen(address, flag, insecure, flags)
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
