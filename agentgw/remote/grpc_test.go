package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/vakra-cluster/vakra/agentgw/agent"
	"github.com/vakra-cluster/vakra/client"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAClaimTellsTheTaskAndNoSecret(t *testing.T) {
	g := start(t)
	ep := g.claim(func(c *vakrav1.Claim) { c.Agent.MaxSteps = 7 })
	if ep.Query != "Who?" || ep.Policy != "Be brief." || ep.Table != "{}" || len(ep.History) != 1 || len(ep.Tools) != 2 ||
		ep.MaxSteps != 7 || ep.TimeoutSeconds != 3600 || ep.McpUrl != "http://"+g.address+"/v1/episodes/"+ep.Token+"/mcp" {
		t.Errorf("episode = %v", ep)
	}
	if text := ep.String(); strings.Contains(text, gold) || strings.Contains(text, claimID) {
		t.Errorf("the episode holds a secret: %s", text)
	}
}

func TestTheFirstAnswerStandsAndATokenOpensOneEpisode(t *testing.T) {
	g := start(t)
	ep, other := g.claim(), g.claim()
	for _, answer := range []string{"Ada", "Bob"} {
		if got, err := ep.Answer(t.Context(), answer); got != vakrav1.Status_STATUS_ANSWERED || err != nil {
			t.Fatalf("Answer = %v, %v", got, err)
		}
	}
	if got := g.wantEnding(vakrav1.Status_STATUS_ANSWERED).GetAnswer(); got != "Ada" {
		t.Errorf("answer = %q", got)
	}
	<-ep.Done()
	if _, err := ep.Call(t.Context(), "zebra", "{}"); status.Code(err) != codes.FailedPrecondition {
		t.Errorf("a call after the end: %v", err)
	}
	if seen, err := other.Call(t.Context(), "zebra", "{}"); seen.GetResponse() != "1 zebra {}" {
		t.Errorf("the other episode's call = %v, %v", seen, err)
	}
	other.Token = claimID
	if _, err := other.Call(t.Context(), "zebra", "{}"); status.Code(err) != codes.NotFound {
		t.Errorf("a call with a wrong token: %v", err)
	}
}

func TestAnAnswerThatIsNotDurableFails(t *testing.T) {
	g := start(t)
	g.commit = func() error { return errExecutor }
	if _, err := g.claim().Answer(t.Context(), "Ada"); status.Code(err) != codes.Aborted || strings.Contains(err.Error(), claimID) {
		t.Errorf("Answer: %v; want it aborted, without the claim's id", err)
	}
}

func TestALimitDecidesTheEnding(t *testing.T) {
	for want, limit := range map[vakrav1.Status]func(*vakrav1.Claim){
		vakrav1.Status_STATUS_STEP_LIMIT: func(c *vakrav1.Claim) { c.Agent.MaxSteps = 1 },
		vakrav1.Status_STATUS_TIMEOUT:    func(c *vakrav1.Claim) { c.Agent.GetRemote().Timeout = durationpb.New(time.Millisecond) },
	} {
		t.Run(want.String(), func(t *testing.T) {
			g := start(t)
			ep := g.claim(limit)
			for range 2 {
				_, _ = ep.Call(t.Context(), "zebra", "{}") // time may be up already
			}
			g.wantEnding(want)
			if got, err := ep.Answer(t.Context(), "late"); got != want || err != nil {
				t.Errorf("Answer = %v, %v", got, err)
			}
		})
	}
}

func TestAVanishedAgentGivesItsEpisodeBack(t *testing.T) {
	g := start(t)
	ep := g.claim()
	if _, err := ep.Complete(t.Context(), "openai/m", question, nil, nil); err != nil {
		t.Fatal(err)
	}
	ep.Close()
	if got := <-g.outcomes; !errors.Is(got.err, agent.ErrLeft) || got.ending.GetUsage().GetInputTokens() != 10 {
		t.Errorf("outcome = %v; want an error, and what was spent", got)
	}
}

func TestAnEpisodeGoesBackAtOnceIfItsClaimerHasLeft(t *testing.T) {
	left, leave := context.WithCancel(t.Context())
	leave()
	for name, opensFirst := range map[string]bool{"while it opens": false, "as it is offered": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := &gateway{outcomes: make(chan outcome, 1)}
				e, start := newEpisode(g, g, &vakrav1.Claim{}, 0, &vakrav1.ClaimRequest{SendsLog: true}), time.Now()
				go func() { _ = g.Play(e.claim, e) }()
				if opensFirst {
					synctest.Wait()
				}
				if reply, _, err := NewServer(g, nil).deliver(left, e); err == nil {
					t.Errorf("deliver = %v; want an error", reply)
					e.abort(errStopping)
				}
				if got := <-g.outcomes; !errors.Is(got.err, agent.ErrUndelivered) || time.Since(start) > 0 {
					t.Errorf("outcome = %v after %s; want it undelivered, with no wait for a log", got, time.Since(start))
				}
			})
		})
	}
}

