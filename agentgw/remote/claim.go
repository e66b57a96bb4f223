package remote

import (
	"context"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/internal/machine/awake"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/rpc/auth"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// remembered is how long an episode that is over still says how it ended.
const remembered = 10 * time.Minute

// claim asks the backend once. The episode is nil if the reply has none. With no
// lease, the caller must call vanish when it loses the agent.
func (s *Server) claim(ctx context.Context, req *vakrav1.ClaimRequest, lease time.Duration) (*vakrav1.ClaimResponse, *episode, error) {
	switch {
	case s.env != nil:
		return s.claimTask(ctx, req, lease)
	case req.GetTask() != "" || req.GetCapability() != 0 || req.GetDomain() != "":
		return nil, nil, refuse(badRequest, `a run chooses its own tasks, so claim with "queue" alone; vakra env opens a task by name`)
	case req.GetQueue() == "":
		return nil, nil, refuse(badRequest, `a claim needs "queue": the NAME of --agent remote:NAME`)
	}
	grant, err := s.grant(ctx) // afresh, since a stream may wait here for hours
	if err != nil {
		return nil, nil, err
	}
	run, err := grantedRun(grant, req)
	if err != nil {
		return nil, nil, err
	}
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	claim, finished, err := s.backend.Claim(asking, req.GetQueue(), run)
	var e *episode
	if claim != nil {
		e = s.begin(newEpisode(s.backend, s.backend, claim, lease, req), s.playInRun)
	}
	switch {
	case s.life.Err() != nil:
		return &vakrav1.ClaimResponse{Finished: true, Stopping: true}, nil, nil
	case e == nil && err != nil:
		return nil, nil, refuse(unavailable, "cannot claim an episode: %s", rpc.Reason(err))
	case e == nil:
		return &vakrav1.ClaimResponse{Finished: finished}, nil, nil
	}
	return s.deliver(ctx, e)
}

// deliver waits for an episode to open. The reply is empty if it could not be.
func (s *Server) deliver(ctx context.Context, e *episode) (*vakrav1.ClaimResponse, *episode, error) {
	var offer *vakrav1.RemoteEpisode
	select {
	case offer = <-e.offer:
	case <-e.settled:
		if len(e.offer) > 0 { // it opened, and a short limit has ended it since
			offer = <-e.offer
		}
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		e.giveBack(agent.ErrUndelivered)
		return nil, nil, ctx.Err()
	}
	if offer == nil {
		return &vakrav1.ClaimResponse{}, nil, nil
	}
	base, _ := ctx.Value(baseURLKey{}).(string)
	offer.Url = base + episodesPath + e.token
	if offer.McpUrl = offer.GetUrl() + mcpPath; s.env == nil {
		offer.OpenaiUrl, offer.AnthropicUrl = offer.GetUrl()+openAIPath, offer.GetUrl()+anthropicPath
	}
	return &vakrav1.ClaimResponse{Episode: offer}, e, nil
}

// begin has play settle an episode. It returns nil if the server is stopping:
// a stopping gateway's claims end with its lease.
func (s *Server) begin(e *episode, play func(*episode)) *episode {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return nil
	}
	s.episodes[e.token] = e
	s.plays.Go(func() {
		defer context.AfterFunc(s.life, func() { e.abort(errStopping) })()
		play(e)
	})
	return e
}

func (s *Server) playInRun(e *episode) {
	err := s.backend.Play(e.claim, e)
	if err != nil {
		s.log.Debug("a remote episode was given back", "agent", e.claim.GetKey().GetAgent(), "task", e.claim.GetKey().GetTask(), "error", err)
	}
	e.settle(nil, err)
	awake.AfterFunc(remembered, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.episodes, e.token)
	})
}

// visit is an episode in the hands of one request.
type visit struct {
	*episode
	grant *auth.Grant // nil if the port is open to all
}

// visit finds a token's episode, if it is the caller's, and holds its lease until
// leave is called.
func (s *Server) visit(ctx context.Context, token string) (v visit, leave func(), err error) {
	if v.grant, err = s.grant(ctx); err != nil {
		return v, nil, err
	}
	s.mu.Lock()
	e := s.episodes[token]
	s.mu.Unlock()
	switch {
	case e == nil:
		return v, nil, refuse(unknownEpisode, "this server has no episode with that token: it ended long ago, or another server handed it out")
	case v.grant != nil && !v.grant.MayPlay(e.claim.GetAgent().GetRemote().GetQueue(), e.claim.GetKey().GetRun()):
		return v, nil, refuse(forbidden, "the episode is another agent's or another run's, and not for the token %q; send the token that claimed it", v.grant.Name)
	}
	done, err := s.count(e, maxOpenInEpisode, "an episode's requests")
	if err != nil {
		return v, nil, err
	}
	if e.lease.pause(); e.clock.left() <= 0 {
		e.timeOut()
	}
	v.episode = e
	return v, func() { e.lease.renew(); done() }, nil
}
