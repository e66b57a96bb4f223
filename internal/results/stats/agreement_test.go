package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAShareOfIndependentAnswersHasWilsonsInterval(t *testing.T) {
	got := Share(slices.Concat(slices.Repeat([]Hits{{1, 1}}, 81), slices.Repeat([]Hits{{0, 1}}, 182)))
	// Newcombe's first example, 81 of 263.
	if math.Abs(got.Value-81.0/263) > 1e-9 || math.Abs(got.Low-0.2553) > 5e-5 || math.Abs(got.High-0.3662) > 5e-5 {
		t.Errorf("Share = %v; want 0.2553 to 0.3662", got)
	}
}

func TestRepeatingAnAnswerMakesAShareNoSurer(t *testing.T) {
	once := Share(slices.Repeat([]Hits{{1, 1}, {1, 1}, {0, 1}}, 10))
	often := Share(slices.Repeat([]Hits{{5, 5}, {5, 5}, {0, 5}}, 10))
	if often.Low > once.Low+1e-9 || often.High < once.High-1e-9 {
		t.Errorf("once gives %v, and five times %v", once, often)
	}
}

// The judge errs on a tenth of the answers, all of them to a fifth of the tasks.
func TestTheIntervalsOfAgreementAndKappaCover(t *testing.T) {
	const trials, tasks, each, truth = 1000, 40, 3, 0.9
	random := rand.New(rand.NewPCG(1, 2))
	for _, right := range []float64{0.5, 0.85} {
		accepts := right*truth + (1-right)*(1-truth)
		chance := right*accepts + (1-right)*(1-accepts)
		kappa := (truth - chance) / (1 - chance)
		var agreements, kappas int
		for range trials {
			var labelled, accepted float64
			hits := make([]Hits, tasks)
			for i := range hits {
				hard := random.Float64() < 0.2
				for hits[i].Of < each {
					label, agrees := random.Float64() < right, !hard || random.Float64() < 0.5
					if hits[i].Of++; agrees {
						hits[i].Count++
					}
					if label {
						labelled++
					}
					if label == agrees {
						accepted++
					}
				}
			}
			agreement := Share(hits)
			if agreement.Low <= truth && truth <= agreement.High {
				agreements++
			}
			if k := Kappa(agreement, labelled/(tasks*each), accepted/(tasks*each)); k.Low <= kappa && kappa <= k.High {
				kappas++
			}
		}
		t.Logf("with %v right: agreement %d, kappa %d of %d", right, agreements, kappas, trials)
		if min(agreements, kappas) < 0.93*trials {
			t.Errorf("with %v right, agreement is covered %d times and kappa %d, of %d", right, agreements, kappas, trials)
		}
	}
}
