package stats

import (
	"cmp"
	"math"
	"slices"
)

// Test is a 95% interval of a difference, and the two-sided p-value against no
// difference. The interval leaves out zero exactly if P is below [Alpha].
type Test struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	P    float64 `json:"p"`
}

// Difference is how far one side is above another on the same tasks.
type Difference struct {
	Value float64 `json:"value"`
	// ByTask asks whether the sides differ in these domains.
	ByTask Test `json:"by_task"`
	// ByDomain asks whether they would in other domains too. It is never the
	// surer of the two, and is nil unless a capability has several domains.
	ByDomain *Test `json:"by_domain"`
}

// Paired tests one or more tasks that both sides scored. A task's Value is one
// side's mean over its epochs less the other's, so the task's difficulty and its
// domain's cancel.
func Paired(tasks []Task) Difference {
	s := newSample(tasks)
	mean := s.mean()

	// After Bonett and Price, two tasks are added, one won by each side. Without
	// them a few flips one way, or none at all, would pass for certainty.
	added := 1 / s.size()
	total := 1 + 2*added
	centre := mean / total
	squares := 2 * added * added * (flipSquare(tasks) + centre*centre)
	for _, t := range tasks {
		term := t.Weight / (s.stratum(t.Capability).w * float64(len(s.strata))) * (t.Value - centre)
		squares += term * term
	}
	se := math.Sqrt(squares) / total

	interval := Interval{mean, mean, mean}.cover(centre-z95*se, centre+z95*se)
	d := Difference{Value: mean, ByTask: newTest(interval, math.Erfc(math.Abs(centre)/se/math.Sqrt2))}
	if between, ok := s.betweenDomains(); ok {
		margin := between.quantile() * math.Sqrt(between.variance)
		d.ByDomain = new(newTest(interval.cover(mean-margin, mean+margin), max(d.ByTask.P, between.p(mean))))
	}
	return d
}

// flipSquare is the square of a typical difference among the tasks that have one.
// It is 1 with one epoch, and near 1 until enough tasks have shown less.
func flipSquare(tasks []Task) float64 {
	const prior = 0.1
	second, fourth := prior, prior
	for _, t := range tasks {
		square := t.Value * t.Value
		second += square
		fourth += square * square
	}
	return fourth / second
}

func newTest(i Interval, p float64) Test { return Test{max(-1, i.Low), min(1, i.High), p} }

// Holm adjusts the p-values of several tests, so that the chance of any false
// finding among them is at most that of one.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	adjusted, floor := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(ps)-rank)*ps[i]))
		adjusted[i] = floor
	}
	return adjusted
}
