package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/results"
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
	var changed, served []string
	for _, domain := range slices.Sorted(maps.Keys(a.Suite.Domains)) {
		digest, shared := b.Suite.Domains[domain]
		if shared && digest != a.Suite.Domains[domain] {
			changed = append(changed, domain)
		}
		if shared && !slices.Equal(a.MCPServers[domain], b.MCPServers[domain]) {
			served = append(served, domain)
		}
	}
	if len(changed) > 0 {
		r.warn("The suites' content differs in %s, so a task of the same name may have other data, tools or gold.", plain.Some(changed, namesShown))
	}
	if len(served) > 0 {
		r.warn("The MCP servers differ in %s.", plain.Some(served, namesShown))
	}
	if len(unmatched) > 0 {
		r.warn("Not compared, for want of an agent of the same name: %s.", plain.Some(unmatched, namesShown))
	}
}

func (r *Result) warnOfPair(pair Pair) {
	for _, side := range []Side{pair.Base, pair.New} {
		if side.Holes > 0 {
			r.warn("%s has %s. Holes are left out, which biases the result if they fell on hard tasks.", side, count(side.Holes, "hole"))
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
			r.warn("%s had reported a hole in %s that it played later.", side, count(n, "episode"))
		}
		if side.Unpaired > 0 {
			r.warn("Left out: %s that only %s scored.", count(side.Unpaired, "task"), side)
		}
		if side.Experiment != nil {
			r.warn("%s was played in an experiment: %s.", side, *side.Experiment)
		}
	}
}

func describeJudge(judge results.JudgeManifest) string {
	var details []string
	if judge.Model != "" && judge.Model != judge.Name {
		details = append(details, "model "+judge.Model)
	}
	if judge.Prompts != "" {
		details = append(details, judge.Prompts+" prompts")
	}
	if judge.Votes > 1 {
		details = append(details, count(int(judge.Votes), "vote"))
	}
	if judge.Sampling != nil {
		sampling, _ := json.Marshal(judge.Sampling) // it was read from JSON
		details = append(details, string(sampling))
	}
	if len(details) == 0 {
		return judge.Name
	}
	return fmt.Sprintf("%s (%s)", judge.Name, strings.Join(details, ", "))
}
