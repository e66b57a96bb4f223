package results_test

import (
	"math"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func TestPassK(t *testing.T) {
	r := newRun("a", "PPP PPF PFF FFF")
	overall := r.export(t, t.TempDir()).Agents[0].Overall
	for i, want := range []struct{ some, all float64 }{{0.5, 0.5}, {2.0 / 3, 1.0 / 3}, {0.75, 0.25}} {
		got := overall.PassK[i]
		if got.K != i+1 || got.Tasks != 4 || math.Abs(got.Any.Value-want.some) > 1e-12 || math.Abs(got.All.Value-want.all) > 1e-12 || got.AnyBounds != nil {
			t.Errorf("got %+v with %+v and %+v; want %+v", got, got.Any, got.All, want)
		}
	}
	want := "AGENT  ONE TRY  ANY OF 3 (pass@3)  ALL OF 3 (pass^3)\na        50.0%  75.0% (30.1-98.7)  25.0%  (1.3-69.9)\n"
	if got := r.leaderboard(t); !strings.Contains(got, want) {
		t.Errorf("no %q in:\n%s", want, got)
	}
}

func TestPassKTakesNoHoleForAFailure(t *testing.T) {
	got := newRun("a", "PP PH FH PF").export(t, t.TempDir()).Agents[0].Overall.PassK[1]
	if got.Tasks != 2 || got.Any.Value != 1 || got.All.Value != 0.5 || *got.AnyBounds != (results.Bounds{Lower: 0.75, Upper: 1}) || *got.AllBounds != (results.Bounds{Lower: 0.25, Upper: 0.5}) {
		t.Errorf("%d tasks give %+v within %+v, and %+v within %+v", got.Tasks, got.Any, got.AnyBounds, got.All, got.AllBounds)
	}
}
