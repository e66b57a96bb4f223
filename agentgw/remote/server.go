// Package remote lets programs outside the cluster play episodes, over gRPC,
// plain HTTP and MCP, with their model calls brokered if they wish.
//
// To the gateway, a remote episode is an [agent.Agent] whose Play waits for the
// outside process. Episodes live in this server's memory, so every request for
// one must reach the gateway that handed it out. An episode's token only names
// it; with [Server.Tokens], every request must also bear an agent's.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// stopGrace is how long a stopping server waits for replies to go out.
	stopGrace = 5 * time.Second
	// A peer that is silent this long is pinged, and dropped after twice as long
	// again. That notices a lost machine, which closes no connection.
	pingAfter = 15 * time.Second
)

// Server is the port that remote agents dial.
type Server struct {
	// These, if set before Serve, encrypt the port and close it to strangers.
	TLS    *auth.TLS
	Tokens *auth.Tokens
	// Key, if set, is needed for all but an episode's own URLs, whose token is as secret.
	Key auth.Key
	// Advertise, if set, is the HOST:PORT in episodes' URLs, in place of the one that was dialled.
	Advertise string

	backend Backend
	env     *environment  // in place of backend
	beat    time.Duration // between a stream's signs of life
	log     *slog.Logger
	life    context.Context
	stop    context.CancelFunc
	plays   sync.WaitGroup
	open    openCalls

	mu       sync.Mutex
	episodes map[string]*episode // by token
}

// NewServer returns a server for one call of Serve.
func NewServer(backend Backend, log *slog.Logger) *Server {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	s := &Server{backend: backend, beat: streamBeat, log: log, episodes: map[string]*episode{}}
	s.life, s.stop = context.WithCancel(context.Background())
	return s
}

// Serve answers on listener until ctx ends. It then tells waiting claimers that
// it is over, gives back the episodes in play, and returns nil.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	rpc := grpc.NewServer(grpc.MaxRecvMsgSize(maxRequestBytes))
	vakrav1.RegisterAgentServiceServer(rpc, service{server: s})
	grpc_health_v1.RegisterHealthServer(rpc, health.NewServer())
	reflection.Register(rpc)

	web := &http.Server{
		Handler:           s.front(rpc, s.routes()),
		Protocols:         new(http.Protocols),
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: maxOpen, SendPingTimeout: pingAfter, PingTimeout: 2 * pingAfter},
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
	}
	web.Protocols.SetHTTP1(true)
	web.Protocols.SetHTTP2(true)
	web.Protocols.SetUnencryptedHTTP2(true)
	served := make(chan error, 1)
	go func() { served <- s.serveOn(listener, web) }()
	defer context.AfterFunc(ctx, s.stop)()

	var err error
	select {
	case err = <-served:
		err = fmt.Errorf("serve remote agents on %s: %w", listener.Addr(), err)
	case <-s.life.Done():
		defer func() { <-served }()
	}
	s.mu.Lock() // no play begins after this
	s.stop()
	s.mu.Unlock()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if errors.Is(web.Shutdown(grace), context.DeadlineExceeded) {
		_ = web.Close() // a health watch or a stalled peer
	}
	rpc.Stop()
	s.plays.Wait()
	return err
}
