package main

import (
	"encoding/json"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results/compare"
)

func TestCompareGates(t *testing.T) {
	u := newUser(t)
	u.run(0, "run", "--capability", "3", "--limit", "8", "--out", "out")

	mustContain(t, &u.run(0, "compare", "out").stdout, "Base: gold in out", "WORSE ON", "Worse: ")
	mustContain(t, &u.run(4, "compare", "out", "--fail-if-worse").stderr, "worse than the base: lexical")
	mustContain(t, &u.run(0, "compare", "out", "out", "--fail-if-worse").stdout, "No clear difference")
	mustContain(t, &u.run(2, "compare", "out", "--base-agent", "lexcal").stderr, `did you mean "lexical"?`)
	mustContain(t, &u.run(1, "compare", "out", "absent").stderr, "the --out folder of a run")

	var result compare.Result
	p := u.run(0, "compare", "out", "--base-agent", "lexical", "--fail-if-worse", "--json")
	if err := json.Unmarshal([]byte(p.stdout.String()), &result); err != nil {
		t.Fatal(err)
	}
	if pair := result.Pairs[0]; pair.Verdict != compare.Better || len(pair.Better) == 0 || pair.Better[0].Base.Failure == nil {
		t.Errorf("got %+v", pair)
	}
}
