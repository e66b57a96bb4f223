package remote

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// rememberedEndings is how many episodes that are over an environment can still give the
// reward of. It ends thousands a second, so they are not kept for a time, as a gateway's are.
const rememberedEndings = 1 << 15

var (
	// ErrUnknownTask is wrapped by the error of a claim that names no task.
	ErrUnknownTask = errors.New("no such task is served")

	errNotInEnvironment = refuse(unknownPath, "vakra env does not serve this, and makes no model calls; GET /v1/tasks, POST to /v1/claim, "+
		"then to /call, /answer or /heartbeat under the episode's url")
	errDraining = refuse(unavailable, "this server is stopping, and opens no more episodes; claim from another")
)

// Environment stands in place of a [Backend] where there is no run: a claim names its
// task, and an answer gets its reward.
type Environment interface {
	Shortlister
	// Tasks lists those that can be claimed.
	Tasks() []Task
	// Claim finds the task that a request names, for the agent of that name. An error is the request's fault.
	Claim(req *vakrav1.ClaimRequest, agent string) (*vakrav1.Claim, error)
	// Play has player play a claim, and judges it. The agent is shown an error, so none holds gold.
	Play(ctx context.Context, claim *vakrav1.Claim, player agent.Agent) (*vakrav1.AnswerResponse, error)
}

// Task is an item of GET /v1/tasks.
type Task struct {
	ID         string `json:"task"`
	Capability int    `json:"capability"`
	Domain     string `json:"domain"`
	Query      string `json:"query"`
}

// environment is what a server keeps besides, with an [Environment] behind it.
type environment struct {
	Environment
	maxEpisodes int
	list        func() ([]byte, error)
	playing     await.Busy

	// The server's lock guards these.
	open     int
	draining bool
	ended    []string // tokens, oldest first
}

// NewEnvironment is [NewServer] for an environment, which plays at most maxEpisodes at once.
func NewEnvironment(env Environment, maxEpisodes int, log *slog.Logger) *Server {
	s := NewServer(nil, log)
	s.env = &environment{Environment: env, maxEpisodes: maxEpisodes}
	s.env.list = sync.OnceValues(func() ([]byte, error) { return json.Marshal(object{"tasks": env.Tasks()}) })
	return s
}

// Drain has an environment refuse further claims. wait returns once its episodes are over, or its context ends.
func (s *Server) Drain() (wait func(context.Context)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.env.draining = true
	return s.env.playing.Wait
}

func (env *environment) serveTasks(w http.ResponseWriter, _ *http.Request) error {
	list, err := env.list()
	if err == nil {
		writeEncoded(w, list)
	}
	return err
}

// claimTask is claim in an environment. It never returns an empty reply.
func (s *Server) claimTask(ctx context.Context, req *vakrav1.ClaimRequest, lease time.Duration) (*vakrav1.ClaimResponse, *episode, error) {
	grant, err := s.grant(ctx)
	if err != nil {
		return nil, nil, err
	}
	name := req.GetQueue()
	if grant != nil {
		if name = grant.Agent; len(grant.Runs) > 0 {
			return nil, nil, refuse(forbidden, "the token %q plays only in certain runs, and there is no run here; make one without --run", grant.Name)
		}
	}
	claim, err := s.env.Claim(req, name)
	if errors.Is(err, ErrUnknownTask) {
		return nil, nil, refuse(unknownTask, "%v", err)
	} else if err != nil {
		return nil, nil, refuse(badRequest, "%v", err)
	}
	done, err := s.makeRoom()
	if err != nil {
		return nil, nil, err
	}
	e := s.begin(newEpisode(nil, s.env, claim, lease, req), func(e *episode) {
		judged, err := s.env.Play(s.life, claim, e)
		done(e.token) // first, so that whoever has the reward has room for the next
		e.settle(judged, err)
	})
	if e == nil {
		done("")
		return nil, nil, errDraining
	}
	reply, opened, err := s.deliver(ctx, e)
	if opened == nil && err == nil {
		return nil, nil, refuse(unavailable, "cannot open the task: %v", e.closed())
	}
	return reply, opened, err
}

// makeRoom counts an episode as open until done is called with its token.
func (s *Server) makeRoom() (done func(token string), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	env := s.env
	switch {
	case env.draining:
		return nil, errDraining
	case env.open >= env.maxEpisodes:
		return nil, refuse(tooMany, "%d episodes are open, which is the most; answer some, start another server, or raise --max-episodes", env.open)
	}
	env.open++
	played := env.playing.Begin()
	return func(token string) {
		defer played()
		s.mu.Lock()
		defer s.mu.Unlock()
		env.open--
		if env.ended = append(env.ended, token); len(env.ended) > rememberedEndings {
			delete(s.episodes, env.ended[0])
			env.ended = env.ended[1:]
		}
	}, nil
}

// writeJudged is writeProto, but that no failure is null, as in a run's outputs.
func writeJudged(w http.ResponseWriter, r *vakrav1.AnswerResponse) {
	writeJSON(w, http.StatusOK, struct {
		Status       string   `json:"status"`
		Hole         bool     `json:"hole"`
		Reward       *float64 `json:"reward,omitempty"`
		Score        int32    `json:"score"`
		Strict       int32    `json:"strict"`
		Failure      *string  `json:"failure"`
		StepsReached float64  `json:"steps_reached"`
		PolicyOK     bool     `json:"policy_ok"`
	}{r.GetStatus().String(), false, r.Reward, r.GetScore(), r.GetStrict(), r.Failure, r.GetStepsReached(), r.GetPolicyOk()})
}
