package results

import (
	"fmt"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const leftOutPrinted = 10

// LeftOutTask is a selected task that the run could not play.
type LeftOutTask struct {
	Capability int32  `json:"capability"`
	Domain     string `json:"domain"`
	Task       string `json:"task"`
	Reason     string `json:"reason"`
}

func leftOutTasks(tasks []*vakrav1.LeftOutTask) (all []LeftOutTask) {
	for _, t := range tasks {
		all = append(all, LeftOutTask{t.GetCapability(), t.GetDomain(), t.GetTask(), t.GetReason()})
	}
	return all
}

// DescribeLeftOut names the first few tasks, each with its reason.
func DescribeLeftOut(tasks []*vakrav1.LeftOutTask) string {
	var names []string
	for _, t := range tasks[:min(len(tasks), leftOutPrinted)] {
		names = append(names, fmt.Sprintf("%d/%s/%s (%s)", t.GetCapability(), t.GetDomain(), t.GetTask(), t.GetReason()))
	}
	if more := len(tasks) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return plural(len(tasks), "task") + ", " + strings.Join(names, ", ")
}
