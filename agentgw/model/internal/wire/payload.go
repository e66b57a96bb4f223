package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"slices"

	"github.com/vakra-cluster/vakra/internal/memo"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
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

// ToolFormat is how a wire format writes a tool. Each tool is encoded once.
type ToolFormat struct {
	form    func(*vakrav1.Tool) any
	encoded *memo.Memo[[3]string, []byte]
}

// toolBytes holds all of VAKRA's tools twice.
const toolBytes = 32 << 20

// NewToolFormat takes the function that gives a tool its JSON form.
func NewToolFormat(form func(*vakrav1.Tool) any) ToolFormat {
	return ToolFormat{form, memo.New[[3]string, []byte](toolBytes)}
}

// Tools is a list of tools in a format, as the value of a body's "tools".
type Tools struct {
	Format ToolFormat
	List   []*vakrav1.Tool
	// Last, if set, follows the list.
	Last any
}

// appendTo adds the list as the last field of a body that still lacks its closing brace.
func (t Tools) appendTo(body [][]byte) ([][]byte, error) {
	payload := append(slices.Grow(body, len(t.List)+3), []byte(`,"tools":[`))
	first := len(payload)
	item := func(value any) ([]byte, error) {
		data, err := json.Marshal(value)
		return slices.Concat([]byte(","), data), err
	}
	var err error
	for _, tool := range t.List {
		key := [3]string{tool.GetName(), tool.GetDescription(), tool.GetInputSchema()}
		payload = append(payload, t.Format.encoded.Value(key, func() ([]byte, int) {
			piece, failed := item(t.Format.form(tool))
			if failed != nil {
				err = failed
				return nil, memo.Unshared
			}
			return piece, 2 * len(piece) // with the key
		}))
	}
	if t.Last != nil && err == nil {
		payload = append(payload, nil)
		payload[len(payload)-1], err = item(t.Last)
	}
	if err != nil {
		return nil, err
	}
	payload[first] = payload[first][1:] // it has no comma
	return append(payload, []byte("]}")), nil
}
