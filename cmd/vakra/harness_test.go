package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
)

// The tests run the real command as real processes: the test binary, told to be it.
const beVakra = "VAKRA_TEST_BE_THE_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(beVakra) != "" {
		main()
	}
	os.Exit(m.Run())
}

// stuck only turns a hang into a readable failure.
const stuck = 5 * time.Minute

// user is somebody at a shell: a working folder, and an environment with no keys.
type user struct {
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T, env ...string) *user {
	home := t.TempDir()
	return &user{t: t, dir: t.TempDir(), env: append([]string{
		beVakra + "=1", "HOME=" + home, "VAKRA_CACHE_DIR=" + home, "PATH=" + os.Getenv("PATH"), "GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}, env...)}
}

func (u *user) path(parts ...string) string {
	return filepath.Join(u.dir, filepath.Join(parts...))
}

func (u *user) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		u.t.Fatal(err)
	}
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

// process is a started program.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

func (u *user) start(args ...string) *process { return startProcess(u.t, u.command(args...)) }

// startProgram starts some other program as the user.
func (u *user) startProgram(command ...string) *process {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return startProcess(u.t, cmd)
}

func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(p.kill)
	return p
}

// run runs a command to its end and checks its exit code.
func (u *user) run(code int, args ...string) *process {
	u.t.Helper()
	p := u.start(args...)
	p.wait(code)
	return p
}

func (p *process) wait(code int) {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(stuck):
		p.t.Fatalf("%v did not end\n%s%s", p.cmd.Args[1:], &p.stdout, &p.stderr)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != code {
		p.t.Fatalf("%v exited with %d; want %d\n%s%s", p.cmd.Args[1:], got, code, &p.stdout, &p.stderr)
	}
}

func (p *process) signal(s os.Signal) {
	if err := p.cmd.Process.Signal(s); err != nil && !errors.Is(err, os.ErrProcessDone) {
		p.t.Error(err)
	}
}

func (p *process) kill() {
	p.signal(os.Kill)
	<-p.exited
}

// await returns the rest of the first line of standard error that holds text.
func (p *process) await(text string) string {
	p.t.Helper()
	for {
		more := p.stderr.grown.Next()
		if _, after, found := strings.Cut(p.stderr.String(), text); found && strings.Contains(after, "\n") {
			return after[:strings.IndexByte(after, '\n')]
		}
		p.awaitSignal(more, text)
	}
}

func (p *process) awaitSignal(signal <-chan struct{}, what string) {
	p.t.Helper()
	select {
	case <-signal:
	case <-p.exited:
		p.t.Fatalf("%v ended before %s\n%s", p.cmd.Args[1:], what, &p.stderr)
	case <-time.After(stuck):
		p.t.Fatalf("%v never got to %s\n%s", p.cmd.Args[1:], what, &p.stderr)
	}
}

// transcript is output that can be read while it is written.
type transcript struct {
	mu    sync.Mutex
	text  bytes.Buffer
	grown await.Signal
}

func (b *transcript) Write(p []byte) (int, error) {
	defer b.grown.Notify()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *transcript) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func mustContain(t *testing.T, got fmt.Stringer, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got.String(), want) {
			t.Errorf("the output lacks %q:\n%s", want, got)
		}
	}
}

// episode is a line of episodes.jsonl.
type episode struct {
	Agent, Task, Domain, Status, Answer, Query, Error, Failure string
	Capability, Epoch                                          int
	Score, Strict                                              *int
	ExactMatch                                                 *bool `json:"exact_match"`
	PolicyOK                                                   bool  `json:"policy_ok"`
	Calls                                                      []struct {
		Name, Response string
		OK             bool
	}
	HoleCause string `json:"hole_cause"`
	Faults    []string
	Messages  []struct{ Role, Content string }
	Tools     struct {
		Available, Offered int
		Shortlist          []string
	}
}

func readLines[T any](t *testing.T, path string) []T {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var lines []T
	for decoder := json.NewDecoder(file); decoder.More(); {
		var line T
		if err := decoder.Decode(&line); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		lines = append(lines, line)
	}
	return lines
}

func (u *user) episodes(out string) []episode {
	u.t.Helper()
	return readLines[episode](u.t, u.path(out, "episodes.jsonl"))
}

// tally counts episodes by "agent status score", with - for no score.
func tally(episodes []episode) map[string]int {
	counts := map[string]int{}
	for _, e := range episodes {
		counts[e.Agent+" "+e.Status+" "+figure(e.Score)]++
	}
	return counts
}

func figure(n *int) string {
	if n == nil {
		return "-"
	}
	return fmt.Sprint(*n)
}

func wantTally(t *testing.T, episodes []episode, want map[string]int) {
	t.Helper()
	if got := tally(episodes); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("episodes = %v; want %v", got, want)
	}
}

// wantSameOutcomes compares all that must not depend on where a run was played.
func wantSameOutcomes(t *testing.T, got, want []episode) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d episodes; want %d", len(got), len(want))
	}
	outcome := func(e episode) string {
		return fmt.Sprintln(e.Agent, e.Task, e.Epoch, e.Status, figure(e.Score), figure(e.Strict), e.Answer, e.Calls)
	}
	for i := range got {
		if outcome(got[i]) != outcome(want[i]) {
			t.Fatalf("episode %d is\n%.500s\nwant\n%.500s", i, outcome(got[i]), outcome(want[i]))
		}
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}
