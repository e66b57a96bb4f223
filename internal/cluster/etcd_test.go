package cluster

import (
	"fmt"
	"net"
	"sync/atomic"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// A real member without a leader refuses a request that requires one, and holds any other.
func TestNoCommitWaitsAtAMemberOfEtcdThatHasNoLeader(t *testing.T) {
	var refused, held atomic.Int32
	member := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		if len(metadata.ValueFromIncomingContext(stream.Context(), rpctypes.MetadataRequireLeaderKey)) == 0 {
			held.Add(1)
			return rpctypes.ErrGRPCTimeout
		}
		refused.Add(1)
		return rpctypes.ErrGRPCNoLeader
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	go func() { _ = member.Serve(listener) }()
	t.Cleanup(member.Stop)

	etcd := startEtcd(t)
	term := elect(t, candidate(t, etcd))
	term.process = newProcess(t, append(etcd, listener.Addr().String()))
	var batch string
	for i := 0; refused.Load() < 3 && held.Load() == 0; i++ {
		batch = fmt.Sprint(i)
		check(t, term.MoveHead(t.Context(), "run", batch, vakrav1.RunState_RUN_STATE_RUNNING))
	}
	if held.Load() > 0 {
		t.Fatal("a commit would have waited until its deadline")
	}
	wantHead(t, term, batch, vakrav1.RunState_RUN_STATE_RUNNING)
}
