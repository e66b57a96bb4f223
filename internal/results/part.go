package results

import (
	"fmt"

	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Part says how a run's tasks stand to the selection. It is zero for a run of all of them.
type Part struct {
	Sample *Sample `json:"sample,omitempty"`
	// FailedIn names the run whose failures are this one's tasks. Its rates are no score of the suite.
	FailedIn string `json:"failed_in,omitempty"`
}

// Sample is a draw of some Tasks out Of those selected. Its rates estimate theirs.
type Sample struct {
	Tasks int   `json:"tasks"`
	Of    int   `json:"of"`
	Seed  int64 `json:"seed"`
}

// PartOf describes a run's tasks.
func PartOf(spec *vakrav1.RunSpec) Part {
	part := Part{FailedIn: spec.GetFailedIn()}
	if sample := spec.GetSample(); sample != nil {
		played, selected := runspec.Tasks(spec)
		part.Sample = &Sample{Tasks: played, Of: selected, Seed: sample.GetSeed()}
	}
	return part
}

// Describe completes "The run is", and is empty for a run of all of its selection.
func (p Part) Describe() string {
	failures := plain.Line(fmt.Sprintf("tasks that failed in run %s, so no score of the suite", p.FailedIn))
	switch {
	case p.Sample != nil && p.FailedIn != "":
		return fmt.Sprintf("a sample of %d of the %d %s", p.Sample.Tasks, p.Sample.Of, failures)
	case p.Sample != nil:
		return fmt.Sprintf("a sample of %d of %d tasks", p.Sample.Tasks, p.Sample.Of)
	case p.FailedIn != "":
		return "a biased part: only " + failures
	}
	return ""
}
