package results

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/plain"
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

// DescribeLeftOut names the first few tasks, each with its reason.
func DescribeLeftOut(tasks []*vakrav1.LeftOutTask) string {
	var names []string
	for _, t := range tasks[:min(len(tasks), leftOutPrinted)] {
		names = append(names, fmt.Sprintf("%d/%s/%s (%s)", t.GetCapability(), t.GetDomain(), t.GetTask(), t.GetReason()))
	}
	if more := len(tasks) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return plain.Count(len(tasks), "task") + ", " + strings.Join(names, ", ")
}
