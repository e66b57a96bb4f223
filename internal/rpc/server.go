// Package rpc is how the roles and their users reach each other: serving, dialling,
// and who may call what. It knows nothing of etcd, so addresses come from the caller.
package rpc

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/telemetry"
)

const (
	// maxStreams bounds the calls open on one connection; further ones wait. It is well
	// above the episodes of a gateway, each of which holds a stream.
	maxStreams     = 1 << 16
	maxHeaderBytes = 64 << 10
	// handshakeTimeout is how long a new connection may stay silent.
	handshakeTimeout = 20 * time.Second
)

// Server is a role's gRPC server, which holds its callers to the rules.
type Server struct {
	*grpc.Server
	// Health says NOT_SERVING until the caller sets it.
	Health *health.Server

	handlers *handlers
	security Security
	tls      *auth.TLS // nil if the port is open to all
	tokens   *auth.Tokens
	log      *slog.Logger
	refusals rate.Sometimes // so that a stranger cannot fill the log
}

// NewServer reads a role's credentials. The server has health and reflection, and
// takes further services until it serves.
func NewServer(security Security, log *slog.Logger) (*Server, error) {
	s := &Server{Health: health.NewServer(), handlers: newHandlers(), security: security, log: log, refusals: rate.Sometimes{Interval: time.Second}}
	if err := s.readCredentials(); err != nil {
		return nil, err
	}
	s.Server = grpc.NewServer(append(slices.Concat(s.guardOptions(), telemetry.ServerOptions()),
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connWindow),
		grpc.MaxConcurrentStreams(maxStreams),
		grpc.MaxHeaderListSize(maxHeaderBytes),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: PingInterval, Timeout: PingTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: PingInterval / 2, PermitWithoutStream: true}),
		// A role closes its stores once it has stopped serving, so no handler may outlive that.
		grpc.WaitForHandlers(true),
	)...)
	s.Health.SetServingStatus("", healthpb.HealthCheckResponse_NOT_SERVING)
	healthpb.RegisterHealthServer(s, s.Health)
	reflection.Register(s)
	return s, nil
}

func (s *Server) readCredentials() (err error) {
	if s.tls, err = s.security.TLS.Open(auth.Flags("--tls"), s.log); err == nil && s.tls != nil {
		err = s.tls.CheckOwn(s.security.Role)
	}
	if err != nil || s.security.Role != auth.Coordinator { // a gateway's tokens are for its agent port
		return err
	}
	if s.security.Tokens != "" && s.tls == nil {
		return errors.New("--tokens alone would close nothing, since only a certificate tells a role from a stranger; add --tls-cert, --tls-key and --tls-ca")
	}
	s.tokens, err = auth.OpenTokens(s.security.Tokens, s.log)
	return err
}

// Ready reports whether the health service says SERVING.
func (s *Server) Ready() bool {
	reply, _ := s.Health.Check(context.Background(), &healthpb.HealthCheckRequest{}) // it fails only for an unknown service
	return reply.GetStatus() == healthpb.HealthCheckResponse_SERVING
}
