// Package pgtest runs a real PostgreSQL server on loopback for a test. Without `postgres`
// on PATH the test is skipped.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/vakra-cluster/vakra/internal/rpc/await"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// The server's owner. The password is asked for, and is unlike any other text.
const (
	User     = "tester"
	Password = "pgtest-hush-7Qx2"
)

// Server is a running server. It stops with the test that started it.
type Server struct {
	// Address is 127.0.0.1:PORT.
	Address string
}

// Start takes a second or two, so let subtests share a server and give each a [Server.Database].
func Start(t testing.TB) *Server {
	t.Helper()
	postgres, err := filepath.EvalSymlinks(testkit.Program(t, "postgres"))
	check(t, err)
	dir, err := os.MkdirTemp("", "pgtest-") // another user cannot enter t.TempDir
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	user, err := ordinaryUser(dir)
	check(t, err)
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(postgres), program), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"TZ=GMT", "LC_ALL=C"}, user
		return cmd
	}
	check(t, os.WriteFile(filepath.Join(dir, "password"), []byte(Password), 0o644))
	if said, err := command("initdb", "-D", "data", "-U", User, "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s\nUnder root, PostgreSQL must be installed where the user nobody can read it", err, said)
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	check(t, err)
	defer log.Close()
	for range 3 { // another process may take the port between our choice and the server's use
		free, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		s := &Server{Address: free.Addr().String()}
		check(t, free.Close())
		cmd := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(free.Addr().(*net.TCPAddr).Port), "-k", "", "-F", "-c", "jit=off")
		cmd.Stdout, cmd.Stderr = log, log
		check(t, cmd.Start())
		running, exited := context.WithCancel(context.Background())
		go func() { _ = cmd.Wait(); exited() }()
		t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGQUIT) // which ends its children too, and frees their shared memory
			<-running.Done()
		})
		if s.await(running) {
			return s
		}
	}
	said, _ := os.ReadFile(log.Name())
	t.Fatalf("postgres did not start:\n%s", said)
	return nil
}

func (s *Server) await(running context.Context) bool {
	ctx, cancel := context.WithTimeout(running, time.Minute)
	defer cancel()
	for s.exec(ctx, "postgres", "SELECT 1") != nil {
		if await.Sleep(ctx, 20*time.Millisecond) != nil {
			return false
		}
	}
	return true
}

// URL is that of a database, with the password.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", User, Password, s.Address, database)
}

// Database makes a database, runs a script in it, and returns its URL.
func (s *Server) Database(t testing.TB, name, script string) string {
	t.Helper()
	s.Exec(t, "postgres", `CREATE DATABASE "`+name+`"`)
	s.Exec(t, name, script)
	return s.URL(name)
}

// Exec runs a script in a database.
func (s *Server) Exec(t testing.TB, database, script string) {
	t.Helper()
	check(t, s.exec(t.Context(), database, script))
}

func (s *Server) exec(ctx context.Context, database, script string) error {
	conn, err := pgconn.Connect(ctx, s.URL(database))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, script).Close()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
