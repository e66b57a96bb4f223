package viewer

import (
	"fmt"
	"strings"

	"github.com/vakra-cluster/vakra/internal/console"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

// Head is what a page loads first: the summary, and what the terminal too makes of it.
// A host adds entries of its own.
func Head(summary *results.Summary, episodes int) map[string]any {
	order := []string{}
	for _, agent := range summary.Ranked() {
		order = append(order, agent.Agent)
	}
	return map[string]any{"summary": summary, "episodes": episodes, "order": order, "spend": console.DescribeSpend(summary), "cautions": cautions(summary)}
}

// caution is something that every figure of a run must be read with, and so is on every tab.
type caution struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// namedAgents is how many a caution names. The leaderboard has them all.
const namedAgents = 3

func cautions(summary *results.Summary) []caution {
	all := []caution{}
	var unfinished []string
	var holes, total int
	for _, agent := range summary.Agents {
		if total += agent.Overall.Coverage.Total; !agent.Overall.Complete {
			unfinished, holes = append(unfinished, agent.Agent), holes+agent.Overall.Coverage.Holes()
		}
		if agent.Unpredicted() > 0 {
			all = append(all, caution{"The submission is partial.", agent.DescribeUnpredicted()})
		}
	}
	if n := len(unfinished); n > namedAgents {
		unfinished = []string{plain.Count(n, "agent")}
	}
	if holes > 0 {
		all = append(all, caution{"This run is incomplete.", fmt.Sprintf("The figures leave out %d of its %s, from %s.", holes, plain.Count(total, "episode"), strings.Join(unfinished, ", "))})
	}
	return all
}
