package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/runclient"
)

// runJSON is what list and status print for programs.
type runJSON struct {
	Name, State string
	Complete    bool
	Episodes    struct{ Total, Done, Open, Holes int }
	Agents      []struct {
		Agent  string
		Passed int
	}
}

func printed[T any](u *user, args ...string) (value T) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(u.run(0, append(args, "--json")...).stdout.String()), &value); err != nil {
		u.t.Fatal(err)
	}
	return value
}

func (u *user) wantRun(run, state string, done, holes int) {
	u.t.Helper()
	got := printed[runJSON](u, "runs", "status", run)
	if got.State != state || got.Episodes.Done != done || got.Episodes.Holes != holes || got.Complete != (done == 10) || got.Agents[0].Passed != done {
		u.t.Errorf("%s is %+v; want it %s with %d done and %d holes", run, got, state, done, holes)
	}
}

// answering runs a command that asks a question.
func (u *user) answering(answer string, code int, args ...string) *process {
	u.t.Helper()
	cmd := u.command(args...)
	cmd.Stdin = strings.NewReader(answer)
	p := startProcess(u.t, cmd)
	p.wait(code)
	return p
}

// operator is a user of the cluster with no key, suite or folder.
func (c *standing) operator() *user {
	return newUser(c.user.t, runclient.ClusterVariable+"="+c.address)
}

// wantSameExport compares every file of two output folders.
func wantSameExport(t *testing.T, got, want string) {
	t.Helper()
	names, _ := filepath.Glob(filepath.Join(want, "[rs]*", "*", "*", "*.json"))
	more, _ := filepath.Glob(filepath.Join(want, "[a-z]*.*"))
	if len(names) == 0 || len(more) != 4 {
		t.Fatalf("%s has only %v and %v", want, names, more)
	}
	for _, name := range append(names, more...) {
		wanted, _ := os.ReadFile(name)
		if data, err := os.ReadFile(got + strings.TrimPrefix(name, want)); !slices.Equal(data, wanted) {
			t.Errorf("%s differs in %s (%v)", name, got, err)
		}
	}
}

