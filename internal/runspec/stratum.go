package runspec

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Stratum is the tasks that count alike in a score.
type Stratum struct {
	Capability int32
	// Weight is how often each counts in its capability.
	Weight  int
	HasGold bool
}

// StratumOf follows VAKRA's leaderboard.
func StratumOf(task *vakrav1.TaskRef) Stratum {
	s := Stratum{task.GetCapability(), 1, task.GetHasGold()}
	if s.Capability == suite.MultiTurn && task.GetBothSources() {
		s.Weight = 2
	}
	return s
}

// Compare orders strata by capability, then weight, with gold first.
func (s Stratum) Compare(other Stratum) int {
	if by := cmp.Or(cmp.Compare(s.Capability, other.Capability), cmp.Compare(s.Weight, other.Weight)); by != 0 || s == other {
		return by
	} else if s.HasGold {
		return -1
	}
	return 1
}

// StandsFor returns how many of the selected tasks a task of each of the run's strata
// stands for. That is 1 unless the run is a sample.
func StandsFor(spec *vakrav1.RunSpec) map[Stratum]float64 {
	played, each := map[Stratum]int{}, map[Stratum]float64{}
	for _, shard := range spec.GetShards() {
		for _, task := range shard.GetTasks() {
			played[StratumOf(task)]++
			each[StratumOf(task)] = 1
		}
	}
	for _, size := range spec.GetSample().GetStrata() {
		if s := stratumOfSize(size); played[s] > 0 {
			each[s] = float64(size.GetTasks()) / float64(played[s])
		}
	}
	return each
}

// checkSample refuses a sample whose weights would not add up to its selection.
func checkSample(spec *vakrav1.RunSpec) error {
	if spec.GetSample() == nil {
		return nil
	}
	each := StandsFor(spec)
	for _, size := range spec.GetSample().GetStrata() {
		s := stratumOfSize(size)
		if each[s] < 1 {
			return fmt.Errorf("the sample has none of some tasks of capability %d, or more than it was drawn from", s.Capability)
		}
		delete(each, s)
	}
	if len(each) > 0 {
		return errors.New("the sample has tasks that it was not drawn from")
	}
	return nil
}

func stratumOfSize(size *vakrav1.StratumSize) Stratum {
	return Stratum{size.GetCapability(), int(size.GetWeight()), size.GetHasGold()}
}

// Tasks counts the run's tasks, and those of the selection that they stand for.
func Tasks(spec *vakrav1.RunSpec) (played, selected int) {
	for _, shard := range spec.GetShards() {
		played += len(shard.GetTasks())
	}
	for _, size := range spec.GetSample().GetStrata() {
		selected += int(size.GetTasks())
	}
	return played, max(played, selected)
}
