//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// startWithin starts a command that may have so many files open.
func (u *user) startWithin(files int, args ...string) *process {
	cmd := u.command(args...)
	limited := exec.Command("sh", append([]string{"-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, files), "sh"}, cmd.Args...)...)
	limited.Dir, limited.Env = cmd.Dir, cmd.Env
	return startProcess(u.t, limited)
}

func TestTooFewOpenFilesAreNamedBeforeAnyWork(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for files, args := range map[int][]string{
		24:  {"executor", "--dir", "executor"},
		64:  {"run", "--out", "out"},
		200: {"run", "--out", "out", "--executors", "16"},
	} {
		p := u.startWithin(files, args...)
		p.wait(exitFailed)
		mustContain(t, &p.stderr, fmt.Sprintf("the limit of %d open files", files), "ulimit -n")
	}
}

func TestModelCallsKeepWithinTheOpenFiles(t *testing.T) {
	t.Parallel()
	server := fakemodel.Start(t, func(*fakemodel.Request) fakemodel.Response {
		time.Sleep(20 * time.Millisecond) // so that calls pile up
		return fakemodel.Say("Yes")
	})
	u := newUser(t, "OPENAI_BASE_URL="+server.URL)
	u.startWithin(192, "run", "--out", "out", "--model", "openai/m", "--concurrency", "500", "--capability", "2", "--epochs", "3").wait(0)
}

func TestARunThatHasUsedUpItsOpenFilesSaysSo(t *testing.T) {
	t.Parallel()
	p := newUser(t).startWithin(192, "run", "--out", "out", "--agent", "remote:mine")
	address, _, _ := strings.Cut(p.await("Remote agents connect to "), "/") // its key follows
	for range 200 {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
	}
	p.wait(exitFailed)
	mustContain(t, &p.stderr, "192 open files", "ulimit -n")
}

func TestARunResumesWithEveryFileOfItsStoresDamaged(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"zeroed": func(data []byte) []byte { return make([]byte, len(data)) },
		"cut":    func(data []byte) []byte { return data[:len(data)/3] },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cache := t.TempDir()
			u, args := newUser(t, "VAKRA_CACHE_DIR="+cache), []string{"run", "--out", "out", "--limit", "1"}
			u.run(0, args...)
			before := u.episodes("out")
			for _, dir := range []string{u.path("out", ".vakra", "etcd", "member"), cache} {
				err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
					if err != nil || entry.IsDir() {
						return err
					}
					data, err := os.ReadFile(path)
					writeFile(t, path, string(damage(data)))
					return err
				})
				if err != nil {
					t.Fatal(err)
				}
			}
			mustContain(t, &u.run(0, args...).stderr, "Resuming")
			wantSameOutcomes(t, u.episodes("out"), before)
		})
	}
}
