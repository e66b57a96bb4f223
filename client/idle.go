package client

import (
	"context"
	"sync"
)

// idleClaims are those that wait for an episode. When a program stops they go first, or each
// could take an episode that the program gives back, and use up its attempts.
type idleClaims struct {
	contexts sync.Map // by a channel that is closed once the claim no longer waits
}

// add has a claim withdrawn when ctx ends, unless answered was called.
func (c *idleClaims) add(ctx context.Context, withdraw func()) (answered func()) {
	gone := make(chan struct{})
	c.contexts.Store(gone, ctx)
	if ctx.Err() != nil {
		withdraw() // before it is sent
	}
	stop := context.AfterFunc(ctx, withdraw)
	return func() {
		stop()
		c.contexts.Delete(gone)
		close(gone)
	}
}

// awaitWithdrawals returns once no claim waits whose context has ended.
func (c *idleClaims) awaitWithdrawals() {
	for gone, ctx := range c.contexts.Range {
		if ctx.(context.Context).Err() != nil {
			<-gone.(chan struct{})
		}
	}
}
