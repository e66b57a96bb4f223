package coordinator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/rpc"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
	"github.com/vakra-cluster/vakra/storage/archive"
	"github.com/vakra-cluster/vakra/storage/chunk"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	running   = vakrav1.RunState_RUN_STATE_RUNNING
	paused    = vakrav1.RunState_RUN_STATE_PAUSED
	finished  = vakrav1.RunState_RUN_STATE_FINISHED
	cancelled = vakrav1.RunState_RUN_STATE_CANCELLED
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// gateway passes the answer "right", unless a test has set its methods.
type gateway struct {
	vakrav1.UnimplementedGatewayServiceServer
	mu    sync.Mutex
	probe func(context.Context, *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error)
	judge func() error
}

func (g *gateway) onProbe(probe func(context.Context, *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.probe = probe
}

// failJudging makes the next calls of Judge fail with these codes.
func (g *gateway) failJudging(failures ...codes.Code) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.judge = func() (err error) {
		if len(failures) > 0 {
			err, failures = status.Error(failures[0], "no verdict"), failures[1:]
		}
		return err
	}
}

func (g *gateway) Probe(ctx context.Context, req *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error) {
	g.mu.Lock()
	probe := g.probe
	g.mu.Unlock()
	if probe == nil {
		return &vakrav1.ProbeResponse{}, nil
	}
	return probe(ctx, req)
}

func (g *gateway) Judge(_ context.Context, req *vakrav1.JudgeRequest) (*vakrav1.JudgeResponse, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.judge != nil {
		if err := g.judge(); err != nil {
			return nil, err
		}
	}
	return &vakrav1.JudgeResponse{Verdict: &vakrav1.Verdict{Score: req.GetResult().GetEnding().GetAnswer() == "right"}}, nil
}

// site is etcd, an archive, and a process in which the test plays gateway and executor.
type site struct {
	t         *testing.T
	etcd      []string
	archive   string
	process   *cluster.Process
	gateway   *gateway
	gatewayID string
}

func newSite(t *testing.T) *site {
	t.Parallel()
	return newLoneSite(t)
}

// newLoneSite is for a test beside which no other may run.
func newLoneSite(t *testing.T) *site {
	etcd, err := localetcd.Start(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(etcd.Close)
	s := &site{t: t, etcd: etcd.Endpoints(), archive: filepath.Join(t.TempDir(), "archive"), gateway: &gateway{}}
	stored, err := archive.Open(t.Context(), archive.Folder(s.archive))
	check(t, err)
	check(t, stored.PutChunk(t.Context(), &vakrav1.Chunk{Digest: chunk.Digest(emptyDomain), Data: emptyDomain}))
	s.process, err = cluster.NewProcess(s.config().Config)
	check(t, err)
	t.Cleanup(s.process.Close)
	vakrav1.RegisterGatewayServiceServer(s.process.Server, s.gateway)
	roletest.Background(t, func(ctx context.Context) error { return s.process.Run(ctx) })
	s.gatewayID, _ = s.join(cluster.Gateway)
	s.join(cluster.Executor)
	return s
}

func (s *site) join(role cluster.Role) (id string, leave func()) {
	ids := make(chan string, 1)
	leave = roletest.Background(s.t, func(ctx context.Context) error {
		return s.process.Join(ctx, role, func(ctx context.Context, m *cluster.Member) error {
			ids <- m.ID
			<-ctx.Done()
			return nil
		})
	})
	return <-ids, leave
}

// config has an empty index, and a lease that no stall of the machine outlasts.
func (s *site) config() Config {
	return Config{Config: cluster.Config{Listen: "127.0.0.1:0", Etcd: s.etcd, Lease: time.Hour}, Dir: s.t.TempDir(), Archive: s.archive}
}

// node is a running coordinator, seen through its clients.
type node struct {
	*site
	vakrav1.RunServiceClient
	vakrav1.WorkServiceClient
	vakrav1.ChunkServiceClient
	role *Coordinator
	stop func()
}

func (s *site) start(cfg Config) *node {
	c, err := New(cfg)
	check(s.t, err)
	conn, err := rpc.Dial(c.process.Address())
	check(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	return &node{
		s, vakrav1.NewRunServiceClient(conn), vakrav1.NewWorkServiceClient(conn), vakrav1.NewChunkServiceClient(conn),
		c, roletest.Background(s.t, c.Run),
	}
}

// lead starts a coordinator and waits until it leads.
func (s *site) lead() *node { return s.start(s.config()).elected() }

func (n *node) elected() *node {
	n.t.Helper()
	roletest.WantCode(n.t, rpc.Retry(n.t.Context(), func() error { return n.begin(&vakrav1.Claim{}) }), codes.NotFound, "void")
	return n
}

var emptyDomain, _ = proto.Marshal(&vakrav1.DomainManifest{Format: 1})

// newSpec is the run "run": the agent "model" on the tasks 1 to n.
func newSpec(n int) *vakrav1.RunSpec {
	shard := &vakrav1.Shard{Domain: "x", Digest: chunk.Digest(emptyDomain)}
	for i := range n {
		shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{Capability: 2, Id: fmt.Sprint(i + 1), HasGold: true})
	}
	return &vakrav1.RunSpec{
		Name: "run", Shards: []*vakrav1.Shard{shard}, Epochs: 1, Concurrency: 8, Judge: &vakrav1.JudgeSpec{Name: score.CurrentRules()},
		Agents: []*vakrav1.AgentSpec{{Name: "model", MaxSteps: 7, Kind: &vakrav1.AgentSpec_React{React: &vakrav1.ReactAgent{Model: "openai/m"}}}},
	}
}

func keyOf(task string) *vakrav1.EpisodeKey {
	return &vakrav1.EpisodeKey{Run: "run", Agent: "model", Capability: 2, Domain: "x", Task: task, Epoch: 1}
}

func (n *node) submit(spec *vakrav1.RunSpec) error {
	_, err := n.SubmitRun(n.t.Context(), &vakrav1.SubmitRunRequest{Spec: spec})
	return err
}

func (n *node) pause() error {
	_, err := n.PauseRun(n.t.Context(), &vakrav1.PauseRunRequest{Run: "run"})
	return err
}

// claim takes all that is on offer, and wants it to be these tasks.
func (n *node) claim(tasks ...string) []*vakrav1.Claim {
	n.t.Helper()
	reply, err := n.ClaimEpisodes(n.t.Context(), &vakrav1.ClaimEpisodesRequest{Gateway: n.gatewayID, Room: 99})
	check(n.t, err)
	var got []string
	for _, c := range reply.GetClaims() {
		got = append(got, c.GetKey().GetTask())
	}
	if fmt.Sprint(got) != fmt.Sprint(tasks) {
		n.t.Fatalf("claimed the tasks %v, want %v", got, tasks)
	}
	return reply.GetClaims()
}

func (n *node) begin(c *vakrav1.Claim) error {
	_, err := n.BeginEpisode(n.t.Context(), &vakrav1.BeginEpisodeRequest{Claim: c.GetId()})
	return err
}

// fail begins a claim, and gives it back after one model call.
func (n *node) fail(c *vakrav1.Claim, reason string, halt bool) {
	n.t.Helper()
	check(n.t, n.begin(c))
	fault := &vakrav1.Fault{Key: c.GetKey(), Reason: reason, Usage: &vakrav1.Usage{ModelCalls: 1}}
	_, err := n.ReleaseClaim(n.t.Context(), &vakrav1.ReleaseClaimRequest{Claim: c.GetId(), Fault: fault, HaltAgent: halt})
	check(n.t, err)
}

func (n *node) commit(task, answer string) error {
	result := &vakrav1.Result{Key: keyOf(task), Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: answer}}
	_, err := n.CommitResult(n.t.Context(), &vakrav1.CommitResultRequest{Result: result})
	return err
}

