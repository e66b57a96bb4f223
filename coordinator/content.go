package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// content is the chunks that a suite or a run names.
type content struct {
	manifests []string
	// listed returns the rest.
	listed func(bundle.Fetch) ([]string, error)
}

func suiteContent(file *vakrav1.File) content {
	return content{file.GetChunks(), func(fetch bundle.Fetch) ([]string, error) {
		manifest, err := bundle.ReadSuite(file, fetch)
		return bundle.SuiteChunks(manifest), err
	}}
}

// runContent leaves out the tool lists, which results name.
func runContent(spec *vakrav1.RunSpec) content {
	c := content{listed: func(fetch bundle.Fetch) (digests []string, err error) {
		for _, shard := range spec.GetShards() {
			data, err := fetch(shard.GetDigest())
			if err != nil {
				return nil, err
			}
			manifest, err := bundle.ParseManifest(data)
			if err != nil {
				return nil, err
			}
			digests = append(digests, bundle.Chunks(manifest)...)
		}
		for _, agent := range spec.GetAgents() {
			for _, file := range agent.GetPredictions().GetScripts() {
				digests = append(digests, file.GetChunks()...)
			}
		}
		return digests, nil
	}}
	for _, shard := range spec.GetShards() {
		c.manifests = append(c.manifests, shard.GetDigest())
	}
	return c
}

// fetch reads the archive's chunks, with errors that are ready for the wire.
func (l *leader) fetch(ctx context.Context) bundle.Fetch {
	return func(digest string) ([]byte, error) {
		c, err := l.archive.Chunk(ctx, digest)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errNotPushed(digest)
		} else if err != nil {
			return nil, errStorage(err)
		}
		return c.GetData(), nil
	}
}

// secure checks that the archive has all of some content, and keeps it there until
// release is called. The caller must call that even after an error.
func (l *leader) secure(ctx context.Context, c content) (release func(), err error) {
	releaseManifests := l.holds.hold(c.manifests...)
	var unread error
	listed, err := c.listed(func(digest string) (data []byte, _ error) {
		data, unread = l.fetch(ctx)(digest)
		return data, unread
	})
	if unread != nil {
		return releaseManifests, unread
	} else if err != nil {
		return releaseManifests, errInvalid(err)
	}
	releaseListed := l.holds.hold(listed...)
	l.holds.arrived(c.manifests)
	checks, ctx := errgroup.WithContext(ctx)
	checks.SetLimit(pushWriters)
	for _, digest := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.manifests, listed)))) {
		checks.Go(func() error {
			if stored, err := l.archive.HasChunk(ctx, digest); err != nil {
				return errStorage(fmt.Errorf("look for a chunk: %w", err))
			} else if !stored {
				return errNotPushed(digest)
			}
			return nil
		})
	}
	return func() { releaseListed(); releaseManifests() }, checks.Wait()
}

// secureRun is secure for a submission. One that only judges is taken whatever it lacks,
// since results are judged without their content.
func (l *leader) secureRun(ctx context.Context, spec *vakrav1.RunSpec) (release func(), err error) {
	if l.cfg.Embedded {
		return func() {}, nil // its content is in the user's files
	}
	release, err = l.secure(ctx, runContent(spec))
	if spec.GetJudgeOnly() {
		err = nil
	}
	return release, err
}
