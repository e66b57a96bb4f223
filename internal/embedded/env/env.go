// Package env is `vakra env`: a suite's tools and scorer, served to trainers.
//
// It joins the gateway's port for remote agents to an executor's episodes, with no run
// between them, so an episode is what it is in a run. Nothing is stored: an episode lives
// in this process's memory until it is answered or abandoned.
package env

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"path"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/vakra-cluster/vakra/agentgw/remote"
	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
)

// DefaultMaxEpisodes is about what a gigabyte holds of ordinary episodes.
const DefaultMaxEpisodes = 16384

// Config is an environment's settings.
type Config struct {
	// Request chooses the tasks. Its spec has one remote agent, whose limits are every episode's.
	Request  plan.Request
	Location source.Location
	MCP      []mcp.Server

	// Listen is empty for a free port on loopback, with a key. Advertise is as in [remote.Server].
	Listen, Advertise string
	TLS               auth.Files
	Tokens            string
	Insecure          bool

	MaxEpisodes int
	// Drain is how long open episodes may go on once Run's context has ended.
	Drain time.Duration
	Log   *slog.Logger
}

// Server is an environment. Call Run once.
type Server struct {
	tasks    *tasks
	port     *remote.Server
	listener net.Listener
	drain    time.Duration
	draining atomic.Bool
	log      *slog.Logger
}

// New reads the suite and starts listening.
func New(ctx context.Context, cfg Config) (*Server, error) {
	s := &Server{tasks: &tasks{}, drain: cfg.Drain, log: cfg.Log}
	s.port = remote.NewEnvironment(s.tasks, cfg.MaxEpisodes, cfg.Log)
	// The port is first, since a large suite takes long to read.
	if err := s.listen(cfg); err != nil {
		return nil, err
	}
	if err := s.tasks.open(ctx, cfg); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

func (s *Server) listen(cfg Config) (err error) {
	if s.port.Advertise = cfg.Advertise; cfg.Listen == "" {
		if cfg.Listen = "127.0.0.1:0"; cfg.Tokens == "" {
			s.port.Key = auth.NewKey()
			secret.Remember("environment's port", string(s.port.Key))
		}
	}
	s.listener, err = s.port.Listen(remote.Port{
		Address: cfg.Listen, Flag: "--listen", TLS: cfg.TLS, TLSFlags: "--tls", Tokens: cfg.Tokens, Insecure: cfg.Insecure,
	})
	return err
}

// URL is where trainers connect. It holds the port's key, if there is one, so it is not for the log.
func (s *Server) URL() string {
	scheme := "http://"
	if s.port.TLS != nil {
		scheme = "https://"
	}
	return scheme + path.Join(s.listener.Addr().String(), string(s.port.Key))
}

// Ready reports whether claims are taken.
func (s *Server) Ready() bool { return !s.draining.Load() }

// Metrics returns the environment's metrics.
func (s *Server) Metrics() []prometheus.Collector {
	return append(s.tasks.executor.Metrics(), endings)
}

// Run serves until ctx ends, then drains and closes the environment.
func (s *Server) Run(ctx context.Context) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() {
		defer stop()
		s.draining.Store(true)
		wait := s.port.Drain()
		s.log.Info("draining", "for_at_most", s.drain)
		patience, cancel := context.WithTimeout(life, s.drain)
		defer cancel()
		wait(patience)
	})()
	s.log.Info("serving tasks", "suite", s.tasks.suite, "tasks", len(s.tasks.list), "address", s.listener.Addr().String())
	return errors.Join(s.port.Serve(life, s.listener), s.tasks.close())
}
