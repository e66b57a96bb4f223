//go:build unix

package openfiles

import (
	"math"
	"syscall"
)

// limit is the soft limit, which Go has raised to the hard one.
func limit() int {
	var open syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &open) != nil {
		return math.MaxInt32
	}
	return int(min(open.Cur, math.MaxInt32))
}
