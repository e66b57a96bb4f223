package coordinator

import (
	"context"
	"errors"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/vakra-cluster/vakra/coordinator/schedule"
	"github.com/vakra-cluster/vakra/internal/cluster"
	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestAClaimWorksOnce(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	c := n.claim("1")[0]
	check(t, n.begin(c))
	roletest.WantCode(t, n.begin(c), codes.NotFound, "used before")
}

func TestOnlyTheSpecGrantsAScript(t *testing.T) {
	n := newSite(t).lead()
	spec, file := newSpec(1), &vakrav1.File{Size: 1}
	spec.Agents[0].Name = "gold" // a name grants nothing
	spec.Agents = append(spec.Agents,
		&vakrav1.AgentSpec{Name: "oracle", Kind: &vakrav1.AgentSpec_Gold{Gold: &vakrav1.GoldAgent{}}},
		&vakrav1.AgentSpec{Name: "lexical", Kind: &vakrav1.AgentSpec_Lexical{Lexical: &vakrav1.LexicalAgent{}}},
		&vakrav1.AgentSpec{Name: "empty", Kind: &vakrav1.AgentSpec_Predictions{Predictions: &vakrav1.PredictionsAgent{}}},
		&vakrav1.AgentSpec{Name: "submission", Kind: &vakrav1.AgentSpec_Predictions{
			Predictions: &vakrav1.PredictionsAgent{Scripts: map[string]*vakrav1.File{"x": file}},
		}})
	want := map[string]*vakrav1.BeginEpisodeResponse{
		"gold":       {MaxSteps: 7},
		"lexical":    {},
		"oracle":     {Script: &vakrav1.BeginEpisodeResponse_Gold{Gold: &vakrav1.GoldAgent{}}},
		"empty":      {Script: &vakrav1.BeginEpisodeResponse_Predictions{Predictions: &vakrav1.File{}}},
		"submission": {Script: &vakrav1.BeginEpisodeResponse_Predictions{Predictions: file}},
	}
	check(t, n.submit(spec))
	for _, c := range n.claim("1", "1", "1", "1", "1") {
		got, err := n.BeginEpisode(t.Context(), &vakrav1.BeginEpisodeRequest{Claim: c.GetId()})
		check(t, err)
		want := want[c.GetKey().GetAgent()]
		want.Key, want.DomainDigest, want.Now = c.GetKey(), spec.Shards[0].Digest, got.GetNow()
		want.RunId, want.Account = c.GetAccount().GetRunId(), c.GetAccount()
		if !proto.Equal(got, want) || got.GetNow() == nil {
			t.Errorf("BeginEpisode = %v, want %v with the run's time", got, want)
		}
	}
}

func TestAGatewaysClaimsEndWithItsLease(t *testing.T) {
	s := newSite(t)
	n, staying := s.lead(), s.gatewayID
	leaving, leave := s.join(cluster.Gateway)
	check(t, n.submit(newSpec(1)))
	s.gatewayID = leaving
	lost := n.claim("1")[0]
	leave()
	s.gatewayID = staying
	n.claim("1")
	roletest.WantCode(t, n.begin(lost), codes.NotFound, "void")
}

func TestSubmittingAgainPlaysOnlyTheHolesAndKeepsTheirFaults(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(2)))
	check(t, n.commit("1", "right"))
	for range schedule.MaxAttempts {
		n.fail(n.claim("2")[0], "504", false)
	}
	n.wantEnd("1 answer=right rules=true", "2 fault=504 fault=504 fault=504 hole=504")
	check(t, n.submit(newSpec(2)))
	n.claim("2")
	check(t, n.commit("2", "right"))
	n.wantEnd("1 answer=right rules=true", "2 answer=right rules=true fault=504 fault=504 fault=504")
}

func TestAnEpisodeThatNoAgentSawCostsNoAttempt(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	for range schedule.MaxAttempts {
		c := n.claim("1")[0]
		check(t, n.begin(c))
		fault := &vakrav1.Fault{Key: c.GetKey(), Reason: "gone", Cause: vakrav1.HoleCause_HOLE_CAUSE_AGENT_LEFT}
		_, err := n.ReleaseClaim(t.Context(), &vakrav1.ReleaseClaimRequest{Claim: c.GetId(), Fault: fault, Loss: vakrav1.Loss_LOSS_BYSTANDER})
		check(t, err)
	}
	n.claim("1")
	check(t, n.commit("1", "right"))
	n.wantEnd("1 answer=right rules=true")
}

func TestACallerThatHasLeftIsGrantedNothing(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	n.status(func(s *vakrav1.RunStatus) bool { return s.GetWaiting() == "" })
	left, leave := context.WithCancel(t.Context())
	leave()
	_, err := workService{Coordinator: n.role}.ClaimEpisodes(left, &vakrav1.ClaimEpisodesRequest{Gateway: n.gatewayID, Room: 1})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("ClaimEpisodes: %v, want it cancelled", err)
	}
	n.claim("1")
}

func TestRecordsOfNoEpisodeAreRefused(t *testing.T) {
	n := newSite(t).lead()
	check(t, n.submit(newSpec(1)))
	roletest.WantCode(t, n.commit("2", "right"), codes.NotFound, "no run has that episode")
	_, err := n.CommitResult(t.Context(), &vakrav1.CommitResultRequest{})
	roletest.WantCode(t, err, codes.NotFound, "no run has that episode")
	_, err = n.ReleaseClaim(t.Context(), &vakrav1.ReleaseClaimRequest{})
	roletest.WantCode(t, err, codes.NotFound, "no run has that episode")
}
