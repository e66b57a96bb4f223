package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const (
	// Alpha is the share of intervals that may miss, and of tests that may find a
	// difference between equals.
	Alpha = 0.05
	// z95 is the normal quantile of a two-sided 95% interval.
	z95 = 1.959963984540054
)

// Interval is an estimate with its 95% interval.
type Interval struct{ Value, Low, High float64 }

func (i Interval) cover(low, high float64) Interval {
	return Interval{i.Value, min(i.Low, low), max(i.High, high)}
}

// Rate estimates a pass rate from one or more tasks. The interval is for more
// domains like these or, where a capability has one, for more tasks of it. It is
// never narrower than if the tasks were independent, which a few domains that
// agree by chance would otherwise make it.
func Rate(tasks []Task) Interval {
	s := newSample(tasks)
	p := s.mean()
	n := s.independentSize(p)
	low, high := wilson(p, n)
	rate := Interval{p, p, p}.cover(min(low, rareLow(p, n)), max(high, 1-rareLow(1-p, n)))
	between, ok := s.betweenDomains()
	// Korn and Graubard's size: as many coin tosses would give the domains' margin.
	switch {
	case !ok:
	case p == 0 || p == 1:
		// There is no variance to measure, but the domains are no less few.
		rate = rate.cover(wilson(p, n*math.Pow(z95/between.quantile(), 2)))
	case between.variance > 0:
		rate = rate.cover(wilson(p, p*(1-p)/between.variance*math.Pow(z95/between.quantile(), 2)))
	}
	return rate
}

// independentSize is how many coin tosses the tasks are worth, if they are independent.
func (s sample) independentSize(p float64) float64 {
	n := s.size()
	tossed := s.pool(func(c *stratum) float64 { return c.mean() * (1 - c.mean()) })
	// A mean of epochs varies less than one toss. A few passes cannot show by how
	// much, so a task's worth of variance on both sides holds the gain back.
	prior := 1 / (n * n)
	gain := (tossed + prior) / (s.pool((*stratum).variance) + prior)
	// Kish's size assumes that all capabilities vary alike. It is too large when
	// the smallest is also the least certain.
	if tossed > 0 {
		n = min(n, p*(1-p)/tossed)
	}
	return n * gain
}

// wilson is Wilson's score interval. Unlike the normal approximation it keeps
// a width at 0 and 1.
func wilson(p, n float64) (low, high float64) {
	pull := z95 * z95 / n
	centre := (p + pull/2) / (1 + pull)
	half := z95 * math.Sqrt(p*(1-p)/n+pull/(4*n)) / (1 + pull)
	return max(0, centre-half), min(1, centre+half)
}

// rareLow is the Poisson lower limit for one or two passes, where Wilson's is
// so high that its coverage falls to 84%. For more it is p, which widens nothing.
func rareLow(p, n float64) float64 {
	switch passes := p * n; {
	case passes > 2.5:
		return p
	case passes < 0.1: // the limit is below 1e-13
		return 0
	default:
		return mathext.GammaIncRegInv(passes, Alpha) / n
	}
}
