package calls

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// answer is what the leader says to one request, and how that arrives.
type answer struct {
	after                     time.Duration
	wait, needless, suspended bool
}

// lateLeader gives its answers in turn, and then repeats the last.
type lateLeader struct {
	vakrav1.WorkServiceClient
	answers []answer
	asked   int
	last    answer
}

func (l *lateLeader) ChargeRun(context.Context, *vakrav1.ChargeRunRequest, ...grpc.CallOption) (*vakrav1.ChargeRunResponse, error) {
	l.last = l.answers[min(l.asked, len(l.answers)-1)]
	l.asked++
	time.Sleep(l.last.after)
	return &vakrav1.ChargeRunResponse{Wait: l.last.wait, Needless: l.last.needless}, nil
}

func (l *lateLeader) watch() func() bool { return func() bool { return l.last.suspended } }

func TestStaleLeaveIsAskedForAgain(t *testing.T) {
	late, overtaken := answer{after: 7 * time.Second}, answer{needless: true}
	slowWait, stopped := answer{after: 7 * time.Second, wait: true}, answer{after: 3 * time.Second, suspended: true}
	for name, tc := range map[string]struct {
		answers []answer
		asked   int
		refused bool
	}{
		"a prompt answer stands":                  {[]answer{{after: time.Second}}, 1, false},
		"a late one may have been overtaken":      {[]answer{late, overtaken}, 2, true},
		"so may a second":                         {[]answer{late, late, overtaken}, 3, true},
		"and one that follows a wait for budget":  {[]answer{slowWait, slowWait, late, overtaken}, 4, true},
		"none from before a suspension is taken":  {[]answer{stopped, stopped, stopped, overtaken}, 4, true},
		"a slow leader still allows calls":        {[]answer{late}, 3, false},
		"so does one that takes minutes to reply": {[]answer{{after: 2 * time.Minute}}, 7, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				leader := &lateLeader{answers: tc.answers}
				_, err := meter{router: &Router{Work: leader}, episode: &vakrav1.EpisodeKey{}, watch: leader.watch}.Reserve(t.Context(), 0)
				if (err != nil) != tc.refused || leader.asked != tc.asked {
					t.Errorf("Reserve = %v after %d requests; want %d, and refused %t", err, leader.asked, tc.asked, tc.refused)
				}
			})
		})
	}
}
