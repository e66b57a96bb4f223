package calls

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// lateLeader's answers take a while to arrive.
type lateLeader struct {
	vakrav1.WorkServiceClient
	delay     time.Duration
	overtaken bool // another attempt ends the episode after the first answer
	asked     int
}

func (l *lateLeader) ChargeRun(context.Context, *vakrav1.ChargeRunRequest, ...grpc.CallOption) (*vakrav1.ChargeRunResponse, error) {
	l.asked++
	time.Sleep(l.delay)
	return &vakrav1.ChargeRunResponse{Needless: l.overtaken && l.asked > 1}, nil
}

func TestStaleLeaveIsAskedForAgain(t *testing.T) {
	for name, tc := range map[string]struct {
		leader  lateLeader
		asked   int
		refused bool
	}{
		"a prompt answer stands":             {lateLeader{delay: time.Second}, 1, false},
		"a late one may have been overtaken": {lateLeader{delay: 7 * time.Second, overtaken: true}, 2, true},
		"a slow leader still allows calls":   {lateLeader{delay: 7 * time.Second}, 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				_, err := (&Router{Work: &tc.leader}).Meter("m", &vakrav1.Account{}, &vakrav1.EpisodeKey{}).Reserve(t.Context(), 0)
				if (err != nil) != tc.refused || tc.leader.asked != tc.asked {
					t.Errorf("Reserve = %v after %d requests; want %d, and refused %t", err, tc.leader.asked, tc.asked, tc.refused)
				}
			})
		})
	}
}
