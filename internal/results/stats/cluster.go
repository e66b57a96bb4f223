package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// likeness is the correlation of two tasks of a domain that the small-sample
// corrections assume. It only says how much a large domain outweighs a small
// one: the variance itself is measured. A handful of domains could not estimate it.
const likeness = 0.1

// spread is the variance of a mean, with the degrees of freedom of that estimate.
type spread struct{ variance, df float64 }

// betweenDomains takes the domains as the independent draws. It is a
// cluster-robust variance with corrections after Bell and McCaffrey, without
// which it is far too small for few domains or uneven ones. It reports false if
// no capability has two domains.
func (s sample) betweenDomains() (spread, bool) {
	var parts []residuals
	// A capability of one domain says nothing about others, so its tasks are the draws.
	var lone, loneExpected float64
	for _, c := range s.strata {
		if slices.ContainsFunc(c.cells, func(cell sums) bool { return cell.w > 0 && cell.w < c.w }) {
			parts = append(parts, newResiduals(c))
		} else {
			lone += c.variance() / c.size()
			loneExpected += 1 / c.size()
		}
	}
	if len(parts) == 0 {
		return spread{}, false
	}
	variance, trace, squares := lone, loneExpected, 0.0
	for g := range s.domains {
		// Summing before squaring keeps what a domain's capabilities have in common.
		var total float64
		for _, part := range parts {
			total += part.cells[g].scale * part.cells[g].residual
		}
		variance += total * total
		for h := range g + 1 {
			var covariance float64
			for _, part := range parts {
				covariance += part.covariance(g, h)
			}
			if g == h {
				trace += covariance
				squares += covariance * covariance
			} else {
				squares += 2 * covariance * covariance
			}
		}
	}
	// The degrees of freedom are Satterthwaite's.
	return spread{variance / float64(len(s.strata)*len(s.strata)), max(1, trace*trace/squares)}, true
}

// residuals are how far a capability's domains lie from its mean.
type residuals struct {
	cells []residual
	// ofMean is the variance of the capability's mean, under likeness.
	ofMean float64
}

type residual struct {
	residual float64
	// share is the domain's part of the weight, and variance that of its mean under likeness.
	share, variance float64
	// scale is the share, raised by as much as the domain draws the mean to itself.
	scale float64
}

func newResiduals(c *stratum) residuals {
	r := residuals{cells: make([]residual, len(c.cells))}
	for g, cell := range c.cells {
		if cell.w > 0 {
			d := residual{residual: cell.mean() - c.mean(), share: cell.w / c.w, variance: likeness + (1-likeness)/cell.size()}
			r.cells[g] = d
			r.ofMean += d.share * d.share * d.variance
		}
	}
	for g, d := range r.cells {
		if d.share > 0 {
			r.cells[g].scale = d.share * math.Sqrt(d.variance/(d.variance*(1-2*d.share)+r.ofMean))
		}
	}
	return r
}

// covariance is that of two domains' scaled residuals, under likeness.
func (r residuals) covariance(g, h int) float64 {
	a, b := &r.cells[g], &r.cells[h]
	covariance := r.ofMean - a.share*a.variance - b.share*b.variance
	if g == h {
		covariance += a.variance
	}
	return a.scale * b.scale * covariance
}

// quantile is Student's, for a two-sided 95% interval.
func (s spread) quantile() float64 {
	x := mathext.InvRegIncBeta(s.df/2, 0.5, Alpha)
	return math.Sqrt(s.df * (1 - x) / x)
}

// p is Student's two-sided p-value of a mean, against zero.
func (s spread) p(mean float64) float64 {
	if mean == 0 {
		return 1
	}
	return mathext.RegIncBeta(s.df/2, 0.5, s.df*s.variance/(s.df*s.variance+mean*mean))
}
