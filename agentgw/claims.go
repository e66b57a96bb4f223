package agentgw

import (
	"context"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	// claimBatch is small enough that several gateways share the start of a run.
	claimBatch = 64
	// claimTimeout is well above the time for which the coordinator holds a request.
	claimTimeout = 15 * time.Second
)

// pull claims the episodes of the gateway's own agents whenever there is room,
// until ctx ends. Without room it still asks, to hear of runs that were cancelled.
func (g *Gateway) pull(ctx context.Context) error {
	for ctx.Err() == nil {
		freed := g.freed.Next()
		req := &vakrav1.ClaimEpisodesRequest{Room: int32(min(g.room.Load(), claimBatch)), PlayingRuns: g.flights.runs()}
		asking, stop := context.WithCancel(ctx)
		if g.process.IsDraining() {
			req.Room = 0
		} else if req.GetRoom() <= 0 {
			go func() {
				_ = await.Closed(asking, freed)
				stop() // no claim can be lost with this request
			}()
		}
		reply, err := g.claim(asking, req)
		if err != nil && asking.Err() == nil {
			g.process.Log.Warn("no leading coordinator answers", "error", rpc.Reason(err))
		}
		stop()
		g.flights.end(reply.GetEndedRuns())
		for _, claim := range reply.GetClaims() {
			g.room.Add(-1)
			// It is counted from here, so that the next request names its run.
			_, done := g.flights.begin(g.life, claim.GetAccount().GetRunId())
			g.episodes.Go(func() {
				defer g.freed.Notify()
				defer g.room.Add(1)
				defer done()
				rpc.GrowStack[[8 << 10]byte]()
				_ = g.attempt(claim, g.agent(claim)) // the coordinator has the reason
			})
		}
	}
	return nil
}

// claim takes as long as claimTimeout to fail, so the caller's loop cannot spin.
func (g *Gateway) claim(ctx context.Context, req *vakrav1.ClaimEpisodesRequest) (*vakrav1.ClaimEpisodesResponse, error) {
	patience, cancel := awake.WithTimeout(ctx, claimTimeout)
	defer cancel()
	var reply *vakrav1.ClaimEpisodesResponse
	err := rpc.Retry(patience, func() (err error) {
		// Each try has its own deadline: claims in a reply that came too late would
		// be lost until they expire. So would those that came during a suspension.
		ctx, cancel := awake.WithTimeout(ctx, claimTimeout)
		defer cancel()
		req.Gateway, _ = g.id.Load().(string)
		reply, err = g.work.ClaimEpisodes(ctx, req)
		return err
	})
	if err != nil {
		<-patience.Done()
	}
	return reply, err
}
