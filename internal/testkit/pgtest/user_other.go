//go:build !unix

package pgtest

import "syscall"

func ordinaryUser(string) (*syscall.SysProcAttr, error) { return nil, nil }
