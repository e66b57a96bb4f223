package compare

import (
	"fmt"
	"math"

	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// checkChosen refuses to hold a run's failures, played again, against that run.
func checkChosen(part, other *folder) error {
	if run := part.summary.Manifest.Settings.FailedIn; part != other && run != "" && run == other.summary.Manifest.Run {
		return fmt.Errorf("%s has only the tasks that failed in %s, so chance alone would make it look the better; compare a --sample or a whole run, or play both agents with --failed-in",
			part.dir, other.dir)
	}
	return nil
}

// pairStandsFor is one over the chance that a task is in both runs. Samples of one seed and
// selection are nested, and any others are taken as independent.
func pairStandsFor(base, next *folder, first, second task) float64 {
	a, b := base.summary.Manifest.Settings.Sample, next.summary.Manifest.Settings.Sample
	if a != nil && b != nil && a.Seed == b.Seed && a.Of == b.Of {
		return max(first.standsFor, second.standsFor)
	}
	return first.standsFor * second.standsFor
}

func (p *Pair) sampled() bool { return p.Base.Sample != nil || p.New.Sample != nil }

// coverage counts the base's tasks that the paired ones stand for, and all of them.
func (p *Pair) coverage() (covered, ofBase int) {
	return int(math.Round(min(p.covered, p.ofBase))), int(math.Round(p.ofBase))
}

// leftBySample reports whether the other side's sample is all that leaves this one's tasks unpaired.
func (p *Pair) leftBySample(side Side) bool {
	other := p.New
	if side.String() == p.New.String() {
		other = p.Base
	}
	covered, all := p.coverage()
	return other.Sample != nil && other.Unpaired == 0 && covered == all
}

// checkCoverage lets a sample pass for what it was drawn from, since the user asked for one.
func (p *Pair) checkCoverage(minShared int) error {
	for _, side := range []Side{p.New, p.Base} {
		if side.FailedIn != "" {
			return fmt.Errorf("%w: %s has only tasks that failed in run %s, and a drop would show in those that passed; gate on a --sample or a whole run", ErrPartial, side.Folder, side.FailedIn)
		}
	}
	covered, all := p.coverage()
	if 100*covered >= minShared*all {
		return nil
	}
	has, remedy := "has scores for", "run it on the base's tasks"
	if p.sampled() {
		has, remedy = "shares a sample that stands for", "run it with the base's selection and --sample-seed"
	}
	return fmt.Errorf("%w: %s %s %d of the base's %s, and the gate needs %d%%; %s, or to gate on this part give --min-shared %d",
		ErrPartial, p.New, has, covered, plain.Count(all, "task"), minShared, remedy, 100*covered/all)
}

func (s Side) withPart() string {
	if part := s.Describe(); part != "" {
		return s.String() + ", " + part
	}
	return s.String()
}
