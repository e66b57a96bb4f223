package cluster

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
)

// relay stands before a server. Once frozen it takes bytes and passes none on, like
// a process that was stopped.
type relay struct {
	net.Listener
	frozen  atomic.Bool
	dropped chan struct{} // a client has hung up on it while it was frozen
}

func newRelay(t *testing.T, target string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	network := "tcp"
	if path, isSocket := strings.CutPrefix(target, "unix://"); isSocket {
		network, target = "unix", path
	}
	r := &relay{Listener: listener, dropped: make(chan struct{})}
	drop := sync.OnceFunc(func() { close(r.dropped) })
	t.Cleanup(func() { _ = r.Close() })
	go func() {
		for {
			client, err := r.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial(network, target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go func() { _, _ = io.Copy(gate{client, r}, server) }()
			go func() {
				if _, _ = io.Copy(gate{server, r}, client); r.frozen.Load() {
					drop()
				}
				_, _ = client.Close(), server.Close()
			}()
		}
	}()
	return r
}

type gate struct {
	to    io.Writer
	relay *relay
}

func (g gate) Write(p []byte) (int, error) {
	if g.relay.frozen.Load() {
		return len(p), nil
	}
	return g.to.Write(p)
}

// behindRelay is a serving process that others reach through a relay.
func behindRelay(t *testing.T, etcd []string, role Role) (*Member, *relay) {
	p := newProcess(t, etcd)
	r := newRelay(t, p.address)
	p.address, p.lease = r.Addr().String(), time.Hour
	roletest.Background(t, func(ctx context.Context) error { return p.Run(ctx) })
	members, _ := join(t, p, role)
	return <-members, r
}

// hang opens a call that its server never ends, and returns how it ends.
func hang(t *testing.T, conn grpc.ClientConnInterface) (ending func() error) {
	stream, err := healthpb.NewHealthClient(conn).Watch(t.Context(), &healthpb.HealthCheckRequest{})
	check(t, err)
	_, err = stream.Recv()
	check(t, err)
	return func() error {
		_, err := stream.Recv()
		return err
	}
}

// A ping would end these calls too, much later and with other words.
const cutOff = "use of closed network connection"

func TestCallsToAFrozenPeerEndWhenItLeavesEtcd(t *testing.T) {
	t.Parallel()
	etcd := startEtcd(t)
	executor, relay := behindRelay(t, etcd, Executor)
	pool := newProcess(t, etcd).Pool(Executor)
	defer pool.Close()
	roletest.Background(t, pool.Run)
	conn, err := pool.Conn(executor.process.address)
	check(t, err)
	ending := hang(t, conn)
	relay.frozen.Store(true)
	revoke(t, executor)
	roletest.WantCode(t, ending(), codes.Unavailable, cutOff)
}

func TestCallsToAFrozenLeaderEndWhenAnotherLeads(t *testing.T) {
	t.Parallel()
	etcd := startEtcd(t)
	first, relay := behindRelay(t, etcd, Coordinator)
	elect(t, first)
	conn := newProcess(t, etcd).DialLeader()
	defer conn.Close()
	ending := hang(t, conn)
	relay.frozen.Store(true)
	revoke(t, first)
	elect(t, candidate(t, etcd))
	roletest.WantCode(t, ending(), codes.Unavailable, cutOff)
}

func TestAProcessThatCannotReachTheLeaderGivesUpItsLease(t *testing.T) {
	t.Parallel()
	etcd := startEtcd(t)
	leader, relay := behindRelay(t, etcd, Coordinator)
	elect(t, leader)
	check(t, relay.Close())
	p := newProcess(t, etcd)
	p.lease = 2 * time.Second
	stranded := p.stranded.Next()
	members, _ := join(t, p, Executor)
	<-members
	conn := p.DialLeader()
	defer conn.Close()
	_, err := healthpb.NewHealthClient(conn).Check(t.Context(), &healthpb.HealthCheckRequest{})
	roletest.WantCode(t, err, codes.Unavailable, "")
	<-stranded
	<-members
}

func TestALeaseOutlastsAFrozenMemberOfEtcd(t *testing.T) {
	t.Parallel()
	etcd := startEtcd(t)
	relays := []*relay{newRelay(t, etcd[0]), newRelay(t, etcd[0])}
	p := newProcess(t, []string{relays[0].Addr().String(), relays[1].Addr().String()})
	p.lease = 9 * time.Second
	members, _ := join(t, p, Executor)
	m := <-members
	view := watchNodes(t, p, Gateway)
	view(0)
	relays[0].frozen.Store(true)
	<-relays[0].dropped

	// Whichever member the watch was on, it sees what happens next.
	join(t, newProcess(t, etcd), Gateway)
	view(1)
	if left, err := p.Etcd.TimeToLive(t.Context(), m.session.Lease()); err != nil || left.TTL <= 0 || len(members) > 0 {
		t.Errorf("the lease has %v left, %v, and %d others followed it", left, err, len(members))
	}
}
