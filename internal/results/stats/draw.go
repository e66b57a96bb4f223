package stats

import (
	"cmp"
	"math"
	"slices"
)

// Shuffle puts tasks in an order for which a [Sequence] is valid, and returns their indexes.
// luck gives each a number between 0 and 1, at random.
//
// Each capability has the same chance in all, as it has the same part in the mean, and its
// tasks share that evenly. So any start of the order is a plain sample of each capability.
func Shuffle(tasks []Task, luck func(task int) float64) (order []int) {
	sizes := capabilitySizes(tasks)
	// The first of exponential waits to end is each one's with a chance in proportion to its rate.
	waits := make([]float64, len(tasks))
	for i, t := range tasks {
		order, waits[i] = append(order, i), -math.Log(luck(i))*sizes[t.Capability]
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(waits[a], waits[b]), a-b) })
	return order
}

// Draws describes tasks that [Shuffle] has ordered. It reads no Value.
func Draws(tasks []Task) []Draw {
	s, sizes := newSample(tasks), capabilitySizes(tasks)
	draws, capabilities := make([]Draw, len(tasks)), float64(len(sizes))
	for i, t := range tasks {
		draws[i] = Draw{Chance: 1 / (capabilities * sizes[t.Capability]), Weight: t.Weight / (capabilities * s.stratum(t.Capability).w)}
	}
	return draws
}

func capabilitySizes(tasks []Task) map[int32]float64 {
	sizes := map[int32]float64{}
	for _, t := range tasks {
		sizes[t.Capability]++
	}
	return sizes
}
