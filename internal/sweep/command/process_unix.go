//go:build unix

package command

import (
	"os"
	"slices"
	"syscall"
)

// ownSession makes a process lead a group with no terminal. Ctrl-C then reaches only us, and
// a program that would ask the user fails at once.
func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// An error of these means that the group is gone.

func terminate(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGTERM) }

func kill(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

// killed reports whether a process was ended from outside, as for want of memory or at a
// shutdown. A shell says that of its child with 128 and the signal's number.
func killed(state *os.ProcessState) bool {
	signal := syscall.Signal(state.ExitCode() - 128)
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		signal = status.Signal()
	}
	return slices.Contains([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT}, signal)
}
