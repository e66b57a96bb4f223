//go:build unix

package main

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
)

func TestSIGTERMFinishesWhatIsInFlightAndAJoinerTakesTheRest(t *testing.T) {
	for _, role := range []string{"executor", "gateway"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			s := newStall(t, 3)
			u, server := withModels(t, s.respond)
			c := startStanding(u, "executor")
			p := u.start(ten("--concurrency", "1", "--cluster", c.address)...)
			p.awaitSignal(s.reached, "the fourth task")
			leaving := c.roles[role]
			leaving.signal(syscall.SIGTERM)
			leaving.await("draining")
			close(s.lifted)
			leaving.wait(0)
			c.start(role + "-joiner")
			p.wait(0)

			wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})
			for _, e := range u.episodes("out") {
				if len(e.Faults) > 0 {
					t.Errorf("%s was cut short by the drain: %v", e.Task, e.Faults)
				}
			}
			type call struct {
				question string
				step     int
			}
			seen := map[call]bool{}
			for _, req := range server.Take() {
				this := call{req.Question(), len(req.Observations())}
				if seen[this] && !req.IsProbe() {
					t.Errorf("%v was paid for twice", this)
				}
				seen[this] = true
			}
		})
	}
}

func TestAnEpisodeThatKillsItsExecutorIsSetAsideAlone(t *testing.T) {
	t.Parallel()
	o := newOracle(t, source.Location{})
	var first sync.Once
	var deadly string
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if !req.IsProbe() {
			if first.Do(func() { deadly = req.Question() }); req.Question() == deadly {
				return fakemodel.Use("query_ferry_line", `{"question": "poison"}`)
			}
		}
		return o.respond(req)
	})
	// No tool of ours can crash, so the executor is killed from outside at the one
	// moment when it is known to work for that episode: while it embeds its query.
	poisoned, killed := make(chan struct{}), make(chan struct{})
	server.OnEmbed(func(req *fakemodel.EmbedRequest) fakemodel.Response {
		if !slices.Contains(req.Input, "poison") {
			return fakemodel.Embeddings(req)
		}
		if len(req.Input) > 1 { // not the gateway's second try, which is without its test text
			select {
			case poisoned <- struct{}{}:
				<-killed
			case <-t.Context().Done():
			}
		}
		return fakemodel.Fail(http.StatusUnprocessableEntity, "invalid_input", "A vector would be cached, and spare the next executor.")
	})
	c := startStanding(u, "executor")
	p := u.start("run", "--domain", "ferry_line", "--capability", "4", "--limit", "6", "--model", "openai/careful",
		"--embedder", "openai/embed", "--concurrency", "1", "--cluster", c.address, "--out", "out")
	for range 3 { // once among the others, and twice alone
		p.awaitSignal(poisoned, "the deadly call")
		c.roles["executor"].kill()
		killed <- struct{}{}
		c.start("executor")
	}
	p.wait(exitHoles)
	for _, e := range u.episodes("out") {
		setAside := e.Status == "infra_error" && strings.Contains(e.Error, "kills its executor")
		if setAside != strings.Contains(deadly, e.Query) || !setAside && e.Score == nil {
			t.Errorf("%s is %s (%s); want only the deadly episode set aside, and the rest scored", e.Task, e.Status, e.Error)
		}
	}
}

func TestARunInABucketOutlivesItsLeaderAndThenEtcd(t *testing.T) {
	t.Parallel()
	store := s3test.Start(t)
	s := newStall(t, 5)
	u, server := withModels(t, s.respond)
	u.env = append(u.env, store.Env()...)
	c := startStanding(u, "executor")
	c.stop("coordinator")
	bucket := store.Bucket(t) + "/archive"
	coordinator := func(dir, address string) *process {
		return u.start("coordinator", "--etcd", c.etcd, "--dir", dir, "--listen", address, "--archive", bucket)
	}
	leader := coordinator("leader", freeAddress(t))
	leader.await("leading")
	standby := coordinator("standby", c.address)
	standby.await("joined the cluster")

	p := u.start(ten("--concurrency", "1", "--cluster", c.address, "--name", "night")...)
	p.awaitSignal(s.reached, "the sixth task")
	leader.kill()
	server.Take()
	close(s.lifted)
	p.wait(0)
	s.wantNoRepeats(t, server.Take())
	wantTally(t, u.episodes("out"), map[string]int{"openai/careful answered 1": 10})

	standby.kill()
	c.etcdProcess.kill()
	if err := os.RemoveAll(u.path("etcd")); err != nil {
		t.Fatal(err)
	}
	c.startEtcd()
	coordinator("with-an-empty-disk", c.address).await("leading")
	operator := c.operator()
	operator.wantRun("night", "finished", 10, 0)
	operator.run(0, "runs", "export", "night", "--out", "recovered")
	wantSameExport(t, operator.path("recovered"), u.path("out"))
}
