package stats

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

var trials = flag.Int("trials", 1000, "simulated runs of each shape")

// shape is a kind of run. A try passes if the sum of normal effects of its
// domain, of its task and of chance is below a threshold, so the true rate is
// known exactly.
type shape struct {
	// The tasks are spread over the domains, the largest with 8 times the smallest.
	domains, tasks, epochs int
	// With 4 capabilities, they differ in size and rate, the fourth has half the
	// domains, and a third of its tasks count double.
	capabilities int
	rate         float64
	// These are standard deviations. That of chance is 1.
	domainEffect, taskEffect float64
}

var shapes = []shape{
	{1, 30, 1, 1, 0.5, 0, 1},
	{1, 200, 5, 1, 0.3, 0, 1},
	{1, 200, 3, 4, 0.5, 0, 1},
	{1, 200, 1, 1, 0.02, 0, 1},
	{1, 100, 5, 1, 0.98, 0, 1},
	{2, 200, 1, 1, 0.5, 0, 1},
	{2, 200, 1, 1, 0.5, 0.5, 1},
	{3, 200, 3, 4, 0.4, 0.5, 1},
	{5, 400, 1, 1, 0.5, 0, 1},
	{5, 400, 1, 1, 0.5, 0.5, 1},
	{5, 400, 3, 4, 0.7, 1, 1},
	{5, 400, 2, 1, 0.03, 0.5, 1},
	{12, 400, 5, 1, 0.3, 0.5, 2},
	{12, 600, 1, 4, 0.5, 0.5, 1},
	{12, 600, 2, 1, 0.97, 0.5, 1},
	{30, 600, 2, 1, 0.6, 1, 1},
	{62, 1000, 1, 1, 0.5, 0, 1},
	{62, 1000, 3, 4, 0.4, 0.5, 1},
	{62, 1000, 1, 1, 0.02, 0.5, 1},
	{62, 1000, 1, 4, 0.98, 0.5, 1},
}

func (s shape) String() string {
	return fmt.Sprintf("%d domains %d tasks %d epochs %d capabilities rate %g effects %g and %g",
		s.domains, s.tasks, s.epochs, s.capabilities, s.rate, s.domainEffect, s.taskEffect)
}

// world draws runs of a shape.
type world struct {
	shape
	*rand.Rand
	tasks []Task
	// By task: the number of its domain, and its true rate's normal quantile.
	domain   []int
	quantile []float64
}

func newWorld(s shape) *world {
	w := &world{shape: s, Rand: rand.New(rand.NewPCG(1, 2))}
	shares, offsets := []float64{1}, []float64{0}
	if s.capabilities == 4 {
		shares, offsets = []float64{0.4, 0.3, 0.18, 0.12}, []float64{0.1, 0.4, -0.1, -0.4}
	}
	for c, share := range shares {
		domains := s.domains
		if c == 3 {
			domains = (domains + 1) / 2
		}
		sizes, total := make([]float64, domains), 0.0
		for g := range sizes {
			sizes[g] = math.Pow(8, float64(g)/float64(max(1, domains-1)))
			total += sizes[g]
		}
		for g, size := range sizes {
			for i := range max(1, int(math.Round(float64(s.tasks)*share*size/total))) {
				task := Task{Capability: int32(c + 1), Domain: fmt.Sprint(g), Weight: 1}
				if c == 3 && i%3 == 0 {
					task.Weight = 2
				}
				w.tasks, w.domain = append(w.tasks, task), append(w.domain, g)
				w.quantile = append(w.quantile, mathext.NormalQuantile(s.rate+offsets[c]*min(s.rate, 1-s.rate)))
			}
		}
	}
	return w
}

// effects draws one for each task, of the given sizes.
func (w *world) effects(ofDomain, ofTask float64) []float64 {
	domains := make([]float64, w.domains)
	for g := range domains {
		domains[g] = ofDomain * w.NormFloat64()
	}
	effects := make([]float64, len(w.tasks))
	for i := range effects {
		effects[i] = domains[w.domain[i]] + ofTask*w.NormFloat64()
	}
	return effects
}

// play is the share of a task's epochs that pass.
func (w *world) play(threshold float64) float64 {
	passed := 0
	for range w.epochs {
		if w.NormFloat64() < threshold {
			passed++
		}
	}
	return float64(passed) / float64(w.epochs)
}

// scale is the standard deviation of the sum of the effects and chance.
func (s shape) scale() float64 {
	return math.Sqrt(1 + s.domainEffect*s.domainEffect + s.taskEffect*s.taskEffect)
}

// compare draws two agents on the same tasks. The second is lower by drop, as a
// normal quantile, and each has an effect of its own in each domain, of size taste.
func (w *world) compare(drop, taste float64) Difference {
	shared, first, second := w.effects(w.domainEffect, w.taskEffect), w.effects(taste, 0), w.effects(taste, 0)
	scale := w.scale()
	for i, q := range w.quantile {
		w.tasks[i].Value = w.play((q-drop)*scale+shared[i]+second[i]) - w.play(q*scale+shared[i]+first[i])
	}
	return Paired(w.tasks)
}

