// Package coordinator is the role that owns runs: it hands out episodes, commits
// results to the archive and queues them for judging.
//
// Any number of one cluster may run on its archive. One leads, and the others pass users' calls on
// to it. All state that matters is in the archive and in etcd, so a new leader
// starts by reading those; claims are not carried over, but their results are
// still accepted.
package coordinator

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/vakra-cluster/vakra/internal/cluster"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
	"github.com/vakra-cluster/vakra/storage/chunk"
	"github.com/vakra-cluster/vakra/storage/index"
)

// Config is a coordinator's settings.
type Config struct {
	cluster.Config
	// Dir holds the index, which can be lost.
	Dir string
	// Archive is the archive's folder or s3:// address. The default is under Dir.
	Archive string
	// AdoptArchive is the id of a stopped cluster whose archive this one may take.
	AdoptArchive string
	// EtcdRoles has etcd give each role only its own keys.
	EtcdRoles bool
	// Embedded says that the caller keeps other embedded clusters off the archive.
	Embedded bool
	// Permit, if set, is asked before each write to the archive. It may wait, or refuse.
	Permit func(context.Context) error
	// Local are chunks to serve from where they are, as if they had been pushed.
	Local *chunk.Sources
	// HoldRuns keeps the runs found at start paused until they are submitted
	// again. A cluster that lives for one command must not resume a run before
	// that command's settings and keys have been checked.
	HoldRuns bool

	beat time.Duration // of the archive's pulse
}

// Coordinator is the role. Call Run once.
type Coordinator struct {
	cfg     Config
	process *cluster.Process
	archive *archive.Archive
	index   *index.Index
	leader  atomic.Pointer[leader] // nil on a standby
	elected *cluster.Leader        // whoever leads, for a standby to call
	noted   string                 // the id in the folder's note
}

// New opens the stores and starts listening.
func New(cfg Config) (*Coordinator, error) {
	cfg.Archive, cfg.beat = cmp.Or(cfg.Archive, filepath.Join(cfg.Dir, "archive")), cmp.Or(cfg.beat, defaultBeat)
	if cfg.EtcdRoles {
		if err := cfg.CheckConfinable(); err != nil {
			return nil, err
		}
	}
	c := &Coordinator{cfg: cfg}
	var err error
	if c.process, err = cluster.NewProcess(cfg.Config); err != nil {
		return nil, err
	}
	objects, err := archive.Locate(context.Background(), cfg.Archive)
	if err == nil {
		c.archive, err = archive.Open(context.Background(), archive.Guarded(objects, cfg.Permit))
	}
	if err == nil {
		c.index, err = index.Open(filepath.Join(cfg.Dir, "index"))
	}
	if err != nil {
		c.process.Close()
		return nil, err
	}
	c.elected, c.process.Finish = c.process.DialLeader(), c.finishJudging
	vakrav1.RegisterRunServiceServer(c.process.Server, runService{Coordinator: c})
	vakrav1.RegisterWorkServiceServer(c.process.Server, workService{Coordinator: c})
	vakrav1.RegisterSuiteServiceServer(c.process.Server, suiteService{Coordinator: c})
	vakrav1.RegisterChunkServiceServer(c.process.Server, chunkService{Coordinator: c})
	return c, nil
}

// Run serves until ctx ends, then closes the coordinator.
func (c *Coordinator) Run(ctx context.Context) error {
	defer c.process.Close()
	defer c.elected.Close()
	err := c.process.Run(ctx, c.index.Watch, func(ctx context.Context) error {
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		_ = c.process.Join(ctx, cluster.Coordinator, func(ctx context.Context, m *cluster.Member) error {
			err := c.lead(ctx, m)
			lasting := errors.Is(err, errCannotRecover) || errors.Is(err, errNotOwner) || errors.Is(err, cluster.ErrCannotConfine)
			if lasting && ctx.Err() == nil {
				stop(err) // leading again would not mend it
			}
			return err
		})
		return context.Cause(ctx)
	})
	return errors.Join(err, c.index.Close())
}

// lead waits to be elected, and then leads until the lease ends.
func (c *Coordinator) lead(ctx context.Context, member *cluster.Member) error {
	if c.cfg.EtcdRoles {
		// At every new lease, since an etcd that was emptied has lost its roles too.
		if err := c.process.ConfineRoles(ctx); err != nil {
			return err
		}
	}
	term, err := c.standBy(ctx, member)
	if err != nil {
		return err
	}
	l := newLeader(ctx, c, term)
	defer l.close()
	if err := l.recover(); err != nil {
		return err
	}
	defer l.rest()
	c.cfg.HoldRuns = false // a later term of this process goes on where this one stops
	c.process.Log.Info("leading")
	c.leader.Store(l)
	defer c.leader.Store(nil)
	return l.run()
}

// leading returns the leader's state, or the error that sends a caller elsewhere.
func (c *Coordinator) leading() (*leader, error) {
	if l := c.leader.Load(); l != nil {
		return l, nil
	}
	return nil, errNotLeading
}
