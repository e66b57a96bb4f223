package mcp

import (
	"bytes"
	"log/slog"
	"strings"
	"sync"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

const (
	tailLines = 10
	lineBytes = 1000 // longer lines are cut
	// heldBytes of a line are searched for secrets first, so that the cut halves none.
	heldBytes = 64 << 10
)

// tail logs what a command writes, a line at a time, and keeps the last lines.
type tail struct {
	log   *slog.Logger
	given *secret.Set

	mu      sync.Mutex
	partial []byte
	last    []string
}

// Write takes standard error.
func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for piece := range bytes.Lines(p) {
		t.partial = append(t.partial, piece[:min(len(piece), heldBytes-len(t.partial))]...)
		if piece[len(piece)-1] == '\n' {
			t.add("stderr", t.partial)
			t.partial = t.partial[:0]
		}
	}
	return len(p), nil
}

// flush ends a last line that has no newline.
func (t *tail) flush() { _, _ = t.Write([]byte{'\n'}) }

// stray takes a line of standard output that is no message.
func (t *tail) stray(line []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.add("stdout", line[:min(len(line), heldBytes)])
}

func (t *tail) add(stream string, raw []byte) {
	line := t.given.InError(string(raw))
	line = strings.ToValidUTF8(strings.TrimRight(line[:min(len(line), lineBytes)], blanks), "\uFFFD")
	if line == "" {
		return
	}
	t.log.Info("MCP server output", stream, line)
	t.last = append(t.last[max(0, len(t.last)+1-tailLines):], "  "+line)
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(t.last, "\n")
}
