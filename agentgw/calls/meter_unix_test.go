//go:build unix

package calls

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"google.golang.org/grpc"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// overtakingLeader allows a call while this process is stopped, and has the episode's result by the time it wakes.
type overtakingLeader struct {
	vakrav1.WorkServiceClient
	asked int
}

func (l *overtakingLeader) ChargeRun(ctx context.Context, _ *vakrav1.ChargeRunRequest, _ ...grpc.CallOption) (*vakrav1.ChargeRunResponse, error) {
	if l.asked++; l.asked > 1 {
		return &vakrav1.ChargeRunResponse{Needless: true}, nil
	}
	return &vakrav1.ChargeRunResponse{}, exec.CommandContext(ctx, "sh", "-c", "kill -STOP $PPID; sleep 3; kill -CONT $PPID").Run()
}

func TestLeaveFromBeforeASuspensionIsAskedForAgain(t *testing.T) {
	router := &Router{Work: &overtakingLeader{}}
	_, err := router.Meter("m", &vakrav1.Account{}, &vakrav1.EpisodeKey{}).Reserve(t.Context(), 0)
	if err == nil || !strings.Contains(err.Error(), "finished by another attempt") {
		t.Errorf("Reserve = %v; want a refusal", err)
	}
}
