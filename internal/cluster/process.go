// Package cluster is how the roles find each other in etcd: who is a member, which
// coordinator leads, and which gateway owns a model.
//
// etcd holds only small facts, under /vakra:
//
//	id                  a random name, by which an archive knows its cluster
//	nodes/<role>/<id>   a Node, for as long as its lease lasts
//	leader/<lease>      a coordinator's address; the oldest key leads
//	models/<name>       the address of the gateway that owns a model
//	runs/<name>         a RunHead, written only by the leader
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// Config is what every role needs to take part.
type Config struct {
	// Listen is the host and port to serve on. Port 0 picks a free one.
	Listen string
	// OwnerOnly closes Listen, if it has no TLS, to the machine's other users; see
	// [rpc.Server.OwnerOnly]. It is for an address that the user did not choose.
	OwnerOnly bool
	// Socket, if set, is the path of a Unix socket to serve on in place of Listen.
	Socket string
	// Advertise is where others reach this process. The default is Listen, with
	// the machine's name if that has no host.
	Advertise string
	Etcd      []string
	Security  rpc.Security
	// Insecure allows listening beyond loopback without Security. Whoever can
	// connect can then read gold and spend on models.
	Insecure bool
	// Lease is how long a silent process counts as alive. The default is 5 s.
	Lease time.Duration
	// Drain is how long a process that is asked to stop may finish its work.
	Drain time.Duration
	Log   *slog.Logger
}

// Process is one role's place in the cluster: its server and its etcd client.
type Process struct {
	// Server takes the role's services before [Process.Run]. It is ready while the
	// process is registered in etcd, and not draining.
	Server *rpc.Server
	Etcd   *clientv3.Client
	Log    *slog.Logger
	// These, set before Run, go into the process's entry in etcd.
	MCPServers   []string
	AgentAddress string
	// Finish, set before Run, waits for the role's work in flight as it drains.
	Finish func(context.Context)

	address      string
	lease, drain time.Duration
	listener     net.Listener
	etcdWires    rpc.Wires
	draining     chan struct{} // closed once it should take no more work
	rejoined     await.Signal  // it has a new lease in place of a lost one
	stranded     await.Signal  // it cannot reach the leader, and should give up its work
}

// NewProcess starts listening. It does not wait for etcd.
func NewProcess(cfg Config) (*Process, error) {
	listener, err := cfg.listen()
	if err != nil {
		return nil, err
	}
	p := &Process{lease: cmp.Or(cfg.Lease, 5*time.Second), drain: cfg.Drain, listener: listener, draining: make(chan struct{})}
	if p.address, err = advertised(cfg, listener.Addr()); err == nil {
		p.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)).With("node", p.address)
		p.Server, err = rpc.NewServer(cfg.Security, p.Log)
	}
	if err == nil {
		p.Etcd, err = dialEtcd(cfg, p.Log, p.etcdWires.Option())
	}
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if cfg.OwnerOnly {
		p.listener = p.Server.OwnerOnly(listener)
	}
	return p, nil
}

func (cfg Config) listen() (net.Listener, error) {
	if cfg.Socket != "" {
		return net.Listen("unix", cfg.Socket)
	}
	return cfg.Security.Listen(cfg.Listen, "--listen", cfg.Insecure)
}

func advertised(cfg Config, at net.Addr) (string, error) {
	bound, isTCP := at.(*net.TCPAddr)
	switch {
	case !isTCP:
		return rpc.SocketScheme + at.String(), nil
	case cfg.Advertise != "":
		return cfg.Advertise, nil
	case !bound.IP.IsUnspecified():
		return bound.String(), nil
	}
	host, err := os.Hostname()
	return net.JoinHostPort(host, fmt.Sprint(bound.Port)), err
}

// Address is where others reach this process.
func (p *Process) Address() string { return p.address }

// Close frees the listener and the etcd client.
func (p *Process) Close() {
	_ = p.listener.Close() // already closed if Run was called
	_ = p.Etcd.Close()     // it only reports that it was cancelled
}
