package auth

import (
	"bytes"
	"io"
	"net"
)

// handshakeRecord is the first byte of every TLS connection.
const handshakeRecord = 22

// Sniff waits for a connection's first byte, and says whether it opens TLS. Read
// from the connection that it returns. A server that knows a caller speaks plain
// text can tell it so, where a failed handshake would look like an outage.
func Sniff(raw net.Conn) (conn net.Conn, isTLS bool, err error) {
	first := make([]byte, 1)
	if _, err := io.ReadFull(raw, first); err != nil {
		return nil, false, err
	}
	return &replayed{raw, io.MultiReader(bytes.NewReader(first), raw)}, first[0] == handshakeRecord, nil
}

// replayed is a connection with its first byte put back.
type replayed struct {
	net.Conn
	all io.Reader
}

func (r *replayed) Read(p []byte) (int, error) { return r.all.Read(p) }
