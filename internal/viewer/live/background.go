package live

import (
	"context"
	"sync"
)

// background is work that no request waits for, and that ends with the page.
type background struct {
	ctx     context.Context
	stop    context.CancelFunc
	mu      sync.Mutex // so that nothing starts after close
	working sync.WaitGroup
}

func newBackground(ctx context.Context) *background {
	b := &background{}
	b.ctx, b.stop = context.WithCancel(ctx)
	return b
}

// start reports whether the work was started, which it is until the page closes.
func (b *background) start(work func(context.Context)) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return false
	}
	b.working.Go(func() { work(b.ctx) })
	return true
}

func (b *background) close() {
	b.mu.Lock()
	b.stop()
	b.mu.Unlock()
	b.working.Wait()
}
