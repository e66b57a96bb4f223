//go:build unix

package main

import (
	"context"
	"errors"
	"sync"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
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

func TestASuspensionIsNotAModelsTime(t *testing.T) {
	t.Parallel()
	asked, woken := make(chan struct{}), make(chan struct{})
	ask := sync.OnceFunc(func() { close(asked) })
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if !req.IsProbe() {
			ask()
			select {
			case <-woken:
			case <-req.Context.Done():
			}
		}
		return fakemodel.Say("OK")
	})
	run := u.start("run", "--domain", "ferry_line", "--capability", "2", "--limit", "1", "--model", "openai/m", "--timeout", "8s", "--out", "out")
	run.awaitSignal(asked, "a model call")
	run.suspend(9 * time.Second)
	close(woken)
	run.wait(0)
	wantTally(t, u.episodes("out"), map[string]int{"openai/m answered 0": 1})
}
