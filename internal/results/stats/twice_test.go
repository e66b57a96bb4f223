package stats

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

func TestOfTwo(t *testing.T) {
	for name, tc := range map[string]struct{ p, likeness, want float64 }{
		"the same test twice is one":    {0.03, 1, 0.03},
		"independent tests are Šidák's": {0.03, 0, 1 - 0.97*0.97},
		// Dunnett's two-sided 5% point for two comparisons is 2.212.
		"half alike is Dunnett's": {math.Erfc(2.212 / math.Sqrt2), 0.5, 0.05},
		"certainty stays":         {0, 0.5, 0},
		"so does no evidence":     {1, 1 - 1e-15, 1},
	} {
		if got := OfTwo(tc.p, tc.likeness); !(math.Abs(got-tc.want) < 1e-4) {
			t.Errorf("%s: OfTwo(%g, %g) = %g; want %g", name, tc.p, tc.likeness, got, tc.want)
		}
	}
}

// gate draws two agents, and says whether score or strict is found worse, with the adjustment
// and without. A try that passes is also strict if a second such sum is below a threshold,
// which it is in the share kept of tries, and for the second agent in keptAfter.
func (w *world) gate(drop, kept, keptAfter float64) (adjusted, unadjusted bool) {
	difficulty, finish := w.effects(w.domainEffect, w.taskEffect), w.effects(w.domainEffect, w.taskEffect)
	score, strict, scale := slices.Clone(w.tasks), slices.Clone(w.tasks), w.scale()
	for _, side := range []struct{ sign, drop, kept float64 }{{-1, 0, kept}, {1, drop, keptAfter}} {
		threshold, step := mathext.NormalQuantile(side.kept)*scale, side.sign/float64(w.epochs)
		for i, q := range w.quantile {
			for range w.epochs {
				if w.NormFloat64() < (q-side.drop)*scale+difficulty[i] {
					if score[i].Value += step; w.NormFloat64() < threshold+finish[i] {
						strict[i].Value += step
					}
				}
			}
		}
	}
	likeness := Likeness(score, strict)
	for _, d := range []Difference{Paired(score), Paired(strict)} {
		adjusted = adjusted || d.Value < 0 && OfTwo(d.ByTask.P, likeness) < Alpha
		unadjusted = unadjusted || d.Value < 0 && d.ByTask.P < Alpha
	}
	return adjusted, unadjusted
}

func TestSimulatedGate(t *testing.T) {
	for _, kept := range []float64{0.95, 0.7, 0.3} {
		var mean, meanUnadjusted float64
		gated := []shape{shapes[0], shapes[2], shapes[6], shapes[9], shapes[13]}
		for _, s := range gated {
			t.Run(fmt.Sprintf("%v strict in %g", s, kept), func(t *testing.T) {
				w := newWorld(s)
				failed, unadjusted := share(*trials, func() (bool, bool) { return w.gate(0, kept, kept) })
				t.Logf("failed %.1f%%; unadjusted %.1f%%", failed, unadjusted)
				within(t, "an unchanged agent fails", failed, 0.8, 4)
				mean, meanUnadjusted = mean+failed/float64(len(gated)), meanUnadjusted+unadjusted/float64(len(gated))
			})
		}
		t.Logf("strict in %g: mean %.1f%%; unadjusted %.1f%%", kept, mean, meanUnadjusted)
		within(t, "over all shapes, an unchanged agent fails", mean, 1.5, 2.9)
	}
}

func TestSimulatedGatePower(t *testing.T) {
	for name, tc := range map[string]struct{ drop, keptAfter, least float64 }{
		"score falls 10 points":        {-mathext.NormalQuantile(0.4), 0.7, 88},
		"strict alone falls 10 points": {0, 0.5, 88},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(shapes[9])
			failed, unadjusted := share(*trials/2, func() (bool, bool) { return w.gate(tc.drop, 0.7, tc.keptAfter) })
			t.Logf("failed %.1f%%; unadjusted %.1f%%", failed, unadjusted)
			within(t, "the drop fails the gate", failed, tc.least, 100)
		})
	}
}
