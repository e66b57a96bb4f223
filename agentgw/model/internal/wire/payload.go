package wire

import (
	"bytes"
	"io"
	"net"
)

// Payload is a request's body. It lets go of its bytes as they are sent, since a reply can
// take minutes, and encodes them again for a redirect or a connection that was stale.
type Payload struct {
	size   int64
	unsent pieces
	encode func() ([][]byte, error)
}

// newPayload takes a function that always gives the same bytes.
func newPayload(encode func() ([][]byte, error)) (*Payload, error) {
	unsent, err := encode()
	p := &Payload{unsent: unsent, encode: encode}
	for _, piece := range unsent {
		p.size += int64(len(piece))
	}
	return p, err
}

func (p *Payload) String() string {
	text, _ := p.encode() // it worked the first time
	return string(bytes.Join(text, nil))
}

func (p *Payload) open() (_ io.ReadCloser, err error) {
	body := p.unsent
	if p.unsent = nil; body == nil {
		body, err = p.encode()
	}
	return io.NopCloser(&body), err
}

// pieces are bytes that other requests may share, as they do those of their tools.
type pieces [][]byte

func (p *pieces) Read(into []byte) (int, error) {
	n, err := (*net.Buffers)(p).Read(into)
	if len(*p) == 0 {
		*p = nil // an empty slice would keep the list
	}
	return n, err
}
