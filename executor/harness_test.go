package executor

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"go.uber.org/goleak"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/bundle"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

// TestMain fixes the seed. -rapid.seed on the command line still overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	goleak.VerifyTestMain(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The domain's gold is one call, whose argument and answer are in no briefing.
const goldArguments, goldAnswer = `{"country": "Burkina"}`, "Ouagadougou"

var (
	toolset = &suite.Toolset{SQL: []suite.SQLTool{
		{
			Name: "capital", Database: "db", Parameters: []suite.Parameter{{Name: "country", Type: suite.String}},
			SQL: "SELECT city FROM capitals WHERE country = :country", Result: `"$0"`, Empty: "null",
		},
		{Name: "today", Database: "db", SQL: "SELECT date('now')", Result: `"$0"`, Empty: "null"},
	}}
	tasks = []suite.Task{
		{
			ID: "public", Capability: 2, Query: "And its capital?", History: []suite.Turn{{Query: "Which country?", Answer: "That one."}},
			Gold: &suite.Gold{Answer: `"` + goldAnswer + `"`, Calls: []suite.GoldCall{{Name: "capital", Arguments: goldArguments}}},
		},
		{ID: "private", Capability: 2, Query: "What else?"},
	}
)

// database is longer than one chunk.
func database(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "db")
	conn, err := sqlite3.Open(path)
	check(t, err)
	check(t, errors.Join(conn.Exec(`
		CREATE TABLE filler AS SELECT randomblob(600000);
		CREATE TABLE capitals AS SELECT 'Burkina' AS country, 'Ouagadougou' AS city`), conn.Close()))
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

// site is etcd, and a leader that stands in for the coordinator.
type site struct {
	vakrav1.UnimplementedWorkServiceServer
	vakrav1.UnimplementedChunkServiceServer

	t        *testing.T
	etcd     []string
	process  *cluster.Process
	database *vakrav1.File
	domain   string // a digest
	// commits has each try to commit a result. The test must answer it.
	commits chan commit

	mu      sync.Mutex
	sources chunk.Sources
	claims  map[string]*vakrav1.BeginEpisodeResponse
	granted int
	sent    []string      // digests
	breaks  map[int]error // a fetch breaks, once, when this many chunks were sent
}

type commit struct {
	result *vakrav1.Result
	tools  *vakrav1.Chunk
	answer chan error
}

func newSite(t *testing.T) *site {
	t.Parallel()
	etcd, err := localetcd.Start(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(etcd.Close)
	s := &site{
		t: t, etcd: etcd.Endpoints(), commits: make(chan commit),
		claims: map[string]*vakrav1.BeginEpisodeResponse{}, breaks: map[int]error{},
	}
	s.database = s.sources.AddBytes("the database", database(t))
	s.domain = s.pack("x")
	s.process, err = cluster.NewProcess(s.config())
	check(t, err)
	t.Cleanup(s.process.Close)
	vakrav1.RegisterWorkServiceServer(s.process.Server, s)
	vakrav1.RegisterChunkServiceServer(s.process.Server, s)
	roletest.Background(t, func(ctx context.Context) error {
		return s.process.Run(ctx, func(ctx context.Context) error {
			return s.process.Join(ctx, cluster.Coordinator, func(ctx context.Context, m *cluster.Member) error {
				if _, err := m.Campaign(ctx); err != nil {
					return err
				}
				<-ctx.Done()
				return nil
			})
		})
	})
	return s
}

func (s *site) config() cluster.Config {
	return cluster.Config{Listen: "127.0.0.1:0", Etcd: s.etcd, Lease: time.Hour}
}

func (s *site) pack(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	digest, err := bundle.Pack(&s.sources, name, toolset, tasks, bundle.Files{Databases: map[string]*vakrav1.File{"db": s.database}})
	check(s.t, err)
	return digest
}

// grant returns a claim on the task "public" on 1 January 2001, after changes.
func (s *site) grant(changes ...func(*vakrav1.BeginEpisodeResponse)) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	assignment := &vakrav1.BeginEpisodeResponse{
		Key:          &vakrav1.EpisodeKey{Run: "run", Agent: "a", Capability: 2, Domain: "x", Task: "public", Epoch: 1},
		DomainDigest: s.domain, Now: timestamppb.New(time.Date(2001, 1, 1, 12, 0, 0, 0, time.UTC)),
	}
	for _, change := range changes {
		change(assignment)
	}
	s.granted++
	s.claims[fmt.Sprint(s.granted)] = assignment
	return fmt.Sprint(s.granted)
}

