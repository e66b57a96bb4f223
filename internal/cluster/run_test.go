package cluster

import (
	"context"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

func TestADrainingProcessStaysRegisteredUntilItsWorkIsDoneOrItsTimeIsUp(t *testing.T) {
	for name, limit := range map[string]time.Duration{"done": time.Hour, "time is up": time.Nanosecond} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProcess(t, startEtcd(t))
			var work await.Busy
			done := work.Begin()
			p.drain, p.Finish, p.lease = limit, work.Wait, time.Hour
			ctx, terminate := context.WithCancel(t.Context())
			defer terminate()
			stopped := make(chan error)
			go func() {
				stopped <- p.Run(ctx, func(ctx context.Context) error {
					return p.Join(ctx, Executor, func(ctx context.Context, _ *Member) error { return await.Sleep(ctx, time.Hour) })
				})
			}()
			view := watchNodes(t, p, Executor)
			view(1)
			terminate()
			if limit == time.Hour {
				if node := view(1)[0]; !node.GetDraining() || p.Server.Ready() {
					t.Errorf("the node is %v, and ready is %v; want it draining", node, p.Server.Ready())
				}
				done()
			}
			check(t, <-stopped)
			view(0)
		})
	}
}
