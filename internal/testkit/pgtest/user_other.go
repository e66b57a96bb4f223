//go:build !unix

package pgtest

import "syscall"

func ordinaryUser(bin, _ string) (string, *syscall.SysProcAttr, error) { return bin, nil, nil }
