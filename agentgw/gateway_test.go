package agentgw

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/agentgw/broker"
	"github.com/vakra-cluster/vakra/agentgw/endpoints"
	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/cluster/localetcd"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func startEtcd(t *testing.T) []string {
	etcd, err := localetcd.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(etcd.Close)
	return etcd.Endpoints()
}

// start runs a gateway whose openai/ models are on server, which gets key from it.
func start(t *testing.T, etcd []string, server *fakemodel.Server, key string) (g *Gateway, stop func()) {
	env := map[string]string{"OPENAI_BASE_URL": server.URL, "OPENAI_API_KEY": key}
	config := filepath.Join(t.TempDir(), "endpoints.yaml")
	if err := os.WriteFile(config, []byte("endpoints: {openai: {models: {narrow: {limits: {tools: 10}}}}}"), 0o644); err != nil {
		t.Fatal(err)
	}
	g, err := New(Config{
		Config: cluster.Config{Listen: "127.0.0.1:0", Etcd: etcd, Lease: time.Minute}, Dir: t.TempDir(),
		Endpoints: endpoints.Source{Path: config, Getenv: func(name string) string { return env[name] }},
	})
	if err != nil {
		t.Fatal(err)
	}
	g.router.Work = allowAll{}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := g.Run(ctx); err != nil {
			t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-done
	}
	t.Cleanup(stop)
	return g, stop
}

// allowAll is the leader's leave for a model call, since these tests have no run.
type allowAll struct{ vakrav1.WorkServiceClient }

func (allowAll) ChargeRun(context.Context, *vakrav1.ChargeRunRequest, ...grpc.CallOption) (*vakrav1.ChargeRunResponse, error) {
	return &vakrav1.ChargeRunResponse{}, nil
}

func always(response fakemodel.Response) func(*fakemodel.Request) fakemodel.Response {
	return func(*fakemodel.Request) fakemodel.Response { return response }
}

func TestProbe(t *testing.T) {
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		if code := map[string]int{"loading": 503, "locked": 401}[req.Model]; code != 0 {
			return fakemodel.Response{Status: code}
		}
		return fakemodel.Say("OK")
	})
	g, _ := start(t, startEtcd(t), server, "")
	agent := func(name string, needsPrice bool) *vakrav1.ProbeRequest {
		return &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Agent{Agent: &vakrav1.ReactAgent{Model: name}}, NeedsPrice: needsPrice}
	}
	judge := func(name string) *vakrav1.ProbeRequest {
		return &vakrav1.ProbeRequest{Subject: &vakrav1.ProbeRequest_Judge{Judge: &vakrav1.JudgeSpec{Name: name}}}
	}
	for name, tc := range map[string]struct {
		req      *vakrav1.ProbeRequest
		code     codes.Code
		notReady bool
		calls    int
	}{
		"earlier rules stop the run":        {judge("rules"), codes.FailedPrecondition, false, 0},
		"so do later ones":                  {judge("rules (version 900)"), codes.FailedPrecondition, false, 0},
		"a working model is ready":          {agent("openai/m", false), codes.OK, false, 1},
		"a loading model stops no run":      {agent("openai/loading", false), codes.OK, true, 1},
		"a bad key stops the run":           {agent("openai/locked", false), codes.FailedPrecondition, false, 1},
		"an unknown provider stops the run": {agent("nobody/m", false), codes.FailedPrecondition, false, 0},
		"a budget needs a price":            {agent("openai/m", true), codes.FailedPrecondition, false, 0},
		"the rules judge needs no model":    {judge(score.CurrentRules()), codes.OK, false, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := g.service.Probe(t.Context(), tc.req)
			if calls := len(server.Take()); status.Code(err) != tc.code || (got.GetNotReady() != "") != tc.notReady || calls != tc.calls {
				t.Errorf("Probe = %v, %v after %d calls; want %v, not ready %v, after %d", got, err, calls, tc.code, tc.notReady, tc.calls)
			}
		})
	}
}

func claimOf(runID string, epoch int32) *vakrav1.Claim {
	return &vakrav1.Claim{Key: &vakrav1.EpisodeKey{Run: "r", Task: "t", Epoch: epoch}, Account: &vakrav1.Account{Run: "r", RunId: runID}}
}

func hello() *model.Request {
	return &model.Request{Messages: []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: "Hello."}}}
}

func TestAModelHasOneOwnerUntilItLeaves(t *testing.T) {
	etcd := startEtcd(t)
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Model == "small" {
			return fakemodel.Fail(400, "context_length_exceeded", "Too long.")
		}
		return fakemodel.Say(req.Header.Get("Authorization"))
	})
	first, stopFirst := start(t, etcd, server, "one")
	second, _ := start(t, etcd, server, "two")
	epoch := int32(0)
	caller := func(g *Gateway, name string) (string, error) {
		epoch++
		reply, _, err := g.router.Model(claimOf("id", epoch), name).Complete(t.Context(), hello(), time.Hour)
		if err != nil {
			return "", err
		}
		return reply.Message.GetContent(), nil
	}
	for _, g := range []*Gateway{first, second} {
		if got, err := caller(g, "openai/m"); got != "Bearer one" {
			t.Errorf("the call was made with %q, %v; want the first gateway's key", got, err)
		}
		if _, err := caller(g, "openai/small"); err == nil || err.(*model.Error).Kind != model.ContextOverflow { //nolint:errorlint // it is not wrapped
			t.Errorf("the error is %v; want an overflow, forwarded or not", err)
		}
	}
	stopFirst()
	if got, err := caller(second, "openai/m"); got != "Bearer two" {
		t.Errorf("after the owner left, the call was made with %q, %v", got, err)
	}
}

