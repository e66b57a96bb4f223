package agentgw

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

var errRunEnded = errors.New("the run was cancelled")

// flights are a gateway's episodes in flight, by run. The zero value has none.
type flights struct {
	await.Busy

	mu    sync.Mutex
	byRun map[string]*flyingRun // by the run's id
}

type flyingRun struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	episodes int
}

// begin counts an episode until done is called. Its context ends with life, or with its run.
func (p *flights) begin(life context.Context, runID string) (_ context.Context, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	run := p.byRun[runID]
	if run == nil {
		run = &flyingRun{}
		if run.ctx, run.stop = context.WithCancelCause(life); p.byRun == nil {
			p.byRun = map[string]*flyingRun{}
		}
		p.byRun[runID] = run
	}
	run.episodes++
	idle := p.Begin()
	return run.ctx, func() {
		defer idle()
		p.mu.Lock()
		defer p.mu.Unlock()
		if run.episodes--; run.episodes == 0 && p.byRun[runID] == run {
			run.stop(nil)
			delete(p.byRun, runID)
		}
	}
}

func (p *flights) runs() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.byRun))
}

// end stops the episodes that these runs have now. A retry's are not affected.
func (p *flights) end(runIDs []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range runIDs {
		if run := p.byRun[id]; run != nil {
			run.stop(errRunEnded)
			delete(p.byRun, id)
		}
	}
}
