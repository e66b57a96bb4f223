package explore

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

const (
	handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	stateless = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"progressToken":1}`
)

func request(id, params string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{` + params + `}}`
}

// wire is a client that sees the bytes.
type wire struct {
	t *testing.T
	net.Conn
	lines *bufio.Reader
}

// dial serves the harbour with one more tool, which never ends.
func dial(t *testing.T) *wire {
	o := harbour(t)
	path := filepath.Join(o.Suite, "harbour", "tools.yaml")
	tools, _ := os.ReadFile(path)
	save(t, path, string(tools)+`
- {name: drift, description: Drifts., sql: "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"}`)
	ours, theirs := net.Pipe()
	served := make(chan error)
	go func() { served <- ServeMCP(t.Context(), o, ours, ours) }()
	t.Cleanup(func() {
		theirs.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return &wire{t, theirs, bufio.NewReader(theirs)}
}

// ask sends lines, and returns the next that comes back.
func (w *wire) ask(lines ...string) string {
	w.t.Helper()
	for _, line := range lines {
		fmt.Fprintln(w, line)
	}
	reply, err := w.lines.ReadString('\n')
	if err != nil {
		w.t.Fatal(err)
	}
	return reply
}

func TestDirectCallsGetTheBytesThatTheSDKWouldSend(t *testing.T) {
	for protocol, meta := range map[string]string{"with the handshake": "", "stateless": stateless} {
		t.Run(protocol, func(t *testing.T) {
			w := dial(t)
			if meta == "" {
				w.ask(handshake)
			}
			for _, id := range []string{"7", `"a é"`, "7.0"} {
				for _, params := range []string{
					`"name":"weigh","arguments":{"name":"Skua"}`, `"name":"count"`, `"name":"count","arguments":null`, `"name":"weigh","arguments":[1]`,
					`"name":"<sink> \u2028 é"`, `"Name":"count"`, `"name":3`, `"name":"weigh","arguments":{"name":"` + strings.Repeat("a", 70_000) + `"}`,
				} {
					// A member that it does not know sends a call to the SDK.
					want := w.ask(request(id, params+meta+`,"other":1`))
					if got := w.ask(request(id, params+meta)); got != want && strings.Contains(want, `"result"`) || strings.Contains(got, `"result"`) != strings.Contains(want, `"result"`) {
						t.Errorf("for %.100s, got\n%.500swant\n%.500s", params, got, want)
					}
				}
			}
		})
	}
}

func TestTheSDKJudgesEveryNewEnvelope(t *testing.T) {
	w := dial(t)
	if got := w.ask(request("1", `"name":"count"`)); !strings.Contains(got, "during session initialization") {
		t.Errorf("before the handshake: %s", got)
	}
	w.ask(request("2", `"name":"count"`+stateless))
	if got := w.ask(request("3", `"name":"count"`+strings.Replace(stateless, "2026", "2999", 1))); !strings.Contains(got, "unsupported protocol version") {
		t.Errorf("with an unknown version: %s", got)
	}
}

func TestALongCallHoldsUpNoPingAndCanBeCancelled(t *testing.T) {
	w := dial(t)
	w.ask(handshake)
	w.ask(request("1", `"name":"count"`))
	if got := w.ask(request("2", `"name":"drift"`), `{"jsonrpc":"2.0","id":3,"method":"ping"}`); !strings.Contains(got, `"id":3`) {
		t.Errorf("the ping got %s", got)
	}
	got := w.ask(request("4", `"name":"count"`), `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`) + w.ask()
	if !strings.Contains(got, `"id":2,"error"`) || !strings.Contains(got, `"id":4,"result"`) {
		t.Errorf("got %s", got)
	}
}

// With no worker free, every byte must reach the SDK.
func FuzzDirectPassesOnWhatItDoesNotAnswer(f *testing.F) {
	f.Add([]byte(request("1", `"name":"count"`) + "\n" + request("{}", `"name":"count"`+stateless) + "\r\n\nnull\n{"))
	f.Add([]byte(`{"method":"notifications/cancelled","params":{"requestId":[]}}` + "\n"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		d := newDirect(&toolServer{life: t.Context()}, io.NopCloser(bytes.NewReader(sent)), nil)
		d.accepted.Store(&envelope{})
		if got, err := io.ReadAll(iotest.HalfReader(d)); err != nil || !bytes.Equal(got, sent) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
