package coordinator

import (
	"context"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/internal/testkit/roletest"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func refuseKey(context.Context, *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error) {
	return nil, status.Error(codes.FailedPrecondition, "the key is refused")
}

func TestARefusedSubmissionLeavesNoRun(t *testing.T) {
	n := newSite(t).lead()
	roletest.WantCode(t, n.submit(nil), codes.InvalidArgument, "cannot name a run")
	roletest.WantCode(t, n.submit(newSpec(0)), codes.InvalidArgument, "no tasks")
	n.gateway.onProbe(refuseKey)
	roletest.WantCode(t, n.submit(newSpec(1)), codes.FailedPrecondition, "the key is refused")

	roletest.WantCode(t, n.pause(), codes.NotFound, `no run named "run"`)
	_, err := receiveAll(n.WatchRun(t.Context(), &vakrav1.WatchRunRequest{Run: "run"}))
	roletest.WantCode(t, err, codes.NotFound, `no run named "run"`)
	_, err = receiveAll(n.ExportRun(t.Context(), &vakrav1.ExportRunRequest{Run: "run"}))
	roletest.WantCode(t, err, codes.NotFound, `no run named "run"`)
}

func TestAnUnreadyModelIsOnlyAWarning(t *testing.T) {
	n := newSite(t).lead()
	n.gateway.onProbe(func(_ context.Context, req *vakrav1.ProbeRequest) (*vakrav1.ProbeResponse, error) {
		return &vakrav1.ProbeResponse{NotReady: req.GetAgent().GetModel()}, nil
	})
	reply, err := n.SubmitRun(t.Context(), &vakrav1.SubmitRunRequest{Spec: newSpec(1)})
	if err != nil || !slices.Equal(reply.GetWarnings(), []string{"openai/m"}) {
		t.Errorf("SubmitRun = %v, %v; want the model's warning", reply, err)
	}
}

func TestACompleteRunNeedsNoKeyUntilItIsExtended(t *testing.T) {
	n := newSite(t).lead()
	spec := newSpec(1)
	check(t, n.submit(spec))
	check(t, n.commit("1", "right"))
	n.wantEnd("1 answer=right rules=true")

	n.gateway.onProbe(refuseKey)
	check(t, n.submit(spec))
	spec.Epochs = 2
	roletest.WantCode(t, n.submit(spec), codes.FailedPrecondition, "the key is refused")
	n.wantState(finished)

	n.gateway.onProbe(nil)
	check(t, n.submit(spec))
	if key := n.claim("1")[0].GetKey(); key.GetEpoch() != 2 {
		t.Errorf("claimed %v, want the new epoch", key)
	}
}

func TestOtherSettingsAreRefusedAndTheRunGoesOn(t *testing.T) {
	n := newSite(t).lead()
	spec := newSpec(1)
	check(t, n.submit(spec))
	c := n.claim("1")[0]
	spec.Seed = 9
	roletest.WantCode(t, n.submit(spec), codes.FailedPrecondition, "seed was 0 and is now 9")
	check(t, n.begin(c))
}
