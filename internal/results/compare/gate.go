package compare

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
)

// Errors of [Result.Gate].
var (
	ErrWorse   = errors.New("worse than the base")
	ErrHoles   = errors.New("holes could hide a drop")
	ErrPartial = errors.New("missing tasks could hide a drop")
)

// DefaultMinShared, in percent, leaves room for some excluded tasks, and none for the
// loss of one of VAKRA's capabilities, the smallest of which has an eighth of its tasks.
const DefaultMinShared = 90

// Gate returns [ErrWorse] if a new side is worse. Otherwise it returns [ErrHoles] if a side
// is incomplete, since a run that broke down must not pass for a good one, and [ErrPartial]
// if a new side has scores for less than minShared percent of its base's tasks, or is a
// sample of less than that. One that was run against its base has asked for a part.
func (r *Result) Gate(minShared int) error {
	var worse, incomplete []string
	var partial error
	for _, pair := range r.Pairs {
		if metrics := pair.metricsWith(Worse); len(metrics) > 0 {
			worse = append(worse, fmt.Sprintf("%s (%s)", pair.New.Agent, strings.Join(metrics, " and ")))
		}
		for _, side := range []Side{pair.Base, pair.New} {
			if pair.early() && side.String() != pair.New.String() {
				continue // the run took the base's scores as they were, and needed only some
			}
			if side.Holes > 0 && !slices.Contains(incomplete, side.String()) {
				incomplete = append(incomplete, side.String())
			}
		}
		if pair.Against == nil {
			partial = cmp.Or(partial, pair.checkCoverage(minShared))
		}
	}
	switch {
	case len(worse) > 0:
		return fmt.Errorf("%w: %s", ErrWorse, strings.Join(worse, ", "))
	case len(incomplete) > 0:
		return fmt.Errorf("%w: finish the run of %s", ErrHoles, strings.Join(incomplete, ", "))
	}
	return partial
}

// GateRun is [Result.Gate] for the agents of a run that were held against a base. Their own
// holes are the caller's to report.
func GateRun(summary *results.Summary) error {
	var worse []string
	var holes error
	for _, agent := range summary.Agents {
		switch a := agent.Against; {
		case a == nil:
		case a.Verdict == string(Worse):
			var metrics []string
			for _, m := range a.Metrics {
				if m.Verdict == a.Verdict {
					metrics = append(metrics, m.Metric)
				}
			}
			worse = append(worse, fmt.Sprintf("%s (%s)", agent.Agent, strings.Join(metrics, " and ")))
		case !agent.Overall.Complete:
		case a.Verdict == results.Undecided:
			return errors.New("the cluster is of an older vakra, which played every task; for the verdict, give both folders to vakra compare")
		case !a.Early && a.BaseHoles > 0:
			holes = fmt.Errorf("%w: finish the run of %s", ErrHoles, Side{Folder: a.Out, Agent: a.Agent})
		}
	}
	if len(worse) > 0 {
		return fmt.Errorf("%w: %s", ErrWorse, strings.Join(worse, ", "))
	}
	return holes
}
