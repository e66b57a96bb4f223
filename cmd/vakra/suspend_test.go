//go:build unix

package main

import (
	"context"
	"errors"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/client"
)

// suspend stops the process for d, which is the test's input and not a wait.
func (p *process) suspend(d time.Duration) {
	p.t.Helper()
	p.freeze()
	<-time.After(d)
	p.signal(syscall.SIGCONT)
}

func TestASuspensionIsNotARemoteAgentsTime(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1", "--timeout", "8s")
	playRemotely(t, address, func(ctx context.Context, ep *client.Episode) (string, error) {
		run.suspend(9 * time.Second)
		_, err := ep.Call(ctx, ep.GetTools()[0].GetName(), "{}")
		return "awake again", err
	})
	run.wait(0)
	if got := u.episodes("out"); len(got) != 1 || got[0].Answer != "awake again" || len(got[0].Faults) > 0 {
		t.Errorf("episodes = %+v", got)
	}
}

func TestAnAgentThatTiresOfASuspendedGatewayLosesNoAttempt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1")
	for range 3 {
		ep := claimRemotely(t, address)
		run.suspend(3 * time.Second)
		if _, err := ep.Fail(t.Context(), errors.New("my tool call timed out")); status.Code(err) != codes.Aborted {
			t.Fatalf("Fail: %v; want the episode given back", err)
		}
	}
	playRemotely(t, address, func(context.Context, *client.Episode) (string, error) { return "at last", nil })
	run.wait(0)
	if got := u.episodes("out"); len(got) != 1 || got[0].Answer != "at last" {
		t.Errorf("episodes = %+v", got)
	}
}
