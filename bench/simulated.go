package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/rpc/await"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// fetchRate is how fast an executor takes in a database, in bytes a second.
const fetchRate = 250e6

// node is a simulated role, with a real lease in etcd and a real connection to the leader.
type node struct {
	process *cluster.Process
	leader  *cluster.Leader
	work    vakrav1.WorkServiceClient
}

func newNode(etcd []string) (node, error) {
	// The lease is long because all the nodes share the machine with the coordinator.
	process, err := cluster.NewProcess(cluster.Config{Listen: "127.0.0.1:0", Etcd: etcd, Lease: time.Minute})
	if err != nil {
		return node{}, err
	}
	leader := process.DialLeader()
	return node{process, leader, vakrav1.NewWorkServiceClient(leader)}, nil
}

func (n node) run(ctx context.Context, role cluster.Role, serve func(context.Context, *cluster.Member) error) error {
	defer n.process.Close()
	defer n.leader.Close()
	return n.process.Run(ctx, func(ctx context.Context) error { return n.process.Join(ctx, role, serve) })
}

// simulatedExecutor makes an executor's calls to the coordinator, and sleeps in place of its work.
type simulatedExecutor struct {
	node
	sim    *simulation
	member chan *cluster.Member // holds it, once the executor has joined
	// announced is guarded by taking the member.
	announced []string

	mu       sync.Mutex
	held     map[string]chan struct{} // by digest, closed once it is fetched
	moved    int64
	episodes int
	lastEnd  time.Time
}

func (e *simulatedExecutor) serve(ctx context.Context, m *cluster.Member) error {
	e.member <- m
	<-ctx.Done()
	return nil
}

// fetch has an executor's fetches share its link, one after another.
func (e *simulatedExecutor) fetch(ctx context.Context, digest string) error {
	e.mu.Lock()
	fetched, begun := e.held[digest]
	if !begun {
		fetched = make(chan struct{})
		e.held[digest], e.moved = fetched, e.moved+e.sim.sizes[digest]
	}
	e.mu.Unlock()
	if begun {
		<-fetched
		return nil
	}
	defer close(fetched)
	m := <-e.member
	defer func() { e.member <- m }()
	if err := await.Sleep(ctx, time.Duration(float64(e.sim.sizes[digest])/fetchRate*float64(time.Second))); err != nil {
		return err
	}
	e.announced = append(e.announced, digest)
	return m.Announce(ctx, slices.Clone(e.announced))
}

// response makes a result about as large as a real one.
var response = strings.Repeat(`{"name": "Ashcombe", "height": 203}, `, 80)

func (e *simulatedExecutor) play(ctx context.Context, claim *vakrav1.Claim) error {
	assignment, err := e.work.BeginEpisode(ctx, &vakrav1.BeginEpisodeRequest{Claim: claim.GetId()})
	if err != nil {
		return err
	}
	if err := e.fetch(ctx, assignment.GetDomainDigest()); err != nil {
		return err
	}
	// From half the mean to one and a half.
	if err := await.Sleep(ctx, e.sim.episodeTime/2+rand.N(e.sim.episodeTime+1)); err != nil {
		return err
	}
	for range 2 { // as a gateway asks before each model call
		if _, err := e.work.ChargeRun(ctx, &vakrav1.ChargeRunRequest{Account: claim.GetAccount(), Episode: claim.GetKey()}); err != nil {
			return err
		}
	}
	_, err = e.work.CommitResult(ctx, &vakrav1.CommitResultRequest{RunId: assignment.GetRunId(), Result: &vakrav1.Result{
		Key: claim.GetKey(), Query: "Which is the highest in " + claim.GetKey().GetDomain() + ", " + claim.GetKey().GetTask() + "?",
		Calls:    []*vakrav1.Call{{Name: "get", Arguments: "{}", Response: response, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}},
		Ending:   &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: claim.GetId() + response[:150]},
		Evidence: &vakrav1.Evidence{GoldAnswer: `[["Ashcombe"]]`, ExactMatch: true},
	}})
	e.mu.Lock()
	defer e.mu.Unlock()
	e.episodes, e.lastEnd = e.episodes+1, time.Now()
	return err
}

// simulatedGateway claims all that it can get, and passes every result.
type simulatedGateway struct {
	vakrav1.UnimplementedGatewayServiceServer
	node
	executors map[string]*simulatedExecutor // by address
	failed    context.CancelCauseFunc
}

func (*simulatedGateway) Probe(context.Context, *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error) {
	return &vakrav1.ProbeResponse{}, nil
}

func (*simulatedGateway) Judge(context.Context, *vakrav1.JudgeRequest) (*vakrav1.JudgeResponse, error) {
	return &vakrav1.JudgeResponse{Verdict: &vakrav1.Verdict{Score: true, Strict: true}}, nil
}

func (g *simulatedGateway) serve(ctx context.Context, m *cluster.Member) error {
	var playing sync.WaitGroup
	defer playing.Wait()
	for {
		reply, err := g.work.ClaimEpisodes(ctx, &vakrav1.ClaimEpisodesRequest{Gateway: m.ID, Room: 64})
		if err != nil {
			return err
		}
		for _, claim := range reply.GetClaims() {
			playing.Go(func() {
				if err := g.executors[claim.GetExecutorAddress()].play(ctx, claim); err != nil {
					g.failed(err)
				}
			})
		}
	}
}
