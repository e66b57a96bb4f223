// Package live is the viewer on a coordinator: the cluster's runs and nodes as they
// stand, and each run's results so far.
//
// It only reads, and only through RunService, as a user's command would. So it
// works the same on a standby, and cannot get in the way of a commit.
package live

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/viewer"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Config is a live page's settings.
type Config struct {
	// Config is the coordinator's.
	cluster.Config
	Address string
	// Dir is the coordinator's folder. The page keeps its exports under it.
	Dir string
}

// Page is the live page of one coordinator. Call Beside once.
type Page struct {
	cfg      Config
	process  *cluster.Process
	listener net.Listener
	secure   bool
}

// Open starts listening.
func Open(process *cluster.Process, cfg Config) (*Page, error) {
	listener, secure, err := process.Server.ListenForBrowsers(cfg.Address, "--web", cfg.Insecure)
	if err != nil {
		return nil, err
	}
	return &Page{cfg, process, listener, secure}, nil
}

// URL is the page's address.
func (p *Page) URL() string {
	if p.secure {
		return fmt.Sprintf("https://%s/", p.listener.Addr())
	}
	return fmt.Sprintf("http://%s/", p.listener.Addr())
}

// Beside serves the page for as long as the coordinator's run lasts, its drain
// included. If the page fails, the coordinator goes on without it.
func (p *Page) Beside(ctx context.Context, run func(context.Context) error) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := p.serve(life); err != nil {
			p.process.Log.Error("the live page has stopped", "error", err)
		}
	}()
	defer func() { stop(); <-done }()
	return run(ctx)
}

func (p *Page) serve(ctx context.Context) error {
	defer p.listener.Close()
	dir := filepath.Join(p.cfg.Dir, "live-page")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	removeExports(dir) // what a killed process left is of no use
	defer os.Remove(dir)
	defer removeExports(dir)
	leader := p.process.DialLeader()
	defer leader.Close()
	runs := vakrav1.NewRunServiceClient(leader)
	work := newBackground(ctx)
	defer work.close()
	snapshots, summaries := newSnapshots(work, dir, runs), &summaries{work: work, runs: runs}

	status := status{p.process, leader, runs, snapshots}
	api := http.NewServeMux()
	api.Handle("GET /api/runs", host.JSON(status.listRuns))
	api.Handle("GET /api/run", host.JSON(status.getRun))
	api.Handle("GET /api/nodes", host.JSON(status.listNodes))
	host.HistoryAPI(api, summaries.history, status.side)
	host.API(api, func(r *http.Request) (*host.Folder, error) { return snapshots.folder(r.FormValue("run")) })

	// The page itself holds no data, and is what asks for the token.
	site := host.Site(viewer.Live, p.process.Server.RequireOperator(api))
	if !p.secure {
		site = host.OnlyAs([]string{p.cfg.Address, p.process.Address()}, "give the coordinator TLS and --tokens", site)
	}
	p.process.Log.Info("serving the live page", "url", p.URL())
	return host.Serve(ctx, p.listener, site, p.process.Log)
}
