package env

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite/sqlitetest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	berths     = `{"task": "ferry-002", "capability": 2}`
	berthsCall = `{"name": "get_port_berths", "arguments": {"port": "South Skerra"}}`
)

type fields = map[string]any

// site is a running environment.
type site struct {
	*Server
	t *testing.T
}

func start(t *testing.T, at source.Location, change func(*Config)) site {
	cfg := defaults(at)
	if cfg.Listen = "127.0.0.1:0"; at.Suite == "" {
		cfg.Request.Domains = []string{"ferry_line"}
	}
	if change != nil {
		change(&cfg)
	}
	server, err := New(t.Context(), cfg)
	must(t, err)
	stopped := make(chan error)
	go func() { stopped <- server.Run(t.Context()) }()
	t.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		must(t, <-stopped)
	})
	return site{server, t}
}

// post returns a reply, or the code of an error as the field "code".
func (s site) post(url, body string) (reply fields) {
	s.t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	must(s.t, err)
	defer response.Body.Close()
	must(s.t, json.NewDecoder(response.Body).Decode(&reply))
	if refusal, ok := reply["error"].(fields); ok {
		return refusal
	}
	return reply
}

func (s site) open(claim string) (url string) {
	s.t.Helper()
	reply := s.post(s.URL()+"/v1/claim", claim)
	episode, ok := reply["episode"].(fields)
	if !ok {
		s.t.Fatalf("the claim got %v", reply)
	}
	return episode["url"].(string)
}

func (s site) want(reply fields, name string, value any) {
	s.t.Helper()
	if reply[name] != value {
		s.t.Errorf("got %v; want %s to be %v", reply, name, value)
	}
}

func (s site) wantNoReward(reply fields) {
	s.t.Helper()
	if _, has := reply["reward"]; has {
		s.t.Errorf("got %v; want no reward", reply)
	}
}

// awaitIdle returns once no episode is open. The server takes no claim after it.
func (s site) awaitIdle() { s.port.Drain()(s.t.Context()) }

func TestEpisodesOfOneTaskShareNoState(t *testing.T) {
	s := start(t, source.Location{}, nil)
	const claim = `{"task": "1/ferry_line/ferry-061"}`
	const filter = `{"name": "select_data_equal_to", "arguments": {"data_label": "retrieved_vessel_1", "key_name": "port_island", "value": "Mainland"}}`
	const read = `{"name": "get_vessel_names", "arguments": {"data_label": "filtered_vessel_1"}}`
	var players sync.WaitGroup
	for i := range 40 {
		url := s.open(claim)
		players.Go(func() {
			reached := 0.0
			if i%2 == 0 {
				s.want(s.post(url+"/call", filter), "ok", true)
				reached = 1.0 / 3
			}
			s.want(s.post(url+"/call", read), "ok", i%2 == 0)
			s.want(s.post(url+"/answer", `{"answer": "Northern Fern"}`), "steps_reached", reached)
		})
	}
	players.Wait()
}

func TestAClaimThatCannotBeMetSaysWhy(t *testing.T) {
	s := start(t, source.Location{}, func(c *Config) { c.MaxEpisodes = 1 })
	for claim, want := range map[string][2]string{
		`{}`:                                            {"invalid_request", `names a "task"`},
		`{"queue": "mine"}`:                             {"invalid_request", "there is no run here"},
		`{"task": "library-001"}`:                       {"unknown_task", "GET /v1/tasks"},
		`{"task": "ferry-002", "capability": 3}`:        {"unknown_task", "there is 2/ferry_line/ferry-002"},
		`{"task": "ferry-002", "epoch": 3}`:             {"invalid_request", "epoch"},
		`{"task": "` + strings.Repeat("x", 5000) + `"}`: {"request_too_large", "4 KiB"},
	} {
		if got := s.post(s.URL()+"/v1/claim", claim); got["code"] != want[0] || !strings.Contains(fmt.Sprint(got["message"]), want[1]) {
			t.Errorf("%.50s got %v; want %q", claim, got, want)
		}
	}
	url := s.open(berths)
	s.want(s.post(s.URL()+"/v1/claim", berths), "code", "too_many_requests")
	s.want(s.post(url+"/openai/v1/chat/completions", `{}`), "code", "unknown_path")
	dropped := s.post(url+"/answer", `{"hole": "the trainer's own fault"}`)
	s.want(dropped, "hole", true)
	s.wantNoReward(dropped)
	s.open(berths)
}

func TestTheFirstAnswerStands(t *testing.T) {
	s := start(t, source.Location{}, nil)
	url := s.open(berths)
	s.post(url+"/call", berthsCall)
	for _, answer := range []string{"3", "2"} {
		s.want(s.post(url+"/answer", `{"answer": "`+answer+`"}`), "reward", 0.0)
	}
	s.want(s.post(url+"/call", berthsCall), "code", "episode_ended")
}

