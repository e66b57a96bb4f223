package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model/serve"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	claimPath     = "/v1/claim"
	tasksPath     = "/v1/tasks"
	episodesPath  = "/v1/episodes/"
	mcpPath       = "/mcp"
	openAIPath    = "/openai/v1"
	anthropicPath = "/anthropic"

	// defaultLease outlasts most calls to a model that the agent reaches by itself.
	defaultLease = 2 * time.Minute
	maxLease     = time.Hour
)

// routes is all that is served over plain HTTP.
func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if err := serve(w, r); err != nil {
				writeError(w, r, err)
			}
		})
	}
	inEpisode := func(method, path string, serve handler) {
		handle(method+" "+episodesPath+"{token}"+path, func(w http.ResponseWriter, r *http.Request) error {
			e, leave, err := s.visit(r.Context(), r.PathValue("token"))
			if err != nil {
				return err
			}
			defer leave()
			return serve(e, w, r)
		})
	}
	handle("POST "+claimPath, s.serveClaim)
	inEpisode(http.MethodPost, "/call", serveCall)
	inEpisode(http.MethodPost, "/answer", serveAnswer)
	inEpisode(http.MethodPost, "/heartbeat", serveHeartbeat)
	inEpisode("", mcpPath, newMCP())
	if s.env != nil {
		handle("GET "+tasksPath, s.env.serveTasks)
		handle("/", func(http.ResponseWriter, *http.Request) error { return errNotInEnvironment })
		return mux
	}
	inEpisode(http.MethodPost, openAIPath+"/chat/completions", s.serveModel(serve.Chat, openAI))
	inEpisode(http.MethodPost, openAIPath+"/responses", s.serveModel(serve.Responses, openAI))
	inEpisode(http.MethodPost, openAIPath+"/responses/input_tokens", serveCount(serve.Responses))
	inEpisode(http.MethodPost, openAIPath+"/embeddings", serveEmbeddings)
	inEpisode(http.MethodGet, openAIPath+"/models", serveModels(openAI))
	inEpisode(http.MethodGet, openAIPath+"/models/{name...}", serveOneModel(openAI))
	// Anthropic's SDKs add /v1 to a base URL, and Vercel's expects it there.
	for _, base := range []string{anthropicPath + "/v1", anthropicPath} {
		inEpisode(http.MethodPost, base+"/messages", s.serveModel(serve.Messages, anthropic))
		inEpisode(http.MethodPost, base+"/messages/count_tokens", serveCount(serve.Messages))
		inEpisode(http.MethodGet, base+"/models", serveModels(anthropic))
		inEpisode(http.MethodGet, base+"/models/{name...}", serveOneModel(anthropic))
	}
	handle("/", func(http.ResponseWriter, *http.Request) error {
		return refuse(unknownPath, "nothing is served here; POST to /v1/claim, then to /call, /answer or /heartbeat under the episode's url; "+
			"to /chat/completions, /responses or /embeddings under its openai_url; or to /v1/messages under its anthropic_url")
	})
	return mux
}

func (s *Server) serveClaim(w http.ResponseWriter, r *http.Request) error {
	var req struct {
		Queue     string  `json:"queue"`
		Run       string  `json:"run"`
		Lease     float64 `json:"lease_seconds"`
		Shortlist bool    `json:"shortlist"`

		Task       string `json:"task"`
		Capability int32  `json:"capability"`
		Domain     string `json:"domain"`
	}
	if err := readJSON(r, &req); err != nil {
		return err
	}
	if req.Lease < 0 || req.Lease > maxLease.Seconds() {
		return refuse(badRequest, "lease_seconds is %v; give at most %v, or leave it out for %v", req.Lease, maxLease.Seconds(), defaultLease.Seconds())
	}
	lease := cmp.Or(time.Duration(req.Lease*float64(time.Second)), defaultLease)
	reply, e, err := s.claim(r.Context(), &vakrav1.ClaimRequest{
		Queue: req.Queue, Run: req.Run, Shortlist: req.Shortlist, Task: req.Task, Capability: req.Capability, Domain: req.Domain,
	}, lease)
	if e == nil {
		return writeProto(w, reply, err)
	}
	return writeOffer(w, reply, e)
}

// writeOffer is writeProto, with the tools put in as they were encoded for an earlier episode.
func writeOffer(w http.ResponseWriter, reply *vakrav1.ClaimResponse, e *episode) error {
	e.mu.Lock()
	task := e.task
	e.mu.Unlock()
	if task == nil { // it is over already
		return writeProto(w, reply, nil)
	}
	reply.Episode.Tools = nil
	tools, err := task.Tools.JSON()
	if err != nil {
		return err
	}
	rest, err := encodeProto(reply)
	if err == nil {
		// No text can hold this, since its quotes would be escaped.
		before, after, _ := bytes.Cut(rest, []byte(`"tools":[]`))
		writeEncoded(w, before, []byte(`"tools":`), tools, after)
	}
	return err
}

func serveCall(e visit, w http.ResponseWriter, r *http.Request) error {
	var req struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	}
	if err := readJSON(r, &req); err != nil {
		return err
	}
	reply, err := e.callTool(req.Name, text(req.Arguments))
	return writeProto(w, reply, err)
}

func serveAnswer(e visit, w http.ResponseWriter, r *http.Request) error {
	var req struct {
		Answer json.RawMessage `json:"answer"`
		Error  string          `json:"error"`
		Hole   string          `json:"hole"`
		Log    string          `json:"log"`
	}
	if err := readJSON(r, &req); err != nil {
		return err
	}
	if req.Answer == nil && req.Error == "" && req.Hole == "" {
		return refuse(badRequest, `give "answer"; if there is none, "error" for the agent's own failure, or "hole" for an outage`)
	}
	reply, err := e.answer(r.Context(), &vakrav1.AnswerRequest{Answer: text(req.Answer), Error: req.Error, Hole: req.Hole, Log: req.Log})
	if err == nil && reply.Strict != nil {
		writeJudged(w, reply)
		return nil
	}
	return writeProto(w, reply, err)
}

func serveHeartbeat(e visit, w http.ResponseWriter, _ *http.Request) error {
	if err := e.closed(); err != nil {
		return err
	}
	var left *float64
	if e.clock.limit != noLimit {
		left = new(max(e.clock.left(), 0).Seconds())
	}
	writeJSON(w, http.StatusOK, object{"seconds_left": left})
	return nil
}
