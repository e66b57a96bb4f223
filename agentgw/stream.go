package agentgw

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"unique"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// playStream is the agent's end of an episode.
type playStream struct {
	vakrav1.ExecutorService_PlayClient
	address string
	loss    atomic.Int32 // a vakrav1.Loss, set if it ended with a part of the cluster
	// responses lets episodes that got the same long response hold one copy while their models think.
	responses []unique.Handle[string]
}

// longResponse is the length from which sharing saves more than it costs.
const longResponse = 4 << 10

func (s *playStream) dial(ctx context.Context, peers *cluster.Pool) error {
	conn, err := peers.Conn(s.address)
	if err == nil {
		s.ExecutorService_PlayClient, err = vakrav1.NewExecutorServiceClient(conn).Play(ctx)
	}
	return s.blame(err, false)
}

func (s *playStream) exchange(req *vakrav1.PlayRequest) (*vakrav1.PlayResponse, error) {
	// On io.EOF the stream had ended before, and Recv says why.
	unsent := s.Send(req)
	if unsent != nil && !errors.Is(unsent, io.EOF) {
		return nil, s.blame(unsent, false)
	}
	reply, err := s.Recv()
	return reply, s.blame(err, unsent == nil)
}

func (s *playStream) call(name, arguments string) (*vakrav1.Observation, error) {
	reply, err := s.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Call{Call: &vakrav1.ToolCall{Name: name, Arguments: arguments}}})
	seen := reply.GetObservation()
	if len(seen.GetResponse()) >= longResponse {
		shared := unique.Make(seen.GetResponse())
		s.responses, seen.Response = append(s.responses, shared), shared.Value()
	}
	return seen, err
}

// blame names the executor in an error. One that went while it had a request of
// this episode may have been killed by it.
func (s *playStream) blame(err error, asked bool) error {
	switch code := status.Code(err); {
	case err == nil:
		return nil
	case code == codes.Unavailable && asked:
		s.loss.CompareAndSwap(0, int32(vakrav1.Loss_LOSS_SUSPECT))
	case code == codes.Unavailable, code == codes.Aborted:
		s.loss.CompareAndSwap(0, int32(vakrav1.Loss_LOSS_BYSTANDER))
	}
	return fmt.Errorf("executor %s: %s", s.address, rpc.Reason(err))
}