func TestAnAbandonedEpisodeExpiresAndALateOneGetsNoReward(t *testing.T) {
	s := start(t, source.Location{}, nil)
	url := s.open(`{"task": "ferry-002", "lease_seconds": 0.01}`)
	s.awaitIdle()
	s.want(s.post(url+"/answer", `{"answer": "2"}`), "code", "episode_given_back")

	s = start(t, source.Location{}, func(c *Config) { c.Request.Spec.Agents[0].GetRemote().Timeout = durationpb.New(time.Millisecond) })
	url = s.open(berths)
	s.awaitIdle()
	late := s.post(url+"/answer", `{"answer": "2"}`)
	s.want(late, "failure", "timeout")
	s.wantNoReward(late)
}

// secretSuite has gold that nothing else in it repeats, and a task without gold.
func secretSuite(t *testing.T) (at source.Location, database string) {
	dir := t.TempDir()
	database = filepath.Join(dir, "vault", "database.sqlite")
	must(t, os.MkdirAll(filepath.Dir(database), 0o755))
	for name, content := range map[string][]byte{
		"suite.yaml":            []byte("format: 1\nname: vault\n"),
		"vault/database.sqlite": sqlitetest.Bytes(t, `create table box(label text, word text); insert into box values ('XYZZYARG', 'XYZZYGOLD')`),
		"vault/tools.yaml":      []byte(`[{name: get_word, description: A box's word, parameters: [{name: label}], sql: "select word from box where label = :label"}]`),
		"vault/tasks.yaml": []byte(`
- {id: a, capability: 2, query: "What is the word?", calls: [{name: get_word, arguments: {label: XYZZYARG}}], answer: XYZZYGOLD}
- {id: b, capability: 2, query: "And the other?", calls: [{name: get_word, arguments: {label: XYZZYOTHER}}], answer: []}
- {id: c, capability: 2, query: "And with no gold?"}`),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	return source.Location{Suite: dir}, database
}

func TestAFaultGivesNoRewardAndNoReplyHoldsGold(t *testing.T) {
	at, database := secretSuite(t)
	s := start(t, at, nil)
	response, err := http.Get(s.URL() + "/v1/tasks")
	must(t, err)
	defer response.Body.Close()
	list, err := io.ReadAll(response.Body)
	if want := `{"tasks":[{"task":"a","capability":2,"domain":"vault","query":"What is the word?"},{"task":"b","capability":2,"domain":"vault","query":"And the other?"}]}`; err != nil || string(list) != want {
		t.Errorf("the list is %s; want %s", list, want)
	}
	told := []fields{s.post(s.URL()+"/v1/claim", `{"task": "a"}`), s.post(s.open(`{"task": "a"}`)+"/answer", `{"answer": "Sesame"}`)}
	s.want(told[1], "failure", "no_tool_call")

	s = start(t, at, nil) // one that has not read the database yet
	calling, answering := s.open(`{"task": "b"}`), s.open(`{"task": "b"}`)
	must(t, os.Truncate(database, 0))
	for _, reply := range []fields{
		s.post(calling+"/call", `{"name": "get_word", "arguments": {"label": "any"}}`),
		s.post(calling+"/answer", `{"answer": "Sesame"}`),
		s.post(answering+"/answer", `{"answer": "Sesame"}`), // gold cannot be replayed
	} {
		s.want(reply, "code", "episode_given_back")
		told = append(told, reply)
	}
	if all := fmt.Sprint(told); strings.Contains(all, "XYZZY") || strings.Contains(fmt.Sprint(told[4]), "get_word") {
		t.Errorf("gold is in %s", all)
	}
}

func TestGRPCGivesTheSameReward(t *testing.T) {
	s := start(t, source.Location{}, nil)
	conn, err := grpc.NewClient(s.listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(t, err)
	defer conn.Close()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	service := vakrav1.NewAgentServiceClient(conn)
	stream, err := service.Claim(ctx, &vakrav1.ClaimRequest{Task: "ferry-002"})
	must(t, err)
	claim, err := stream.Recv()
	must(t, err)
	token := claim.GetEpisode().GetToken()
	if _, err := service.CallModel(ctx, &vakrav1.CallModelRequest{Token: token, Model: "openai/any"}); status.Code(err) != codes.Unimplemented {
		t.Errorf("a model call gave %v", err)
	}
	_, err = service.CallTool(ctx, &vakrav1.CallToolRequest{Token: token, Name: "get_port_berths", Arguments: `{"port": "South Skerra"}`})
	must(t, err)
	if reply, err := service.Answer(ctx, &vakrav1.AnswerRequest{Token: token, Answer: "2"}); err != nil || reply.GetReward() != 1 || reply.Failure != nil {
		t.Errorf("got %v, %v", reply, err)
	}
}
