package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/runspec"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// drawSample keeps the first n of the chosen tasks in their [Order], and the domains that have
// one. Those keep all that was read of them, so that their digests are the same for any n.
// The sample is nil if n leaves no task out.
func drawSample(domains []*domain, n int, seed int64) ([]*domain, *vakrav1.Sample, error) {
	shards, sizes := make([]*vakrav1.Shard, len(domains)), map[runspec.Stratum]int32{}
	for i, d := range domains {
		shards[i] = &vakrav1.Shard{Domain: d.name, Tasks: d.refs()}
		for _, ref := range shards[i].GetTasks() {
			sizes[runspec.StratumOf(ref)]++
		}
	}
	order := Order(shards, seed)
	switch {
	case n >= len(order):
		return domains, nil, nil
	case n < len(sizes):
		return nil, nil, fmt.Errorf("--sample %d is too small to estimate a score: it needs a task of each capability, and one more where a capability has "+
			"tasks that count twice or have no gold; give at least %d, or select fewer capabilities", n, len(sizes))
	}
	sample := &vakrav1.Sample{Seed: seed, Selection: runspec.Selection(&vakrav1.RunSpec{Shards: shards})}
	for _, s := range slices.SortedFunc(maps.Keys(sizes), runspec.Stratum.Compare) {
		sample.Strata = append(sample.Strata, &vakrav1.StratumSize{Capability: s.Capability, Weight: int32(s.Weight), HasGold: s.HasGold, Tasks: sizes[s]})
	}
	drawn := map[results.Task]bool{}
	for _, t := range order[:n] {
		drawn[results.Task{Capability: int(t.GetCapability()), Domain: t.Domain, ID: t.GetId()}] = true
	}
	return slices.DeleteFunc(domains, func(d *domain) bool {
		d.chosen = slices.DeleteFunc(d.chosen, func(t suite.Task) bool {
			return !drawn[results.Task{Capability: t.Capability, Domain: d.name, ID: t.ID}]
		})
		return len(d.chosen) == 0
	}), sample, nil
}
