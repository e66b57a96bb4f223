package aggregate

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// plan indexes the tasks that every agent of a run must account for.
type plan struct {
	epochs int
	tasks  []plannedTask
	index  map[taskKey]int // into tasks
	// groups are sorted by capability, then domain.
	groups  []group
	leftOut []*vakrav1.LeftOutTask
}

// group is one domain in one capability, the smallest unit that gets figures.
type group struct {
	capability int32
	domain     string
}

type taskKey struct {
	group
	id string
}

type plannedTask struct {
	group
	hasGold bool
	// weight is how often the task counts in its capability's figures.
	weight float64
	// standsFor is how many of the selected tasks it does. The weight includes it.
	standsFor float64
}

func newPlan(spec *vakrav1.RunSpec, epochs int) *plan {
	p := &plan{epochs: epochs, index: map[taskKey]int{}, leftOut: spec.GetLeftOut()}
	groups, standsFor := map[group]bool{}, runspec.StandsFor(spec)
	for _, shard := range spec.GetShards() {
		for _, task := range shard.GetTasks() {
			g, s := group{task.GetCapability(), shard.GetDomain()}, runspec.StratumOf(task)
			groups[g] = true
			p.index[taskKey{g, task.GetId()}] = len(p.tasks)
			p.tasks = append(p.tasks, plannedTask{g, task.GetHasGold(), float64(s.Weight) * standsFor[s], standsFor[s]})
		}
	}
	p.groups = slices.SortedFunc(maps.Keys(groups), func(a, b group) int {
		return cmp.Or(cmp.Compare(a.capability, b.capability), cmp.Compare(a.domain, b.domain))
	})
	return p
}

// find returns the index of an episode's task, if the run has that episode.
func (p *plan) find(key *vakrav1.EpisodeKey) (int, bool) {
	task, ok := p.index[taskKey{group{key.GetCapability(), key.GetDomain()}, key.GetTask()}]
	return task, ok && key.GetEpoch() >= 1 && int(key.GetEpoch()) <= p.epochs
}

// episodes is how many each agent has.
func (p *plan) episodes() int { return len(p.tasks) * p.epochs }

func (p *plan) capabilities() []int32 {
	var capabilities []int32
	for _, g := range p.groups {
		capabilities = append(capabilities, g.capability)
	}
	return slices.Compact(capabilities)
}

func (p *plan) tasksWithoutGold() int {
	n := 0
	for _, task := range p.tasks {
		if !task.hasGold {
			n++
		}
	}
	return n
}
