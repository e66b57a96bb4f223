package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

const (
	chunksDir   = "chunks"
	uploadAgain = "give the same vakra run or vakra suite push again, which uploads it afresh"
)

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

// Chunk returns a chunk, having checked it. A damaged one is moved to damaged/<digest>:
// that makes it missing, and so the next upload of its suite sends it again.
func (a *Archive) Chunk(ctx context.Context, digest string) (*vakrav1.Chunk, error) {
	key, err := chunkKey(digest)
	if err != nil {
		return nil, err
	}
	c := &vakrav1.Chunk{Digest: digest}
	for range 2 { // the first reading may have been spoiled on its way
		if c.Data, err = a.objects.Get(ctx, key); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the archive %v lacks %s (%w); %s", a.objects, key, fs.ErrNotExist, uploadAgain)
		} else if err != nil {
			return nil, err
		}
		if chunk.Verify(c) == nil {
			return c, nil
		}
	}
	_ = a.objects.Put(ctx, path.Join("damaged", digest), c.GetData()) // only as evidence
	if err := a.objects.Delete(ctx, key); err != nil {
		return nil, fmt.Errorf("%s in the archive %v is damaged, and cannot be removed: %w; delete it, and %s", key, a.objects, err, uploadAgain)
	}
	return nil, fmt.Errorf("%s in the archive %v is damaged, and has been set aside; %s", key, a.objects, uploadAgain)
}

// EachChunk visits the digest of every stored chunk. It passes over any other file
// that was put among them.
func (a *Archive) EachChunk(ctx context.Context, visit func(digest string)) error {
	dirs, err := a.objects.List(ctx, chunksDir, "")
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if !strings.HasSuffix(dir, "/") {
			continue
		}
		names, err := a.objects.List(ctx, path.Join(chunksDir, dir), "")
		if err != nil {
			return err
		}
		for _, name := range names {
			if key, err := chunkKey(name); err == nil && key == path.Join(chunksDir, dir, name) {
				visit(name)
			}
		}
	}
	return nil
}

// DeleteChunks removes chunks, all at once. The caller knows that nothing needs them.
func (a *Archive) DeleteChunks(ctx context.Context, digests []string) error {
	var deleters errgroup.Group
	for _, digest := range digests {
		deleters.Go(func() error {
			key, err := chunkKey(digest)
			if err != nil {
				return err
			}
			return a.objects.Delete(ctx, key)
		})
	}
	if err := deleters.Wait(); err != nil {
		return fmt.Errorf("delete a chunk: %w", err)
	}
	return nil
}
