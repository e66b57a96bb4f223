package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const namesShown = 3

// Group is runs whose scores measure the same thing. Only those are joined by a line.
type Group struct {
	About string `json:"about"`
	Runs  int    `json:"runs"`
	// Differences say what sets it apart from the first group.
	Differences []string `json:"differences"`

	basis basis
}

// basis is all that moves a score but the agent. What is empty or missing is not known, and
// differs from nothing: a sample need not reach every domain, and a summary of the first
// release has no digest of its selection.
type basis struct {
	suite, judge, retriever string
	// selection is a digest of the selected tasks, and tasks describes them as far as counts do.
	selection, tasks string
	// content and servers are by domain.
	content, servers map[string]string
}

func basisOf(s *results.Summary) basis {
	m := s.Manifest
	b := basis{
		suite: m.Suite.Name, judge: m.Judge.Label(), retriever: results.OrZero(m.Retriever), selection: m.Suite.Selection, tasks: describeTasks(s),
		content: map[string]string{}, servers: map[string]string{},
	}
	if m.Judge.Prompts != "" { // a model's name holds all else of its settings
		b.judge += " with " + m.Judge.Prompts + " prompts"
	}
	for domain, digest := range m.Suite.Domains {
		b.content[domain], b.servers[domain] = digest, strings.Join(m.MCPServers[domain], "\n")
	}
	return b
}

// differences are those of b from other, in words.
func (b basis) differences(other basis) (all []string) {
	differ := func(own, theirs string) bool { return own != "" && theirs != "" && own != theirs }
	say := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	switch changed := differing(b.content, other.content); {
	case differ(b.suite, other.suite):
		say("The suite is %s, not %s.", b.suite, other.suite)
	case differ(b.tasks, other.tasks):
		say("It selects %s, not %s.", b.tasks, other.tasks)
	case differ(b.selection, other.selection):
		say("It selects as many tasks, but other ones.")
	case len(changed) > 0: // which other capabilities would change too
		say("The data, tools or gold differ in %s.", plain.Some(changed, namesShown))
	}
	if differ(b.judge, other.judge) {
		say("The judge is %s, not %s.", b.judge, other.judge)
	}
	if differ(b.retriever, other.retriever) {
		say("Passages are ranked by %s, not %s.", b.retriever, other.retriever)
	}
	if served := differing(b.servers, other.servers); len(served) > 0 {
		say("The MCP servers differ in %s.", plain.Some(served, namesShown))
	}
	return all
}

func differing(a, b map[string]string) (keys []string) {
	for key, value := range a {
		if other, known := b[key]; known && other != value {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// learn adds what a run of the group knows, so that no two runs that differ are joined
// by way of a third that could be like either.
func (b *basis) learn(from basis) {
	b.suite, b.judge, b.retriever = cmp.Or(b.suite, from.suite), cmp.Or(b.judge, from.judge), cmp.Or(b.retriever, from.retriever)
	b.selection, b.tasks = cmp.Or(b.selection, from.selection), cmp.Or(b.tasks, from.tasks)
	maps.Copy(b.content, from.content)
	maps.Copy(b.servers, from.servers)
}

// group sets the Group of runs that are oldest first. One that fits several joins the
// one that was last in use.
func group(runs []Run) []Group {
	var groups []*Group // last in use first
	of := make([]*Group, len(runs))
	for i, run := range runs {
		if !slices.ContainsFunc(run.Agents, func(a Agent) bool { return a.Apart == "" }) {
			continue
		}
		g := &Group{basis: basis{content: map[string]string{}, servers: map[string]string{}}}
		if at := slices.IndexFunc(groups, func(g *Group) bool { return len(run.basis.differences(g.basis)) == 0 }); at >= 0 {
			g = groups[at]
			groups = slices.Delete(groups, at, at+1)
		}
		g.basis.learn(run.basis)
		g.Runs, of[i], groups = g.Runs+1, g, slices.Insert(groups, 0, g)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(b.Runs, a.Runs) })
	for i, g := range of {
		if g != nil {
			runs[i].Group = new(slices.Index(groups, g))
		}
	}
	described := []Group{}
	for _, g := range groups {
		g.About, g.Differences = fmt.Sprintf("%s: %s, judged by %s", g.basis.suite, g.basis.tasks, g.basis.judge), g.basis.differences(groups[0].basis)
		described = append(described, *g)
	}
	return described
}
