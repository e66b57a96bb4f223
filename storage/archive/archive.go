// Package archive keeps suites, run specs and results: all that must outlive
// the cluster's processes.
//
// Chunks and batches are immutable and named by their content, so writing twice is
// harmless and damage is found on reading. A run's head in etcd says which of its
// batches count; without one, [Archive.Newest] does.
//
//	format                               the layout's version
//	vakra-owner, vakra-pulse             whose it is, and whether that cluster lives
//	chunks/<2 digits>/<digest>           suite content
//	damaged/<digest>                     a chunk that failed its check
//	runs/<run>/<sequence>-<digest>.zst   a Batch message, compressed
package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const (
	format    = 1
	chunksDir = "chunks"
)

// Objects is where an archive's bytes live. Keys are slash-separated paths.
type Objects interface {
	// Put stores an object whole or not at all, and durably before it returns.
	Put(ctx context.Context, key string, data []byte) error
	// Get returns an error that wraps [fs.ErrNotExist] for a missing object.
	Get(ctx context.Context, key string) ([]byte, error)
	Has(ctx context.Context, key string) (bool, error)
	// List returns, in order, the names directly under dir that sort after the
	// given one. A name with objects under it ends in a slash.
	List(ctx context.Context, dir, after string) ([]string, error)
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, key string) error
}

// Archive is safe for concurrent use.
type Archive struct {
	objects Objects
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

// Open opens or creates an archive, and refuses one of another format.
func Open(ctx context.Context, objects Objects) (*Archive, error) {
	want := strconv.Itoa(format)
	got, err := objects.Get(ctx, "format")
	if errors.Is(err, fs.ErrNotExist) {
		got, err = []byte(want), objects.Put(ctx, "format", []byte(want+"\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("open the archive: %w", err)
	}
	if got := strings.TrimSpace(string(got)); got != want {
		if _, err := strconv.Atoi(got); err != nil {
			return nil, fmt.Errorf("the file named format in the archive %v is damaged; it should hold only the number %s", objects, want)
		}
		return nil, fmt.Errorf("the archive %v has format %.20s and this vakra reads %s; upgrade vakra", objects, got, want)
	}
	a := &Archive{objects: objects}
	// These options are valid, and without a stream neither starts a goroutine.
	a.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	a.decoder, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return a, nil
}

func chunkKey(digest string) (string, error) {
	if err := chunk.CheckDigest(digest); err != nil {
		return "", err
	}
	return path.Join(chunksDir, digest[:2], digest), nil
}

// HasChunk reports whether a chunk is stored.
func (a *Archive) HasChunk(ctx context.Context, digest string) (bool, error) {
	key, err := chunkKey(digest)
	if err != nil {
		return false, err
	}
	return a.objects.Has(ctx, key)
}

// PutChunk checks and stores a chunk.
func (a *Archive) PutChunk(ctx context.Context, c *vakrav1.Chunk) error {
	if err := chunk.Verify(c); err != nil {
		return err
	}
	key, _ := chunkKey(c.GetDigest()) // it is the digest of something
	return a.objects.Put(ctx, key, c.GetData())
}

// Chunk returns a chunk, having checked it.
func (a *Archive) Chunk(ctx context.Context, digest string) (*vakrav1.Chunk, error) {
	key, err := chunkKey(digest)
	if err != nil {
		return nil, err
	}
	return a.checkedChunk(ctx, key, digest)
}
