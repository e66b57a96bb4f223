package main

import (
	"path/filepath"
	"testing"
)

func TestSuitesAreDeletedBesidePushesAndRuns(t *testing.T) {
	u := newUser(t)
	c, _ := startInProcessEtcd(u)
	for _, name := range []string{"coordinator", "executor", "gateway"} {
		c.start(name)
	}
	u = u.with("VAKRA_CLUSTER=" + c.address)
	u.run(0, "suite", "push", "old", "--domain", "ferry_line")
	mustContain(t, &u.run(exitFailed, "suite", "delete", "old").stderr, "give --yes")
	mustContain(t, &u.run(exitFailed, "suite", "delete", "odl", "--yes").stderr, `no suite named "odl"`)
	mustContain(t, &u.run(exitUsage, "suite", "delete", "old@", "--yes").stderr, "is not a suite's version")

	// All three share their chunks.
	for _, p := range []*process{
		u.start("suite", "push", "new", "--domain", "ferry_line"),
		u.start("run", "--agent", "gold", "--domain", "ferry_line", "--limit", "1", "--name", "first", "--detach"),
		u.start("suite", "delete", "old", "--yes"),
	} {
		p.wait(0)
	}
	u.run(0, "run", "--agent", "gold", "--suite", "cluster:new", "--capability", "2", "--limit", "2", "--name", "second", "--out", "second")
	wantTally(t, u.episodes("second"), map[string]int{"gold answered 1": 2})
	u.run(0, "runs", "watch", "first")

	u.run(0, "suite", "delete", "new", "--yes")
	u.run(0, "runs", "delete", "first", "--yes")
	u.run(0, "runs", "delete", "second", "--yes")
	if left, err := filepath.Glob(u.path("archive", "*", "*", "*")); len(left) > 0 || err != nil {
		t.Errorf("the archive still has %q, %v", left, err)
	}
	mustContain(t, &u.run(0, "suite", "prune").stdout, "named: 0")
}
