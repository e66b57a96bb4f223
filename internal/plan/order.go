package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Ordered is a task of a shard.
type Ordered struct {
	Domain string
	*vakrav1.TaskRef
}

// Order returns the shards' tasks in an order of which every beginning is a fair sample.
// It depends only on the seed and on the set of tasks.
//
// Capabilities take turns, since each counts the same. One task of each [runspec.Stratum]
// comes first, and how many a beginning has of each does not depend on the seed. Each place
// is as likely to hold any task of its stratum as any other. The places are not independent:
// a domain has close to its share of every beginning.
//
// Stored samples can be extended only while this order stays as it is.
func Order(shards []*vakrav1.Shard, seed int64) []Ordered {
	strata, mass := map[runspec.Stratum][]Ordered{}, map[int32]int{}
	for _, shard := range shards {
		for _, ref := range shard.GetTasks() {
			s := runspec.StratumOf(ref)
			strata[s] = append(strata[s], Ordered{shard.GetDomain(), ref})
			mass[s.Capability] += s.Weight
		}
	}
	// A stratum's k-th task is due at k over its share of its capability, kept as a fraction.
	type turn struct {
		Ordered
		due, over int64
	}
	var turns []turn
	for _, s := range slices.SortedFunc(maps.Keys(strata), runspec.Stratum.Compare) {
		for k, task := range spread(strata[s], fmt.Sprintf("%d %d %d %t", seed, s.Capability, s.Weight, s.HasGold)) {
			turns = append(turns, turn{task, int64(k) * int64(mass[s.Capability]), int64(len(strata[s]) * s.Weight)})
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.due*b.over, b.due*a.over) })
	order := make([]Ordered, len(turns))
	for i, t := range turns {
		order[i] = t.Ordered
	}
	return order
}

// spread lays shuffled domains of shuffled tasks round a circle, and from a random start
// visits it by halving the widest gap, as van der Corput's sequence does.
func spread(tasks []Ordered, salt string) []Ordered {
	draw := func(names ...string) uint64 {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %x", salt, names))
		return binary.BigEndian.Uint64(sum[:])
	}
	type seat struct {
		Ordered
		ofDomain, ofTask uint64
	}
	circle := make([]seat, len(tasks))
	for i, t := range tasks {
		circle[i] = seat{t, draw(t.Domain), draw(t.Domain, t.GetId())}
	}
	slices.SortFunc(circle, func(a, b seat) int {
		return cmp.Or(cmp.Compare(a.ofDomain, b.ofDomain), cmp.Compare(a.ofTask, b.ofTask))
	})
	n := uint64(len(circle))
	start, taken, order := draw()%n, make([]bool, n), make([]Ordered, 0, n)
	for k := uint64(0); len(order) < len(circle); k++ {
		if step, _ := bits.Mul64(bits.Reverse64(k), n); !taken[step] {
			taken[step], order = true, append(order, circle[(start+step)%n].Ordered)
		}
	}
	return order
}
