package coordinator

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// warmEvery is about how far a standby's index may fall behind.
const warmEvery = 2 * time.Second

// standBy waits to be elected. Meanwhile it follows the leader's commits, so that
// taking over does not take longer as runs grow.
func (c *Coordinator) standBy(ctx context.Context, member *cluster.Member) (*cluster.Term, error) {
	var warming sync.WaitGroup
	defer warming.Wait()
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	warming.Go(func() { c.noteAsStandby(waiting) })
	warming.Go(func() {
		for last := ""; await.Sleep(waiting, warmEvery) == nil; {
			err := c.warm(waiting)
			if err != nil && waiting.Err() == nil && err.Error() != last {
				c.process.Log.Warn("cannot follow the leader's commits", "error", err)
				last = err.Error()
			}
		}
	})
	return member.Campaign(ctx)
}

func (c *Coordinator) warm(ctx context.Context) error {
	heads, err := c.process.PeekHeads(ctx)
	if err != nil {
		return err
	}
	err = c.pruneIndex(heads)
	for run, head := range heads {
		if head.GetState() != vakrav1.RunState_RUN_STATE_DELETED {
			err = errors.Join(err, c.index.CatchUp(ctx, c.archive, run, head.GetBatch()))
		}
	}
	return err
}

// pruneIndex drops the runs that another coordinator has deleted.
func (c *Coordinator) pruneIndex(heads map[string]*vakrav1.RunHead) error {
	runs, err := c.index.Runs()
	for _, run := range runs {
		if heads[run] == nil {
			err = errors.Join(err, c.index.Drop(run))
		}
	}
	return err
}
