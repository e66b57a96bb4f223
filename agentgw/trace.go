package agentgw

import (
	"context"
	"errors"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/telemetry"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// observe counts and traces an attempt. The attempt must use the context and the
// agent that it returns, and then call end with its outcome.
func observe(ctx context.Context, claim *vakrav1.Claim, player agent.Agent) (_ context.Context, _ agent.Agent, end func(error)) {
	playing.Inc()
	ctx, endSpan := telemetry.TraceAttempt(ctx, claim)
	w := &witness{Agent: player}
	return ctx, w, func(fault error) {
		playing.Dec()
		endSpan(w.query, w.ending, faultClass(fault), fault)
	}
}

// witness keeps what an agent was asked, and how it ended.
type witness struct {
	agent.Agent
	query  string
	ending *vakrav1.Ending
}

func (w *witness) Play(ctx context.Context, ep *agent.Episode) (_ *vakrav1.Ending, err error) {
	w.query = ep.Briefing.GetQuery()
	w.ending, err = w.Agent.Play(ctx, ep)
	return w.ending, err
}

func faultClass(fault error) string {
	switch {
	case errors.Is(fault, agent.ErrLeft):
		return "agent_left"
	case errors.Is(fault, agent.ErrReported):
		return "reported"
	}
	return model.Class(fault)
}
