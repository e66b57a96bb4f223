package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/chaos"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/internal/testkit/s3test"
)

// player is an embedded run with a model server of its own, so that its calls can be
// told from another's. The server holds back its reply to one of them.
type player struct {
	*process
	*user
	models         *fakemodel.Server
	reached, freed chan struct{}
}

func startPlayer(t *testing.T, env []string, heldCall int32, args []string) *player {
	p, oracle := &player{reached: make(chan struct{}), freed: make(chan struct{})}, newOracle(t, source.Location{})
	var calls atomic.Int32
	p.user, p.models = withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if !req.IsProbe() && calls.Add(1) == heldCall {
			close(p.reached)
			select {
			case <-p.freed:
			case <-req.Context.Done():
			}
		}
		return oracle.respond(req)
	})
	p.env = append(p.env, env...)
	p.process = p.start(args...)
	p.awaitSignal(p.reached, "the call that is held")
	return p
}

// TestChaosOfSuspendedCommands is described in docs/internals/guarantees.md.
func TestChaosOfSuspendedCommands(t *testing.T) {
	t.Parallel()
	options, err := chaos.ReadOptions(os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	eachSeed := func(t *testing.T, try func(*testing.T, *rand.Rand)) {
		slots := make(chan struct{}, options.Parallel)
		var trials sync.WaitGroup
		for _, seed := range options.Seeds {
			slots <- struct{}{}
			trials.Go(func() {
				t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) { try(t, rand.New(rand.NewPCG(seed, 1))) })
				<-slots
			})
		}
		trials.Wait()
	}
	t.Run("folder", func(t *testing.T) { eachSeed(t, suspendInAFolder) })
	t.Run("bucket", func(t *testing.T) {
		store := s3test.Start(t)
		eachSeed(t, func(t *testing.T, dice *rand.Rand) { suspendInABucket(t, dice, store) })
	})
}

var tenRight = map[string]int{"openai/careful answered 1": 10}

// A suspended command keeps its folder, and goes on where it was.
func suspendInAFolder(t *testing.T, dice *rand.Rand) {
	args := ten("--concurrency", fmt.Sprint(1+dice.IntN(3)))
	p := startPlayer(t, nil, 1+dice.Int32N(15), args)
	p.freeze()
	close(p.freed)
	mustContain(t, &p.run(exitFailed, args...).stderr, "another vakra is running")
	p.signal(syscall.SIGCONT)
	for range 5 { // these land anywhere, the export included
		<-time.After(time.Duration(dice.IntN(100)) * time.Millisecond)
		p.signal(syscall.SIGSTOP)
		<-time.After(time.Duration(dice.IntN(300)) * time.Millisecond)
		p.signal(syscall.SIGCONT)
	}
	p.wait(0)
	wantTally(t, p.episodes("out"), tenRight)
}

// A suspended command loses its bucket to a second, and wakes while that one plays or
// after it has ended.
func suspendInABucket(t *testing.T, dice *rand.Rand, store *s3test.Server) {
	out, concurrency := store.Bucket(t)+"/night", 1+dice.IntN(3)
	args := ten("--concurrency", fmt.Sprint(concurrency), "--out", out)
	first := startPlayer(t, store.Env(), 1+dice.Int32N(12), args)
	first.freeze()
	close(first.freed)
	second := startPlayer(t, store.Env(), 1, args)
	finish := sync.OnceFunc(func() {
		close(second.freed)
		second.wait(0)
	})
	objects := func(dir string) map[string]string {
		download(t, store, out, second.path(dir))
		files, err := owned.Digests(second.path(dir))
		if err != nil {
			t.Fatal(err)
		}
		return files
	}
	var finished map[string]string
	if dice.IntN(3) > 0 {
		finish()
		finished = objects("finished")
	}
	first.models.Take()
	first.signal(syscall.SIGCONT)
	first.wait(exitFailed)
	mustContain(t, &first.stderr, "has taken over "+out)
	// The episodes beside the one that was held may each have had a call allowed already.
	if calls := first.models.Take(); len(calls) >= concurrency {
		t.Errorf("the command made %d model calls after it woke", len(calls))
	}
	finish()
	after := objects("after")
	// So may a batch, which no history leads to.
	if maps.DeleteFunc(after, func(key, _ string) bool { return finished[key] == "" && isBatch(key) }); finished != nil && !maps.Equal(finished, after) {
		t.Errorf("the command that woke changed the bucket from\n%v\nto\n%v", finished, after)
	}
	wantTally(t, second.episodes("after"), tenRight)
	second.run(0, "runs", "export", out, "--out", "again")
	wantSameExport(t, second.path("after"), second.path("again"))
}

func isBatch(key string) bool { return path.Ext(key) == ".zst" }
