package cluster

import (
	"context"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// flushWithin is how long calls that never end, such as watches, delay a stop.
const flushWithin = time.Second

// IsDraining reports whether the process should take no more work.
func (p *Process) IsDraining() bool {
	select {
	case <-p.draining:
		return true
	default:
		return false
	}
}

// Run serves, and runs the role's parts, until a part fails or ctx ends. In the
// second case it returns nil, and first drains: the process stays registered, as
// one that takes no more work, until Finish returns or its time is up.
func (p *Process) Run(ctx context.Context, parts ...func(context.Context) error) error {
	p.Log.Info("listening", "address", p.address)
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	drain := func(running context.Context) error {
		select {
		case <-ctx.Done():
			p.finish(running)
			stop()
		case <-running.Done():
		}
		return nil
	}
	serve := func(ctx context.Context) error {
		defer p.Server.Stop() // again, to wait for the handlers
		defer context.AfterFunc(ctx, p.Server.Stop)()
		err := p.Server.Serve(p.listener)
		if p.IsDraining() {
			<-ctx.Done() // the drain ends the serving, and then the rest
		}
		return err
	}
	return await.RunAll(life, append(parts, drain, serve)...)
}

func (p *Process) finish(ctx context.Context) {
	if p.drain <= 0 || p.Finish == nil {
		return
	}
	p.Log.Info("draining", "limit", p.drain)
	p.Server.Health.Shutdown() // not serving, whatever becomes of the lease
	close(p.draining)
	ctx, cancel := context.WithTimeout(ctx, p.drain)
	defer cancel()
	if p.Finish(ctx); ctx.Err() != nil {
		p.Log.Warn("stopping with work in flight, which will be done again elsewhere; a longer --drain would finish it")
		return
	}
	// A handler that has returned may not have its reply on the wire yet.
	flushing, flushed := context.WithTimeout(ctx, flushWithin)
	go func() {
		defer flushed()
		p.Server.GracefulStop()
	}()
	<-flushing.Done()
}
