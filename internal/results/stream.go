package results

import (
	"context"

	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Stream is a run as a coordinator sends it.
type Stream struct {
	Spec    *vakrav1.RunSpec
	Status  *vakrav1.RunStatus
	replies vakrav1.RunService_ExportRunClient
}

// Receive asks for a run. The stream ends when use returns.
func Receive(ctx context.Context, runs vakrav1.RunServiceClient, run string, use func(Stream) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	replies, err := runs.ExportRun(ctx, &vakrav1.ExportRunRequest{Run: run})
	if err != nil {
		return err
	}
	first, err := replies.Recv()
	if err != nil {
		return err
	}
	return use(Stream{first.GetSpec(), first.GetStatus(), replies})
}

// Each gives add every episode, played or not, in the order of the outputs. A tool list
// comes with the first episode that names it, and is nil after that.
func (s Stream) Each(add func(*vakrav1.EpisodeRecord, *vakrav1.ToolList) error) error {
	return rpc.Each(s.replies, func(reply *vakrav1.ExportRunResponse) error { return add(reply.GetEpisode(), reply.GetToolList()) })
}
