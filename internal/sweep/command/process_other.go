//go:build !unix

package command

import (
	"os"
	"syscall"
)

// These only let the rest of vakra build: a command is refused before it is started.

func ownSession() *syscall.SysProcAttr { return nil }
func terminate(p *os.Process) error    { return p.Kill() }
func kill(p *os.Process)               { _ = p.Kill() }
func killed(*os.ProcessState) bool     { return false }