// status watches the run until a status is wanted.
func (n *node) status(wanted func(*vakrav1.RunStatus) bool) *vakrav1.RunStatus {
	n.t.Helper()
	ctx, cancel := context.WithCancel(n.t.Context())
	defer cancel()
	stream, err := n.WatchRun(ctx, &vakrav1.WatchRunRequest{Run: "run"})
	check(n.t, err)
	var last *vakrav1.RunStatus
	for {
		reply, err := stream.Recv()
		if err != nil {
			n.t.Fatalf("the watch ended with %v, after %v", err, last)
		}
		if last = reply.GetStatus(); wanted(last) {
			return last
		}
	}
}

// wantState looks at the state now, without waiting.
func (n *node) wantState(want vakrav1.RunState) {
	n.t.Helper()
	if got := n.status(func(*vakrav1.RunStatus) bool { return true }); got.GetState() != want {
		n.t.Fatalf("the status is %v, want %v", got, want)
	}
}

func receiveAll[T any](stream grpc.ServerStreamingClient[T], err error) (all []*T, _ error) {
	for err == nil {
		var message *T
		if message, err = stream.Recv(); err == nil {
			all = append(all, message)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return all, err
}

// wantEnd waits for the run to finish, and compares its export: a line per episode.
func (n *node) wantEnd(want ...string) {
	n.t.Helper()
	n.status(func(s *vakrav1.RunStatus) bool { return s.GetState() == finished })
	n.wantExport(want...)
}

func (n *node) wantExport(want ...string) {
	n.t.Helper()
	items, err := receiveAll(n.ExportRun(n.t.Context(), &vakrav1.ExportRunRequest{Run: "run"}))
	check(n.t, err)
	var got []string
	for _, item := range items[1:] {
		e := item.GetEpisode()
		line := e.GetKey().GetTask()
		if e.GetResult() != nil {
			line += " answer=" + e.GetResult().GetEnding().GetAnswer()
		}
		if v := e.GetVerdict(); v != nil {
			short := strings.NewReplacer(score.CurrentRules(), "rules", "rules", "earlier-rules")
			line += fmt.Sprintf(" %s=%v", short.Replace(v.GetJudge()), v.GetScore())
		}
		for _, fault := range e.GetFaults() {
			line += " fault=" + fault.GetReason()
		}
		got = append(got, strings.TrimSuffix(line+" hole="+e.GetHole(), " hole="))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		n.t.Fatalf("the export is %q, want %q", got, want)
	}
}