func (s *site) BeginEpisode(_ context.Context, req *vakrav1.BeginEpisodeRequest) (*vakrav1.BeginEpisodeResponse, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.claims, req.GetClaim())
	if assignment := s.claims[req.GetClaim()]; assignment != nil {
		return assignment, nil
	}
	return nil, status.Error(codes.NotFound, "the claim is void")
}

func (s *site) CommitResult(ctx context.Context, req *vakrav1.CommitResultRequest) (*vakrav1.CommitResultResponse, error) {
	c := commit{req.GetResult(), req.GetToolList(), make(chan error, 1)}
	select {
	case s.commits <- c:
	case <-ctx.Done():
	}
	select {
	case err := <-c.answer:
		return &vakrav1.CommitResultResponse{ToolListKept: c.tools != nil}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *site) FetchChunks(req *vakrav1.FetchChunksRequest, stream vakrav1.ChunkService_FetchChunksServer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, digest := range req.GetDigests() {
		if err := s.breaks[len(s.sent)]; err != nil {
			delete(s.breaks, len(s.sent))
			return err
		}
		c, err := s.sources.Read(digest)
		if err == nil {
			err = stream.Send(&vakrav1.FetchChunksResponse{Chunk: c})
		}
		if err != nil {
			return err
		}
		s.sent = append(s.sent, digest)
	}
	return nil
}

func (s *site) breakFetch(after int, code codes.Code) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.breaks[after] = status.Error(code, "the transfer broke")
}

func (s *site) wantEachChunkSentOnce() {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if sent, all := slices.Sorted(slices.Values(s.sent)), s.sources.Digests(); !slices.Equal(sent, all) {
		s.t.Fatalf("sent the chunks %.6q, want %.6q", sent, all)
	}
}

// node is a running executor.
type node struct {
	*site
	role   *Executor
	client vakrav1.ExecutorServiceClient
	stop   func()
}

func (s *site) start(dir string, changes ...func(*Config)) *node {
	cfg := Config{Config: s.config(), Dir: dir, CacheBytes: 1 << 20}
	for _, change := range changes {
		change(&cfg)
	}
	e, err := New(cfg)
	check(s.t, err)
	conn, err := rpc.Dial(e.process.Address())
	check(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return &node{s, e, vakrav1.NewExecutorServiceClient(conn), roletest.Background(s.t, e.Run)}
}

func newNode(t *testing.T) *node { return newSite(t).start(t.TempDir()) }

// agent is the gateway's end of one episode.
type agent struct {
	*node
	vakrav1.ExecutorService_PlayClient
	briefing *vakrav1.Briefing
	leave    func()
}

func (n *node) dial() *agent {
	ctx, leave := context.WithCancel(n.t.Context())
	stream, err := n.client.Play(ctx)
	check(n.t, err)
	return &agent{node: n, ExecutorService_PlayClient: stream, leave: leave}
}

func opening(claim string) *vakrav1.PlayRequest {
	return &vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Opening{Opening: &vakrav1.Opening{Claim: claim}}}
}

func ending(status vakrav1.Status) *vakrav1.PlayRequest {
	return &vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Ending{Ending: &vakrav1.Ending{Status: status, Answer: goldAnswer}}}
}

func (a *agent) exchange(req *vakrav1.PlayRequest) (*vakrav1.PlayResponse, error) {
	_ = a.Send(req) // if it fails, Recv says why
	return a.Recv()
}

func (n *node) open(claim string) *agent {
	n.t.Helper()
	a := n.dial()
	reply, err := a.exchange(opening(claim))
	check(n.t, err)
	a.briefing = reply.GetBriefing()
	return a
}

func (a *agent) call(name, arguments string) *vakrav1.Observation {
	a.t.Helper()
	reply, err := a.exchange(&vakrav1.PlayRequest{Step: &vakrav1.PlayRequest_Call{Call: &vakrav1.ToolCall{Name: name, Arguments: arguments}}})
	check(a.t, err)
	return reply.GetObservation()
}

// wantGoldToWork reads the database through the episode's tools.
func (a *agent) wantGoldToWork() {
	a.t.Helper()
	if got := a.call("capital", goldArguments); !got.GetOk() || !strings.Contains(got.GetResponse(), goldAnswer) {
		a.t.Fatalf("gold's call gives %v", got)
	}
}

// end gives gold's answer with a status, and returns what was committed.
func (a *agent) end(status vakrav1.Status) *vakrav1.Result {
	a.t.Helper()
	check(a.t, a.Send(ending(status)))
	c := <-a.commits
	c.answer <- nil
	if reply, err := a.Recv(); reply.GetCommitted() == nil {
		a.t.Fatalf("the episode ends with %v, %v", reply, err)
	}
	return c.result
}
