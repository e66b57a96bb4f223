// Package embedded runs a whole cluster in this process: etcd, a coordinator,
// executors and a gateway. They are the same roles as on any other cluster, and make
// the same gRPC calls, to Unix sockets that no other user can reach. Package rpc
// delivers most of those calls directly.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/vakra-cluster/vakra/agentgw"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/coordinator"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/machine/openfiles"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	"github.com/vakra-cluster/vakra/internal/telemetry/logs"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// lease is long because no role can die alone here, and a busy laptop can stall.
const lease = 10 * time.Minute

// etcdReserve is how many open files etcd keeps back from its clients.
const etcdReserve = 150

// Config is an embedded cluster's settings.
type Config struct {
	// Dir holds etcd's data and the log. The caller must be its only user.
	Dir string
	// Archive is a folder or an s3:// address, which the caller must also have to itself.
	Archive string
	// Permit, if set, is asked before each write to the archive and each model call.
	Permit func(context.Context) error
	// CacheDir, if set, is where executors keep chunks, and the gateway vectors,
	// across runs.
	CacheDir  string
	Executors int
	// Local are the chunks that the coordinator serves from the user's files.
	Local *chunk.Sources
	MCP   []mcp.Server

	// These are the gateway's; see [agentgw.Config].
	Endpoints   endpoints.Source
	Patience    time.Duration
	ReplyDir    string
	AgentListen string
	AgentKey    auth.Key
	// AgentSecurity has AgentListen's certificate and tokens.
	AgentSecurity rpc.Security
	// Insecure lets AgentListen be beyond loopback without them. No other address ever is.
	Insecure bool
}

// Addresses are where a started cluster listens.
type Addresses struct {
	Coordinator, Gateway string
	// Agents is for remote agents, and empty without [Config.AgentListen].
	Agents string
}

// local is a cluster being put together.
type local struct {
	cfg      Config
	etcd     *localetcd.Server
	sockets  string
	log      *slog.Logger
	roles    []func(context.Context) error
	cleanups []func()
}

// Run starts the cluster, calls use with its addresses, and stops
// the cluster when use returns. If a role fails, use's context ends and Run
// returns the role's error. Nothing else ends that context, so that use can still
// reach the cluster while it winds down.
func Run(cfg Config, use func(ctx context.Context, at Addresses) error) error {
	// etcd, the coordinator, the gateway and the command itself take a role's share each.
	// etcd also takes only as many clients as the limit has beyond its reserve.
	if err := openfiles.Need(max((4+cfg.Executors)*openfiles.ForRole, etcdReserve+openfiles.ForRole)); err != nil {
		return err
	}
	c := &local{cfg: cfg, roles: []func(context.Context) error{openfiles.Watch}}
	defer func() {
		for _, cleanup := range slices.Backward(c.cleanups) {
			cleanup()
		}
	}()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	at, err := c.start(ctx)
	if err != nil {
		stop() // the roles made so far only close
	}
	failed := await.RunAll(ctx, append(c.roles, func(ctx context.Context) error {
		if err == nil {
			if err = use(ctx, at); ctx.Err() == nil {
				stop()
			}
		}
		return nil
	})...)
	if failed != nil {
		return failed
	}
	return err
}

func (c *local) start(ctx context.Context) (at Addresses, err error) {
	logFile, err := os.OpenFile(filepath.Join(c.cfg.Dir, "cluster.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return at, err
	}
	c.cleanups = append(c.cleanups, func() { _ = logFile.Close() })
	c.log = slog.New(slog.NewTextHandler(secret.Lines(logFile), nil))
	logs.Share(c.log)
	stopTracing, err := telemetry.StartTracing("vakra", c.log)
	if err != nil {
		return at, err
	}
	c.cleanups = append(c.cleanups, stopTracing)
	if c.etcd, err = localetcd.Start(ctx, filepath.Join(c.cfg.Dir, "etcd")); err != nil {
		return at, err
	}
	c.cleanups = append(c.cleanups, c.etcd.Close)

	if c.sockets, err = auth.SocketDir(); err != nil {
		return at, err
	}
	c.cleanups = append(c.cleanups, func() { _ = os.RemoveAll(c.sockets) })
	lead, err := coordinator.New(coordinator.Config{
		Config: c.role("coordinator"), Dir: c.scratch("coordinator"), Archive: c.cfg.Archive,
		Local: c.cfg.Local, HoldRuns: true, Embedded: true, Permit: c.cfg.Permit,
	})
	if err != nil {
		return at, err
	}
	c.roles = append(c.roles, lead.Run)
	for i := range c.cfg.Executors {
		e, err := inCache(c, fmt.Sprintf("executor-%d", i+1), c.newExecutor)
		if err != nil {
			return at, err
		}
		c.roles = append(c.roles, e.Run)
		if err := e.CheckServers(ctx); err != nil {
			return at, err
		}
	}
	gateway, err := inCache(c, "gateway", func(role cluster.Config, dir string) (*agentgw.Gateway, error) {
		role.Security, role.Insecure = c.cfg.AgentSecurity, c.cfg.Insecure
		return agentgw.New(agentgw.Config{
			Config: role, Dir: dir, ReplyDir: c.cfg.ReplyDir, Endpoints: c.cfg.Endpoints, Patience: c.cfg.Patience,
			AgentListen: c.cfg.AgentListen, AgentKey: c.cfg.AgentKey, Permit: c.cfg.Permit,
		})
	})
	if err != nil {
		return at, err
	}
	c.roles = append(c.roles, gateway.Run)
	return Addresses{Coordinator: lead.Process().Address(), Gateway: gateway.Process().Address(), Agents: gateway.AgentAddress()}, nil
}

func (c *local) role(name string) cluster.Config {
	return cluster.Config{Socket: filepath.Join(c.sockets, name), Etcd: c.etcd.Endpoints(), Lease: lease, Log: c.log.With("role", name)}
}

// scratch names a folder for what can be rebuilt. It starts empty and is removed
// at the end, so that an output folder holds little but results.
func (c *local) scratch(name string) string {
	dir := filepath.Join(c.cfg.Dir, name)
	remove := func() { _ = os.RemoveAll(dir) } // what stays behind only takes space
	remove()
	c.cleanups = append(c.cleanups, remove)
	return dir
}

// inCache makes a role in its folder of the user's cache, or in a private one if
// another run has that.
func inCache[R any](c *local, name string, build func(role cluster.Config, dir string) (R, error)) (R, error) {
	role := c.role(name)
	if c.cfg.CacheDir != "" {
		dir := filepath.Join(c.cfg.CacheDir, name)
		err := c.lock(dir)
		if err == nil {
			var built R
			if built, err = build(role, dir); err == nil {
				return built, nil
			}
		}
		role.Log.Warn("cannot use the shared cache; starting from nothing", "error", err)
	}
	return build(role, c.scratch(name))
}

func (c *local) lock(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil { // it will hold databases and gold
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if held, err := lock.TryLock(); err != nil || !held {
		return errors.Join(err, errors.New("another run has it"))
	}
	c.cleanups = append(c.cleanups, func() { _ = lock.Unlock() })
	return nil
}
