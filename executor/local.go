package executor

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Local plays an executor's episodes for a caller in the same process, on tools that the
// caller holds. It needs no cluster, and commits nothing. It is safe for concurrent use.
type Local struct {
	domains map[string]*domain
	replays *replays
}

// NewLocal returns one with no domains.
func NewLocal() *Local {
	return &Local{domains: map[string]*domain{}, replays: memo.New[replayKey, []*vakrav1.Call](maxReplayBytes)}
}

// Add gives it a domain, before any episode is opened. The box serves the toolset, and has no embedder.
func (l *Local) Add(name string, toolset *suite.Toolset, box *toolbox.Box) {
	l.domains[name] = &domain{digest: name, box: box, steady: len(toolset.Servers) == 0}
}

// Metrics returns those of an executor's that are about episodes.
func (*Local) Metrics() []prometheus.Collector {
	return []prometheus.Collector{playing, toolCalls, toolLatency}
}

// LocalEpisode is one episode of a [Local]. It is not safe for concurrent use.
type LocalEpisode struct {
	ep    *episode
	start time.Time
}

// Open begins an episode in the domain that the assignment's key names. The caller closes it.
func (l *Local) Open(ctx context.Context, task *suite.Task, assignment *vakrav1.BeginEpisodeResponse) (*LocalEpisode, error) {
	ep, err := openEpisode(ctx, l.domains[assignment.GetKey().GetDomain()], task, assignment, l.replays)
	if err != nil {
		return nil, err
	}
	return &LocalEpisode{ep, time.Now()}, nil
}

// Briefing is the task without its gold.
func (e *LocalEpisode) Briefing() *vakrav1.Briefing { return e.ep.briefing() }

// Call runs a tool. An error is a fault of ours.
func (e *LocalEpisode) Call(ctx context.Context, name, arguments string) (*vakrav1.Observation, error) {
	return e.ep.call(ctx, &vakrav1.ToolCall{Name: name, Arguments: arguments})
}

// Result ends the episode. Both it and an error hold gold, so neither is for the agent.
func (e *LocalEpisode) Result(ctx context.Context, ending *vakrav1.Ending) (*vakrav1.Result, error) {
	return e.ep.result(ctx, ending, time.Since(e.start))
}

// Close frees what the episode's tools hold.
func (e *LocalEpisode) Close() { e.ep.close() }
