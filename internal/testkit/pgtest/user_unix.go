//go:build unix

package pgtest

import (
	"os"
	"syscall"
)

const nobody = 65534

// ordinaryUser says who runs the server. PostgreSQL wants a user without privileges, so root
// hands dir to nobody, who must be able to read the installation.
func ordinaryUser(dir string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(dir, nobody, nobody)
}
