package main

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit"
)

// standing is a cluster of separate processes on an outside etcd.
type standing struct {
	user    *user
	etcd    string
	address string
	roles   map[string]*process // by folder

	etcdArgs    []string
	etcdProcess *process
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func startStanding(u *user, executors ...string) *standing {
	t := u.t
	program := testkit.Program(t, "etcd")
	c := &standing{user: u, etcd: "http://" + freeAddress(t), address: freeAddress(t), roles: map[string]*process{}}
	peer := "http://" + freeAddress(t)
	c.etcdArgs = []string{
		program, "--data-dir", u.path("etcd"), "--listen-client-urls", c.etcd, "--advertise-client-urls", c.etcd,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer,
	}
	c.startEtcd()
	for _, name := range append([]string{"coordinator", "gateway"}, executors...) {
		c.start(name)
	}
	for _, role := range c.roles {
		role.await("joined the cluster")
	}
	return c
}

func (c *standing) startEtcd() {
	etcd := exec.Command(c.etcdArgs[0], c.etcdArgs[1:]...)
	etcd.Env = []string{"ETCD_UNSUPPORTED_ARCH=arm64"} // etcd 3.4 asks for this on Arm, and ignores it elsewhere
	c.etcdProcess = startProcess(c.user.t, etcd)
}

// killAll kills every role and etcd, and returns what starts them again.
func (c *standing) killAll() (restart func()) {
	for _, role := range c.roles {
		role.signal(os.Kill)
	}
	c.etcdProcess.kill()
	for _, role := range c.roles {
		role.kill()
	}
	return func() {
		c.startEtcd()
		for name, role := range c.roles {
			c.roles[name] = c.user.start(role.cmd.Args[1:]...)
		}
	}
}

// start starts the role that a name begins with, in a folder of that name.
func (c *standing) start(name string, flags ...string) *process {
	role, _, _ := strings.Cut(name, "-")
	args := append([]string{role, "--etcd", c.etcd, "--dir", name}, flags...)
	if role == "coordinator" {
		args = append(args, "--listen", c.address, "--archive", "archive")
	}
	c.roles[name] = c.user.start(args...)
	return c.roles[name]
}

// stop ends a role as an operator would.
func (c *standing) stop(name string) *process {
	c.user.t.Helper()
	role := c.roles[name]
	role.signal(syscall.SIGTERM)
	role.wait(0)
	delete(c.roles, name)
	return role
}

func TestSeparateProcessesScoreAsTheEmbeddedClusterDoes(t *testing.T) {
	u, _ := withModels(t, newOracle(t, source.Location{}).respond)
	c := startStanding(u, "executor-1", "executor-2")
	args := []string{"run", "--agent", "gold,lexical", "--model", "openai/careful", "--model", "openai/hasty", "--limit", "4"}
	u.run(0, append(args, "--out", "embedded")...)

	// The user's own process has no key, and no address of a model.
	remote := newUser(t)
	args = append(args, "--cluster", c.address)
	mustContain(t, &remote.run(0, append(args, "--out", "first")...).stderr, "pushing")
	wantSameOutcomes(t, remote.episodes("first"), u.episodes("embedded"))
	if second := remote.run(0, append(args, "--out", "second")...); strings.Contains(second.stderr.String(), "pushing") {
		t.Errorf("the suite was pushed twice:\n%s", &second.stderr)
	}
	for name, role := range c.roles {
		if strings.HasPrefix(name, "executor") {
			mustContain(t, &role.stderr, "holding a domain")
		}
		c.stop(name)
	}
}

func TestARunSurvivesTheDeathOfAnyRole(t *testing.T) {
	for _, role := range []string{"executor", "gateway", "coordinator"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel() // each waits for a lease to run out
			s := newStall(t, 5)
			u, server := withModels(t, s.respond)
			c := startStanding(u, "executor")
			p := u.start(ten("--concurrency", "1", "--cluster", c.address)...)
			p.awaitSignal(s.reached, "the sixth task")
			c.roles[role].kill()
			server.Take()
			close(s.lifted)
			c.start(role + "-with-an-empty-disk")
			p.wait(0)
			s.wantNoRepeats(t, server.Take())
			wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
		})
	}
}

func TestCtrlCPausesARunOnAStandingCluster(t *testing.T) {
	s := newStall(t, 5)
	u, server := withModels(t, s.respond)
	c := startStanding(u, "executor")
	args := ten("--concurrency", "1", "--cluster", c.address)
	p := u.start(args...)
	p.awaitSignal(s.reached, "the sixth task")
	p.signal(os.Interrupt)
	p.wait(exitInterrupted)
	mustContain(t, &p.stderr, "is paused on the cluster", "run the same command again", "vakra runs resume ")
	close(s.lifted)

	// Another run gives the cluster every chance to go on with the paused one.
	u.run(0, "run", "--cluster", c.address, "--limit", "2", "--out", "other")
	if asked := questions(server.Take()); len(asked) != 6 {
		t.Errorf("the model was asked about %d tasks; want the 6 from before the pause", len(asked))
	}
	u.run(0, args...)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
}
