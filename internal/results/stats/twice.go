package stats

import "math"

// Likeness is the correlation, where the sides are equal, of two [Paired] tests of the same
// tasks in the same order. It is 1 if either has too few differences to find anything.
//
// It does not change if a task's sides are swapped, so using it favours no outcome.
func Likeness(first, second []Task) float64 {
	if !canFind(first) || !canFind(second) {
		return 1
	}
	s := newSample(first)
	var xy, xx, yy float64
	for i, t := range first {
		weight := t.Weight / s.stratum(t.Capability).w
		x, y := weight*t.Value, weight*second[i].Value
		xy, xx, yy = xy+x*y, xx+x*x, yy+y*y
	}
	return min(1, math.Abs(xy)/math.Sqrt(xx*yy))
}

// canFind reports whether the test would find the tasks' differences if all went one way.
func canFind(tasks []Task) bool {
	oneWay := make([]Task, len(tasks))
	for i, t := range tasks {
		t.Value = math.Abs(t.Value)
		oneWay[i] = t
	}
	return Paired(oneWay).ByTask.P < Alpha
}

// OfTwo adjusts the p-value of one of two tests: it is the chance that either gives p or
// less where the sides are equal. That is p for tests of [Likeness] 1, and nearly 2p for 0.
func OfTwo(p, likeness float64) float64 {
	// Plackett's identity gives the bivariate normal's mass as an integral over the
	// correlation, which is smooth in its arcsine.
	const steps = 200
	z, from := math.Sqrt2*math.Erfcinv(p), math.Asin(likeness)
	width, gain := (math.Pi/2-from)/steps, 0.0
	for i := 0.5; i < steps && width > 0; i++ {
		r := math.Sin(from + i*width)
		gain += width * (math.Exp(-z*z/(1+r)) - math.Exp(-z*z/(1-r))) / math.Pi
	}
	if math.IsNaN(gain) { // p is 1, and z is 0
		return p
	}
	return min(1, p+gain)
}
