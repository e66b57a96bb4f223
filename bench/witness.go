package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// move is what the model does with a question.
type move struct{ tool, arguments, answer string }

func (w *workload) moves(ctx context.Context) (map[string]move, error) {
	moves := map[string]move{}
	for _, domain := range w.domains {
		tools, err := w.toolList(ctx, domain)
		if err != nil {
			return nil, err
		}
		for _, task := range w.tasks[domain] {
			call := task.Gold.Calls[0]
			at := slices.IndexFunc(tools, func(tool *vakrav1.Tool) bool { return tool.GetName() == call.Name })
			if at < 0 {
				return nil, fmt.Errorf("gold calls %s, which the domain %s does not have", call.Name, domain)
			}
			moves[task.Query] = move{call.Name, typed(call.Arguments, tools[at].GetInputSchema()), shortAnswer(task)}
		}
	}
	return moves, nil
}

// typed gives arguments their schema's types. Gold has numbers as text and the reverse, which a peer may refuse.
func typed(arguments, schema string) string {
	var parameters struct {
		Properties map[string]struct{ Type string }
	}
	parsed, _ := pyjson.Parse(arguments)
	args, isObject := parsed.(*pyjson.Object)
	if !isObject || json.Unmarshal([]byte(schema), &parameters) != nil {
		return arguments
	}
	right := &pyjson.Object{}
	for name, value := range args.All() {
		if text := pyjson.Str(value); parameters.Properties[name].Type == "string" {
			value = text
		} else if number, err := pyjson.Parse(text); err == nil {
			value = number
		}
		right.Set(name, value)
	}
	return pyjson.Dumps(right)
}

// sighting is what the model sees of a call.
type sighting struct {
	question string
	tools    int
	// response is the digest of the tool's, or zero before the tool is called.
	response [sha256.Size]byte
}

// witness is a model that makes its moves at once, and reads every request whole, so that two
// sides can be shown to have done the same work.
type witness struct {
	moves map[string]move
	// No reply is sent until inFlight calls wait for one, which full says. A side that is
	// quick enough would otherwise never hold that many episodes.
	inFlight int
	full     chan struct{}

	mu    sync.Mutex
	seen  map[sighting]int
	calls int
}

// fillTime is how long the first call waits for the others.
const fillTime = 5 * time.Minute

func newWitness(moves map[string]move, inFlight int) *witness {
	return &witness{moves: moves, inFlight: inFlight, full: make(chan struct{}), seen: map[sighting]int{}}
}

// content is a message's, which is text or a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text content }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += part.Text
	}
	return nil
}

func (m *witness) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []struct {
			Role    string
			Content content
		}
		Tools []struct{ Function struct{ Name string } }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s, observed := sighting{tools: len(request.Tools)}, false
	for _, message := range request.Messages {
		switch message.Role {
		case "user":
			s.question = cmp.Or(s.question, string(message.Content))
		case "tool":
			s.response, observed = sha256.Sum256([]byte(message.Content)), true
		}
	}
	next, known := m.moves[s.question]
	if !known {
		writeCompletion(w, "stop", map[string]any{"content": "OK"})
		return
	}
	m.note(s)
	select {
	case <-m.full:
	case <-r.Context().Done():
		return
	case <-time.After(fillTime):
		http.Error(w, fmt.Sprintf("%d calls were never in flight at once", m.inFlight), http.StatusBadRequest)
		return
	}
	if observed {
		writeCompletion(w, "stop", map[string]any{"content": next.answer})
		return
	}
	name := model.Alias(next.tool)
	for _, tool := range request.Tools {
		if tool.Function.Name == next.tool {
			name = next.tool
		}
	}
	writeCompletion(w, "tool_calls", map[string]any{"tool_calls": []any{
		map[string]any{"id": "call_1", "type": "function", "function": map[string]any{"name": name, "arguments": next.arguments}},
	}})
}

func (m *witness) note(s sighting) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen[s]++
	if m.calls++; m.calls == m.inFlight {
		close(m.full)
	}
}

// differences lists the questions for which other saw anything else. Both must have been closed.
func (m *witness) differences(other *witness) string {
	var questions []string
	for _, side := range []*witness{m, other} {
		for s := range side.seen {
			if m.seen[s] != other.seen[s] {
				questions = append(questions, s.question)
			}
		}
	}
	slices.Sort(questions)
	return strings.Join(slices.Compact(questions), "\n")
}
