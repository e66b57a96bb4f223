package builder

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// template is tasks so much alike that a model trained on one has learned the others.
type template struct {
	name   string
	tasks  []*task
	counts counts
	// solves has, for each task, those that are among its hops and earlier turns.
	solves map[*task][]*task
}

// templates groups the tasks that share a trait, directly or by way of others.
func (d *domain) templates() (all []*template) {
	parent := map[string]string{}
	root := func(trait string) string {
		for parent[trait] != "" {
			trait = parent[trait]
		}
		return trait
	}
	byWork := map[string][]*task{}
	for _, t := range d.tasks {
		for _, trait := range t.traits() {
			if own, other := root(t.ID), root(trait); own != other {
				parent[max(own, other)] = min(own, other)
			}
		}
		_, own := t.work()
		byWork[strings.Join(own, "\n")] = append(byWork[strings.Join(own, "\n")], t)
	}
	byRoot := map[string]*template{}
	for _, t := range d.tasks {
		name := root(t.ID)
		if byRoot[name] == nil {
			byRoot[name] = &template{name: d.name + name, solves: map[*task][]*task{}}
			all = append(all, byRoot[name])
		}
		group := byRoot[name]
		group.tasks = append(group.tasks, t)
		group.counts[t.Capability-1]++
		hops := slices.Concat(t.work())
		for from := range hops {
			for to := from + 1; to <= len(hops); to++ {
				group.solves[t] = append(group.solves[t], byWork[strings.Join(hops[from:to], "\n")]...)
			}
		}
	}
	return all
}

// traits are what two tasks in different parts must not share. Each begins with a space,
// which no id does.
func (t *task) traits() []string {
	traits := []string{fmt.Sprint(" asks ", t.History, strings.ToLower(strings.Join(strings.Fields(t.Query), " ")))}
	if t.shape != "" {
		traits = append(traits, " shape "+t.shape)
	}
	calls := " calls"
	for _, s := range t.steps {
		if calls += " "; s.endpoint != nil {
			calls += s.endpoint.Tool.Name
		}
	}
	if t.Capability == suite.TableTools {
		// Its tools are the same for any question, and the columns make the difference.
		calls += fmt.Sprint(t.Universe.Tables)
		for _, call := range t.Gold.Calls {
			var arguments map[string]any
			_ = json.Unmarshal([]byte(call.Arguments), &arguments) // gold has run with them
			delete(arguments, "value")
			calls += fmt.Sprint(call.Name, arguments)
		}
	}
	return append(traits, calls)
}

// work describes the hops of a task's earlier turns, and its own. A hop is known by the values
// that go in and come out, since two statements can ask one thing in different words.
func (t *task) work() (earlier, own []string) {
	hop := func(values []any, answer string) string {
		var texts []string
		for _, value := range values {
			texts = append(texts, english.Text(value))
		}
		slices.Sort(texts)
		return fmt.Sprintf("%q %q", texts, answer)
	}
	if t.chain == nil {
		return nil, []string{hop(t.given, t.Gold.Answer)}
	}
	var hops []string
	for _, link := range slices.Concat(t.chain.Earlier, t.chain.Links) {
		if link.Query != nil {
			hops = append(hops, hop(link.Query.Values(), gold(link.Rows).Answer))
		} else {
			hops = append(hops, hop([]any{link.Passage.Text}, gold(link.Rows).Answer))
		}
	}
	return hops[:len(t.chain.Earlier)], hops[len(t.chain.Earlier):]
}
