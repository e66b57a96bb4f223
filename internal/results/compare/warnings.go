package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const namesShown = 5

// warn says each thing once, though an agent may be in many pairs.
func (r *Result) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}

// warnOfRuns names what could move a score other than the agent.
func (r *Result) warnOfRuns(base, next *folder, unmatched []string) {
	a, b := base.summary.Manifest, next.summary.Manifest
	differ := func(what, first, second string) {
		if first != second {
			r.warn("The %s differ: %s in %s, and %s in %s.", what, first, base.dir, second, next.dir)
		}
	}
	differ("suites", a.Suite.Name, b.Suite.Name)
	differ("judges", describeJudge(a.Judge), describeJudge(b.Judge))
	// A run without capability 4 has none.
	if a.Retriever != nil && b.Retriever != nil {
		differ("retrievers", *a.Retriever, *b.Retriever)
	}
	r.warnOfContent(base, next)
	for _, f := range [][2]*folder{{base, next}, {next, base}} {
		if names := excludedOnlyBy(f[0], f[1]); len(names) > 0 {
			r.warn("%s excludes %s that %s has: %s.", f[0].dir, plain.Count(len(names), "task"), f[1].dir, plain.Some(names, namesShown))
		}
	}
	if len(unmatched) > 0 {
		r.warn("Not compared, for want of an agent of the same name: %s.", plain.Some(unmatched, namesShown))
	}
}

// warnOfContent looks only at the capabilities that both runs have in a domain.
func (r *Result) warnOfContent(base, next *folder) {
	a, b := base.summary.Manifest, next.summary.Manifest
	var changed, unknown, served []string
	for _, domain := range slices.Sorted(maps.Keys(a.Suite.Domains)) {
		first, second := base.summary.CapabilitiesIn(domain), next.summary.CapabilitiesIn(domain)
		shared := slices.DeleteFunc(slices.Clone(first), func(c int) bool { return !slices.Contains(second, c) })
		parts, others := capabilityDigests(a.Suite, domain, first), capabilityDigests(b.Suite, domain, second)
		switch {
		case len(shared) == 0, a.Suite.Domains[domain] == b.Suite.Domains[domain]:
		case slices.Equal(first, second):
			changed = append(changed, domain)
		case parts == nil || others == nil:
			unknown = append(unknown, domain)
		case slices.ContainsFunc(shared, func(c int) bool { return parts[int32(c)] != others[int32(c)] }):
			changed = append(changed, domain)
		}
		usesServers := slices.ContainsFunc(shared, func(c int) bool { return c != suite.TableTools })
		if usesServers && !slices.Equal(a.MCPServers[domain], b.MCPServers[domain]) {
			served = append(served, domain)
		}
	}
	if len(changed) > 0 {
		r.warn("The suites' content differs in %s, so a task of the same name may have other data, tools or gold.", plain.Some(changed, namesShown))
	}
	if len(unknown) > 0 {
		r.warn("A change to %s would go unseen, since a run has no digests by capability. Repeating its vakra run adds them.", plain.Some(unknown, namesShown))
	}
	if len(served) > 0 {
		r.warn("The MCP servers differ in %s.", plain.Some(served, namesShown))
	}
}

// capabilityDigests is nil if they are not known. A domain's only capability has the domain's.
func capabilityDigests(m results.SuiteManifest, domain string, capabilities []int) map[int32]string {
	if len(capabilities) == 1 {
		return map[int32]string{int32(capabilities[0]): m.Domains[domain]}
	}
	return m.Capabilities[domain]
}

// excludedOnlyBy names the tasks that f excludes, and other has scores for.
func excludedOnlyBy(f, other *folder) (names []string) {
	for _, task := range f.summary.Excluded {
		if _, scored := other.index[task]; scored {
			names = append(names, task.Name())
		}
	}
	return names
}

func (r *Result) warnOfPair(pair Pair) {
	if shared := pair.Metrics[0].Overall; pair.early() && shared != nil { // the tasks after the stop are not missing
		pair.Base.Unpaired = max(0, pair.Base.Unpaired+shared.Tasks-pair.Against.Tasks)
	}
	for _, side := range []Side{pair.Base, pair.New} {
		if pair.leftBySample(side) {
			side.Unpaired = 0
		}
		r.warnOfSide(side)
	}
}

func (r *Result) warnOfSide(side Side) {
	if side.Holes > 0 {
		r.warn("%s has %s. Holes are left out, which biases the result if they fell on hard tasks.", side, plain.Count(side.Holes, "hole"))
	}
	for _, cause := range [][2]string{
		{results.HoleReported, "the agent reported %d itself, so it chose which tasks to leave out"},
		{results.HoleAgentLeft, "the agent's process went away in %d"},
		{results.HoleFiltered, "a content filter made %d"},
	} {
		if n := side.HoleCauses[cause[0]]; n > 0 {
			r.warn("Of the holes of %s, "+cause[1]+".", side, n)
		}
	}
	if n := side.PlayedAfterReport; n > 0 {
		r.warn("%s had reported a hole in %s that it played later.", side, plain.Count(n, "episode"))
	}
	if side.FailedIn != "" {
		r.warn("%s is %s.", side.Folder, side.Describe())
	}
	if side.Unpaired > 0 {
		r.warn("Left out: %s that only %s scored.", plain.Count(side.Unpaired, "task"), side)
	}
	if side.Experiment != nil {
		r.warn("%s was played in an experiment: %s.", side, *side.Experiment)
	}
}
