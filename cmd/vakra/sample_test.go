package main

import (
	"math"
	"slices"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func TestASampleIsExtendedComparedAndHeldOut(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := func(code int, args ...string) *process {
		return u.run(code, append([]string{"run", "--agent", "lexical", "--limit", "2"}, args...)...)
	}
	type weighed struct {
		Task   string
		Weight float64
		Timing results.Timing
	}
	weights := func(out string) (all []weighed, sum float64) {
		all = readLines[weighed](t, u.path(out, results.EpisodesFile))
		for _, e := range all {
			sum += e.Weight
		}
		return all, sum
	}

	mustContain(t, &run(0, "--sample", "6", "--out", "grown").stdout, "This is a sample of 6 of ", "it is a sample")
	first, estimated := weights("grown")
	mustContain(t, &run(exitFailed, "--sample", "5", "--out", "grown").stderr, "sample was 6 and is now 5")
	run(0, "--out", "grown")
	all, total := weights("grown")
	if len(first) != 6 || math.Abs(estimated-total) > 1e-9 {
		t.Errorf("%d tasks weigh %v, and all %d weigh %v", len(first), estimated, len(all), total)
	}
	for _, was := range first {
		if !slices.ContainsFunc(all, func(e weighed) bool { return e.Task == was.Task && e.Timing == was.Timing }) {
			t.Errorf("%s was played again", was.Task)
		}
	}

	writeFile(t, u.path("sweep.yaml"), "sample: 8\nsample_seed: 3\nout: part\n")
	run(0, "--config", "sweep.yaml")
	mustContain(t, &u.run(0, "compare", "grown", "part", "--fail-if-worse").stdout, "a sample of 8 of ")
	mustContain(t, &u.run(0, "export", "part", "--format", "markdown").stdout, "This is a sample of 8 of ")
	u.run(0, "run", "--repair", "part", "--out", "repair") // its digests cover capabilities that it has no task in

	run(0, "--exclude-run", "part", "--out", "rest")
	for _, e := range u.episodes("rest") {
		if slices.ContainsFunc(u.episodes("part"), func(seen episode) bool { return seen.Query == e.Query }) {
			t.Errorf("%q is on both sides", e.Query)
		}
	}

	mustContain(t, &run(0, "--failed-in", "grown", "--out", "again").stdout, "This is a biased part")
	failed := slices.DeleteFunc(u.episodes("grown"), func(e episode) bool { return *e.Strict == 1 })
	wantSameOutcomes(t, u.episodes("again"), failed)
	mustContain(t, &u.run(exitFailed, "package", "again").stderr, "no score of the suite")
}
