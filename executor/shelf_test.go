package executor

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// awaitAnnouncement waits until etcd says that the executor holds the domain.
func (n *node) awaitAnnouncement() {
	ctx, seen := context.WithCancel(n.t.Context())
	defer seen()
	check(n.t, n.process.WatchNodes(ctx, cluster.Executor, func(nodes []*vakrav1.Node) {
		if len(nodes) == 1 && nodes[0].GetAddress() == n.role.process.Address() && slices.Contains(nodes[0].GetDomains(), n.domain) {
			seen()
		}
	}))
}

func TestChunksAreFetchedOnceAndKeptAcrossARestart(t *testing.T) {
	s, dir := newSite(t), t.TempDir()
	n := s.start(dir)
	var agents []*agent
	for range 8 {
		a := n.dial()
		check(t, a.Send(opening(s.grant())))
		agents = append(agents, a)
	}
	for _, a := range agents {
		_, err := a.Recv()
		check(t, err)
		a.wantGoldToWork()
	}
	s.wantEachChunkSentOnce()
	n.awaitAnnouncement()
	n.stop()

	n = s.start(dir)
	n.awaitAnnouncement()
	n.open(s.grant()).wantGoldToWork()
	s.wantEachChunkSentOnce()
}

func TestAFetchGoesOnAfterAChangeOfLeader(t *testing.T) {
	n := newNode(t)
	n.breakFetch(3, codes.Unavailable)
	n.open(n.grant()).wantGoldToWork()
	n.wantEachChunkSentOnce()
}

func TestAFailedLoadIsAFaultAndIsNotRemembered(t *testing.T) {
	n := newNode(t)
	n.breakFetch(3, codes.DataLoss)
	_, err := n.dial().exchange(opening(n.grant()))
	roletest.WantCode(t, err, codes.Unknown, "load domain x: the transfer broke")
	n.open(n.grant()).wantGoldToWork()
	n.wantEachChunkSentOnce()
}

func TestOnlyIdleDomainsAreClosed(t *testing.T) {
	n := newNode(t)
	playing, shelf := n.open(n.grant()), n.role.shelf
	var digests []string
	for i := range maxIdleDomains + 2 {
		digests = append(digests, n.pack(fmt.Sprint("idle", i)))
		d, err := shelf.borrow(t.Context(), digests[i])
		check(t, err)
		shelf.giveBack(d)
		shelf.loading.Wait()
	}
	shelf.mu.Lock()
	open, oldest := len(shelf.domains), shelf.domains[digests[0]]
	shelf.mu.Unlock()
	if open != maxIdleDomains+1 || oldest != nil {
		t.Errorf("%d domains are open, want the one in play and the latest %d", open, maxIdleDomains)
	}
	playing.wantGoldToWork()
	n.open(n.grant(func(a *vakrav1.BeginEpisodeResponse) { a.DomainDigest = digests[0] })).wantGoldToWork()
	n.wantEachChunkSentOnce()
}