func TestOnlyTheSameCallOfTheSameEpisodeIsReplayed(t *testing.T) {
	server := fakemodel.Start(t, always(fakemodel.Reply(`{"content": "Hi.", "reasoning_content": "signed"}`)))
	g, _ := start(t, startEtcd(t), server, "")
	first := g.router.Model(claimOf("id", 1), "openai/m")
	paid, took, err := first.Complete(t.Context(), hello(), time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	warmer := hello()
	warmer.Sampling = &vakrav1.Sampling{Temperature: proto.Float64(1)}
	for name, tc := range map[string]struct {
		claim    *vakrav1.Claim
		req      *model.Request
		replayed bool
	}{
		"a new attempt":          {claimOf("id", 1), hello(), true},
		"another epoch":          {claimOf("id", 2), hello(), false},
		"a run of the same name": {claimOf("other", 1), hello(), false},
		"another setting":        {claimOf("id", 1), warmer, false},
	} {
		server.Take()
		reply, again, err := g.router.Model(tc.claim, "openai/m").Complete(t.Context(), tc.req, time.Hour)
		if err != nil || reply.Replayed != tc.replayed || (len(server.Take()) == 0) != tc.replayed {
			t.Fatalf("%s: replayed is not %t: %v, %v", name, tc.replayed, reply, err)
		}
		if tc.replayed && (!proto.Equal(reply.Message, paid.Message) || again != took) {
			t.Errorf("%s: got %v in %s; want %v in %s", name, reply.Message, again, paid.Message, took)
		}
	}
	if reply, _, _ := first.Complete(t.Context(), hello(), time.Hour); reply.Replayed {
		t.Error("asking twice in one attempt gave the same sample")
	}
}

func TestAttemptsSideBySidePayOnce(t *testing.T) {
	server := fakemodel.Start(t, always(fakemodel.Say("Hi.")))
	g, _ := start(t, startEtcd(t), server, "")
	var attempts sync.WaitGroup
	for range 16 {
		attempts.Go(func() {
			if _, _, err := g.router.Model(claimOf("id", 1), "openai/m").Complete(t.Context(), hello(), time.Hour); err != nil {
				t.Error(err)
			}
		})
	}
	attempts.Wait()
	if calls := len(server.Take()); calls != 1 {
		t.Errorf("the same call was paid for %d times", calls)
	}
}

func TestOnlyReadableVerdictsAreKept(t *testing.T) {
	replies, asked := []string{"Hmm.", "yes", "no", "yes"}, atomic.Int32{}
	server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response {
		if n := int(asked.Add(1)); n <= len(replies) {
			return fakemodel.Say(replies[n-1])
		}
		return fakemodel.Say(`{"score": 1}`)
	})
	g, _ := start(t, startEtcd(t), server, "")
	req := &vakrav1.JudgeRequest{
		Judge: &vakrav1.JudgeSpec{Name: "three", Model: "openai/judge", Votes: 3}, Account: &vakrav1.Account{RunId: "id"},
		Result: &vakrav1.Result{
			Ending:   &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: "7"},
			Evidence: &vakrav1.Evidence{GoldAnswer: "7", ExactMatch: true},
		},
	}
	if _, err := g.service.Judge(t.Context(), req); status.Code(err) != codes.Aborted {
		t.Fatalf("one yes, one no and one unreadable vote gave %v; want no verdict", err)
	}
	// The unreadable vote is asked again. Two more calls then agree that the answer is complete.
	for _, calls := range []int64{3, 0} {
		got, err := g.service.Judge(t.Context(), req)
		v := got.GetVerdict()
		if err != nil || !v.GetStrict() || len(v.GetGrounded().GetVotes()) != 2 || v.GetUsage().GetModelCalls() != calls {
			t.Fatalf("Judge = %v, %v; want a pass on two votes, for %d calls", v, err, calls)
		}
	}
}

func TestNoVerdictIsGivenForAnotherVersionOfTheRules(t *testing.T) {
	g, _ := start(t, startEtcd(t), fakemodel.Start(t, nil), "")
	for name, want := range map[string]codes.Code{"rules": codes.FailedPrecondition, "rules (version 900)": codes.FailedPrecondition, score.CurrentRules(): codes.OK} {
		req := &vakrav1.JudgeRequest{Judge: &vakrav1.JudgeSpec{Name: name}, Result: &vakrav1.Result{Evidence: &vakrav1.Evidence{GoldAnswer: "7"}}}
		if _, err := g.service.Judge(t.Context(), req); status.Code(err) != want {
			t.Errorf("%s gives %v; want %v", name, err, want)
		}
	}
}

func TestAnAgentsSettings(t *testing.T) {
	g, _ := start(t, startEtcd(t), fakemodel.Start(t, nil), "")
	spec := &vakrav1.ReactAgent{Model: "openai/narrow", TopKTools: 128, Sampling: &vakrav1.Sampling{Seed: proto.Int64(7)}}
	for epoch, want := range map[int32]int64{1: 7, 3: 9} {
		if got := g.react(claimOf("id", epoch), spec); got.Sampling.GetSeed() != want || got.TopK != 10 {
			t.Errorf("epoch %d has seed %d and %d tools; want %d, and the model's limit of 10", epoch, got.Sampling.GetSeed(), got.TopK, want)
		}
	}
	if _, err := g.agent(&vakrav1.Claim{}).Play(t.Context(), nil); !broker.Halts(err) {
		t.Errorf("an unknown kind of agent gave %v; want a halt", err)
	}
}
