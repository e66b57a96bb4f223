package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Role is one of the three kinds of process.
type Role string

// The roles.
const (
	Coordinator Role = "coordinator"
	Executor    Role = "executor"
	Gateway     Role = "gateway"
)

func (r Role) prefix() string { return nodesPrefix + string(r) + "/" }

const (
	etcdTimeout = 5 * time.Second
	etcdPause   = 500 * time.Millisecond // between tries
)

// Member is a process's registration, for the life of one lease.
type Member struct {
	ID string

	process *Process
	role    Role
	session *concurrency.Session

	mu      sync.Mutex // held while the entry is written, so that the last word is the latest
	domains []string
}

// Join keeps the process registered until ctx ends. It calls serve once per
// lease, with a context that ends with the lease. If the lease is lost or serve
// returns, the process registers again under a new id.
func (p *Process) Join(ctx context.Context, role Role, serve func(context.Context, *Member) error) error {
	var last clientv3.LeaseID
	for {
		brief, cancel := context.WithTimeout(ctx, etcdTimeout)
		lease, err := p.Etcd.Grant(brief, int64(p.lease/time.Second))
		cancel()
		if err == nil {
			if last != 0 {
				p.revoke(ctx, last) // after an outage etcd gives every lease its time afresh
				p.rejoined.Notify()
			}
			last, err = lease.ID, p.joinOnce(ctx, role, lease.ID, serve)
			// Revoking lets the others react at once, not when the lease runs out.
			p.revoke(ctx, last)
		} else {
			err = fmt.Errorf("etcd does not answer: %w", err)
		}
		if ctx.Err() != nil {
			return nil
		}
		p.Log.Warn("not in the cluster; trying again", "etcd", strings.Join(p.Etcd.Endpoints(), ","), "error", err)
		if await.Sleep(ctx, etcdPause) != nil {
			return nil
		}
	}
}

func (p *Process) joinOnce(ctx context.Context, role Role, lease clientv3.LeaseID, serve func(context.Context, *Member) error) error {
	session, err := concurrency.NewSession(p.Etcd, concurrency.WithLease(lease))
	if err != nil {
		return err
	}
	session.Orphan() // an election needs a session, but keepAlive does the renewing
	m := &Member{ID: strings.ToLower(rand.Text()[:12]), process: p, role: role, session: session}
	return await.RunAll(ctx,
		func(ctx context.Context) error { return p.keepAlive(ctx, lease) },
		func(ctx context.Context) error {
			if err := m.publish(ctx); err != nil {
				return err
			}
			p.Log.Info("joined the cluster", "id", m.ID)
			p.Server.Health.SetServingStatus("", healthpb.HealthCheckResponse_SERVING)
			defer p.Server.Health.SetServingStatus("", healthpb.HealthCheckResponse_NOT_SERVING)
			return await.RunAll(ctx, m.followProcess, func(ctx context.Context) error { return serve(ctx, m) })
		})
}

// followProcess says in etcd when the process begins to drain, and gives up the
// lease when the process cannot do its work.
func (m *Member) followProcess(ctx context.Context) error {
	for draining, stranded := m.process.draining, m.process.stranded.Next(); ; {
		select {
		case <-draining:
			if err := m.publish(ctx); err != nil {
				m.process.Log.Warn("cannot announce the drain", "error", err)
			}
			draining = nil
		case <-stranded:
			return errStranded
		case <-ctx.Done():
			return nil
		}
	}
}

// Announce publishes the member's entry, with the domains that it holds.
func (m *Member) Announce(ctx context.Context, domains []string) error {
	m.mu.Lock()
	m.domains = domains
	m.mu.Unlock()
	return m.publish(ctx)
}

func (m *Member) publish(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	p := m.process
	value, err := protojson.Marshal(&vakrav1.Node{
		Id: m.ID, Address: p.address, Domains: m.domains, McpServers: p.MCPServers, AgentAddress: p.AgentAddress, Draining: p.IsDraining(),
	})
	if err != nil {
		return err
	}
	_, err = p.Etcd.Put(ctx, m.role.prefix()+m.ID, string(value), clientv3.WithLease(m.session.Lease()))
	return err
}
