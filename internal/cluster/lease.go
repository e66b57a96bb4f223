package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/peer"
)

// renewals is how often a lease is renewed in its own length.
const renewals = 6

var errLeaseOver = errors.New("the lease ran out")

// keepAlive renews a lease until it is lost or ctx ends.
//
// etcd's client renews over one stream, so one frozen member would end the lease of
// every process that had picked it. Here each renewal takes the next member, and
// does not wait for the one before.
func (p *Process) keepAlive(ctx context.Context, lease clientv3.LeaseID) error {
	var tries sync.WaitGroup
	defer tries.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ticker, expiry := time.NewTicker(p.lease/renewals), time.NewTimer(p.lease)
	defer ticker.Stop()
	defer expiry.Stop()
	outcomes := make(chan renewal)
	silent := map[string]time.Time{} // by member, when its oldest unanswered renewal was sent
	for {
		select {
		case <-ticker.C:
			tries.Go(func() {
				p.renew(ctx, lease, func(r renewal) {
					select {
					case outcomes <- r:
					case <-ctx.Done():
					}
				})
			})
		case r := <-outcomes:
			if !r.answered {
				if _, known := silent[r.member]; !known {
					silent[r.member] = r.sent
				}
				continue
			}
			if !r.alive {
				return errLeaseOver
			}
			expiry.Reset(p.lease)
			delete(silent, r.member)
			// Watches and commits hang on a silent member too. Cut off, it is passed
			// over until it can finish a handshake.
			for member, since := range silent {
				if r.sent.Sub(since) > p.lease/4 {
					p.etcdWires.Cut(member)
					delete(silent, member)
				}
			}
		case <-expiry.C:
			return errLeaseOver
		case <-ctx.Done():
			return nil
		}
	}
}

// renewal is news of one try: first that it was sent, then perhaps its answer.
type renewal struct {
	member          string
	sent            time.Time
	answered, alive bool
}

func (p *Process) renew(ctx context.Context, lease clientv3.LeaseID, report func(renewal)) {
	ctx, cancel := context.WithTimeout(clientv3.WithRequireLeader(ctx), p.lease)
	defer cancel()
	stream, err := etcdserverpb.NewLeaseClient(p.Etcd.ActiveConnection()).LeaseKeepAlive(ctx)
	if err != nil || stream.Send(&etcdserverpb.LeaseKeepAliveRequest{ID: int64(lease)}) != nil {
		return
	}
	r := renewal{sent: time.Now()}
	if member, ok := peer.FromContext(stream.Context()); ok {
		r.member = member.Addr.String()
	}
	report(r)
	if reply, err := stream.Recv(); err == nil {
		r.answered, r.alive = true, reply.TTL > 0
		report(r)
	}
}

// revoke ends a lease, even as the process stops. If it fails, the lease runs out.
func (p *Process) revoke(ctx context.Context, lease clientv3.LeaseID) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = p.Etcd.Revoke(ctx, lease)
}
