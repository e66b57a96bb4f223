//go:build unix

package sqlite

import "golang.org/x/sys/unix"

func protect(memory []byte, usable bool) error {
	if usable {
		return unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE)
	}
	return unix.Mprotect(memory, unix.PROT_NONE)
}
