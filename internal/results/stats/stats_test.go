package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// repeat is n tasks of one value in a domain of capability 1.
func repeat(n int, domain string, value float64) []Task {
	return slices.Repeat([]Task{{Capability: 1, Domain: domain, Weight: 1, Value: value}}, n)
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4 }

func TestRateOfIndependentTasks(t *testing.T) {
	for name, tc := range map[string]struct {
		passed, failed int
		low, high      float64
	}{
		"a half has Wilson's interval":     {50, 50, 0.4038, 0.5962},
		"no passes keeps a width":          {0, 10, 0, 0.2775},
		"all passes keeps a width":         {10, 0, 0.7225, 1},
		"one pass has the Poisson limit":   {1, 99, -math.Log(0.95) / 100, 0.0545},
		"one failure has the same, turned": {99, 1, 0.9455, 1 + math.Log(0.95)/100},
	} {
		t.Run(name, func(t *testing.T) {
			got := Rate(slices.Concat(repeat(tc.passed, "a", 1), repeat(tc.failed, "a", 0)))
			if !near(got.Low, tc.low) || !near(got.High, tc.high) {
				t.Errorf("Rate = %+v; want %v to %v", got, tc.low, tc.high)
			}
		})
	}
}

func TestEqualDomainsGiveStudentsTest(t *testing.T) {
	var tasks []Task
	for i, mean := range []float64{0.1, 0.2, 0.3, 0.4, 0.5} {
		tasks = append(tasks, repeat(200, fmt.Sprint(i), mean)...)
	}
	// The five means have t = 4.243 on 4 degrees of freedom, whose quantile is 2.7764.
	got, margin := Paired(tasks).ByDomain, 2.7764*math.Sqrt(0.025/5)
	if !near(got.P, 0.01324) || !near(got.Low, 0.3-margin) || !near(got.High, 0.3+margin) {
		t.Errorf("got %+v; want 0.3 ± %.4f with p 0.01324", got, margin)
	}
}

func TestFlipsOneWayNeedSixAsInTheSignTest(t *testing.T) {
	for flips := range 9 {
		got := Paired(slices.Concat(repeat(flips, "a", -1), repeat(100-flips, "a", 0)))
		if (got.ByTask.P < Alpha) != (flips >= 6) || got.ByDomain != nil {
			t.Errorf("%d flips give %+v", flips, got)
		}
	}
}

func TestAnySampleGivesCoherentFigures(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		tasks := make([]Task, 1+random.IntN(40))
		domains, capabilities, epochs, rate := 1+random.IntN(6), 1+random.Int32N(4), 1+random.IntN(3), random.Float64()*1.4-0.2
		for i := range tasks {
			tasks[i] = Task{Capability: random.Int32N(capabilities), Domain: fmt.Sprint(random.IntN(domains)), Weight: float64(1 + random.IntN(2))}
			for range epochs {
				if random.Float64() < rate {
					tasks[i].Value++
				}
			}
			tasks[i].Value /= float64(epochs)
		}
		// The conditions are written so that NaN fails them.
		if r := Rate(tasks); !(0 <= r.Low && r.Low <= r.Value && r.Value <= r.High && r.High <= 1 && r.Low < r.High) {
			t.Fatalf("Rate = %+v of %v", r, tasks)
		}
		for i := range tasks {
			tasks[i].Value -= float64(random.IntN(5) / 4)
		}
		d := Paired(tasks)
		for _, test := range []*Test{&d.ByTask, d.ByDomain} {
			if test == nil {
				continue
			}
			ordered := -1 <= test.Low && test.Low <= d.Value && d.Value <= test.High && test.High <= 1 && test.P >= d.ByTask.P && test.P <= 1
			if !ordered || (test.P < Alpha) != (test.Low > 0 || test.High < 0) {
				t.Fatalf("Paired = %v with %+v of %v", d.Value, test, tasks)
			}
		}
		for i := range tasks {
			tasks[i].Value *= -1
		}
		if turned := Paired(tasks); !near(turned.ByTask.P, d.ByTask.P) || !near(turned.ByTask.Low, -d.ByTask.High) {
			t.Fatalf("swapping the sides turns %+v into %+v", d, turned)
		}
	}
}

func TestPassKIsUnbiased(t *testing.T) {
	const tries, p = 5, 0.3
	ways := []float64{1, 5, 10, 10, 5, 1}
	for k := 1; k <= tries; k++ {
		var some, all float64
		for passed, n := range ways {
			chance := n * math.Pow(p, float64(passed)) * math.Pow(1-p, float64(tries-passed))
			some += chance * PassAny(passed, tries, k)
			all += chance * PassAll(passed, tries, k)
		}
		if !near(some, 1-math.Pow(1-p, float64(k))) || !near(all, math.Pow(p, float64(k))) {
			t.Errorf("for k = %d the estimates average %v and %v", k, some, all)
		}
	}
}

func TestHolm(t *testing.T) {
	got, want := Holm([]float64{0.04, 0.01, 0.03, 0.6}), []float64{0.09, 0.04, 0.09, 0.6}
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("Holm = %v; want %v", got, want)
	}
}
