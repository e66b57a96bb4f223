package plan

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results/stats"
	"github.com/vakra-cluster/vakra/internal/runspec"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

var (
	seeds     = flag.Int("seeds", 600, "samples drawn of each size")
	simulated = flag.Int("tasks", 400, "tasks in the simulated suite")
)

// uneven makes shards whose capabilities and domains differ in size. Capability 4 has half
// of the domains, and a third of its tasks count double.
func uneven(domains, tasks int) []*vakrav1.Shard {
	shards := make([]*vakrav1.Shard, domains)
	for d := range shards {
		shards[d] = &vakrav1.Shard{Domain: fmt.Sprint("d", d)}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range tasks {
		capability, among := int32("11111111222222333344"[i%20]-'0'), domains
		if capability == 4 {
			among = (domains + 1) / 2
		}
		shard := shards[int(math.Pow(random.Float64(), 2)*float64(among))]
		shard.Tasks = append(shard.Tasks, &vakrav1.TaskRef{Capability: capability, Id: fmt.Sprint(i), HasGold: true, BothSources: capability == 4 && i%3 == 0})
	}
	return shards
}

func namesOf(order []Ordered) string {
	var names []string
	for _, t := range order {
		names = append(names, fmt.Sprintf("%d/%s/%s", t.GetCapability(), t.Domain, t.GetId()))
	}
	return strings.Join(names, " ")
}

func TestTheOrderDependsOnlyOnTheSeedAndTheTasks(t *testing.T) {
	shards := uneven(5, 100)
	order := Order(shards, 7)
	// Stored samples could not be extended if this changed.
	if got, want := namesOf(order[:8]), "1/d1/45 2/d0/90 3/d1/17 4/d0/38 4/d2/99 1/d3/44 2/d2/92 3/d2/36"; got != want {
		t.Errorf("the order begins %s; want %s", got, want)
	}
	if names := strings.Fields(namesOf(order)); len(names) != 100 || len(slices.Compact(slices.Sorted(slices.Values(names)))) != 100 {
		t.Errorf("the order does not have each task once: %v", names)
	}
	slices.Reverse(shards)
	for _, shard := range shards {
		slices.Reverse(shard.Tasks)
	}
	if namesOf(Order(shards, 7)) != namesOf(order) {
		t.Error("the order follows that of the files")
	}
	if namesOf(Order(shards, 8)) == namesOf(order) {
		t.Error("the order does not follow the seed")
	}
}

func TestEveryBeginningIsSpread(t *testing.T) {
	for seed := range int64(10) {
		order := Order(uneven(12, 1000), seed)
		all, sizes := map[part]float64{}, map[int]float64{}
		for _, task := range order {
			all[part{int(task.GetCapability()), task.Domain}]++
			sizes[int(task.GetCapability())]++
		}
		drawn, taken := map[part]float64{}, map[int]float64{}
		for n, task := range order[:250] { // the smallest stratum then runs out
			drawn[part{int(task.GetCapability()), task.Domain}]++
			taken[int(task.GetCapability())]++
			for p, size := range all {
				share := taken[p.capability] * size / sizes[p.capability]
				if math.Abs(taken[p.capability]-float64(n+1)/4) > 2 || math.Abs(drawn[p]-share) > 4 {
					t.Fatalf("seed %d: the first %d have %v by capability, and %v of %v, whose share is %.1f", seed, n+1, taken, drawn[p], p, share)
				}
			}
		}
	}
}

// The suite and its outcomes are fixed, and only the sample's seed varies.
func TestSimulatedSamples(t *testing.T) {
	shards, random := uneven(max(12, *simulated/84), *simulated), rand.New(rand.NewPCG(3, 4))
	passes, changes, sample := map[string]float64{}, map[string]float64{}, &vakrav1.Sample{}
	sizes := map[runspec.Stratum]int32{}
	for _, shard := range shards {
		ofDomain := 0.5 * random.NormFloat64()
		for _, task := range shard.GetTasks() {
			s := runspec.StratumOf(task)
			sizes[s]++
			// Tasks that count double are much the hardest, so that a wrong weight shows.
			ease := []float64{0.9, 0.5, -0.3, 0.4}[s.Capability-1] - 2*float64(s.Weight-1) + ofDomain + random.NormFloat64()
			passed := func(drop float64) float64 { return max(0, math.Copysign(1, ease-drop+0.7*random.NormFloat64())) }
			passes[task.GetId()] = passed(0)
			changes[task.GetId()] = passed(0.2) - passes[task.GetId()]
		}
	}
	for s, n := range sizes {
		sample.Strata = append(sample.Strata, &vakrav1.StratumSize{Capability: s.Capability, Weight: int32(s.Weight), HasGold: true, Tasks: n})
	}
	observe := func(drawn []Ordered, values map[string]float64) (tasks []stats.Task) {
		shard := &vakrav1.Shard{}
		for _, task := range drawn {
			shard.Tasks = append(shard.Tasks, task.TaskRef)
		}
		standsFor := runspec.StandsFor(&vakrav1.RunSpec{Shards: []*vakrav1.Shard{shard}, Sample: sample})
		for _, task := range drawn {
			s := runspec.StratumOf(task.TaskRef)
			tasks = append(tasks, stats.Task{Capability: s.Capability, Domain: task.Domain, Weight: float64(s.Weight) * standsFor[s], Value: values[task.GetId()]})
		}
		return tasks
	}
	truth, trueChange := stats.Mean(observe(Order(shards, 0), passes)), stats.Mean(observe(Order(shards, 0), changes))
	t.Logf("%d tasks in %d domains: score %.1f, change %.1f", *simulated, len(shards), 100*truth, 100*trueChange)

	ns := slices.DeleteFunc([]int{5, 10, 20, 50, 100, 260, 1000}, func(n int) bool { return n > *simulated/2 })
	sums := make([]struct{ bias, square, covered, width, changeBias, changeSquare, changeCovered float64 }, len(ns))
	each := 1 / float64(*seeds)
	for seed := range int64(*seeds) {
		order := Order(shards, seed)
		for i, n := range ns {
			s, rate, change := &sums[i], stats.Rate(observe(order[:n], passes)), stats.Paired(observe(order[:n], changes))
			off, changeOff := rate.Value-truth, change.Value-trueChange
			s.bias, s.square, s.width = s.bias+each*off, s.square+each*off*off, s.width+each*(rate.High-rate.Low)/2
			s.changeBias, s.changeSquare = s.changeBias+each*changeOff, s.changeSquare+each*changeOff*changeOff
			if rate.Low <= truth && truth <= rate.High {
				s.covered += each
			}
			if change.ByTask.Low <= trueChange && trueChange <= change.ByTask.High {
				s.changeCovered += each
			}
		}
	}
	for i, s := range sums {
		t.Logf("| %d | %+.2f | %.1f | ±%.1f | %.1f | %+.2f | %.1f |", ns[i], 100*s.bias, 100*math.Sqrt(s.square), 100*s.width, 100*s.covered, 100*s.changeBias, 100*s.changeCovered)
		if math.Abs(s.bias) > 3.5*math.Sqrt(s.square*each) || math.Abs(s.changeBias) > 3.5*math.Sqrt(s.changeSquare*each) {
			t.Errorf("samples of %d are biased", ns[i])
		}
		if least := 0.95 - 3*math.Sqrt(0.05*0.95*each); s.covered < least || s.changeCovered < least {
			t.Errorf("the intervals of samples of %d cover too little", ns[i])
		}
	}
}
