package aggregate

import (
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score/diagnose"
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
	top := []results.ReasonCount{}
	for _, reason := range diagnose.Commonest(r)[:min(len(r), reasonsReported)] {
		top = append(top, results.ReasonCount{Reason: reason.Value, Count: reason.Count})
	}
	return top
}