func TestADetachedRunIsFollowedAndControlledFromElsewhere(t *testing.T) {
	t.Parallel()
	s := newStall(t, 5)
	u, server := withModels(t, s.respond)
	c := startStanding(u, "executor")
	other := c.operator()
	if runs := printed[[]runJSON](other, "runs", "list"); runs == nil || len(runs) > 0 {
		t.Errorf("an empty cluster lists %v", runs)
	}
	args := ten("--concurrency", "1", "--cluster", c.address, "--name", "night")
	for range 2 {
		p := u.run(0, append(args, "--out", "", "--detach")...)
		if mustContain(t, &p.stderr, "vakra runs watch night --cluster "+c.address); p.stdout.String() != "night\n" || fileExists(u.path("runs")) {
			t.Errorf("a detached run printed %q; want only its name, and no folder", &p.stdout)
		}
	}
	attached := u.start(args...)
	attached.await("Resuming")
	attached.awaitSignal(s.reached, "the sixth task")
	if runs := printed[[]runJSON](other, "runs", "list"); len(runs) != 1 || runs[0].Episodes.Total != 10 {
		t.Errorf("three submissions of one name gave %+v", runs)
	}
	mustContain(t, &other.run(0, "runs", "list").stdout, "RUN    STATE    DONE", "night  running")
	mustContain(t, &other.run(exitFailed, "runs", "status", "nihgt").stderr, `did you mean "night"?`)
	mustContain(t, &other.run(exitFailed, "runs", "delete", "night", "--yes").stderr, "is running", "vakra runs cancel night\n")
	mustContain(t, &other.run(0, "runs", "export", "night").stderr, "results so far")
	if got := len(other.episodes("runs/night")); got != 5 {
		t.Errorf("a run in progress exported %d episodes; want 5", got)
	}

	mustContain(t, &other.run(0, "runs", "pause", "night").stdout, "Run night is paused")
	attached.await("paused by another command")
	leaver := other.start("runs", "watch", "night")
	leaver.await("waiting for: vakra runs resume night")
	mustContain(t, &other.run(0, "runs", "resume", "night").stdout, "Run night is running")
	leaver.signal(os.Interrupt)
	leaver.wait(exitInterrupted)
	mustContain(t, &leaver.stderr, "To come back: vakra runs watch night")
	other.wantRun("night", "running", 5, 0)
	mustContain(t, &other.run(0, "runs", "cancel", "night").stdout, "Run night is cancelled")
	attached.wait(exitFailed)
	mustContain(t, &attached.stderr, "run night was cancelled")
	mustContain(t, &other.run(exitFailed, "runs", "watch", "night").stderr, "was cancelled", "vakra runs retry night")
	u.run(exitFailed, "runs", "resume", "./out", "--cluster", c.address)
	other.wantRun("night", "cancelled", 5, 5)

	server.Take()
	close(s.lifted)
	other.run(0, "runs", "retry", "night")
	mustContain(t, &other.run(0, "runs", "watch", "night").stdout, "Run night is finished: 10/10", "openai/careful")
	s.wantNoRepeats(t, server.Take())
	u.run(0, args...)
	other.run(0, "runs", "export", "night")
	wantSameExport(t, other.path("runs", "night"), u.path("out"))

	mustContain(t, &other.run(exitFailed, "runs", "delete", "night").stderr, "give --yes")
	mustContain(t, &other.answering("n\n", exitFailed, "runs", "delete", "night").stderr, "10/10 episodes done", "for good?")
	other.wantRun("night", "finished", 10, 0)
	other.answering("y\n", 0, "runs", "delete", "night")
	mustContain(t, &other.run(exitFailed, "runs", "export", "runs/night").stderr, "it was deleted")
	wantSameExport(t, other.path("runs", "night"), u.path("out"))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestARunThatIsDeletedUnderItsCommandIsReported(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	c := startStanding(u) // with no executor, nothing is ever in flight
	p := u.start("run", "--cluster", c.address, "--limit", "1", "--name", "night")
	p.await("The cluster knows it as night")
	other := c.operator()
	mustContain(t, &other.run(0, "runs", "status", "night").stdout, "waiting: no executor")
	other.run(0, "runs", "pause", "night")
	other.run(0, "runs", "delete", "night", "--yes")
	p.wait(exitFailed)
	mustContain(t, &p.stderr, "run night was deleted")

	// These answer, so there is nothing to wait for.
	wrong := strings.TrimPrefix(c.etcd, "http://")
	mustContain(t, &u.run(exitFailed, "run", "--limit", "1", "--cluster", wrong, "--out", "wrong", "--connect-timeout", "1s").stderr, wrong, "check --cluster")
	if fileExists(u.path("wrong")) {
		t.Error("a run that never began left a folder")
	}
}

func TestTheRunsCommandsWorkOnAnEmbeddedRunsFolder(t *testing.T) {
	t.Parallel()
	s := newStall(t, 5)
	u, _ := withModels(t, s.respond)
	args := ten("--concurrency", "1", "--out", "runs/try")
	p := u.start(args...)
	p.awaitSignal(s.reached, "the sixth task")
	mustContain(t, &u.run(0, "runs", "list").stdout, "runs/try  running")
	mustContain(t, &u.run(exitFailed, "runs", "export", "try").stderr, "choose another --out")
	u.run(0, "runs", "export", "try", "--out", "copy")
	p.kill()

	u.wantRun("runs/try", "paused", 5, 0)
	for _, verb := range []string{"watch", "resume", "cancel"} {
		mustContain(t, &u.run(exitFailed, "runs", verb, "try").stderr, "repeat its vakra run command")
	}
	mustContain(t, &u.run(exitFailed, "runs", "delete", "try", "--yes").stderr, "remove the folder")
	mustContain(t, &u.run(exitFailed, "runs", "status", "runs/tyr").stderr, `did you mean "runs/try"?`)
	u.run(0, "runs", "export", "try")
	wantSameOutcomes(t, u.episodes("runs/try"), u.episodes("copy"))

	close(s.lifted)
	u.run(0, args...)
	u.run(0, "runs", "watch", "try")
	if runs := printed[[]runJSON](u, "runs", "list"); len(runs) != 1 || !runs[0].Complete || runs[0].Episodes.Done != 10 {
		t.Errorf("the list is %+v; want one complete run", runs)
	}
	u.run(0, "runs", "export", "try", "--out", "copy")
	wantSameExport(t, u.path("copy"), u.path("runs", "try"))
	u.run(0, "run", "--limit", "1", "--out", "another")
	mustContain(t, &u.run(exitFailed, "runs", "export", "try", "--out", "another").stderr, "holds another run")
	mustContain(t, &u.run(exitFailed, "runs", "export", "another", "--out", "copy").stderr, "holds other results")
}

func TestWrongUseOfTheRunsCommandsIsToldItsFix(t *testing.T) {
	t.Parallel()
	nobody := freeAddress(t)
	u := newUser(t)
	for _, tc := range []struct {
		command string
		code    int
		want    string
	}{
		{"run --detach", exitUsage, "--detach needs --cluster"},
		{"suite biuld", exitUsage, `did you mean "build"?`},
		{"runs stats night", exitUsage, `did you mean "status"?`},
		{"runs status", exitUsage, "give one run"},
		{"runs status night", exitFailed, "or a run's name with --cluster"},
		{"runs export night --out gs://bucket", exitUsage, "s3://BUCKET/PREFIX"},
		{"runs list", 0, "give --cluster"},
		{"runs list --connect-timeout 1ms --cluster " + nobody, exitFailed, "no coordinator answers at " + nobody},
		{"run --limit 1 --connect-timeout 1ms --cluster " + nobody, exitFailed, "check --cluster"},
	} {
		mustContain(t, &u.run(tc.code, strings.Fields(tc.command)...).stderr, tc.want)
	}
	forgetful := newUser(t, runclient.ClusterVariable+"="+nobody)
	mustContain(t, &forgetful.run(exitUsage, "run", "--executors", "2").stderr, "cannot go with VAKRA_CLUSTER")
	forgetful.run(0, "run", "--cluster", "", "--limit", "1", "--out", "out")
	forgetful.run(0, "runs", "status", "./out")
}
