package explore

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// direct is the stream under the SDK, and answers plain tool calls by itself. The SDK parses a
// request four times, passes it through four goroutines and encodes its response four times,
// which is a quarter of a typical call.
//
// All else goes to the SDK, as does a call that is unusual or comes during another. The
// client cannot tell which of the two has answered.
type direct struct {
	server *toolServer
	io.Closer
	// accepted is the envelope of the last call that the SDK let through, so that it alone
	// judges the handshake and the protocol's version.
	accepted atomic.Pointer[envelope]

	// Only Read uses these.
	lines   *bufio.Reader
	unread  []byte
	failure error // which follows unread
	midLine bool
	// id and cancel are those of the latest call.
	id     jsonrpc.ID
	cancel context.CancelFunc

	mu  sync.Mutex
	out io.Writer
}

func newDirect(server *toolServer, in io.ReadCloser, out io.Writer) *direct {
	return &direct{server: server, Closer: in, lines: bufio.NewReaderSize(in, 64<<10), out: out, cancel: func() {}}
}

// envelope is the protocol's own part of a request's _meta.
type envelope map[string]any

func envelopeOf(meta map[string]any) envelope {
	e := envelope{}
	maps.Copy(e, meta)
	maps.DeleteFunc(e, func(name string, _ any) bool { return !strings.HasPrefix(name, "io.modelcontextprotocol/") })
	return e
}

// firstStateless is the protocol's version from which every result names its server.
const firstStateless = "2026-07-28"

// Read gives the SDK the lines that are not answered here.
func (d *direct) Read(p []byte) (int, error) {
	for len(d.unread) == 0 {
		if d.failure != nil {
			d.cancel() // the client has left
			return 0, d.failure
		}
		line, err := d.lines.ReadSlice('\n')
		if err != nil || d.midLine || !d.take(line) {
			d.unread = line
		}
		if d.midLine = errors.Is(err, bufio.ErrBufferFull); !d.midLine {
			d.failure = err
		}
	}
	n := copy(p, d.unread)
	d.unread = d.unread[n:]
	return n, nil
}

// Write is given whole messages.
func (d *direct) Write(message []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.out.Write(message)
}

// members is a JSON object. Unlike a struct's, its names match in one case only, as the SDK's do.
type members map[string]json.RawMessage

// take removes a member, and reports whether it was absent or fitted into value.
func (m members) take(name string, value any) bool {
	raw, present := m[name]
	delete(m, name)
	return !present || json.Unmarshal(raw, value) == nil
}

// id is not valid if the member is absent, or is no id.
func (m members) id(name string) jsonrpc.ID {
	var value any
	m.take(name, &value)
	id, _ := jsonrpc.MakeID(value)
	return id
}

// take reports whether it will answer a line.
func (d *direct) take(line []byte) bool {
	var (
		message, params members
		version, method string
		call            mcp.CallToolParamsRaw
	)
	if json.Unmarshal(line, &message) != nil || !message.take("jsonrpc", &version) || !message.take("method", &method) || !message.take("params", &params) {
		return false
	}
	if method == "notifications/cancelled" && params.id("requestId") == d.id {
		d.cancel()
	}
	id, accepted := message.id("id"), d.accepted.Load()
	if version != "2.0" || method != "tools/call" || !id.IsValid() || accepted == nil || !utf8.Valid(line) ||
		!params.take("name", &call.Name) || !params.take("arguments", &call.Arguments) || !params.take("_meta", &call.Meta) ||
		call.Name == "" || len(message)+len(params) > 0 || !reflect.DeepEqual(envelopeOf(call.Meta), *accepted) {
		return false
	}
	ctx, cancel := context.WithCancel(d.server.life)
	select {
	case d.server.jobs <- func() {
		defer cancel()
		_, _ = d.Write(append(d.answer(ctx, id, &call), '\n')) // it fails only if the client has left
	}:
		d.id, d.cancel = id, cancel
		return true
	default:
		cancel()
		return false
	}
}

func (d *direct) answer(ctx context.Context, id jsonrpc.ID, call *mcp.CallToolParamsRaw) []byte {
	text, failed, err := d.server.call(ctx, call)
	if err != nil {
		message, _ := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: id, Error: err}) // it holds only text
		return message
	}
	type content struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	var reply struct {
		Version string `json:"jsonrpc"`
		ID      any    `json:"id"`
		Result  struct {
			Meta    mcp.Meta  `json:"_meta,omitempty"`
			Content []content `json:"content"`
			IsError bool      `json:"isError,omitempty"`
			Type    string    `json:"resultType"`
		} `json:"result"`
	}
	reply.Version, reply.ID = "2.0", id.Raw()
	reply.Result.Content, reply.Result.IsError, reply.Result.Type = []content{{"text", text}}, failed, "complete"
	if version, _ := call.Meta[mcp.MetaKeyProtocolVersion].(string); version >= firstStateless {
		reply.Result.Meta = mcp.Meta{mcp.MetaKeyServerInfo: d.server.name}
	}
	message, _ := json.Marshal(&reply) // it holds only text and numbers
	return message
}
