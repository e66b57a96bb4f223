package runspec

import (
	"crypto/sha256"
	"fmt"
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Selection is a digest of which tasks a run selects. A sample has that of the tasks
// that it was drawn from, and so the same as a run of all of them.
func Selection(spec *vakrav1.RunSpec) string {
	if sample := spec.GetSample(); sample != nil {
		return sample.GetSelection()
	}
	var names []string
	for _, shard := range spec.GetShards() {
		for _, task := range shard.GetTasks() {
			names = append(names, fmt.Sprintf("%d %q %q", task.GetCapability(), shard.GetDomain(), task.GetId()))
		}
	}
	slices.Sort(names)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, names)))
}
