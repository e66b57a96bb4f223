package executor

import (
	"context"
	"log/slog"
	"sync"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
)

const (
	// maxIdleDomains bounds the connections that stay open for domains not in play.
	maxIdleDomains = 16
	// maxScriptBytes bounds the predictions that are kept in memory, as encoded.
	maxScriptBytes = 256 << 20
)

// shelf opens domains on demand, fetching the chunks that the store lacks. The
// chunks of an open domain are never evicted.
type shelf struct {
	life    context.Context
	store   *chunkstore.Store
	chunks  vakrav1.ChunkServiceClient
	log     *slog.Logger
	host    toolbox.Host
	grown   await.Signal // the store holds other domains than it did
	freed   await.Signal // chunks that were in use may now be evicted
	scripts *memo.Memo[string, scriptIndex]
	loading sync.WaitGroup

	mu      sync.Mutex
	domains map[string]*domain // by digest
	uses    int64
}

// domain is an opened bundle with its tools.
type domain struct {
	digest string
	ready  chan struct{} // closed once the next five are set
	*bundle.Domain
	box     *toolbox.Box
	release func() // lets the store evict the chunks
	damage  int64  // the store's count before they were checked
	err     error

	// steady says that it has no embedder and no MCP server, so gold always gets the same responses.
	steady bool

	users   int
	lastUse int64
}

func newShelf(life context.Context, store *chunkstore.Store, chunks vakrav1.ChunkServiceClient, log *slog.Logger) *shelf {
	return &shelf{
		life: life, store: store, chunks: chunks, log: log, domains: map[string]*domain{},
		scripts: memo.New[string, scriptIndex](maxScriptBytes),
	}
}

// borrow returns a domain, which stays open until giveBack. Episodes that need
// the same domain share one load, and it goes on if they leave.
func (s *shelf) borrow(ctx context.Context, digest string) (*domain, error) {
	s.mu.Lock()
	d := s.domains[digest]
	if d != nil && d.loaded() && d.damage != s.store.Damage() {
		s.drop(d) // loading it again checks its chunks, and fetches the damaged ones
		d = nil
	}
	if d == nil {
		d = &domain{digest: digest, ready: make(chan struct{}), users: 1} // the load is a user too
		s.domains[digest] = d
		s.loading.Go(func() { s.fill(d) })
	}
	d.users++
	s.mu.Unlock()
	err := await.Closed(ctx, d.ready)
	if err == nil {
		err = d.err
	}
	if err != nil {
		s.giveBack(d)
		return nil, err
	}
	return d, nil
}

func (d *domain) loaded() bool {
	select {
	case <-d.ready:
		return true
	default:
		return false
	}
}

func (s *shelf) fill(d *domain) {
	defer s.giveBack(d)
	defer close(d.ready)
	defer s.grown.Notify() // even a load that fails may have evicted
	if d.err = s.load(d); d.err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drop(d) // the next episode tries afresh
		return
	}
	d.box = toolbox.New(&d.Tools, toolbox.Content{Databases: d.Databases, Collections: d.Collections}, s.host)
}

// giveBack ends a loan, and closes the idlest domain if too many are idle.
func (s *shelf) giveBack(d *domain) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uses++
	if d.users, d.lastUse = d.users-1, s.uses; d.users > 0 {
		return
	}
	s.store.Touch(d.digest)
	if s.domains[d.digest] != d {
		s.drop(d)
	}
	s.dropIdlest(maxIdleDomains)
	s.freed.Notify()
}

// dropIdlest drops the domain that has been idle longest, if more than keep are idle.
func (s *shelf) dropIdlest(keep int) bool {
	var idlest *domain
	idle := 0
	for _, d := range s.domains {
		if d.users == 0 {
			if idle++; idlest == nil || d.lastUse < idlest.lastUse {
				idlest = d
			}
		}
	}
	if idle > keep {
		s.drop(idlest)
	}
	return idle > keep
}

// drop takes a domain off the shelf. It is closed when its last user has gone.
func (s *shelf) drop(d *domain) {
	if s.domains[d.digest] == d {
		delete(s.domains, d.digest)
	}
	if d.users > 0 || d.err != nil {
		return
	}
	if err := d.box.Close(); err != nil {
		s.log.Warn("cannot close a domain", "error", err)
	}
	d.release()
	s.freed.Notify()
	s.loading.Go(func() { s.store.SaveUse(d.digest) }) // which may wait for the disk
}

// close waits for loads, which end with life. No episode may be in play.
func (s *shelf) close() {
	s.loading.Wait()
	for _, d := range s.domains {
		s.drop(d)
	}
	s.loading.Wait()
}
