package cluster

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// leaderWait is how long a call waits for a first leader to be elected.
const leaderWait = 5 * time.Second

var (
	errNoLeader = status.Error(codes.Unavailable, "no coordinator leads, or etcd is out of reach")
	errStranded = errors.New("the leading coordinator is out of reach, though etcd is not")
)

// Leader is a connection that follows the leading coordinator. When another takes
// over, calls to the one before fail as UNAVAILABLE, even if it is frozen.
type Leader struct {
	pool    *Pool
	stop    func()
	changed await.Signal

	mu      sync.Mutex
	address string // of the last leader known
	listed  bool   // it still leads
}

// DialLeader returns the way to the leader. The caller must close it.
func (p *Process) DialLeader() *Leader {
	ctx, cancel := context.WithCancel(context.Background())
	l := &Leader{pool: p.Pool()}
	var following sync.WaitGroup
	following.Go(func() { _ = p.watch(ctx, electionPrefix+"/", l.update) })
	following.Go(func() { l.guard(ctx) })
	l.stop = func() {
		cancel()
		following.Wait()
	}
	return l
}

func (l *Leader) update(candidates map[string]*mvccpb.KeyValue) {
	var oldest *mvccpb.KeyValue
	for _, entry := range candidates {
		if oldest == nil || entry.CreateRevision < oldest.CreateRevision {
			oldest = entry
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listed = oldest != nil; l.listed && string(oldest.Value) != l.address {
		l.pool.wires.Cut(l.address)
		l.address = string(oldest.Value)
		l.changed.Notify()
	}
}

// guard gives up the process's lease if the leader stays out of reach for longer than
// a dead one would stay listed. Its episodes could neither end nor be given back,
// and would hold up their runs for as long as the partition lasts.
func (l *Leader) guard(ctx context.Context) {
	p := l.pool.process
	reached := time.Now()
	for await.Sleep(ctx, p.lease/renewals) == nil {
		l.mu.Lock()
		address, listed := l.address, l.listed
		l.mu.Unlock()
		l.pool.set(Coordinator, []*vakrav1.Node{{Address: address}})
		l.pool.sweep(awake.Now()) // which closes the connections to earlier leaders
		if !listed || !l.pool.failing(address) {
			reached = time.Now()
		} else if time.Since(reached) > 2*p.lease {
			p.stranded.Notify()
			reached = time.Now()
		}
	}
}

func (l *Leader) conn(ctx context.Context) (*grpc.ClientConn, error) {
	elected := l.changed.Next()
	if address := l.Address(); address != "" {
		return l.pool.Conn(address)
	}
	select {
	case <-elected:
		return l.pool.Conn(l.Address())
	case <-time.After(leaderWait):
		return nil, errNoLeader
	case <-ctx.Done():
		return nil, status.FromContextError(ctx.Err()).Err()
	}
}

// Address is that of the last leader known, or "" if there has been none.
func (l *Leader) Address() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.address
}

// Invoke implements [grpc.ClientConnInterface].
func (l *Leader) Invoke(ctx context.Context, method string, req, reply any, options ...grpc.CallOption) error {
	conn, err := l.conn(ctx)
	if err != nil {
		return err
	}
	return conn.Invoke(ctx, method, req, reply, options...)
}

// NewStream implements [grpc.ClientConnInterface].
func (l *Leader) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	conn, err := l.conn(ctx)
	if err != nil {
		return nil, err
	}
	return conn.NewStream(ctx, desc, method, options...)
}

// Close stops following, and closes the connections.
func (l *Leader) Close() {
	l.stop()
	l.pool.Close()
}
