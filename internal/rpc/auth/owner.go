package auth

import (
	"net"
	"net/netip"
	"os"
)

// isOwner takes root for the process's own user, since root can read its memory.
func isOwner(user int) bool { return user == os.Geteuid() || user == 0 }

// OwnerOnly makes a TCP listener on loopback hang up on the machine's other users, and
// tell refused. ok is false where the system does not say whose a connection is, which is
// everywhere but Linux; the listener is then as it was.
func OwnerOnly(listener net.Listener, refused func(from string)) (_ net.Listener, ok bool) {
	if _, known := socketUser(addrPort(listener.Addr()), netip.AddrPortFrom(netip.IPv4Unspecified(), 0)); !known {
		return listener, false
	}
	return ownerOnly{listener, refused}, true
}

type ownerOnly struct {
	net.Listener
	refused func(from string)
}

func (l ownerOnly) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		user, known := socketUser(addrPort(conn.RemoteAddr()), addrPort(conn.LocalAddr()))
		if known && isOwner(user) {
			return conn, nil
		}
		if _ = conn.Close(); known { // or else the caller has hung up already
			l.refused(conn.RemoteAddr().String())
		}
	}
}

func addrPort(address net.Addr) netip.AddrPort { return address.(*net.TCPAddr).AddrPort() }
