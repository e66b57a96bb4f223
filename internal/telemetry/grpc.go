package telemetry

import (
	grpcprom "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"google.golang.org/grpc"
)

var (
	served = grpcprom.NewServerMetrics(grpcprom.WithServerHandlingTimeHistogram(grpcprom.WithHistogramBuckets(Seconds)))
	called = grpcprom.NewClientMetrics()
)

// ServerOptions observe a role's gRPC server.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(served.UnaryServerInterceptor(), receiveUnary),
		grpc.ChainStreamInterceptor(served.StreamServerInterceptor(), receiveStream),
	}
}

// DialOptions observe a role's calls to the others.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithChainUnaryInterceptor(called.UnaryClientInterceptor(), sendUnary),
		grpc.WithChainStreamInterceptor(called.StreamClientInterceptor(), sendStream),
	}
}
