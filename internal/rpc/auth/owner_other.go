//go:build !linux

package auth

import "net/netip"

func socketUser(_, _ netip.AddrPort) (user int, known bool) { return 0, false }
