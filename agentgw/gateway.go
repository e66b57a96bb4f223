// Package agentgw is the gateway role. It claims episodes, plays them with an
// agent against an executor, and makes every model call, the judge's too.
//
// Model capacity is what limits a sweep, so gateways pull their work. A gateway
// keeps no state that matters: a claim that it loses is granted again, and a
// reply or vector that it loses is paid for again.
package agentgw

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/calls"
	"github.com/vakra-cluster/vakra/agentgw/embedding"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/replycache"
	"github.com/vakra-cluster/vakra/storage/vectorcache"
)

// These hold unless set.
const (
	DefaultMaxEpisodes = 16384
	DefaultPatience    = broker.DefaultPatience
)

// Config is a gateway's settings.
type Config struct {
	cluster.Config
	Endpoints endpoints.Source
	// Patience is how long a model's server may be down before the model is paused.
	Patience time.Duration
	// Permit is as in [broker.Config].
	Permit func(context.Context) error
	// Dir is where vectors and replies are kept, by one gateway at a time. Without
	// it, vectors are kept in memory and replies not at all.
	Dir string
	// ReplyDir, if set, is where replies are kept in place of Dir.
	ReplyDir string
	// MaxReplyBytes and MaxVectorBytes cap what is kept on disk. Each has a default.
	MaxReplyBytes, MaxVectorBytes int64
	// AgentListen, if set, is where remote agents are served.
	AgentListen string
	// AgentKey, if set, closes that port to whoever was not given its whole address.
	AgentKey auth.Key
	// MaxEpisodes is how many episodes of its own agents the gateway plays at once.
	MaxEpisodes int
}

// Gateway is the role. Call Run once.
type Gateway struct {
	process   *cluster.Process
	work      vakrav1.WorkServiceClient
	peers     *cluster.Pool // executors and other gateways
	router    *calls.Router
	service   service
	toolLists *memo.Memo[string, *agent.Tools]
	agents    *agentPort // nil without remote agents

	// life ends when the gateway stops. Episodes last that long, even past a lost
	// lease: they are being paid for, and their results count if they come first.
	life    context.Context
	stop    context.CancelFunc
	closers []func() error // in the order opened

	id       atomic.Value // the node id, a string
	room     atomic.Int64
	freed    await.Signal
	episodes sync.WaitGroup
	flights  flights
}

// New reads the config, opens the stores and starts listening.
func New(cfg Config) (*Gateway, error) {
	g := &Gateway{toolLists: memo.New[string, *agent.Tools](maxToolBytes)}
	g.life, g.stop = context.WithCancel(context.Background())
	g.room.Store(int64(cmp.Or(cfg.MaxEpisodes, DefaultMaxEpisodes)))
	if err := g.assemble(cfg); err != nil {
		return nil, errors.Join(err, g.close())
	}
	return g, nil
}

func (g *Gateway) assemble(cfg Config) error {
	catalog, err := endpoints.Open(cfg.Endpoints)
	if err != nil {
		return err
	}
	g.onClose(catalog.Close)
	if g.process, err = cluster.NewProcess(cfg.Config); err != nil {
		return err
	}
	g.onClose(g.process.Close)
	g.peers = g.process.Pool(cluster.Executor, cluster.Gateway)
	g.onClose(g.peers.Close)
	leader := g.process.DialLeader()
	g.onClose(leader.Close)
	g.work, g.process.Finish = vakrav1.NewWorkServiceClient(leader), g.finish
	vectors, replies, err := g.openStores(cfg)
	if err != nil {
		return err
	}
	if err := g.listenForAgents(cfg); err != nil {
		return err
	}
	models := broker.New(broker.Config{Models: catalog, Patience: cfg.Patience, Permit: cfg.Permit, Log: g.process.Log})
	g.router = &calls.Router{
		Life: g.life, Owners: g.process.Owners(), Peers: g.peers,
		Catalog: catalog, Broker: models, Replies: replies, Work: g.work, Log: g.process.Log,
	}
	g.service = service{judging: &await.Busy{}, calling: &await.Busy{}, router: g.router, embeddings: embedding.New(models, vectors)}
	g.onClose(models.Close)
	g.onClose(g.service.embeddings.Close)
	vakrav1.RegisterGatewayServiceServer(g.process.Server, g.service)
	return nil
}

func (g *Gateway) openStores(cfg Config) (vectors *vectorcache.Store, replies *replycache.Cache, err error) {
	if cfg.Dir == "" {
		vectors = vectorcache.InMemory()
	} else if vectors, err = vectorcache.Open(filepath.Join(cfg.Dir, "vectors"), cfg.MaxVectorBytes); err != nil {
		return nil, nil, err
	}
	g.closers = append(g.closers, vectors.Close)
	if cfg.Dir != "" || cfg.ReplyDir != "" {
		replies, err = replycache.Open(cmp.Or(cfg.ReplyDir, filepath.Join(cfg.Dir, "replies")), cfg.MaxReplyBytes)
		g.closers = append(g.closers, replies.Close)
	}
	return vectors, replies, err
}

func (g *Gateway) onClose(f func()) {
	g.closers = append(g.closers, func() error {
		f()
		return nil
	})
}

func (g *Gateway) close() error {
	g.stop()
	g.episodes.Wait()
	var errs []error
	for _, closer := range slices.Backward(g.closers) {
		errs = append(errs, closer())
	}
	return errors.Join(errs...)
}

// Run serves until ctx ends, then drains and closes the gateway.
func (g *Gateway) Run(ctx context.Context) error {
	parts := []func(context.Context) error{
		func(ctx context.Context) error {
			defer context.AfterFunc(ctx, g.stop)()
			defer g.stop() // the server waits for handlers, and they for life
			return g.process.Join(ctx, cluster.Gateway, g.serve)
		},
		func(ctx context.Context) error { return g.router.Catalog.Watch(ctx, g.process.Log) },
		g.peers.Run,
		g.router.Replies.Tidy,
	}
	if g.agents != nil {
		parts = append(parts, g.serveAgents)
	}
	return errors.Join(g.process.Run(ctx, parts...), g.close())
}

// finish is the gateway's drain. It keeps its models while its own work needs them,
// since the replies that were paid for are on its disk.
func (g *Gateway) finish(ctx context.Context) {
	g.flights.Wait(ctx)
	g.service.judging.Wait(ctx)
	g.router.Owners.Resign(ctx)
	g.service.calling.Wait(ctx)
}

// serve works for as long as one lease lasts.
func (g *Gateway) serve(ctx context.Context, m *cluster.Member) error {
	g.id.Store(m.ID)
	return await.RunAll(ctx, g.pull, func(ctx context.Context) error { return g.router.Owners.Run(ctx, m) })
}
