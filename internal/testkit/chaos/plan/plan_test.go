package plan

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func faults(seed uint64, partitions bool) (all []Fault) {
	for _, step := range Draw(seed, partitions) {
		all = append(all, step.Faults...)
	}
	return all
}

func TestASeedFixesItsSchedule(t *testing.T) {
	if !reflect.DeepEqual(Draw(7, true), Draw(7, true)) || reflect.DeepEqual(Draw(7, true), Draw(8, true)) {
		t.Error("want the same schedule from one seed, and different ones from two")
	}
}

func TestEverySeedHitsEveryRole(t *testing.T) {
	for seed := range uint64(200) {
		all := faults(seed, seed%2 == 0)
		for _, role := range []string{"leader", "executor", "gateway", "etcd", "client"} {
			if !slices.ContainsFunc(all, func(f Fault) bool {
				return f.Kind != Join && strings.Contains(string(f.Target), role) && (role != "leader" || f.Target == Leader)
			}) {
				t.Errorf("seed %d spares the %s: %v", seed, role, all)
			}
		}
	}
}

func TestPartitionsAreDrawnOnlyWhenAskedFor(t *testing.T) {
	for seed := range uint64(200) {
		for _, f := range faults(seed, false) {
			if !slices.Contains([]Kind{Kill, Terminate, Freeze, Join}, f.Kind) {
				t.Errorf("seed %d has %v", seed, f)
			}
		}
	}
}

func TestFiftySeedsDoEverythingToEveryRole(t *testing.T) {
	seen := map[Fault]bool{}
	for seed := range uint64(50) {
		for _, f := range faults(seed+1, true) {
			seen[Fault{Kind: f.Kind, Target: f.Target}], seen[Fault{Target: f.Target, Wipe: f.Wipe}] = true, true
		}
	}
	wants := []Fault{{Target: EtcdQuorum}, {Target: AllOfEtcd, Wipe: true}, {Target: Everything}, {Target: Everything, Wipe: true}}
	for _, target := range []Target{Leader, BusyExecutor, OwningGateway, EtcdLeader} {
		wants = append(wants, Fault{Target: target, Wipe: true})
		for _, kind := range []Kind{Kill, Terminate, Freeze, Isolate, CutEtcd, CutPeer} {
			wants = append(wants, Fault{Kind: kind, Target: target})
		}
	}
	for _, want := range wants {
		if !seen[want] {
			t.Errorf("no seed has %v", want)
		}
	}
}
