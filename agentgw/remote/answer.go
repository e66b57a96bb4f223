package remote

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/text/secret"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// readAnswer drops the model's thoughts from an answer that is its last reply, as the built-in
// loop does. concluded says that there is such a reply, and that it called no tool.
func (e *episode) readAnswer(answer string) (_ string, concluded bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	transcript := e.ending.GetTranscript()
	if len(transcript) == 0 {
		return answer, false
	}
	last := transcript[len(transcript)-1]
	if strings.TrimSpace(answer) == strings.TrimSpace(last.GetContent()) {
		answer = model.WithoutThoughts(answer)
	}
	return answer, len(last.GetToolCalls()) == 0
}

// answer returns once the episode is settled.
func (e *episode) answer(ctx context.Context, req *vakrav1.AnswerRequest) (*vakrav1.AnswerResponse, error) {
	// An HTTP client's error quotes its URL, and a dump of the request its token.
	var given secret.Set
	bearer, _ := ctx.Value(bearerKey{}).(string)
	given.Key(bearer)
	given.Key(e.token)
	log := given.InError(req.GetLog())
	select {
	case e.log <- strings.ToValidUTF8(log[max(0, len(log)-maxLog):], ""):
	default:
	}
	answer, concluded := e.readAnswer(req.GetAnswer())
	switch why, refused := given.InError(req.GetError()), e.refused.Load(); {
	case req.GetHole() != "":
		e.giveBack(fmt.Errorf("%w: %.*s", agent.ErrReported, maxReason, given.InError(req.GetHole())))
	case why == "" && (refused == nil || concluded): // many a program prints a refusal, and exits with 0
		e.end(&vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: given.InReply(answer)}, nil)
	case why != "" && e.suspended():
		// The agent's own limits ran on, so its error may be that we did not answer.
		e.end(nil, fmt.Errorf("the gateway was suspended, and the agent then failed: %.*s", maxReason, why))
	case refused != nil:
		// Nothing says whether the agent, our translation or the server is at fault.
		e.end(nil, fmt.Errorf("the agent gave up after the run's model refused its call: %w", refused))
	default:
		e.end(&vakrav1.Ending{Status: vakrav1.Status_STATUS_AGENT_ERROR, Error: why}, nil)
	}
	if err := await.Closed(ctx, e.settled); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case req.GetHole() != "" && errors.Is(e.fault, agent.ErrReported):
		return &vakrav1.AnswerResponse{Hole: true}, nil
	case e.fault != nil:
		return nil, e.closedLocked()
	case e.judged != nil:
		return e.judged, nil
	}
	return &vakrav1.AnswerResponse{Status: e.ending.GetStatus()}, nil
}

// awaitLog returns the first answer's log. An agent that a limit stopped has not answered yet.
func (e *episode) awaitLog() string {
	if len(e.log) == 0 && !e.asked.GetSendsLog() {
		return ""
	}
	ctx, cancel := awake.WithTimeout(e.calling, logWait) // a fault ends it at once
	defer cancel()
	select {
	case log := <-e.log:
		return log
	case <-ctx.Done():
		return ""
	}
}
