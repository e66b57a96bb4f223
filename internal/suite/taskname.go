package suite

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// TaskName is how a task is written where its id would not do: an id may be used again
// in another domain, or in VAKRA in another capability.
func TaskName(capability int, domain, id string) string {
	return fmt.Sprintf("%d/%s/%s", capability, domain, id)
}

// TaskNames are all that a user may call a task, the fullest first. An id can hold
// slashes, so what was typed is looked for among these and never taken apart.
func TaskNames(capability int, domain, id string) []string {
	return []string{TaskName(capability, domain, id), domain + "/" + id, id}
}

// IsNamed reports whether one of the typed names is the task's.
func IsNamed(typed []string, capability int, domain, id string) bool {
	return slices.ContainsFunc(TaskNames(capability, domain, id), func(name string) bool { return slices.Contains(typed, name) })
}

// CutTaskName takes apart what has the form of a [TaskName]. It could also be a mere id.
func CutTaskName(name string) (capability int, domain, id string, ok bool) {
	parts := strings.SplitN(name, "/", 3)
	capability, err := strconv.Atoi(parts[0])
	if len(parts) < 3 || err != nil || CheckCapability(capability) != nil {
		return 0, "", "", false
	}
	return capability, parts[1], parts[2], true
}

// HintTask ends an error about an unknown task. names are the [TaskNames] of those there are.
func HintTask(typed string, names []string) string {
	if name, ok := nearest.Name(typed, names); ok {
		return fmt.Sprintf("did you mean %q?", name)
	}
	var ids []string
	for each := range slices.Chunk(names, len(TaskNames(0, "", ""))) {
		ids = append(ids, each[len(each)-1])
	}
	return nearest.Hint(typed, ids)
}
