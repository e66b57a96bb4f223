package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/client"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	claimID = "the-coordinators-claim"
	gold    = "the-gold-answer"
)

var (
	queue       = client.Queue{Name: "mine"}
	errExecutor = errors.New("the executor is lost, with claim " + claimID)
	question    = []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: "Who?"}}
)

type outcome struct {
	ending *vakrav1.Ending
	err    error
}

// gateway is a Backend with a server in front of it.
type gateway struct {
	t        *testing.T
	address  string
	client   *client.Client
	stop     func()
	claims   chan *vakrav1.Claim // closed when the queue is finished
	asked    chan context.Context
	outcomes chan outcome
	// These are set before the first claim.
	complete func(context.Context, *model.Request, time.Duration) (*model.Reply, time.Duration, error)
	model    func(name string) agent.Model
	commit   func() error
	given    []*vakrav1.GivenStep
}

func start(t *testing.T, changes ...func(*Server)) *gateway {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	g := &gateway{
		t: t, address: listener.Addr().String(), commit: func() error { return nil },
		claims: make(chan *vakrav1.Claim, 16), asked: make(chan context.Context, 64), outcomes: make(chan outcome, 16),
	}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	server := NewServer(g, nil)
	for _, change := range changes {
		change(server)
	}
	go func() { served <- server.Serve(ctx, listener) }()
	g.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	if g.client, err = client.Dial(g.address); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		g.client.Close()
		http.DefaultClient.CloseIdleConnections()
		g.stop()
	})
	return g
}

func (g *gateway) Claim(ctx context.Context, _, _ string) (*vakrav1.Claim, bool, error) {
	g.asked <- ctx
	select {
	case claim, open := <-g.claims:
		return claim, !open, nil
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
}

func (g *gateway) Play(claim *vakrav1.Claim, player agent.Agent) error {
	if claim.GetExecutorAddress() == "down" {
		return errExecutor
	}
	steps := int32(0) // unguarded, so that the race detector sees calls that overlap
	ending, err := player.Play(context.Background(), &agent.Episode{
		Briefing: &vakrav1.Briefing{
			Query: "Who?", Policy: "Be brief.", Table: "{}", History: []*vakrav1.Turn{{Query: "Hello?"}}, Script: &vakrav1.Script{Answer: gold},
			Given: g.given,
		},
		Tools: agent.NewTools("", []*vakrav1.Tool{{Name: "zebra", InputSchema: `{"type": "object"}`}, {Name: "apple"}}),
		Call: func(name, arguments string) (*vakrav1.Observation, error) {
			if name == "crash" {
				return nil, errExecutor
			}
			steps++
			limit := claim.GetAgent().GetMaxSteps()
			return &vakrav1.Observation{Response: fmt.Sprintf("%d %s %s", steps, name, arguments), Ok: name == "zebra", StepLimit: limit > 0 && steps > limit}, nil
		},
	})
	if err == nil {
		err = g.commit()
	}
	g.outcomes <- outcome{ending, err}
	return err
}

func (g *gateway) Shortlist(ctx context.Context, claim *vakrav1.Claim, task *agent.Episode) ([]*vakrav1.Tool, error) {
	return task.Tools.Shortlist(ctx, task.Briefing.GetQuery(), int(claim.GetAgent().GetRemote().GetTopKTools()), nil)
}

func (g *gateway) Model(_ *vakrav1.Claim, name string) agent.Model {
	if g.model != nil {
		return g.model(name)
	}
	return g
}

func (g *gateway) Embed(_ context.Context, _ *vakrav1.Claim, name string, texts []string) (vectors [][]float32, _ *vakrav1.Usage, _ error) {
	if name != "openai/small" {
		return nil, nil, &model.Error{Kind: model.Unavailable, Message: name + ": HTTP 404: no such model"}
	}
	for _, text := range texts {
		vectors = append(vectors, []float32{3, 4, float32(len(text))})
	}
	return vectors, &vakrav1.Usage{CostNanos: 7}, nil
}

func (g *gateway) HasProvider(name string) bool {
	provider, rest, _ := strings.Cut(name, "/")
	return rest != "" && slices.Contains([]string{"openai", "responses", "anthropic", "ollama"}, provider)
}

func (g *gateway) Models() []string { return []string{"openai/small", "openai/large"} }

func (g *gateway) Complete(ctx context.Context, req *model.Request, limit time.Duration) (*model.Reply, time.Duration, error) {
	if g.complete != nil {
		return g.complete(ctx, req, limit)
	}
	return said("Ada"), 0, nil
}

func said(content string) *model.Reply {
	return &model.Reply{
		Message: &vakrav1.Message{Role: vakrav1.Role_ROLE_ASSISTANT, Content: content},
		Usage:   &vakrav1.Usage{ModelCalls: 1, InputTokens: 10, OutputTokens: 2},
	}
}

func (g *gateway) add(changes ...func(*vakrav1.Claim)) {
	claim := &vakrav1.Claim{Id: claimID, Key: &vakrav1.EpisodeKey{Task: "t"}, Agent: &vakrav1.AgentSpec{
		Kind: &vakrav1.AgentSpec_Remote{Remote: &vakrav1.RemoteAgent{Queue: queue.Name, Timeout: durationpb.New(time.Hour)}},
	}}
	for _, change := range changes {
		change(claim)
	}
	g.claims <- claim
}

// claim adds an episode and claims it over gRPC.
func (g *gateway) claim(changes ...func(*vakrav1.Claim)) *client.Episode {
	g.t.Helper()
	g.add(changes...)
	ep, err := g.client.Claim(context.Background(), queue)
	if err != nil {
		g.t.Fatal(err)
	}
	return ep
}

// post sends a body, with headers as pairs.
func (g *gateway) post(url, body string, headers ...string) (int, string) {
	g.t.Helper()
	if strings.HasPrefix(url, "/") {
		url = "http://" + g.address + url
	}
	req, err := http.NewRequestWithContext(g.t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		g.t.Fatal(err)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		g.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		g.t.Fatal(err)
	}
	return response.StatusCode, string(reply)
}

func (g *gateway) want(url, body string, code int, parts ...string) string {
	g.t.Helper()
	got, reply := g.post(url, body)
	if got != code {
		g.t.Fatalf("POST %s = %d %s; want %d", url, got, reply, code)
	}
	for _, part := range parts {
		if !strings.Contains(reply, part) {
			g.t.Errorf("POST %s = %s; want %s in it", url, reply, part)
		}
	}
	return reply
}

// claimURL claims over plain HTTP, and returns the episode's URL.
func (g *gateway) claimURL(body string) string {
	g.t.Helper()
	var reply struct{ Episode struct{ URL string } }
	if err := json.Unmarshal([]byte(g.want("/v1/claim", body, http.StatusOK)), &reply); err != nil {
		g.t.Fatal(err)
	}
	return reply.Episode.URL
}

func (g *gateway) wantEnding(status vakrav1.Status) *vakrav1.Ending {
	g.t.Helper()
	got := <-g.outcomes
	if got.err != nil || got.ending.GetStatus() != status {
		g.t.Fatalf("the episode ended as %v, %v; want %v", got.ending, got.err, status)
	}
	return got.ending
}
