package agentgw

import (
	"context"
	"errors"
	"net"
	"testing"

	"google.golang.org/grpc"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/internal/cluster"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// blankExecutor answers every step with nothing.
type blankExecutor struct {
	vakrav1.UnimplementedExecutorServiceServer
}

func (blankExecutor) Play(stream vakrav1.ExecutorService_PlayServer) (err error) {
	for err == nil {
		if _, err = stream.Recv(); err == nil {
			err = stream.Send(&vakrav1.PlayResponse{})
		}
	}
	return err
}

type lastRelease struct {
	vakrav1.WorkServiceClient
	got *vakrav1.ReleaseClaimRequest
}

func (l *lastRelease) ReleaseClaim(_ context.Context, req *vakrav1.ReleaseClaimRequest, _ ...grpc.CallOption) (*vakrav1.ReleaseClaimResponse, error) {
	l.got = req
	return &vakrav1.ReleaseClaimResponse{}, nil
}

type failing struct{ error }

func (f failing) Play(context.Context, *agent.Episode) (*vakrav1.Ending, error) { return nil, f.error }

func TestAnAttemptThatReachedNoAgentIsNeitherCountedNorStored(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	executor := grpc.NewServer()
	vakrav1.RegisterExecutorServiceServer(executor, blankExecutor{})
	go func() { _ = executor.Serve(listener) }()
	defer executor.Stop()
	g, err := New(Config{Config: cluster.Config{Listen: "127.0.0.1:0", Etcd: startEtcd(t)}})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = g.close() }()
	leader := &lastRelease{}
	g.work = leader
	for failure, stored := range map[error]bool{agent.ErrLeft: true, agent.ErrUndelivered: false} {
		if err := g.attempt(&vakrav1.Claim{ExecutorAddress: listener.Addr().String()}, failing{failure}); !errors.Is(err, failure) {
			t.Fatalf("attempt = %v; want %v", err, failure)
		}
		fault := leader.got.GetFault()
		if (fault.GetUsage() != nil) != stored || fault.GetCause() != vakrav1.HoleCause_HOLE_CAUSE_AGENT_LEFT || !stored && leader.got.GetLoss() != vakrav1.Loss_LOSS_BYSTANDER {
			t.Errorf("after %q the claim went back as %v", failure, leader.got)
		}
	}
}
