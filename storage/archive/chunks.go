package archive

import (
	"context"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"
)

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
