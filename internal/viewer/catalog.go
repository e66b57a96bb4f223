package viewer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
)

// maxToolBytes bounds the definitions in report.html, before compression.
const maxToolBytes = 8 << 20

// Tool is a tool's definition, as agents were given it.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema"`
	// Domains are those in which the name has this definition.
	Domains []string `json:"domains"`
}

// Catalog finds the definitions of the tools that episodes use. A table tool's
// differs from task to task, so it takes the first in each capability and domain.
//
// The zero value is empty.
type Catalog struct {
	seen map[use]bool
	// firstUses are by the digest of the task's tool list.
	firstUses map[string][]use
}

type use struct {
	capability   int
	domain, name string
}

// Add notes the tools that an episode or its gold calls.
func (c *Catalog) Add(e *Episode) {
	if c.seen == nil {
		c.seen, c.firstUses = map[use]bool{}, map[string][]use{}
	}
	for _, call := range slices.Concat(e.GoldCalls, e.Calls) {
		// A call that failed may have named a tool that only other tasks have.
		if u := (use{e.Capability, e.Domain, call.Name}); !c.seen[u] && !slices.Contains(c.firstUses[e.ToolList], u) {
			c.seen[u], c.firstUses[e.ToolList] = call.OK, append(c.firstUses[e.ToolList], u)
		}
	}
}

// Tools reads the definitions from the output folder dir, and returns them by name.
func (c *Catalog) Tools(dir string) ([]Tool, error) {
	lists, err := results.OpenToolLists(dir)
	if err != nil {
		return nil, err
	}
	defer lists.Close()
	domains, found := map[[3]string][]string{}, map[use]bool{}
	for _, digest := range slices.Sorted(maps.Keys(c.firstUses)) {
		offered, err := lists.Get(digest)
		if err != nil {
			return nil, err
		}
		for _, u := range c.firstUses[digest] {
			if i := slices.IndexFunc(offered, func(t results.Tool) bool { return t.Name == u.name }); i >= 0 && !found[u] {
				definition := [3]string{u.name, offered[i].Description, readable(offered[i].InputSchema)}
				domains[definition], found[u] = append(domains[definition], u.domain), true
			}
		}
	}
	tools := []Tool{}
	for d, own := range domains {
		slices.Sort(own)
		tools = append(tools, Tool{d[0], d[1], d[2], slices.Compact(own)})
	}
	slices.SortFunc(tools, func(a, b Tool) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Compare(a.Domains, b.Domains), cmp.Compare(a.Description, b.Description), cmp.Compare(a.Schema, b.Schema))
	})
	return tools, nil
}

// fitTools returns as many as report.html keeps.
func fitTools(tools []Tool) []Tool {
	size := 0
	for i, t := range tools {
		if size += len(t.Description) + len(t.Schema); size > maxToolBytes {
			return tools[:i]
		}
	}
	return tools
}
