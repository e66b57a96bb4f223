package chaos

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos/netns"
)

// node is a machine that runs one program, again after each restart.
type node struct {
	trial      *trial
	name, role string
	ip         string
	host       *netns.Host // nil on loopback
	// replacement marks a member of etcd that joins its cluster, and does not found it.
	replacement bool

	mu      sync.Mutex
	process *process // the latest
}

// process is one life of a node's program.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	asked  bool // to end; guarded by the node's mu
}

// disk is the folder that a node loses when it is wiped.
func (n *node) disk() string { return filepath.Join(n.trial.dir, "disks", n.name) }

func (n *node) start() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.startLocked()
}

func (n *node) startLocked() error {
	log, err := os.OpenFile(filepath.Join(n.trial.dir, n.name+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	p := &process{cmd: n.trial.command(n), exited: make(chan struct{})}
	fmt.Fprintf(log, "=== %s: %s\n", n.trial.stamp(), strings.Join(p.cmd.Args[1:], " "))
	p.cmd.Stdout, p.cmd.Stderr = log, log
	// A test that times out or is killed runs no cleanup.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := n.host.Do(p.cmd.Start); err != nil {
		return fmt.Errorf("start %s: %w", n.name, err)
	}
	n.process = p
	n.trial.background.Go(func() {
		_ = p.cmd.Wait() // the state says how it ended
		n.mu.Lock()
		defer n.mu.Unlock()
		close(p.exited)
		if !p.asked {
			n.trial.ended(n, p.cmd.ProcessState)
		}
	})
	return nil
}

// signal returns the process that it was sent to, which is nil before the first start.
func (n *node) signal(s syscall.Signal) *process {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process != nil {
		n.process.asked = n.process.asked || s != syscall.SIGSTOP && s != syscall.SIGCONT
		_ = n.process.cmd.Process.Signal(s) // it fails only for one that has ended
	}
	return n.process
}

func (n *node) latest() *process {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.process
}

// awaitEnd waits for a process that was killed or terminated. A role must take
// SIGTERM as a clean stop; etcd and the client report the signal.
func (n *node) awaitEnd(ctx context.Context, clean bool) error {
	p := n.latest()
	if await.Closed(ctx, p.exited) != nil {
		return fmt.Errorf("%s did not end: %w", n.name, context.Cause(ctx))
	}
	if state := p.cmd.ProcessState; clean && n.role != roleEtcd && n.role != roleClient && !state.Success() {
		n.trial.record.exit(fmt.Sprintf("%s met SIGTERM with %v", n.name, state))
	}
	return nil
}

// written is how many bytes the node's process has sent or stored, or 0 if the
// kernel does not count them.
func (n *node) written() (bytes int64) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/io", n.latest().cmd.Process.Pid))
	_, count, _ := strings.Cut(string(text), "wchar:")
	_, _ = fmt.Sscan(count, &bytes)
	return bytes
}
