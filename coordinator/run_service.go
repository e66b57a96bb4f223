package coordinator

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"github.com/vakra-cluster/vakra/internal/cluster"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// forwardedHeader marks a call that a standby has passed on. It goes no further, so
// two standbys that disagree on the leader do not pass it back and forth.
const forwardedHeader = "vakra-forwarded"

// runService is what users call. Any coordinator serves it, so one address in front
// of them all is enough.
type runService struct {
	vakrav1.UnimplementedRunServiceServer
	*Coordinator
}

// route returns the leader's state or, on a standby, the context to pass the call on with.
func (c *Coordinator) route(ctx context.Context) (*leader, context.Context, error) {
	l, err := c.leading()
	if err == nil || len(metadata.ValueFromIncomingContext(ctx, forwardedHeader)) > 0 {
		return l, ctx, err
	}
	return nil, metadata.AppendToOutgoingContext(ctx, forwardedHeader, "1"), nil
}

// onLeader answers a call with local, or has the leader answer it.
func onLeader[Res any](ctx context.Context, c *Coordinator, req any, local func(*leader) (*Res, error)) (*Res, error) {
	l, ctx, err := c.route(ctx)
	switch {
	case err != nil:
		return nil, err
	case l != nil:
		return local(l)
	}
	method, _ := grpc.Method(ctx) // a handler's context has one
	reply := new(Res)
	return reply, c.elected.Invoke(ctx, method, req, reply, grpc.StaticMethod())
}

// streamed is onLeader for a call with many replies.
func streamed[Req, Res any](r runService, req *Req, to grpc.ServerStreamingServer[Res],
	remote func(vakrav1.RunServiceClient, context.Context, *Req, ...grpc.CallOption) (grpc.ServerStreamingClient[Res], error),
	local func(*leader) error,
) error {
	l, ctx, err := r.route(to.Context())
	switch {
	case err != nil:
		return err
	case l != nil:
		return local(l)
	}
	from, err := remote(vakrav1.NewRunServiceClient(r.elected), ctx, req)
	for err == nil {
		var reply *Res
		if reply, err = from.Recv(); err == nil {
			err = to.Send(reply)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (r runService) SubmitRun(ctx context.Context, req *vakrav1.SubmitRunRequest) (*vakrav1.SubmitRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.SubmitRunResponse, error) {
		warnings, err := l.submit(ctx, req.GetSpec(), req.GetSamples(), false)
		return &vakrav1.SubmitRunResponse{Warnings: warnings}, err
	})
}

func (r runService) RetryRun(ctx context.Context, req *vakrav1.RetryRunRequest) (*vakrav1.RetryRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.RetryRunResponse, error) {
		warnings, err := l.retry(ctx, req.GetRun())
		return &vakrav1.RetryRunResponse{Warnings: warnings}, err
	})
}

func (r runService) PauseRun(ctx context.Context, req *vakrav1.PauseRunRequest) (*vakrav1.PauseRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.PauseRunResponse, error) {
		return &vakrav1.PauseRunResponse{}, l.control(ctx, req.GetRun(), pauseRun)
	})
}

func (r runService) ResumeRun(ctx context.Context, req *vakrav1.ResumeRunRequest) (*vakrav1.ResumeRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.ResumeRunResponse, error) {
		return &vakrav1.ResumeRunResponse{}, l.resume(ctx, req.GetRun())
	})
}

func (r runService) CancelRun(ctx context.Context, req *vakrav1.CancelRunRequest) (*vakrav1.CancelRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.CancelRunResponse, error) {
		return &vakrav1.CancelRunResponse{}, l.control(ctx, req.GetRun(), cancelRun)
	})
}

func (r runService) DeleteRun(ctx context.Context, req *vakrav1.DeleteRunRequest) (*vakrav1.DeleteRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.DeleteRunResponse, error) {
		return &vakrav1.DeleteRunResponse{}, l.deleteRun(ctx, req.GetRun())
	})
}

func (r runService) GetRun(ctx context.Context, req *vakrav1.GetRunRequest) (*vakrav1.GetRunResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.GetRunResponse, error) {
		_, now, err := l.get(ctx, req.GetRun())
		return &vakrav1.GetRunResponse{Spec: now.spec, Status: now.status}, err
	})
}

func (r runService) ListRuns(ctx context.Context, req *vakrav1.ListRunsRequest) (*vakrav1.ListRunsResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.ListRunsResponse, error) {
		runs, err := l.list(ctx)
		return &vakrav1.ListRunsResponse{Runs: runs}, err
	})
}

func (r runService) ListGateways(ctx context.Context, req *vakrav1.ListGatewaysRequest) (*vakrav1.ListGatewaysResponse, error) {
	return onLeader(ctx, r.Coordinator, req, func(l *leader) (*vakrav1.ListGatewaysResponse, error) {
		return &vakrav1.ListGatewaysResponse{Gateways: l.gateways.Nodes(cluster.Gateway)}, nil
	})
}

func (r runService) WatchRun(req *vakrav1.WatchRunRequest, stream vakrav1.RunService_WatchRunServer) error {
	return streamed(r, req, stream, vakrav1.RunServiceClient.WatchRun, func(l *leader) error { return l.watch(req.GetRun(), stream) })
}

func (r runService) ExportRun(req *vakrav1.ExportRunRequest, stream vakrav1.RunService_ExportRunServer) error {
	return streamed(r, req, stream, vakrav1.RunServiceClient.ExportRun, func(l *leader) error { return l.export(req.GetRun(), stream) })
}
