package executor

import (
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/rpc"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const (
	// maxListBytes covers VAKRA, whose capability 1 has up to a list for each task.
	maxListBytes = 8 << 20
	// maxCommitBytes bounds the results on their way, each of which is in memory several times.
	maxCommitBytes = 32 << 20
)

// listKey names a session's tools in a run. The next run may be on another archive.
type listKey struct{ runID, tools string }

// archivedList is a tool list's chunk.
type archivedList struct {
	digest string
	// sent says that the archive has it, or that a result is taking it there.
	sent atomic.Bool
}

// commit sends a result until the coordinator has it. The task's tools go with one
// result at a time until the archive has them, since they are often many times its size.
func (e *Executor) commit(claim string, ep *episode, result *vakrav1.Result) error {
	req := &vakrav1.CommitResultRequest{Result: result, RunId: ep.assignment.GetRunId(), Claim: claim}
	encode := func() ([]byte, error) {
		return proto.MarshalOptions{Deterministic: true}.Marshal(&vakrav1.ToolList{Tools: ep.session.Specs()})
	}
	list, err := e.lists.Get(e.life, listKey{req.GetRunId(), ep.session.Digest()}, func() (*archivedList, int, error) {
		data, err := encode()
		return &archivedList{digest: chunk.Digest(data)}, 1, err
	})
	if err != nil {
		return err
	}
	result.ToolList = list.digest
	var reply *vakrav1.CommitResultResponse
	if !list.sent.Swap(true) {
		defer func() { list.sent.Store(reply.GetToolListKept()) }()
		req.ToolList = &vakrav1.Chunk{Digest: list.digest}
		if req.ToolList.Data, err = encode(); err != nil {
			return err
		}
	}
	// Room is not held between tries, so a run that cannot commit does not stop the others.
	size := min(int64(proto.Size(req)), maxCommitBytes)
	return rpc.Retry(e.life, func() (err error) {
		if !e.committing.TryAcquire(size) {
			_, _ = e.work.EndEpisode(e.life, &vakrav1.EndEpisodeRequest{Claim: claim}) // the commit says it again
			if err := e.committing.Acquire(e.life, size); err != nil {
				return err
			}
		}
		defer e.committing.Release(size)
		reply, err = e.work.CommitResult(e.life, req)
		return err
	})
}