// share is how often, in percent, each of two things happens in n trials.
func share(n int, trial func() (a, b bool)) (first, second float64) {
	for range n {
		a, b := trial()
		if a {
			first++
		}
		if b {
			second++
		}
	}
	return 100 * first / float64(n), 100 * second / float64(n)
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s %.1f%% of the time; want %g%% to %g%%", what, got, low, high)
	}
}

// found says whether each of the two tests found a difference.
func found(d Difference) (byTask, byDomain bool) {
	return d.ByTask.P < Alpha, d.ByDomain != nil && d.ByDomain.P < Alpha
}

func coverage(t *testing.T, s shape) float64 {
	w, scale := newWorld(s), s.scale()
	covered, naive := share(*trials, func() (bool, bool) {
		for i, effect := range w.effects(s.domainEffect, s.taskEffect) {
			w.tasks[i].Value = w.play(w.quantile[i]*scale + effect)
		}
		rate := Rate(w.tasks)
		low, high := wilson(rate.Value, float64(len(w.tasks)*s.epochs))
		return rate.Low <= s.rate && s.rate <= rate.High, low <= s.rate && s.rate <= high
	})
	t.Logf("covered %.1f%%; with episodes taken as independent %.1f%%", covered, naive)
	return covered
}

// Here most passes are in rare domains, which a run may well lack.
func TestSimulatedCoverageAtItsWorst(t *testing.T) {
	for _, s := range []shape{{2, 200, 1, 1, 0.03, 1, 1}, {12, 1000, 1, 1, 0.02, 1, 1}, {62, 2000, 1, 1, 0.02, 1, 1}} {
		t.Run(s.String(), func(t *testing.T) { within(t, "the interval covers the truth", coverage(t, s), 88, 100) })
	}
}

func TestSimulatedCoverage(t *testing.T) {
	var mean float64
	for _, s := range shapes {
		t.Run(s.String(), func(t *testing.T) {
			covered := coverage(t, s)
			// A few domains cannot show that they are alike, so the interval errs on the wide side.
			most := 98.5
			if s.domains > 1 && s.domains <= 5 {
				most = 99.9
			}
			within(t, "the interval covers the truth", covered, 92, most)
			mean += covered / float64(len(shapes))
		})
	}
	t.Logf("mean %.1f%%", mean)
}

func TestSimulatedEquals(t *testing.T) {
	for _, s := range shapes {
		t.Run(s.String(), func(t *testing.T) {
			w := newWorld(s)
			byTask, byDomain := share(*trials, func() (bool, bool) { return found(w.compare(0, 0)) })
			t.Logf("found by task %.1f%%, by domain %.1f%%", byTask, byDomain)
			// Near 0 and 1 too few tasks flip for any test to reach its level.
			least := 3.0
			if min(s.rate, 1-s.rate) < 0.05 {
				least = 0.5
			}
			within(t, "a difference between equals is found", byTask, least, 7)
		})
	}
}

// Here the agents differ in each domain, and are equal only over all domains there could be.
func TestSimulatedEqualsOnAverage(t *testing.T) {
	for _, s := range shapes {
		if s.domains == 1 {
			continue
		}
		t.Run(s.String(), func(t *testing.T) {
			w := newWorld(s)
			byTask, byDomain := share(*trials, func() (bool, bool) { return found(w.compare(0, 0.4)) })
			t.Logf("found by task %.1f%%, by domain %.1f%%", byTask, byDomain)
			within(t, "a difference between equals is found", byDomain, 0.2, 7)
		})
	}
}

func TestSimulatedPower(t *testing.T) {
	for _, tc := range []struct {
		shape
		// least is a floor under the power by task, so that a change cannot lose much of it.
		points, least float64
	}{
		{shape{1, 100, 1, 1, 0.5, 0, 1}, 10, 30},
		{shape{1, 100, 5, 1, 0.5, 0, 1}, 10, 90},
		{shape{2, 200, 1, 1, 0.5, 0.5, 1}, 10, 60},
		{shape{5, 400, 1, 1, 0.5, 0.5, 1}, 10, 88},
		{shape{5, 400, 3, 1, 0.5, 0.5, 1}, 5, 78},
		{shape{62, 1000, 1, 1, 0.5, 0.5, 1}, 5, 72},
		{shape{62, 5200, 1, 1, 0.5, 0.5, 1}, 2, 62},
	} {
		t.Run(fmt.Sprintf("%v drop %g", tc.shape, tc.points), func(t *testing.T) {
			w, drop := newWorld(tc.shape), -mathext.NormalQuantile(0.5-tc.points/100)
			covered := 0.0
			byTask, byDomain := share(*trials/2, func() (bool, bool) {
				d := w.compare(drop, 0)
				if d.ByTask.Low <= -tc.points/100 && -tc.points/100 <= d.ByTask.High {
					covered += 100 / float64(*trials/2)
				}
				return found(d)
			})
			t.Logf("found by task %.1f%%, by domain %.1f%%; covered %.1f%%", byTask, byDomain, covered)
			within(t, "the drop is found", byTask, tc.least, 100)
			within(t, "the interval covers the drop", covered, 92, 98.5)
		})
	}
}
