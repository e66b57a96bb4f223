// Package executor is the role that plays episodes. It holds domains in Badger,
// runs every tool call itself, so that a trajectory cannot be forged, and adds
// the evidence that needs no judge.
//
// An executor keeps no state that matters: its folder is a cache, and an episode
// that it loses is played again elsewhere.
package executor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"golang.org/x/sync/semaphore"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunkstore"
)

// DefaultCacheBytes is the size of the page cache unless set.
const DefaultCacheBytes = 256 << 20

// Config is an executor's settings.
type Config struct {
	cluster.Config
	// Dir holds the chunks, across runs.
	Dir string
	// CacheBytes is how much of them is kept in memory.
	CacheBytes int64
	// MaxDiskBytes caps the chunks in Dir, and TableBytes and IndexBytes the tables
	// and search indexes that stay in memory. Each has a default.
	MaxDiskBytes, TableBytes, IndexBytes int64
	// MCP lists the only servers that this executor will use.
	MCP []mcp.Server
}

// Executor is the role. Call Run once.
type Executor struct {
	vakrav1.UnimplementedExecutorServiceServer

	process    *cluster.Process
	leader     *cluster.Leader
	work       vakrav1.WorkServiceClient
	store      *chunkstore.Store
	gateways   *cluster.Pool
	host       toolbox.Host
	shelf      *shelf
	playing    await.Busy
	replays    *replays
	tasks      *memo.Memo[taskKey, *suite.Task]
	lists      *memo.Memo[listKey, *archivedList]
	committing *semaphore.Weighted
	// life ends when the executor stops. Work that outlasts a stream uses it.
	life context.Context
}

// New opens the store and starts listening.
func New(cfg Config) (*Executor, error) {
	process, err := cluster.NewProcess(cfg.Config)
	if err != nil {
		return nil, err
	}
	e := &Executor{process: process, gateways: process.Pool(cluster.Gateway), replays: memo.New[replayKey, []*vakrav1.Call](maxReplayBytes)}
	e.tasks, e.lists = memo.New[taskKey, *suite.Task](maxTaskBytes), memo.New[listKey, *archivedList](maxListBytes)
	e.committing = semaphore.NewWeighted(maxCommitBytes)
	e.host, err = toolbox.NewHost(toolbox.HostConfig{TableBytes: cfg.TableBytes, IndexBytes: cfg.IndexBytes, MCP: cfg.MCP, Embedder: embedder{e.gateways}, Log: process.Log})
	if err == nil {
		e.store, err = chunkstore.Open(filepath.Join(cfg.Dir, "chunks"), cmp.Or(cfg.CacheBytes, DefaultCacheBytes), cfg.MaxDiskBytes)
	}
	if err != nil {
		process.Close()
		return nil, err
	}
	process.MCPServers, process.Finish = e.host.Servers.Names(), e.playing.Wait
	e.leader = process.DialLeader()
	e.work = vakrav1.NewWorkServiceClient(e.leader)
	vakrav1.RegisterExecutorServiceServer(process.Server, e)
	return e, nil
}

// CheckServers connects to the MCP servers, so that a mistake in their settings
// shows before any episode needs them.
func (e *Executor) CheckServers(ctx context.Context) error { return e.host.Servers.Check(ctx) }

// Run serves until ctx ends, then drains and closes the executor.
func (e *Executor) Run(ctx context.Context) error {
	defer e.process.Close()
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	e.life = life
	e.shelf = newShelf(life, e.store, vakrav1.NewChunkServiceClient(e.leader), e.process.Log)
	e.shelf.host = e.host
	err := e.process.Run(ctx, e.gateways.Run, func(ctx context.Context) error {
		defer context.AfterFunc(ctx, stop)()
		defer stop() // the server waits for handlers, and they for life
		return e.process.Join(ctx, cluster.Executor, e.announce)
	})
	e.shelf.close()
	e.gateways.Close()
	e.leader.Close()
	return errors.Join(err, e.host.Close(), e.store.Close())
}

// announce keeps the list of held domains in etcd current, for placement.
func (e *Executor) announce(ctx context.Context, member *cluster.Member) error {
	for {
		grown := e.shelf.grown.Next()
		// The list only saves copying, so a lost update is not worth the lease.
		if err := member.Announce(ctx, e.store.Domains()); err != nil && ctx.Err() == nil {
			e.process.Log.Warn("cannot announce the held domains", "error", err)
		}
		if await.Closed(ctx, grown) != nil {
			return nil
		}
	}
}
