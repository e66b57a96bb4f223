package coordinator

import (
	"slices"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

func (n *node) push(digest, data string) error {
	stream, err := n.PushChunks(n.t.Context())
	check(n.t, err)
	check(n.t, stream.Send(&vakrav1.PushChunksRequest{Chunk: &vakrav1.Chunk{Digest: digest, Data: []byte(data)}}))
	_, err = stream.CloseAndRecv()
	return err
}

func TestChunksComeFromPushesOrLocalFiles(t *testing.T) {
	s := newSite(t)
	cfg := s.config()
	cfg.Local = &chunk.Sources{}
	local, pushed, absent := cfg.Local.AddWhole("a file", []byte("local")), chunk.Digest([]byte("pushed")), chunk.Digest([]byte("absent"))
	n := s.start(cfg)
	check(t, n.push(pushed, "pushed"))
	roletest.WantCode(t, n.push(absent, "something else"), codes.DataLoss, "damaged")

	missing, err := n.FindMissingChunks(t.Context(), &vakrav1.FindMissingChunksRequest{Digests: []string{local, absent, pushed}})
	if err != nil || !slices.Equal(missing.GetDigests(), []string{absent}) {
		t.Errorf("FindMissingChunks = %v, %v; want only %s", missing, err, absent)
	}
	_, err = n.FindMissingChunks(t.Context(), &vakrav1.FindMissingChunksRequest{Digests: []string{"short"}})
	roletest.WantCode(t, err, codes.InvalidArgument, "not a SHA-256")

	got, err := receiveAll(n.FetchChunks(t.Context(), &vakrav1.FetchChunksRequest{Digests: []string{pushed, local, absent}}))
	roletest.WantCode(t, err, codes.DataLoss, absent)
	if len(got) != 2 || string(got[0].GetChunk().GetData()) != "pushed" || string(got[1].GetChunk().GetData()) != "local" {
		t.Errorf("fetched %v, want the pushed chunk and then the local one", got)
	}
}
