package coordinator

import (
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// pushWriters hides the latency of making each chunk durable.
const pushWriters = 16

// chunkService serves suite content. Chunks never change, so it needs no leader.
type chunkService struct {
	vakrav1.UnimplementedChunkServiceServer
	*Coordinator
}

// FindMissingChunks begins every push. The leader is asked if there is one, so that
// it keeps a pruning off those chunks.
func (s chunkService) FindMissingChunks(ctx context.Context, req *vakrav1.FindMissingChunksRequest) (*vakrav1.FindMissingChunksResponse, error) {
	switch l, forward, err := s.route(ctx); {
	case s.cfg.Embedded:
	case l != nil:
		l.holds.expect(req.GetDigests(), time.Now())
	case err == nil:
		if reply, err := vakrav1.NewChunkServiceClient(s.elected).FindMissingChunks(forward, req); err == nil {
			return reply, nil
		}
	}
	reply := &vakrav1.FindMissingChunksResponse{}
	for _, digest := range req.GetDigests() {
		if err := chunk.CheckDigest(digest); err != nil {
			return nil, errInvalid(err)
		}
		if s.cfg.Local.Has(digest) {
			continue
		}
		stored, err := s.archive.HasChunk(ctx, digest)
		if err != nil {
			return nil, errStorage(err)
		}
		if !stored {
			reply.Digests = append(reply.Digests, digest)
		}
	}
	return reply, nil
}

func (s chunkService) PushChunks(stream vakrav1.ChunkService_PushChunksServer) error {
	writers, ctx := errgroup.WithContext(stream.Context())
	writers.SetLimit(pushWriters)
	var broken error
	for broken == nil && ctx.Err() == nil {
		var req *vakrav1.PushChunksRequest
		if req, broken = stream.Recv(); broken == nil {
			writers.Go(func() error { return s.archive.PutChunk(ctx, req.GetChunk()) })
		}
	}
	if err := writers.Wait(); err != nil {
		return errStorage(err)
	}
	if !errors.Is(broken, io.EOF) {
		return broken
	}
	return stream.SendAndClose(&vakrav1.PushChunksResponse{})
}

func (s chunkService) FetchChunks(req *vakrav1.FetchChunksRequest, stream vakrav1.ChunkService_FetchChunksServer) error {
	for _, digest := range req.GetDigests() {
		var c *vakrav1.Chunk
		var err error
		if s.cfg.Local.Has(digest) {
			c, err = s.cfg.Local.Read(digest)
		} else {
			c, err = s.archive.Chunk(stream.Context(), digest)
		}
		if err != nil {
			return errStorage(err)
		}
		if err := stream.Send(&vakrav1.FetchChunksResponse{Chunk: c}); err != nil {
			return err
		}
	}
	return nil
}
