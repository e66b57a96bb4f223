package cluster

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// cutAfter is how long a peer may be absent from etcd before calls to it are
	// ended. One that only lost its lease is back sooner, and keeps its work.
	cutAfter = 2 * time.Second
	// forgetAfter is when its connection is closed, and stops being redialled.
	forgetAfter = time.Minute
)

// Pool keeps one connection per address. It is safe for concurrent use.
type Pool struct {
	process *Process
	roles   []Role
	wires   rpc.Wires

	mu    sync.Mutex
	conns map[string]*pooled
	nodes map[Role][]*vakrav1.Node
}

type pooled struct {
	*grpc.ClientConn
	seen time.Duration // when it was last in etcd, or else dialled. Our own suspension is not its absence
	cut  bool
}

// Pool returns an empty pool of connections to some roles. It knows none of their
// nodes until it runs.
func (p *Process) Pool(roles ...Role) *Pool {
	return &Pool{process: p, roles: roles, conns: map[string]*pooled{}, nodes: map[Role][]*vakrav1.Node{}}
}

// Conn returns the connection to address.
func (p *Pool) Conn(address string) (*grpc.ClientConn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if conn := p.conns[address]; conn != nil {
		conn.cut = false // if the peer is still absent, this call must be ended too
		return conn.ClientConn, nil
	}
	conn, err := p.process.Server.DialRole(address, p.wires.Option())
	if err != nil {
		return nil, err
	}
	p.conns[address] = &pooled{ClientConn: conn, seen: awake.Now()}
	return conn, nil
}

// Run watches the pool's roles, until ctx ends. Calls to a
// peer that has left etcd then fail as UNAVAILABLE, even if it is frozen or cut off.
func (p *Pool) Run(ctx context.Context) error {
	parts := []func(context.Context) error{func(ctx context.Context) error {
		for await.Sleep(ctx, cutAfter/8) == nil {
			p.sweep(awake.Now())
		}
		return nil
	}}
	for _, role := range p.roles {
		parts = append(parts, func(ctx context.Context) error {
			return p.process.WatchNodes(ctx, role, func(nodes []*vakrav1.Node) { p.set(role, nodes) })
		})
	}
	return await.RunAll(ctx, parts...)
}

func (p *Pool) set(role Role, nodes []*vakrav1.Node) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.nodes[role] = nodes
}

func (p *Pool) sweep(now time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, nodes := range p.nodes {
		for _, node := range nodes {
			if conn := p.conns[node.GetAddress()]; conn != nil {
				conn.seen, conn.cut = now, false
			}
		}
	}
	for address, conn := range p.conns {
		switch absent := now - conn.seen; {
		case absent > cutAfter && !conn.cut:
			p.wires.Cut(address)
			conn.cut = true
		case absent > forgetAfter:
			_ = conn.Close() // it fails only if closed already
			delete(p.conns, address)
		}
	}
}

// failing reports whether the last tries to connect to address have failed.
func (p *Pool) failing(address string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn := p.conns[address]
	return conn != nil && conn.GetState() == connectivity.TransientFailure
}

// Nodes returns those of a role that are registered.
func (p *Pool) Nodes(role Role) []*vakrav1.Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.nodes[role]
}

// Any picks a node of a role at random, which spreads the load and lets a retry get
// past one that has died. One that drains is the last resort. With none, the error is
// UNAVAILABLE.
func (p *Pool) Any(role Role) (*grpc.ClientConn, error) {
	nodes := p.Nodes(role)
	if working := slices.DeleteFunc(slices.Clone(nodes), (*vakrav1.Node).GetDraining); len(working) > 0 {
		nodes = working
	}
	if len(nodes) == 0 {
		return nil, status.Errorf(codes.Unavailable, "no %s is registered in etcd", role)
	}
	return p.Conn(nodes[rand.IntN(len(nodes))].GetAddress())
}

// Close closes every connection.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.conns {
		_ = conn.Close() // it fails only if closed already
	}
	clear(p.conns)
}
