package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/client"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// startRemoteRun returns a run that waits for the queue "mine", and its agents' address.
func startRemoteRun(u *user, more ...string) (*process, string) {
	run := u.start(append([]string{"run", "--agent", "remote:mine", "--domain", "ferry_line", "--out", "out"}, more...)...)
	return run, run.await("Remote agents connect to ")
}

func goExample(t *testing.T) []string {
	program := filepath.Join(t.TempDir(), "agent")
	build := exec.Command(testkit.Program(t, "go"), "build", "-buildvcs=false", "-o", program, "./examples/go")
	build.Dir = testkit.Root(t)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return []string{program}
}

func TestTheGoExamplePlaysEveryCapabilityAndFailsAtAWrongPort(t *testing.T) {
	program, u := goExample(t), newUser(t)
	run, address := startRemoteRun(u, "--limit", "4")
	u.startProgram(append(program, address, "mine")...).wait(0)
	run.wait(0)
	astray := u.startProgram(append(program, closedPort(t), "mine")...)
	astray.wait(1)
	mustContain(t, &astray.stderr, "cannot connect")
	played, worked := map[int]int{}, map[int]bool{}
	for _, e := range u.episodes("out") {
		if e.Status != "answered" || e.Score == nil || len(e.Calls) == 0 || len(e.Faults) > 0 {
			t.Fatalf("episode = %+v; want it answered after a call, and scored", e)
		}
		played[e.Capability]++
		worked[e.Capability] = worked[e.Capability] || e.Calls[0].OK
	}
	for capability := 1; capability <= 4; capability++ {
		if played[capability] != 4 || !worked[capability] {
			t.Errorf("capability %d: %d episodes, and a good call: %v", capability, played[capability], worked[capability])
		}
	}
}

// closedPort is a loopback address at which nothing listens any more.
func closedPort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestExamplesAreShort(t *testing.T) {
	limits := map[string]int{"go/main.go": 60, "command/agent.sh": 30}
	for _, name := range pythonExamples {
		limits["python/"+name+"_agent.py"] = 30
	}
	for name, limit := range limits {
		source, err := os.ReadFile(filepath.Join(testkit.Root(t), "examples", name))
		if lines := strings.Count(string(source), "\n"); err != nil || lines >= limit {
			t.Errorf("%s has %d lines, %v; want under %d", name, lines, err, limit)
		}
	}
}

const stallAt = "VAKRA_TEST_STALL_AT"

func TestAKilledAgentsEpisodeGoesToAnother(t *testing.T) {
	if address := os.Getenv(stallAt); address != "" { // this is the process to be killed
		playRemotely(t, address, func(ctx context.Context, _ *client.Episode) (string, error) {
			fmt.Fprintln(os.Stderr, "holding an episode")
			<-ctx.Done()
			return "", ctx.Err()
		})
		return
	}
	u := newUser(t)
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1")
	cmd := u.command("-test.run=^" + t.Name() + "$")
	cmd.Env = []string{stallAt + "=" + address}
	victim := startProcess(t, cmd)
	victim.await("holding an episode")
	victim.kill()
	playRemotely(t, address, func(context.Context, *client.Episode) (string, error) { return "the second agent's", nil })
	run.wait(0)
	if got := u.episodes("out"); len(got) != 1 || got[0].Answer != "the second agent's" || len(got[0].Faults) != 1 || !strings.Contains(got[0].Faults[0], "vanished") {
		t.Errorf("episodes = %+v", got)
	}
}

func TestHolesThatAnAgentMadeAreShownApartAndRetried(t *testing.T) {
	u, args := newUser(t), []string{"--capability", "2", "--limit", "3"}
	answer := func(context.Context, *client.Episode) (string, error) { return "Ada", nil }
	run, address := startRemoteRun(u, args...)
	playRemotely(t, address, answer)
	if _, err := claimRemotely(t, address).Fail(t.Context(), fmt.Errorf("%w: my provider is down", client.ErrHole)); err != nil {
		t.Fatal(err)
	}
	for range 3 {
		claimRemotely(t, address).Close()
	}
	run.wait(exitHoles)
	mustContain(t, &run.stdout, "Of 3 episodes: 1 reported as holes by the agent, 1 lost with the agent's process.", "my provider is down")
	for i, e := range u.episodes("out")[1:] {
		if e.Status != "infra_error" || e.Score != nil || e.Query == "" || e.HoleCause != []string{"reported", "agent_left"}[i] {
			t.Errorf("episode = %+v", e)
		}
	}
	mustContain(t, &u.run(0, "compare", "out", "out").stderr, "the agent reported 1")
	mustContain(t, &u.run(0, "export", "out", "--format", "markdown").stdout, "Reported by the agent")

	run, address = startRemoteRun(u, args...)
	playRemotely(t, address, answer)
	playRemotely(t, address, answer)
	run.wait(0)
	mustContain(t, &run.stdout, "had reported a hole in 1 episode")
}

func TestARemoteAgentsModelCallsAreBrokered(t *testing.T) {
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if req.Model != "careful" {
			return fakemodel.Response{Status: http.StatusNotFound, Body: `{"error": {"message": "The model does not exist."}}`}
		}
		return fakemodel.Say("Ada")
	})
	run, address := startRemoteRun(u, "--capability", "2", "--limit", "1")
	playRemotely(t, address, func(ctx context.Context, ep *client.Episode) (string, error) {
		question := []*vakrav1.Message{{Role: vakrav1.Role_ROLE_USER, Content: ep.GetQuery()}}
		for _, unknown := range []string{"careful", "nobody/careful", "openai/misspelt"} {
			if _, err := ep.Complete(ctx, unknown, question, nil, nil); !strings.Contains(fmt.Sprint(err), "InvalidArgument") {
				t.Errorf("model %s: %v; want the agent's own bad request", unknown, err)
			}
		}
		reply, err := ep.Complete(ctx, "openai/careful", question, ep.GetTools(), nil)
		return reply.GetMessage().GetContent(), err
	})
	run.wait(0)
	if got := u.episodes("out"); len(got) != 1 || got[0].Answer != "Ada" || len(got[0].Messages) != 2 || len(got[0].Faults) > 0 {
		t.Errorf("episodes = %+v", got)
	}
}

// claimRemotely claims an episode of the queue, on a connection of its own.
func claimRemotely(t *testing.T, address string) *client.Episode {
	t.Helper()
	gateway, err := client.Dial(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { gateway.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), stuck)
	t.Cleanup(cancel)
	ep, err := gateway.Claim(ctx, client.Queue{Name: "mine"})
	if err != nil {
		t.Fatal(err)
	}
	return ep
}

// playRemotely plays the queue's one episode.
func playRemotely(t *testing.T, address string, agent client.Agent) {
	t.Helper()
	ctx, ep := t.Context(), claimRemotely(t, address)
	answer, err := agent(ctx, ep)
	if err == nil {
		_, err = ep.Answer(ctx, answer)
	}
	if err != nil {
		t.Fatal(err)
	}
}
