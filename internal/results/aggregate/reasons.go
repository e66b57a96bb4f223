package aggregate

import (
	"cmp"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const (
	// A reason may quote a provider's whole error page, or a request id that
	// makes each one unique, so both their length and their number are capped.
	maxReasonLength    = 240
	maxDistinctReasons = 1000
	reasonsReported    = 5
)

// reasons counts holes by their reason. Once full it takes no new ones, so
// the counts can add up to fewer than the holes.
type reasons map[string]int

func (r reasons) count(reason string) {
	reason = brief(reason)
	if r[reason] > 0 || len(r) < maxDistinctReasons {
		r[reason]++
	}
}

func brief(reason string) string { return plain.Brief(reason, maxReasonLength) }

func (r reasons) commonest() []results.ReasonCount {
	all := make([]results.ReasonCount, 0, len(r))
	for reason, n := range r {
		all = append(all, results.ReasonCount{Reason: reason, Count: n})
	}
	slices.SortFunc(all, func(a, b results.ReasonCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Clone(all[:min(len(all), reasonsReported)])
}
