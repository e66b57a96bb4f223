package cluster

import (
	"context"
	"sync"

	"go.etcd.io/etcd/client/v3/concurrency"
)

const electionPrefix = "/vakra/leader"

// Term is one spell as leader. Its writes take effect only while it lasts.
type Term struct {
	process  *Process
	election *concurrency.Election

	mu        sync.Mutex
	revisions map[string]int64 // of each run's head, as last seen
}

// Campaign waits until this member leads.
func (m *Member) Campaign(ctx context.Context) (*Term, error) {
	election := concurrency.NewElection(m.session, electionPrefix)
	// A cancelled campaign resigns with no deadline, which would hang a shutdown
	// while etcd is down. Closing the client ends it.
	won := make(chan error, 1)
	go func() { won <- election.Campaign(ctx, m.process.address) }()
	select {
	case err := <-won:
		return &Term{process: m.process, election: election, revisions: map[string]int64{}}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Number is higher in each later term, for as long as etcd keeps its data.
func (t *Term) Number() int64 { return t.election.Rev() }

// Lasts reports whether etcd says that the term has not ended.
func (t *Term) Lasts(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	reply, err := t.process.Etcd.Get(ctx, t.election.Key())
	return err == nil && len(reply.Kvs) > 0 && reply.Kvs[0].CreateRevision == t.election.Rev()
}
