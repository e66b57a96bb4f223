package cluster

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// join returns the member of each lease that p holds.
func join(t *testing.T, p *Process, role Role) (members <-chan *Member, leave func()) {
	joined := make(chan *Member, 8)
	return joined, roletest.Background(t, func(ctx context.Context) error {
		return p.Join(ctx, role, func(ctx context.Context, m *Member) error {
			joined <- m
			<-ctx.Done()
			return nil
		})
	})
}

// watchNodes returns a function that waits for the first view with n nodes.
func watchNodes(t *testing.T, p *Process, role Role) func(n int) []*vakrav1.Node {
	views := make(chan []*vakrav1.Node, 64)
	roletest.Background(t, func(ctx context.Context) error {
		return p.WatchNodes(ctx, role, func(nodes []*vakrav1.Node) { views <- nodes })
	})
	return func(n int) []*vakrav1.Node {
		for {
			if nodes := <-views; len(nodes) == n {
				return nodes
			}
		}
	}
}

func revoke(t *testing.T, m *Member) {
	t.Helper()
	_, err := m.process.Etcd.Revoke(t.Context(), m.session.Lease())
	check(t, err)
}

func TestWatchersSeeAMemberJoinAnnounceAndLeave(t *testing.T) {
	t.Parallel()
	p := newProcess(t, startEtcd(t))
	p.lease = time.Hour // so that only a revocation can end it
	_, err := p.Etcd.Put(t.Context(), Executor.prefix()+"garbled", "{")
	check(t, err)
	gateways, _ := join(t, p, Gateway)
	<-gateways
	executors, leave := join(t, p, Executor)
	m := <-executors

	view := watchNodes(t, p, Executor)
	if node := view(1)[0]; node.GetId() != m.ID || node.GetAddress() != p.Address() {
		t.Errorf("the node is %v, want %s at %s", node, m.ID, p.Address())
	}
	check(t, m.Announce(t.Context(), []string{"x"}))
	if node := view(1)[0]; !slices.Equal(node.GetDomains(), []string{"x"}) {
		t.Errorf("the node is %v, want it to hold x", node)
	}
	leave()
	view(0)
}

func TestAMemberThatLosesItsLeaseJoinsUnderANewID(t *testing.T) {
	t.Parallel()
	p := newProcess(t, startEtcd(t))
	p.lease = 30 * time.Second // the loss is noticed at the next renewal
	members, _ := join(t, p, Executor)
	first := <-members
	revoke(t, first)
	second := <-members
	if node := watchNodes(t, p, Executor)(1)[0]; node.GetId() != second.ID || second.ID == first.ID {
		t.Errorf("the node is %v, after the ids %s and %s", node, first.ID, second.ID)
	}
}
