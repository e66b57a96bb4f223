package plan

import (
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// domain is a domain of the suite as far as a run needs it.
type domain struct {
	name      string
	tools     suite.Toolset
	toolsIn   map[int]*suite.Toolset // by capability
	databases map[string]suite.Database
	absent    []string     // other domains' databases that its tools read
	tasks     []suite.Task // all of the capabilities that have a chosen one
	chosen    []suite.Task
	// names are those of all tasks in the selected capabilities, runnable or not.
	names []string
	// leftOut says why chosen tasks cannot be run here.
	leftOut []error
	// oversized are the tasks that would be chosen but for their size.
	oversized []*vakrav1.LeftOutTask
	// excluded are those that would be chosen but for the exclusions.
	excluded []*vakrav1.LeftOutTask
}

// refs names the chosen tasks as a shard does.
func (d *domain) refs() (refs []*vakrav1.TaskRef) {
	for _, task := range d.chosen {
		refs = append(refs, &vakrav1.TaskRef{
			Capability: int32(task.Capability), Id: task.ID, HasGold: task.Gold != nil,
			BothSources: task.Capability == suite.MultiTurn && task.Gold.UsesBothSources(&d.tools),
		})
	}
	return refs
}

func (d *domain) chosenIn(capability int) []suite.Task {
	return slices.DeleteFunc(slices.Clone(d.chosen), func(t suite.Task) bool { return t.Capability != capability })
}
