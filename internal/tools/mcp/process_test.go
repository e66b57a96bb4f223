package mcp

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

func TestACommandGetsNoKeys(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sesame")
	t.Setenv("VAKRA_MCP_TOKEN_LAB", "sesame")
	t.Setenv("TZ", "UTC")
	got := respond(t, episode(t, allow(t, testLimits, command("serve", "REGION=north", "TZ=CET"))), "env", "")
	if strings.Contains(got, "sesame") {
		t.Errorf("the command has a key:\n%s", got)
	}
	for _, want := range []string{"PATH=" + os.Getenv("PATH"), "REGION=north", "TZ=CET"} {
		if !slices.Contains(strings.Split(got, "\n"), want) {
			t.Errorf("the command lacks %s:\n%s", want, got)
		}
	}
}

func TestADeadCommandIsAFaultAndIsStartedAgain(t *testing.T) {
	session := episode(t, allow(t, testLimits, command("serve")))
	before := respond(t, session, "pid", "")
	_, err := session.Call(t.Context(), "quit", "")
	wantFault(t, err, "MCP server lab", "exit status 7", "out of memory")
	if respond(t, session, "pid", "") == before {
		t.Error("the same process answered")
	}
}

func TestACommandThatCannotStart(t *testing.T) {
	missing := Server{Name: "lab", Command: []string{filepath.Join(t.TempDir(), "pyhton")}}
	wantFault(t, allow(t, testLimits, missing).Check(t.Context()), "pyhton", "--mcp")

	impatient := testLimits
	impatient.start = 50 * time.Millisecond
	wantFault(t, allow(t, impatient, command("mute")).Check(t.Context()), "no answer in 50ms")
}

func TestStandardErrorIsLoggedAndItsEndIsInTheError(t *testing.T) {
	var log bytes.Buffer
	servers, err := NewServers([]Server{command("broken")}, slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	err = servers.Check(t.Context())
	servers.Close()
	wantFault(t, err, "exit status 3", "frame 29\n  no module named pandas")
	if strings.Contains(err.Error(), "frame 0") || !strings.Contains(log.String(), `mcp_server=lab stderr="frame 0"`) {
		t.Errorf("error: %v\nlog: %s", err, &log)
	}
}

func TestTailCutsLongLinesAndJoinsPieces(t *testing.T) {
	output := &tail{given: new(secret.Set), log: slog.New(slog.DiscardHandler)}
	for _, piece := range []string{"o", "ne\r\n\n\xff\n", strings.Repeat("x", 3*lineBytes), "x\nlast"} {
		_, _ = output.Write([]byte(piece))
	}
	output.flush()
	if got, want := output.String(), "  one\n  \uFFFD\n  "+strings.Repeat("x", lineBytes)+"\n  last"; got != want {
		t.Errorf("got %q", got)
	}
}
