package builder

import (
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score/policy"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/chains"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// dialogs are the kinds of task in capability 4. One whose rule forbids a source that it
// needs is unanswerable.
func dialogs(retriever bool) []recipe {
	const api, rag = chains.API, chains.RAG
	from := func(sources ...chains.Source) []chains.Source { return sources }
	if !retriever { // and so nothing for a policy to choose between
		return []recipe{{sources: from(api, api), turns: 1}, {sources: from(api, api, api), turns: 1}, {sources: from(api, api, api), turns: 2}}
	}
	return []recipe{
		{sources: from(api, rag)},
		{sources: from(rag, api)},
		{sources: from(api, rag), turns: 1},
		{sources: from(rag), rule: suite.OnlyRetrievers},
		{sources: from(rag, api), rule: suite.NoRetrievers},
		{sources: from(api, rag, api), turns: 1},
		{sources: from(api, api), rule: suite.NoRetrievers},
		{sources: from(api, rag, api)},
		{sources: from(api), rule: suite.OnlyRetrievers},
		{sources: from(rag, api, api), turns: 2},
		{sources: from(api, rag), foreign: true},
		{sources: from(api, api, rag), turns: 1},
		{sources: from(api, api, api), turns: 1},
	}
}

func (d *domain) topic() string { return english.Words(d.source.Name) }

// policyOn words a rule for this domain's topic.
func (d *domain) policyOn(rule suite.Rule) string {
	// The widest tables are what a database is about; the others mostly list codes.
	widest := slices.SortedStableFunc(slices.Values(d.db.Tables), func(a, b *schema.Table) int { return len(b.Columns) - len(a.Columns) })
	var things []string
	for _, t := range widest {
		if len(things) < 3 && !t.View && t.Noun() == english.Singular(t.Words) {
			things = append(things, english.Plural(t.Noun()))
		}
	}
	if len(things) == 0 {
		things = []string{d.topic()}
	}
	return policy.Write(rule, d.topic(), english.List(things, "and"))
}

// setPolicy reports false for a task that is meant to be unanswerable, and may not be.
func (d *domain) setPolicy(t *task, r recipe, serial int) bool {
	if t.Rule, t.foreign = r.rule, r.foreign; r.rule == suite.AnySource {
		return true
	}
	t.Policy = policy.Write(r.rule, "", "")
	if rule, _ := (policy.Topics{d.name: d.topic()}).Read(d.policyOn(r.rule), d.name); rule == r.rule && serial%3 > 0 {
		t.Policy = d.policyOn(r.rule)
	}
	if r.rule != suite.OnlyRetrievers || !t.breaksItsRule() {
		return true
	}
	// A passage could say what the tool does, as the user's own may well, or list what it counts.
	link := t.chain.Links[0]
	return len(link.Given) > 0 && !slices.ContainsFunc(d.walker.Passages, func(p suite.Passage) bool {
		return strings.Contains(p.Text, english.Text(link.Given[0].Value)) && (len(d.documents) > 0 || link.Gives == nil || english.Betrays(p.Text, link.Rows[0][0]))
	})
}

func (t *task) breaksItsRule() bool {
	return slices.ContainsFunc(t.chain.Links, func(link chains.Link) bool {
		return t.Rule == suite.NoRetrievers && link.Query == nil || t.Rule == suite.OnlyRetrievers && link.Query != nil
	})
}

// lendTopics gives the tasks that ask for one a policy on the next domain's topic, which
// would forbid one of their sources if it held. A suite of one domain has none.
func lendTopics(domains []*domain) {
	topics := policy.Topics{}
	for _, d := range domains {
		topics[d.name] = d.topic()
	}
	for i, d := range domains {
		rules := []suite.Rule{suite.NoRetrievers, suite.OnlyRetrievers}
		for _, t := range d.tasks {
			if !t.foreign {
				continue
			}
			text := domains[(i+1)%len(domains)].policyOn(rules[0])
			if rule, _ := topics.Read(text, d.name); rule == suite.AnySource {
				t.Policy, rules[0], rules[1] = text, rules[1], rules[0]
			}
		}
	}
}
