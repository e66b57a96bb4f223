// Package deploy holds the tests of the manifests, of the Dockerfile and of the
// commands in docs/operating/kubernetes.md.
package deploy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// stuck only turns a hang into a readable failure.
const stuck = 5 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// await asks until done says yes. Other programs give no signal to wait on.
// It gives up as soon as a part in the background has failed the test.
func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.After(stuck)
	for tick := time.Tick(100 * time.Millisecond); !done(); {
		if t.Failed() {
			t.Fatalf("gave up on %s", what)
		}
		select {
		case <-tick:
		case <-deadline:
			t.Fatalf("never got to %s", what)
		}
	}
}

// process is a started program whose output goes to a file.
type process struct {
	*exec.Cmd
	log    string
	exited chan struct{}
}

func startProcess(cmd *exec.Cmd, log string) (*process, error) {
	file, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, file
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd, log, make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) kill() {
	_ = p.Process.Kill() // it may have ended
	<-p.exited
}

func (p *process) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// said returns the end of the output.
func (p *process) said() string {
	data, _ := os.ReadFile(p.log)
	return string(data[max(0, len(data)-3000):])
}

// daemon runs a program until the test ends, and fails the test if it ends sooner.
func daemon(t *testing.T, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = t.TempDir(), []string{etcdOnArm}
	p, err := startProcess(cmd, filepath.Join(cmd.Dir, "log"))
	must(t, err)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if <-p.exited; t.Context().Err() == nil {
			t.Errorf("%s ended:\n%s", program, p.said())
		}
	}()
	t.Cleanup(func() { p.kill(); <-watched })
}

// etcd 3.4 asks for this on Arm, and ignores it elsewhere.
const etcdOnArm = "ETCD_UNSUPPORTED_ARCH=arm64"

// output runs a command to its end. An error holds what the command said.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", strings.Join(cmd.Args, " "), err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

// patient returns a context that ends with the test, or once a command is stuck.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), stuck)
	t.Cleanup(cancel)
	return ctx
}

func freePorts(t *testing.T, n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer listener.Close() // held until all are chosen, so that they differ
		_, port, _ := net.SplitHostPort(listener.Addr().String())
		ports = append(ports, port)
	}
	return ports
}

func writeFile(path string, content []byte, mode fs.FileMode) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, mode))
}

// dependOn makes "go test" drop a cached result when files change that only
// another program reads.
func dependOn(t *testing.T, dirs ...string) {
	for _, dir := range dirs {
		must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		}))
	}
}
