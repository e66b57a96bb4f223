package mcp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// inherited is all that a command gets of our environment, which in an embedded
// run holds the providers' keys.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE",
	"SYSTEMROOT", "SYSTEMDRIVE", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", // Windows
}

func environment(extra []string) []string {
	env := []string{} // nil would mean all of ours
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return append(env, extra...)
}

// process carries a connection over a command's standard input and output. The
// SDK's own transport has a fixed limit of 16 MiB, fails on a stray print, and
// stops only the command itself.
type process struct {
	cmd    *exec.Cmd
	grace  time.Duration
	output *tail

	writing sync.Mutex
	stdin   io.WriteCloser
	stdout  *os.File
	lines   *bufio.Scanner

	exited   chan struct{} // nil unless it was started
	stopping sync.Once
}

func newProcess(server Server, output *tail, grace time.Duration) *process {
	p := &process{cmd: exec.Command(server.Command[0], server.Command[1:]...), grace: grace, output: output}
	p.cmd.Env, p.cmd.Stderr, p.cmd.SysProcAttr = environment(server.Env), p.output, childAttributes()
	p.cmd.WaitDelay = grace / 4 // its children may hold standard error open
	return p
}

func (p *process) Connect(context.Context) (sdk.Connection, error) {
	// Not StdoutPipe, which Wait would close before the last answer is read.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p.cmd.Stdout = theirs
	if p.stdin, err = p.cmd.StdinPipe(); err == nil {
		err = p.start()
	}
	if err != nil {
		stdout.Close()
		return nil, fmt.Errorf("%w; check the command given to --mcp", err)
	}
	p.stdout, p.lines = stdout, bufio.NewScanner(stdout)
	p.lines.Buffer(nil, messageBytes)
	return p, nil
}

func (p *process) start() error {
	started, exited := make(chan error), make(chan struct{})
	go func() {
		// Linux sends the parent-death signal when the thread that forked ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err != nil {
			return
		}
		_ = p.cmd.Wait() // explain reads ProcessState
		kill(p.cmd.Process)
		p.output.flush()
		close(exited)
	}()
	err := <-started
	if err == nil {
		p.exited = exited
	}
	return err
}

func (p *process) Read(context.Context) (jsonrpc.Message, error) {
	for p.lines.Scan() {
		if msg, err := jsonrpc.DecodeMessage([]byte(p.lines.Text())); err == nil {
			return msg, nil
		}
		p.output.stray(p.lines.Bytes())
	}
	if err := p.lines.Err(); err != nil {
		return nil, fmt.Errorf("read its output: %w", err)
	}
	return nil, io.EOF
}

// Write gives up with ctx even if the command has stopped reading. The message
// is still written whole, or later ones would be garbled.
func (p *process) Write(ctx context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	written := make(chan error, 1)
	go func() {
		p.writing.Lock()
		defer p.writing.Unlock()
		_, err := p.stdin.Write(append(data, '\n'))
		written <- err
	}()
	select {
	case err := <-written:
		if err != nil {
			note(ctx, func(e *exchange) { e.sent = false })
		}
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close stops the command in the steps that the specification gives.
func (p *process) Close() error {
	p.stopping.Do(func() {
		p.stdin.Close()
		if !p.exitsWithin(p.grace) {
			terminate(p.cmd.Process)
		}
		if !p.exitsWithin(p.grace) {
			kill(p.cmd.Process)
		}
		<-p.exited
		p.stdout.Close()
	})
	return nil
}

func (p *process) exitsWithin(d time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(d):
		return false
	}
}

func (p *process) explain(err error, e *exchange) error {
	if p.exited == nil {
		return err
	}
	// The pipes close a moment before the exit is known.
	if !errors.Is(err, errSilent) && e.refusal(err) == nil && e.result() == nil && !errors.Is(err, bufio.ErrTooLong) && p.exitsWithin(p.grace) {
		err = fmt.Errorf("the command ended (%v)", p.cmd.ProcessState)
	}
	if last := p.output.String(); last != "" {
		return fmt.Errorf("%w; its last output:\n%s", err, last)
	}
	return err
}

func (p *process) release() {
	if p.exited != nil {
		_ = p.Close()
	}
}

func (*process) SessionID() string { return "" }
func (*process) agreed(string)     {}