func TestAClientThatStopsWithdrawsItsIdleClaimsFirst(t *testing.T) {
	g := start(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	g.add()
	if _, err := g.client.Claim(ctx, queue); err != nil {
		t.Fatal(err)
	}
	<-g.asked
	var claimers sync.WaitGroup
	defer claimers.Wait()
	var idle []context.Context
	for range 60 {
		claimers.Go(func() {
			if _, err := g.client.Claim(ctx, queue); status.Code(err) != codes.Canceled {
				t.Errorf("Claim: %v; want it cancelled", err)
			}
		})
		idle = append(idle, <-g.asked)
	}
	stop()
	<-g.outcomes
	if slices.ContainsFunc(idle, func(claim context.Context) bool { return claim.Err() == nil }) {
		t.Error("the episode came back while a claim could still take it")
	}
}

// brokenAfterOne is a stream whose connection is lost after its first message.
type brokenAfterOne struct {
	grpc.ClientStream
	read bool
}

func (s *brokenAfterOne) RecvMsg(m any) error {
	if s.read {
		return status.Error(codes.Unavailable, "connection reset")
	}
	s.read = true
	return s.ClientStream.RecvMsg(m)
}

func TestPlayScoresNoErrorThatALostConnectionCaused(t *testing.T) {
	g := start(t)
	g.add()
	close(g.claims)
	// The gateway's end of the stream stays open, as it does until its pings go unanswered.
	unnoticed, notice := context.WithCancel(t.Context())
	c, err := client.Dial(g.address, grpc.WithStreamInterceptor(
		func(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := open(unnoticed, desc, conn, method, options...)
			return &brokenAfterOne{ClientStream: stream}, err
		}))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	err = c.Play(t.Context(), queue, func(ctx context.Context, _ *client.Episode) (string, error) {
		<-ctx.Done()
		return "", ctx.Err()
	})
	notice()
	if got := <-g.outcomes; err != nil || !errors.Is(got.err, agent.ErrLeft) {
		t.Errorf("Play = %v, and the outcome is %v; want the episode given back", err, got)
	}
}

func TestAnAgentReportsAHole(t *testing.T) {
	g := start(t)
	ep := g.claim()
	if got, err := ep.Fail(t.Context(), fmt.Errorf("%w: 503", client.ErrHole)); err != nil || got != vakrav1.Status_STATUS_UNSPECIFIED {
		t.Errorf("Fail = %v, %v", got, err)
	}
	g.want(ep.Url+"/answer", `{"answer": "after all"}`, http.StatusGone, "episode_given_back")
	ep = g.claim()
	for range 2 {
		g.want(ep.Url+"/answer", `{"hole": "503`+strings.Repeat("!", 2*maxReason)+`"}`, http.StatusOK, `"hole":true`)
	}
	for range 2 {
		if err := (<-g.outcomes).err; !errors.Is(err, agent.ErrReported) || !strings.Contains(err.Error(), "503") || len(err.Error()) > maxReason+100 {
			t.Errorf("outcome = %v", err)
		}
	}
}

func TestAHoleUndoesNoFailure(t *testing.T) {
	g := start(t)
	ep := g.claim(func(c *vakrav1.Claim) { c.Agent.MaxSteps = 1 })
	for range 2 {
		g.want(ep.Url+"/call", `{"name": "zebra"}`, http.StatusOK)
	}
	g.want(ep.Url+"/answer", `{"hole": "let me off"}`, http.StatusOK, "STATUS_STEP_LIMIT", `"hole":false`)
	g.wantEnding(vakrav1.Status_STATUS_STEP_LIMIT)
}

func TestPlayOutlastsFaultsAndEndsWithTheQueue(t *testing.T) {
	g := start(t)
	g.add(func(c *vakrav1.Claim) { c.ExecutorAddress = "down" })
	tools := []string{"crash", "apple", "zebra"}
	for range tools {
		g.add()
	}
	close(g.claims)
	err := g.client.Play(t.Context(), queue, func(ctx context.Context, ep *client.Episode) (string, error) {
		seen, _ := ep.Call(ctx, tools[0], "{}")
		if tools = tools[1:]; !seen.GetOk() {
			return "", errors.New("no luck")
		}
		return seen.GetResponse(), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := <-g.outcomes; !errors.Is(got.err, errExecutor) {
		t.Errorf("after the executor's fault: %v; want that fault, whatever the agent said", got)
	}
	if got := g.wantEnding(vakrav1.Status_STATUS_AGENT_ERROR).GetError(); got != "no luck" {
		t.Errorf("error = %q", got)
	}
	g.wantEnding(vakrav1.Status_STATUS_ANSWERED)
}

func TestConcurrentCallsRunOneAtATime(t *testing.T) {
	ep := start(t).claim()
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() { _, _ = ep.Call(t.Context(), "zebra", "{}") })
	}
	wg.Wait()
	if seen, err := ep.Call(t.Context(), "zebra", "{}"); seen.GetResponse() != "21 zebra {}" {
		t.Errorf("the last call = %v, %v", seen, err)
	}
}

func TestStoppingTellsClaimersAndScoresNothing(t *testing.T) {
	g := start(t)
	g.claim()
	<-g.asked
	waiting := make(chan error)
	go func() {
		_, err := g.client.Claim(t.Context(), queue)
		waiting <- err
	}()
	<-g.asked
	g.stop()
	if err := <-waiting; !errors.Is(err, client.ErrStopping) {
		t.Errorf("Claim: %v", err)
	}
	if got := <-g.outcomes; !errors.Is(got.err, errStopping) {
		t.Errorf("outcome = %v", got)
	}
}

func TestThePortHasNoInnerService(t *testing.T) {
	conn, err := grpc.NewClient(start(t).address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}); err != nil {
		t.Error(err)
	}
	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_ = stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}})
	reply, err := stream.Recv()
	var ours []string
	for _, s := range reply.GetListServicesResponse().GetService() {
		if !strings.HasPrefix(s.GetName(), "grpc.") {
			ours = append(ours, s.GetName())
		}
	}
	if strings.Join(ours, " ") != "vakra.v1.AgentService" {
		t.Errorf("services = %v, %v", ours, err)
	}
}
