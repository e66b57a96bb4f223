package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"

	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/telemetry/logs"
)

// etcdTLS is Security.EtcdTLS with its defaults.
func (cfg Config) etcdTLS() auth.Files {
	s, files := cfg.Security, cfg.Security.EtcdTLS
	if files.Cert == "" && files.Key == "" {
		files.Cert, files.Key = s.TLS.Cert, s.TLS.Key
	}
	if files.CA == "" {
		files.CA = s.TLS.CA
	}
	return files
}

// dialEtcd returns a client that connects on first use.
func dialEtcd(cfg Config, log *slog.Logger, options ...grpc.DialOption) (*clientv3.Client, error) {
	keys, err := cfg.etcdTLS().Open(auth.Flags("--etcd"), log)
	if err != nil {
		return nil, err
	}
	options = append(options, grpc.WithChainUnaryInterceptor(passLeaderless))
	config := clientv3.Config{Endpoints: cfg.Etcd, Logger: logs.Etcd(log), DialKeepAliveTime: rpc.PingInterval, DialKeepAliveTimeout: rpc.PingTimeout, DialOptions: options}
	if keys == nil {
		return clientv3.New(config)
	}
	plain := 0
	for _, endpoint := range cfg.Etcd {
		if address, ok := strings.CutPrefix(endpoint, "http://"); ok {
			if plain++; !auth.Loopback(strings.TrimSuffix(address, "/")) && !cfg.Insecure {
				return nil, fmt.Errorf("--etcd %s is not encrypted, and whoever can write to etcd can take over the cluster; use https://, or pass --insecure", endpoint)
			}
		} else if strings.HasPrefix(endpoint, rpc.SocketScheme) {
			plain++
		}
	}
	switch plain {
	case 0:
		// The client's own TLS setting would never see a file change. It also tells a
		// caller only that time ran out, so the reason is logged here.
		noise := rate.Sometimes{Interval: time.Second}
		config.DialOptions = append(config.DialOptions, grpc.WithTransportCredentials(keys.To(auth.Etcd, func(address string, err error) {
			if err != nil {
				noise.Do(func() { log.Error("cannot connect to etcd", "address", address, "error", err) })
			}
		})))
	case len(cfg.Etcd):
	default:
		return nil, errors.New("--etcd mixes http:// with TLS; give every member the same scheme")
	}
	return clientv3.New(config)
}

// passLeaderless takes a request on to the next member if one has no leader. Requests go to
// the members in turn, and one that is cut off from the rest would hold its share until their
// deadlines. Asked this way it refuses before it proposes anything, so a write may be sent again.
func passLeaderless(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, send grpc.UnaryInvoker, options ...grpc.CallOption) error {
	ctx = clientv3.WithRequireLeader(ctx)
	for pause := time.Millisecond; ; pause = min(2*pause, etcdPause/4) {
		err := send(ctx, method, req, reply, conn, options...)
		if !errors.Is(err, rpctypes.ErrGRPCNoLeader) || await.Sleep(ctx, pause) != nil {
			return err
		}
	}
}
