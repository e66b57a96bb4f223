package coordinator

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// prune removes the chunks that no suite or run names. It removes none if it cannot
// read one of those, and can be cut short at any point.
func (l *leader) prune(ctx context.Context) (*vakrav1.PruneChunksResponse, error) {
	if l.cfg.Embedded {
		return nil, errRefused(errors.New("an embedded cluster reads its suite from the user's files, and has nothing to prune"))
	}
	l.pruning.Lock()
	defer l.pruning.Unlock()
	defer l.holds.beginPruning(time.Now())()
	unnamed := chunkSet{}
	if err := l.archive.EachChunk(ctx, func(digest string) { unnamed[digest] = true }); err != nil {
		return nil, errStorage(err)
	}
	if err := l.keepSuites(ctx, unnamed); err != nil {
		return nil, err
	}
	if err := l.keepRuns(ctx, unnamed); err != nil {
		return nil, err
	}
	reply := &vakrav1.PruneChunksResponse{}
	for group := range slices.Chunk(slices.Sorted(maps.Keys(unnamed)), pushWriters) {
		// Another leader knows nothing of this pruning, and may name any chunk. The
		// archive cannot be fenced, so the term is checked before every few.
		if err := l.checkLeading(ctx); err != nil {
			return nil, err
		}
		err := l.holds.unspared(group, func(digests []string) error {
			reply.Removed, reply.Spared = reply.GetRemoved()+int64(len(digests)), reply.GetSpared()+int64(len(group)-len(digests))
			// A deletion that is given up could still land, after the chunk is held again.
			return l.archive.DeleteChunks(l.ctx, digests)
		})
		if err != nil {
			return nil, errNotCommitted(err)
		}
	}
	l.log.Info("pruned the archive", "removed", reply.GetRemoved(), "spared", reply.GetSpared())
	return reply, nil
}

// checkLeading asks the archive and etcd, for a change that no commit fences.
func (l *leader) checkLeading(ctx context.Context) error {
	if err := l.checkOwner(ctx); err != nil {
		return err
	}
	if l.ctx.Err() != nil || !l.term.Lasts(ctx) {
		return errNotLeading
	}
	return nil
}

type chunkSet map[string]bool

// keepContent takes some content out of the unnamed chunks.
func (l *leader) keepContent(ctx context.Context, c content, unnamed chunkSet) error {
	listed, err := c.listed(func(digest string) ([]byte, error) {
		stored, err := l.archive.Chunk(ctx, digest)
		return stored.GetData(), err
	})
	for _, digest := range slices.Concat(c.manifests, listed) {
		delete(unnamed, digest)
	}
	return err
}

func (l *leader) keepSuites(ctx context.Context, unnamed chunkSet) error {
	names, err := l.archive.SuiteNames(ctx)
	if err != nil {
		return errStorage(err)
	}
	for _, name := range names {
		versions, err := l.archive.SuiteVersions(ctx, name)
		if err != nil {
			return errStorage(err)
		}
		for _, version := range append(versions, "") {
			suite, err := l.archive.Suite(ctx, name, version)
			if errors.Is(err, fs.ErrNotExist) {
				continue // it is being pushed or deleted
			} else if err == nil {
				err = l.keepContent(ctx, suiteContent(suite.GetManifest()), unnamed)
			}
			if err != nil {
				return errCannotPrune(name, err, "vakra suite delete")
			}
		}
	}
	return nil
}

func (l *leader) keepRuns(ctx context.Context, unnamed chunkSet) error {
	runs, err := l.archive.Runs(ctx)
	if err != nil {
		return errStorage(err)
	}
	l.view(func(*schedule.Scheduler) { runs = slices.AppendSeq(runs, maps.Keys(l.journals)) })
	for _, run := range slices.Compact(slices.Sorted(slices.Values(runs))) {
		if runspec.CheckName(run) != nil {
			continue
		}
		if _, err := l.openOrCreate(ctx, run); err != nil {
			return status.Errorf(status.Code(err), "no chunk was removed: %s", status.Convert(err).Message())
		}
		if err := l.keepRun(ctx, run, unnamed); err != nil {
			return errCannotPrune(run, err, "vakra runs delete")
		}
	}
	return nil
}

func (l *leader) keepRun(ctx context.Context, run string, unnamed chunkSet) error {
	spec, err := l.index.Spec(run)
	if err == nil {
		err = l.keepContent(ctx, runContent(spec), unnamed)
	}
	var played []*vakrav1.EpisodeKey
	if err == nil {
		err = l.index.Results(run, func(key *vakrav1.EpisodeKey) { played = append(played, key) })
	}
	for i := 0; err == nil && i < len(played) && len(unnamed) > 0; i++ {
		var record *vakrav1.EpisodeRecord
		record, err = l.index.Record(played[i], "")
		delete(unnamed, record.GetResult().GetToolList())
	}
	return err
}
