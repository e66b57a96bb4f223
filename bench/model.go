package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
)

// maxAnswer is as much of a long list as the model writes.
const maxAnswer = 2000

// modelServer speaks Chat Completions. It makes gold's call for a question that it
// knows, and then gives gold's answer. It does not parse the tools, since it shares
// the cores with what is measured.
type modelServer struct {
	*httptest.Server
	delay   time.Duration
	replies map[string][2][]byte // by question: the call, and the answer

	mu      sync.Mutex
	arrived []time.Time // of the calls for known questions
	bytes   int
}

func startModel(w *workload, delay time.Duration) *modelServer {
	m := &modelServer{delay: delay, replies: map[string][2][]byte{}}
	for _, tasks := range w.tasks {
		for _, task := range tasks {
			call := task.Gold.Calls[0]
			m.replies[task.Query] = [2][]byte{
				reply(`"tool_calls": [{"id": "call_1", "type": "function", "function": {"name": %s, "arguments": %s}}]`, model.Alias(call.Name), call.Arguments),
				reply(`"content": %s`, shortAnswer(task)),
			}
		}
	}
	m.Server = httptest.NewServer(m)
	return m
}

func shortAnswer(task suite.Task) string {
	answer := score.GoldText(task.Gold.Answer)
	return strings.ToValidUTF8(answer[:min(len(answer), maxAnswer)], "")
}

func reply(fields string, texts ...any) []byte {
	for i, text := range texts {
		texts[i], _ = json.Marshal(text) // a string always encodes
	}
	return fmt.Appendf(nil, `{"choices": [{"message": {"role": "assistant", `+fields+`}}], `, texts...)
}

// writeReply ends what [reply] began. A count of tokens that did not follow the prompt's
// size would have the gateway test each long one for a cut.
func writeReply(w io.Writer, reply []byte, r *http.Request) {
	_, _ = fmt.Fprintf(w, `%s"usage": {"prompt_tokens": %d, "completion_tokens": 50}}`, reply, r.ContentLength/4)
}

// writeCompletion has every field that the format requires, since peers check them.
func writeCompletion(w http.ResponseWriter, finish string, message map[string]any) {
	message["role"] = "assistant"
	encoded, _ := json.Marshal(message) // it holds only text
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "model", "choices": [{"index": 0, "finish_reason": %q, "message": %s}], `+
		`"usage": {"prompt_tokens": 9000, "completion_tokens": 50, "total_tokens": 9050}}`, finish, encoded)
}

func (m *modelServer) env() []string { return modelEnv(m.Server) }

func modelEnv(server *httptest.Server) []string {
	return []string{"OPENAI_BASE_URL=" + server.URL + "/v1", "OPENAI_API_KEY=none"}
}

var (
	bodies  = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	okReply = reply(`"content": %s`, "OK")
)

// read returns a call's replies, and whether a tool has answered since its question. If that is known, see is given the body.
func (m *modelServer) read(body io.Reader, see func([]byte)) (replies [2][]byte, observed bool) {
	buffer := bodies.Get().(*bytes.Buffer)
	defer bodies.Put(buffer)
	buffer.Reset()
	_, _ = buffer.ReadFrom(body) // a cut request has no question
	_, rest, _ := bytes.Cut(buffer.Bytes(), []byte(`"messages":[`))
	var first struct{ Content string }
	messages := json.NewDecoder(bytes.NewReader(rest))
	if messages.Decode(&first) != nil {
		return replies, false
	}
	if replies = m.replies[first.Content]; replies[0] != nil {
		see(buffer.Bytes())
	}
	return replies, bytes.HasPrefix(rest[messages.InputOffset():], []byte(","))
}

func (m *modelServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.serve(w, r, func([]byte) {})
}

func (m *modelServer) serve(w http.ResponseWriter, r *http.Request, see func(body []byte)) {
	replies, observed := m.read(r.Body, func(body []byte) {
		see(body)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.arrived, m.bytes = append(m.arrived, time.Now()), m.bytes+len(body)
	})
	if replies[0] == nil {
		writeReply(w, okReply, r)
		return
	}
	if time.Sleep(m.delay); observed {
		replies[0] = replies[1]
	}
	writeReply(w, replies[0], r)
}

// take returns when the calls since it was last asked arrived, and their mean size.
func (m *modelServer) take() (arrived []time.Time, meanBytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	arrived, meanBytes = m.arrived, m.bytes/max(len(m.arrived), 1)
	m.arrived, m.bytes = nil, 0
	return arrived, meanBytes
}
