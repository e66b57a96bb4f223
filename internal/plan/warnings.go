package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
)

// warn says what a user should know of a run before it spends anything.
func (p *Plan) warn(domains []*domain, submittable bool, warn func(string)) {
	unread := 0
	for _, d := range domains {
		for _, task := range d.chosen {
			if task.Rule == suite.UnknownRule {
				unread++
			}
		}
	}
	if unread > 0 {
		warn(fmt.Sprintf("%d tasks have a policy that cannot be read, so their episodes cannot be scored; vakra suite check says why", unread))
	}
	if empty := p.emptyCollections(); empty != "" {
		warn(empty)
	}
	if unfit := results.UnfitRetriever(p.Spec); unfit != "" && submittable && strings.HasPrefix(p.Spec.GetSuite(), "VAKRA") {
		warn(unfit)
	}
}

// emptyCollections is the warning about retrievers without documents, or "".
func (p *Plan) emptyCollections() string {
	var empty []string
	for name, file := range p.collections {
		if file.GetSize() == 0 {
			empty = append(empty, name)
		}
	}
	if slices.Sort(empty); len(empty) == 0 {
		return ""
	}
	why := ""
	if p.noDocuments != nil {
		why = ": " + p.noDocuments.Error()
	}
	return fmt.Sprintf("the retrievers of %s have no documents, and find nothing%s", strings.Join(empty, ", "), why)
}
