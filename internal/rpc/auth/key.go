package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"strings"
)

// Key closes a port on loopback to the machine's other users, with no set-up. It lasts
// as long as the process, and is handed out within the address, as HOST:PORT/KEY.
type Key string

// NewKey returns a random key.
func NewKey() Key { return Key(rand.Text()) }

// Admit reports whether a request has the key, at the start of its path or as its bearer
// token, and returns the request without it in the path. An address is given on command
// lines, which other users can list, so a caller who is known to be one is not admitted.
func (k Key) Admit(r *http.Request) (*http.Request, bool) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if k.is(first) {
		r = r.Clone(r.Context())
		r.URL.Path, r.URL.RawPath = "/"+rest, ""
	} else if !k.is(Bearer(r.Header.Get("Authorization"))) {
		return r, false
	}
	here, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	user, known := socketUser(from, here.AddrPort())
	return r, !known || isOwner(user)
}

func (k Key) is(text string) bool { return subtle.ConstantTimeCompare([]byte(text), []byte(k)) == 1 }
