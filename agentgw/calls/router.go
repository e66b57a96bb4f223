// Package calls takes a model call from any gateway to the one that owns the
// model, so that the model's limits hold for the whole cluster. The owner replays
// what was already paid for, and charges the rest to its run.
package calls

import (
	"context"
	"log/slog"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/replycache"
)

// ownerWait is how long a call goes on looking for an owner that answers. A dead
// one is replaced within its lease, so this is reached only in a partition.
const ownerWait = 2 * time.Minute

// Router is safe for concurrent use once its fields are set.
type Router struct {
	// Life ends when the gateway stops. Money is recorded until then, even if the
	// caller has left.
	Life    context.Context
	Owners  *cluster.Owners
	Peers   *cluster.Pool
	Catalog *endpoints.Catalog
	Broker  *broker.Broker
	Replies *replycache.Cache
	Work    vakrav1.WorkServiceClient
	Log     *slog.Logger

	turns   memo.Memo[string, struct{}] // by reply key
	lookups memo.Memo[string, string]   // of owners, by model
}

// AtOwner runs a request on a model: local if this gateway owns the model, and
// otherwise remote, on the owner. A request that was forwarded is not sent on; its
// sender looks again. An UNAVAILABLE error means that no owner answered.
func AtOwner[T any](ctx context.Context, r *Router, name string, use endpoints.Purpose, forwarded bool,
	local func() (T, error), remote func(vakrav1.GatewayServiceClient) (T, error),
) (reply T, err error) {
	// A gateway that lacks a model's settings leaves it to one that has them.
	able := func() error {
		_, err := r.Catalog.Resolve(name, use)
		return err
	}
	for waited, pause := time.Duration(0), 10*time.Millisecond; ; waited, pause = waited+pause, min(2*pause, time.Second) {
		var address string
		switch address, err = r.ownerOf(ctx, name, able); {
		case err != nil:
		case address == "":
			return local()
		case forwarded:
			err = status.Errorf(codes.Unavailable, "%s belongs to the gateway at %s", name, address)
		default:
			reply, err = callPeer(r.Peers, address, remote)
		}
		if status.Code(err) != codes.Unavailable || forwarded || waited > ownerWait || await.Sleep(ctx, pause) != nil {
			return reply, err
		}
	}
}

// ownerOf lets calls share a lookup. A model has no owner when its run begins, and
// each of thousands of first calls would send etcd a transaction.
func (r *Router) ownerOf(ctx context.Context, name string, able func() error) (string, error) {
	return r.lookups.Get(ctx, name, func() (string, int, error) {
		address, err := r.Owners.Of(ctx, name, able)
		return address, memo.Unkept, err
	})
}

func callPeer[T any](peers *cluster.Pool, address string, remote func(vakrav1.GatewayServiceClient) (T, error)) (reply T, err error) {
	conn, err := peers.Conn(address)
	if err != nil {
		return reply, err
	}
	return remote(vakrav1.NewGatewayServiceClient(conn))
}

// Complete makes a call at the model's owner. What the model's server did wrong is
// in the response; an error means that the call could not be put to it.
func (r *Router) Complete(ctx context.Context, req *vakrav1.CompleteRequest, forwarded bool) (*vakrav1.CompleteResponse, error) {
	reply, err := AtOwner(ctx, r, req.GetModel(), endpoints.Chat, forwarded,
		func() (*vakrav1.CompleteResponse, error) { return r.observe(ctx, req) },
		func(owner vakrav1.GatewayServiceClient) (*vakrav1.CompleteResponse, error) {
			return owner.Complete(ctx, req)
		})
	if fault := encodeError(err); fault != nil {
		return &vakrav1.CompleteResponse{Outcome: &vakrav1.CompleteResponse_Error{Error: fault}, Took: reply.GetTook()}, nil
	}
	return reply, err
}
