package results

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/plain"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	leftOutPrinted  = 10
	excludedPrinted = 5
)

// LeftOutTask is a selected task that the run could not play.
type LeftOutTask struct {
	Capability int32  `json:"capability"`
	Domain     string `json:"domain"`
	Task       string `json:"task"`
	Reason     string `json:"reason"`
}

// TaskOf returns the task that is left out.
func TaskOf(t *vakrav1.LeftOutTask) Task {
	return Task{int(t.GetCapability()), t.GetDomain(), t.GetTask()}
}

// DescribeExcluded names the first few tasks.
func DescribeExcluded(tasks []Task) string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = task.Name()
	}
	return plain.Count(len(tasks), "task") + ", " + plain.Some(names, excludedPrinted)
}

// DescribeLeftOut names the first few tasks, each with its reason.
func DescribeLeftOut(tasks []*vakrav1.LeftOutTask) string {
	var names []string
	for _, t := range tasks[:min(len(tasks), leftOutPrinted)] {
		names = append(names, fmt.Sprintf("%s (%s)", TaskOf(t).Name(), t.GetReason()))
	}
	if more := len(tasks) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return plain.Count(len(tasks), "task") + ", " + strings.Join(names, ", ")
}
