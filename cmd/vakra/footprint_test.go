//go:build linux

package main

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// TestFootprint measures a role's footprint for docs/benchmarks.md.
func TestFootprint(t *testing.T) {
	inFlight := os.Getenv("VAKRA_BENCH_IN_FLIGHT")
	if inFlight == "" {
		t.Skip("a measurement; set VAKRA_BENCH_IN_FLIGHT to the number of episodes to play at once")
	}
	o := newOracle(t, source.Location{})
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		time.Sleep(time.Second) // the model's latency, which keeps episodes in flight
		return o.respond(req)
	})
	c, _ := startInProcessEtcd(u)
	idle := map[string]float64{}
	for _, name := range []string{"coordinator", "executor", "gateway"} {
		role := c.startObserved(name)
		role.awaitValues(map[string]float64{"vakra_ready": 1})
		idle[name] = role.value("process_resident_memory_bytes")
	}
	u.run(0, "run", "--cluster", c.address, "--model", "openai/careful", "--capability", "2,3", "--epochs", "30", "--concurrency", inFlight, "--out", "out")
	episodes := u.episodes("out")
	wantTally(t, episodes, map[string]int{"openai/careful answered 1": len(episodes)})
	t.Logf("%d episodes, %d model calls", len(episodes), len(server.Take()))
	for _, name := range []string{"gateway", "executor", "coordinator"} {
		state := c.stop(name).cmd.ProcessState
		t.Logf("%s: %.0f MiB idle, %d MiB at its peak, %.1f CPU-ms an episode", name, idle[name]/(1<<20),
			state.SysUsage().(*syscall.Rusage).Maxrss>>10, float64((state.UserTime()+state.SystemTime()).Milliseconds())/float64(len(episodes)))
	}
}
