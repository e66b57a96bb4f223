package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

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

// object is JSON on its way out.
type object = map[string]any

// text returns a JSON string's text, nothing for null, and any other value as it
// was written, so that 2.0 stays 2.0.
func text(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}

func readBody(r *http.Request) ([]byte, error) {
	// The stated length saves growing the buffer, and is trusted only so far.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 1<<20)+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	if limit, over := errors.AsType[*http.MaxBytesError](err); over {
		size := fmt.Sprint(limit.Limit>>10, " KiB")
		if limit.Limit >= 1<<20 {
			size = fmt.Sprint(limit.Limit>>20, " MiB")
		}
		return nil, refuse(tooLarge, "the request is larger than %s; send less", size)
	}
	if err != nil {
		return nil, refuse(badRequest, "cannot read the request: %v", err)
	}
	return body.Bytes(), nil
}

// readJSON refuses unknown fields: a misspelt one would otherwise be scored.
func readJSON(r *http.Request, into any) error {
	body, err := readBody(r)
	if err != nil {
		return err
	}
	if !utf8.Valid(body) || !json.Valid(body) {
		return refuse(badRequest, "the body must be one JSON object, in UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return refuse(badRequest, "cannot read the body: %v", err)
	}
	return nil
}

// writeProto writes reply, or returns err.
func writeProto(w http.ResponseWriter, reply proto.Message, err error) error {
	if err != nil {
		return err
	}
	data, err := encodeProto(reply)
	if err == nil {
		writeEncoded(w, data)
	}
	return err
}

// encodeProto returns a line without the spaces that protojson puts in at random.
func encodeProto(message proto.Message) ([]byte, error) {
	data, err := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(message)
	if err != nil {
		return nil, err
	}
	line := bytes.NewBuffer(make([]byte, 0, len(data)+1))
	err = json.Compact(line, data)
	return append(line.Bytes(), '\n'), err
}

// writeError uses OpenAI's shape everywhere but under anthropic_url.
func writeError(w http.ResponseWriter, r *http.Request, err error) {
	f := failure(err)
	if f.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	body := f.OpenAI()
	if token, inEpisode := strings.CutPrefix(r.URL.Path, episodesPath); inEpisode {
		if _, path, _ := strings.Cut(token, "/"); strings.HasPrefix("/"+path, anthropicPath) {
			body = f.Anthropic()
		}
	}
	writeJSON(w, f.Status, body)
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the agent has left
}

// writeEncoded sends JSON that is ready, and states its length, which saves the client joining chunks.
func writeEncoded(w http.ResponseWriter, parts ...[]byte) {
	body := parts[0]
	if len(parts) > 1 { // each large write would be a system call
		joined := bodies.Get().(*bytes.Buffer)
		defer bodies.Put(joined)
		joined.Reset()
		for _, part := range parts {
			joined.Write(part)
		}
		body = joined.Bytes()
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // it fails only if the agent has left
}

var bodies = sync.Pool{New: func() any { return new(bytes.Buffer) }}
