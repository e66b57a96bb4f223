//go:build unix

package main

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// tripwire lets a few kilobytes through, and then calls trip, once.
type tripwire struct {
	passed atomic.Int64
	trip   func()
}

func (w *tripwire) Write(p []byte) (int, error) {
	// Statuses and specs are small, so only a suite or results reach this.
	const limit = 20_000
	if now := w.passed.Add(int64(len(p))); now > limit && now-int64(len(p)) <= limit {
		w.trip()
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

// relay passes connections on to address, through a wire in each direction.
func relay(t *testing.T, address string, up, down *tripwire) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	pass := func(to, from net.Conn, wire *tripwire) {
		_, _ = io.Copy(io.MultiWriter(wire, to), from)
		_, _ = to.Close(), from.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", address); err != nil {
				_ = client.Close()
			} else {
				go pass(server, client, up)
				go pass(client, server, down)
			}
		}
	}()
	return listener.Addr().String()
}

func TestARunsCommandRidesOutAnOutageAtEveryStage(t *testing.T) {
	t.Parallel()
	// A stage stands still from when it is reached until the test has struck.
	reached, struck := make(chan struct{}), make(chan struct{})
	halt := func() {
		select {
		case reached <- struct{}{}:
			<-struck
		case <-t.Context().Done():
		}
	}
	s := newStall(t, 5)
	haltProbe := sync.OnceFunc(halt)
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		haltProbe()
		return s.respond(req)
	})
	c := startStanding(u, "executor")
	address := relay(t, c.address, &tripwire{trip: halt}, &tripwire{trip: halt})
	// The baselines make the export large enough to trip its wire.
	p := u.start(ten("--agent", "gold,lexical", "--concurrency", "1", "--connect-timeout", "1m", "--cluster", address)...)
	killCoordinator := func() (restart func()) {
		c.roles["coordinator"].kill()
		return func() { c.start("coordinator") }
	}
	strike := func(stage string, kill func() func()) {
		p.awaitSignal(reached, stage)
		restart := kill()
		struck <- struct{}{}
		p.await("waiting: for the cluster to " + stage)
		restart()
	}
	strike("take the suite", killCoordinator)
	strike("try the models", c.killAll)

	p.awaitSignal(s.reached, "the sixth task")
	c.etcdProcess.kill()
	server.Take()
	p.await("waiting: for the cluster to report progress")
	close(s.lifted)
	c.startEtcd()

	strike("send the results", killCoordinator)
	p.wait(0)
	s.wantNoRepeats(t, server.Take())
	if got := tally(u.episodes("out")); got["openai/careful answered 1"] != 10 || got["gold answered 1"] != 10 {
		t.Errorf("episodes = %v; want ten passes each for the model and gold", got)
	}
}

func TestR1AKilledClusterAndCommandResumeWithoutPayingTwice(t *testing.T) {
	t.Parallel()
	s := newStall(t, 5)
	u, server := withModels(t, s.respond)
	c := startStanding(u, "executor")
	args := ten("--concurrency", "1", "--cluster", c.address, "--name", "job", "--connect-timeout", "5m")
	p := u.start(args...)
	p.awaitSignal(s.reached, "the sixth task")
	p.kill()
	restart := c.killAll()
	server.Take()
	close(s.lifted)

	// As a job's next pod would, this has nothing but the name, and may be first to start.
	next := newUser(t)
	p = next.start(args...)
	restart()
	p.wait(0)
	mustContain(t, &p.stderr, "Resuming")
	s.wantNoRepeats(t, server.Take())
	wantTally(t, next.episodes("out"), map[string]int{"openai/careful answered 1": 10})
}

func TestR4AStalledExecutorsLateResultIsDropped(t *testing.T) {
	t.Parallel()
	s := newStall(t, 9)
	answered := make(chan struct{})
	noteAnswer := sync.OnceFunc(func() { close(answered) })
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		// Only the last answer is held, so that the stalled executor has all that a result needs.
		if gold := s.oracle[req.Question()]; gold == nil || len(req.Observations()) < len(gold.Calls) {
			return s.oracle.respond(req)
		}
		reply := s.respond(req)
		select {
		case <-s.lifted:
			noteAnswer()
		default:
		}
		return reply
	})
	c := startStanding(u, "executor-1")
	args := ten("--concurrency", "1", "--cluster", c.address, "--name", "night")
	p := u.start(args...)
	p.awaitSignal(s.reached, "the last answer")
	stalled := c.roles["executor-1"]
	stalled.freeze()
	close(s.lifted)
	p.awaitSignal(answered, "the model's answer")
	c.start("executor-2")
	p.wait(0)
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})

	// Once it has rejoined and left in good order, it has sent all that it will.
	stalled.signal(syscall.SIGCONT)
	stalled.awaitCount("joined the cluster", 2)
	c.stop("executor-1")
	other := c.operator()
	other.wantRun("night", "finished", 10, 0)
	other.run(0, "runs", "export", "night", "--out", "after")
	wantSameExport(t, other.path("after"), u.path("out"))
}

// freeze returns once the process has stopped. On a busy machine its other threads can run
// on for a while after the signal is sent.
func (p *process) freeze() {
	p.t.Helper()
	p.signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	err := error(syscall.EINTR)
	for errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(p.cmd.Process.Pid, &status, syscall.WUNTRACED, nil)
	}
	if err != nil || !status.Stopped() {
		p.t.Fatalf("%v did not stop: %v, %v", p.cmd.Args[1:], status, err)
	}
}

// awaitCount returns once text has been written to standard error n times.
func (p *process) awaitCount(text string, n int) {
	p.t.Helper()
	for more := p.stderr.grown.Next(); strings.Count(p.stderr.String(), text) < n; more = p.stderr.grown.Next() {
		p.awaitSignal(more, text)
	}
}
