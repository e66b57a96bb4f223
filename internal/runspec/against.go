package runspec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results/stats"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Metrics are what a run is held against its base in, by their names in episodes.jsonl.
var Metrics = [...]string{"score", "strict"}

// Tally counts one task's epochs that have a verdict, and those that passed in each of [Metrics].
type Tally struct {
	Scored int
	Passed [len(Metrics)]int
}

// Pairing holds an agent's results against its base's, one task after the other. The scheduler
// stops the agent by it, and the summary says by it what was shown.
type Pairing struct {
	*stats.Sequence
	Base *vakrav1.BaseAgent
	// Tasks are in the order of play, and have no Value.
	Tasks  []stats.Task
	Refs   []*vakrav1.TaskRef // of those
	epochs int
}

// NewPairing returns nil for an agent that is held against nothing. The spec must pass [Check].
func NewPairing(spec *vakrav1.RunSpec, agent string) *Pairing {
	p, pairs := &Pairing{epochs: int(spec.GetEpochs())}, 0
	for _, base := range spec.GetAgainst().GetBases() {
		if pairs += len(base.GetAgents()); slices.Contains(base.GetAgents(), agent) {
			p.Base = base
		}
	}
	if p.Base == nil {
		return nil
	}
	var refs []*vakrav1.TaskRef
	var domains []string
	for _, shard := range spec.GetShards() {
		for _, ref := range shard.GetTasks() {
			refs, domains = append(refs, ref), append(domains, shard.GetDomain())
		}
	}
	for place, i := range p.Base.GetTasks() {
		p.Refs = append(p.Refs, refs[i])
		p.Tasks = append(p.Tasks, stats.Task{Capability: refs[i].GetCapability(), Domain: domains[i], Weight: p.Base.GetWeights()[place]})
	}
	p.Sequence = stats.NewSequence(stats.Draws(p.Tasks), len(Metrics), pairs, spec.GetAgainst().GetMargin())
	return p
}

// BaseShares are the base's shares of passes in the task at a place, in each of [Metrics].
func (p *Pairing) BaseShares(place int) [len(Metrics)]float64 {
	return [...]float64{p.Base.GetScore()[place], p.Base.GetStrict()[place]}
}

// Open reports whether another task can be counted.
func (p *Pairing) Open() bool { return p.Added() < len(p.Tasks) && p.Shown() == stats.Nothing }

// Count takes the next task. An epoch with no verdict could have gone either way.
func (p *Pairing) Count(t Tally) {
	var spans [len(Metrics)]stats.Span
	for metric, base := range p.BaseShares(p.Added()) {
		passed, epochs := t.Passed[metric], float64(p.epochs)
		spans[metric] = stats.Span{Low: float64(passed)/epochs - base, High: float64(passed+p.epochs-t.Scored)/epochs - base}
	}
	p.Add(spans[:]...)
}

// CheckMargin refuses a margin, in points, that could mean nothing.
func CheckMargin(points float64) error {
	if points >= 0 && points < 100 {
		return nil
	}
	return fmt.Errorf("--margin is %v; want points of score, from 0 to below 100", points)
}

func checkAgainst(spec *vakrav1.RunSpec) error {
	against := spec.GetAgainst()
	switch {
	case against == nil:
		return nil
	case spec.GetRepair() != nil:
		return errors.New("a repair has no scores to hold against a base")
	case against.GetJudge() != spec.GetJudge().GetName():
		return fmt.Errorf("the run was held against %s as judged by %s, and is now judged by %s; give that folder to vakra runs rejudge, and repeat this run's vakra run command",
			against.GetOut(), against.GetJudge(), spec.GetJudge().GetName())
	}
	var hasGold []bool
	for _, shard := range spec.GetShards() {
		for _, ref := range shard.GetTasks() {
			hasGold = append(hasGold, ref.GetHasGold())
		}
	}
	for _, base := range against.GetBases() {
		n, free := len(base.GetTasks()), slices.Clone(hasGold)
		sound := n > 0 && len(base.GetWeights()) == n && len(base.GetScore()) == n && len(base.GetStrict()) == n
		for place := 0; sound && place < n; place++ {
			i, weight, score, strict := int(base.GetTasks()[place]), base.GetWeights()[place], base.GetScore()[place], base.GetStrict()[place]
			if sound = i >= 0 && i < len(free) && free[i] && weight > 0 && weight < math.MaxFloat32 && min(score, strict) >= 0 && max(score, strict) <= 1; sound {
				free[i] = false
			}
		}
		if !sound {
			return fmt.Errorf("the base %s must list some of the run's tasks with gold, each once, with a positive weight and scores from 0 to 1", base.GetName())
		}
	}
	return CheckMargin(100 * against.GetMargin())
}
