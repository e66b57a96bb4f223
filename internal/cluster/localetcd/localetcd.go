// Package localetcd runs a one-member etcd inside the process, on a socket that only
// its user can reach.
package localetcd

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/storage/wal"

	"github.com/vakra-cluster/vakra/internal/rpc/auth"
)

// smallLog keeps etcd from reserving 128 MB of log in every output folder.
var smallLog = sync.OnceFunc(func() { wal.SegmentSizeBytes = 1 << 20 })

// Server is a running etcd.
type Server struct {
	etcd *embed.Etcd
	// sockets is a folder of its own.
	sockets string
	dir     string
}

// Start opens or creates the data in dir and waits until it serves. The caller
// must be the folder's only user: leases left by an earlier process are dropped,
// so that a dead leader is not waited for. Data is kept only from a clean stop.
func Start(ctx context.Context, dir string) (*Server, error) {
	if err := unseal(dir); err != nil {
		return nil, fmt.Errorf("start etcd in %s: %w; delete that folder, and the run goes on from its archive", dir, err)
	}
	smallLog()
	sockets, err := auth.SocketDir()
	if err != nil {
		return nil, err
	}
	socket := []url.URL{{Scheme: "unix", Path: filepath.Join(sockets, "etcd")}}
	cfg := embed.NewConfig()
	cfg.Dir = dir
	cfg.ListenClientUrls, cfg.AdvertiseClientUrls = socket, socket
	// It has no peers to listen for. The address only names the member in the stored data.
	cfg.ListenPeerUrls, cfg.AdvertisePeerUrls = nil, []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	cfg.InitialCluster = cfg.InitialClusterFromName(cfg.Name)
	cfg.EnableGRPCGateway = false
	// The only member wins its election at once, but waits out the timeout first.
	cfg.TickMs, cfg.ElectionMs = 10, 100
	// Every commit moves a head, and no old revision is ever read.
	cfg.AutoCompactionMode, cfg.AutoCompactionRetention = embed.CompactorModeRevision, "1000"
	cfg.ZapLoggerBuilder = embed.NewZapLoggerBuilder(quietLogger(dir))
	etcd, err := embed.StartEtcd(cfg)
	if err != nil {
		_ = os.RemoveAll(sockets) // what stays behind holds nothing
		return nil, fmt.Errorf("start etcd in %s: %w", dir, err)
	}
	s := &Server{etcd: etcd, dir: dir, sockets: sockets}
	if err := s.prepare(ctx); err != nil {
		etcd.Close()
		_ = os.RemoveAll(sockets)
		return nil, fmt.Errorf("start etcd in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Server) prepare(ctx context.Context) error {
	select {
	case <-s.etcd.Server.ReadyNotify():
	case err := <-s.etcd.Err():
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	// A linearizable read waits for the log to be replayed, grants and all.
	if _, err := s.etcd.Server.Range(ctx, &etcdserverpb.RangeRequest{Key: []byte("/")}); err != nil {
		return err
	}
	leases, err := s.etcd.Server.LeaseLeases(ctx, &etcdserverpb.LeaseLeasesRequest{})
	if err != nil {
		return err
	}
	for _, lease := range leases.Leases {
		// One that cannot be revoked has just run out, or will.
		_, _ = s.etcd.Server.LeaseRevoke(ctx, &etcdserverpb.LeaseRevokeRequest{ID: lease.ID})
	}
	return nil
}

// Endpoints returns the address for clients.
func (s *Server) Endpoints() []string {
	return []string{"unix://" + s.etcd.Clients[0].Addr().String()}
}

// Close stops the server.
func (s *Server) Close() {
	s.etcd.Close()
	_ = os.RemoveAll(s.sockets) // what stays behind holds nothing
	_ = seal(s.dir)             // without a seal, the next start is an empty one
}
