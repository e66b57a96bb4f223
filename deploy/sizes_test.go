package deploy

import (
	"slices"
	"strconv"
	"testing"
	"time"
)

// checkMemory wants the caches within GOMEMLIMIT, and that within the pod's limit.
func checkMemory(t *testing.T, p pod) {
	c := p.container()
	memory, limit := mebibytes(t, c.variable("GOMEMLIMIT")), mebibytes(t, c.Resources.Limits["memory"])
	if p.component() == "executor" {
		caches := mebibytes(t, c.flag("cache-mib")+"Mi") + mebibytes(t, c.flag("max-tables")) + mebibytes(t, c.flag("max-indexes"))
		if caches > memory*3/4 {
			t.Errorf("caches of %d MiB leave too little of a heap of %d", caches, memory)
		}
	}
	if p.component() == "executor" || p.component() == "env" {
		cores, err := strconv.Atoi(c.Resources.Limits["cpu"])
		must(t, err)
		memory += cores * 4 * 256 // SQLite's, at the limits in docs/reference/cluster-limits.md
	}
	if memory > limit*9/10 {
		t.Errorf("it may use %d MiB, too near its limit of %d", memory, limit)
	}
}

// checkDisk wants the stores within their volume, and the volumes within the pod's request.
func checkDisk(t *testing.T, w workload, p pod) {
	c := p.container()
	sizes, ephemeral := map[string]int{}, 0
	for _, claim := range w.VolumeClaimTemplates {
		sizes[claim.Metadata.Name] = mebibytes(t, claim.Spec.Resources.Requests["storage"])
	}
	for _, v := range p.Spec.Volumes {
		if v.EmptyDir != nil {
			sizes[v.Name] = mebibytes(t, v.EmptyDir.SizeLimit)
			ephemeral += sizes[v.Name]
		}
	}
	if ephemeral > 0 && ephemeral > mebibytes(t, c.Resources.Requests["ephemeral-storage"]) {
		t.Errorf("its volumes may take %d MiB of the node's disk, which is more than it asks for", ephemeral)
	}
	stores := 0
	for _, flag := range map[string][]string{"executor": {"max-disk"}, "gateway": {"max-replies", "max-vectors"}}[p.component()] {
		stores += mebibytes(t, c.flag(flag))*11/10 + 200 // the allowance in docs/reference/cluster-limits.md
	}
	if stores > sizes["data"] {
		t.Errorf("its stores may take %d MiB of a volume of %d", stores, sizes["data"])
	}
}

// checkDrain wants a role to have stopped before it is killed.
func checkDrain(t *testing.T, p pod) {
	if !slices.Contains([]string{"coordinator", "executor", "gateway", "command-agent", "env"}, p.component()) {
		return
	}
	drain, err := time.ParseDuration(p.container().flag("drain"))
	must(t, err)
	if grace := time.Duration(p.Spec.TerminationGracePeriodSeconds) * time.Second; grace < drain+15*time.Second {
		t.Errorf("a grace period of %v leaves too little after --drain=%v", grace, drain)
	}
}
