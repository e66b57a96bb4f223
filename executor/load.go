package executor

import (
	"context"
	"errors"
	"io"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
)

// maxLoads is how often a load is tried while damage keeps turning up.
const maxLoads = 3

// mending runs load again if the store met damage meanwhile, and returns the
// store's count from before the last try.
func (s *shelf) mending(load func() error) (damage int64, err error) {
	for try := 1; ; try++ {
		damage = s.store.Damage()
		if err = load(); damage == s.store.Damage() || try == maxLoads {
			return damage, err
		}
	}
}

// load has a domain's chunks held and checked, and opens it.
func (s *shelf) load(d *domain) error {
	var encoded []byte
	err := s.withChunks([]string{d.digest}, func() (err error) {
		encoded, err = s.store.Chunk(d.digest)
		return err
	})
	if err != nil {
		return err
	}
	manifest, err := bundle.ParseManifest(encoded)
	if err != nil {
		return err
	}
	sizes := chunkstore.Sizes{d.digest: int64(len(encoded))}
	sizes.Add(manifest.GetTools())
	sizes.Add(manifest.GetTasks())
	for _, database := range manifest.GetDatabases() {
		sizes.Add(database.GetFile())
	}
	for _, collection := range manifest.GetCollections() {
		sizes.Add(collection.GetFile())
	}
	if d.release, err = s.hold(manifest.GetName(), sizes); err != nil {
		return err
	}
	d.damage, err = s.mending(func() error {
		fetched, err := s.fetch(s.life, append(bundle.Chunks(manifest), d.digest))
		if err != nil {
			return err
		}
		s.log.Info("holding a domain", "domain", manifest.GetName(), "fetched_bytes", fetched)
		d.Domain, err = bundle.Open(manifest, func(file *vakrav1.File) (bundle.File, error) { return s.store.File(file) })
		return err
	})
	if err != nil {
		d.release()
		return err
	}
	s.store.MarkDomain(d.digest, sizes)
	return nil
}

// hold makes room for a domain. If those in play leave none it waits for them,
// since a failure would make an episode's fate depend on its neighbours.
func (s *shelf) hold(name string, sizes chunkstore.Sizes) (release func(), err error) {
	for waited := false; ; {
		freed := s.freed.Next()
		if release, err = s.store.Hold(sizes); !errors.Is(err, chunkstore.ErrCrowded) {
			return release, err
		}
		s.mu.Lock()
		dropped := s.dropIdlest(0)
		s.mu.Unlock()
		if !dropped && !waited {
			waited = true
			s.log.Warn("a domain waits for disk that other domains are using; more disk or a higher --max-disk would let them play together", "domain", name)
		}
		if err := await.Closed(s.life, freed); err != nil {
			return nil, err
		}
	}
}

// withChunks has the store hold a few chunks for as long as use runs.
func (s *shelf) withChunks(digests []string, use func() error) error {
	sizes := chunkstore.Sizes{}
	for _, digest := range digests {
		sizes[digest] = 0
	}
	defer s.freed.Notify()
	defer s.store.Pin(sizes)()
	_, err := s.mending(func() error {
		if _, err := s.fetch(s.life, digests); err != nil {
			return err
		}
		return use()
	})
	return err
}

// fetch makes sure that the store holds the chunks, and returns how many bytes
// that took. After a change of leader it asks only for what is still missing.
func (s *shelf) fetch(ctx context.Context, digests []string) (fetched int, err error) {
	err = rpc.Retry(ctx, func() error {
		missing, err := s.store.Missing(digests)
		if err != nil || len(missing) == 0 {
			return err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := s.chunks.FetchChunks(ctx, &vakrav1.FetchChunksRequest{Digests: missing})
		if err != nil {
			return err
		}
		return s.store.Ingest(func(yield func(*vakrav1.Chunk, error) bool) {
			for {
				reply, err := stream.Recv()
				fetched += len(reply.GetChunk().GetData())
				fetchedBytes.WithLabelValues().Add(float64(len(reply.GetChunk().GetData())))
				if errors.Is(err, io.EOF) || !yield(reply.GetChunk(), err) {
					return
				}
			}
		})
	})
	return fetched, err
}
