package command

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/awake"
)

const (
	maxAnswer = 1 << 20
	// heldLog is more than is kept with an episode, so that the cut halves no secret.
	heldLog = 64 << 10
	// grace is how long a process has after SIGTERM, and how long its children may hold its
	// pipes after it has ended.
	grace = 2 * time.Second
)

// exit is how a process ended.
type exit struct {
	state          *os.ProcessState
	stdout, stderr string
	// flooded says that it was stopped for writing more than maxAnswer.
	flooded bool
	// torn says that its output may be cut short, since we were suspended as it ended.
	torn bool
}

// execute runs a program to its end, or until ctx ends, and leaves nothing of its process
// group. An error means that it did not start. scratch is a file to remove if we are killed.
func execute(ctx context.Context, argv, env []string, input, scratch string) (exit, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	watch, release, err := startGuard(scratch)
	if err != nil {
		return exit{}, err
	}
	defer release()
	stdout, stderr, suspended := &head{full: stop}, &tail{}, awake.Watch()
	cmd := exec.CommandContext(ctx, sh, append([]string{"-c", launchScript, sh}, argv...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, strings.NewReader(input), stdout, stderr
	cmd.SysProcAttr, cmd.WaitDelay, cmd.ExtraFiles = ownSession(), grace, []*os.File{watch}
	cmd.Cancel = func() error { return terminate(cmd.Process) }
	if err := cmd.Start(); err != nil {
		return exit{}, err
	}
	err = cmd.Wait()
	kill(cmd.Process)
	return exit{
		state: cmd.ProcessState, stdout: stdout.text.String(), stderr: stderr.String(),
		flooded: stdout.over, torn: errors.Is(err, exec.ErrWaitDelay) && suspended(),
	}, nil
}

// guardScript reads a process group's id, and kills the group if its input then ends, as it
// does when we die. Linux's parent-death signal would reach the first process alone.
const guardScript = `read -r group || exit; read -r _ || { kill -s KILL -- "-$group"; rm -f -- "$0"; }`

// launchScript tells the guard its group, and then becomes the program. If we told the guard,
// we could be killed first.
const launchScript = `echo $$ >&3 && exec "$@" 3>&-`

func startGuard(scratch string) (watch *os.File, release func(), err error) {
	input, watch, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer input.Close()
	guard := exec.Command(sh, "-c", guardScript, scratch)
	guard.Stdin, guard.Env, guard.SysProcAttr = input, []string{"PATH=/usr/bin:/bin"}, ownSession()
	if err := guard.Start(); err != nil {
		return nil, nil, errors.Join(err, watch.Close())
	}
	return watch, func() {
		_ = guard.Process.Kill()
		_ = guard.Wait()
		_ = watch.Close()
	}, nil
}

// head keeps an answer, and calls full if it grows too long.
type head struct {
	text bytes.Buffer
	over bool
	full func()
}

func (h *head) Write(p []byte) (int, error) {
	if h.over = h.over || h.text.Len()+len(p) > maxAnswer; h.over {
		h.full()
		return len(p), nil
	}
	return h.text.Write(p)
}

// tail keeps the last heldLog bytes.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.text = append(t.text, p...); len(t.text) > 2*heldLog {
		t.text = t.text[:copy(t.text, t.text[len(t.text)-heldLog:])]
	}
	return len(p), nil
}

func (t *tail) String() string { return string(t.text[max(0, len(t.text)-heldLog):]) }
