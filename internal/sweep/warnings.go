package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/mcp"
)

// warnings says what a user should know of a run before it spends anything.
func (p *plan) warnings(o *Options, domains []*domain) []string {
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	unread := 0
	for _, d := range domains {
		for _, name := range d.tools.Servers {
			// An outside cluster's executors have settings of their own.
			if o.Cluster == "" && !slices.ContainsFunc(o.MCP, func(s mcp.Server) bool { return s.Name == name }) {
				warn("the tasks of domain %s need the MCP server %s, and will be holes; give it with --mcp %[2]s=URL or --mcp '%[2]s=COMMAND'", d.name, name)
			}
		}
		for _, task := range d.chosen {
			if task.Rule == suite.UnknownRule {
				unread++
			}
		}
	}
	if unread > 0 {
		warn("%d tasks have a policy that cannot be read, so their episodes cannot be scored; vakra suite check says why", unread)
	}
	if empty := p.emptyCollections(); empty != "" {
		warn("%s", empty)
	}
	if unfit := results.UnfitRetriever(p.spec); unfit != "" && o.repair == nil && strings.HasPrefix(p.spec.GetSuite(), "VAKRA") {
		warn("%s", unfit)
	}
	return warnings
}

// emptyCollections is the warning about retrievers without documents, or "".
func (p *plan) emptyCollections() string {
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
