package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// goldCannotPass are the findings of a task on which an agent that follows gold does not pass.
var goldCannotPass = []Kind{UnreadablePolicy, BrokenTable, GoldFails, GoldBreaksPolicy, GoldDisagrees, AnswerNotShown}

// exclusions is a file for --exclude, and how many tasks it names. A name has its line to
// itself, since an id may hold what would begin a remark.
func (r *Report) exclusions() (text string, tasks int) {
	var out strings.Builder
	fmt.Fprintf(&out, "# Tasks of %s on which gold fails, for vakra run --exclude.\n", plain.Line(r.Suite))
	if r.unplayed > 0 {
		fmt.Fprintf(&out, "# Gold could not be replayed for %s, which may have more.\n", plain.Count(r.unplayed, "task"))
	}
	listed, last := map[string]bool{}, Kind("")
	for _, f := range r.Findings {
		name := suite.TaskName(f.Capability, f.Domain, f.Task)
		if !slices.Contains(goldCannotPass, f.Kind) || listed[name] {
			continue
		}
		if f.Kind != last {
			fmt.Fprintf(&out, "\n# %s\n", f.Kind)
		}
		fmt.Fprintln(&out, name)
		listed[name], last = true, f.Kind
	}
	return out.String(), len(listed)
}
