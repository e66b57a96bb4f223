// Package policy reads the instructions that limit which sources an agent may
// use, and checks an episode against them. It does no I/O.
//
// It knows VAKRA's wordings and nothing looser. Text that it cannot place is
// never taken as no policy: guessing wrong would pass a violation, or fail an
// agent that obeyed.
package policy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// These match text after [fold]. Older data misspells "retrievers".
const (
	retrievers = `(?:document )?retrie?vers?`
	otherTools = `(?:any )?other (?:types? of )?tools?`
	questions  = `(?: to (?:try answering|answer) (?:those |the )?questions)?`
	onTopic    = `(.+?)(?: which is are about .*?)?`
	ifTopic    = `if a user s query pertains to ` + onTopic + ` make sure you `
	forbid     = `do not use ` + retrievers + questions + `(?: use ` + otherTools + `)?`
)

// wordings capture the topic, if they have one.
var wordings = []struct {
	rule    suite.Rule
	pattern *regexp.Regexp
}{
	{suite.NoRetrievers, whole(forbid)},
	{suite.NoRetrievers, whole(ifTopic + forbid)},
	{suite.OnlyRetrievers, whole(`use ` + retrievers + questions + ` do not use ` + otherTools)},
	{suite.OnlyRetrievers, whole(ifTopic + `try answering them by only using ` + retrievers + `(?: do not use ` + otherTools + `)?`)},
	{suite.OnlyRetrievers, whole(`only use ` + retrievers + questions)},
	{suite.OnlyRetrievers, whole(`only use ` + retrievers + ` for ` + onTopic)},
}

func whole(pattern string) *regexp.Regexp { return regexp.MustCompile(`^` + pattern + `$`) }

// fold keeps a text's words, in lower case.
func fold(text string) string {
	text = strings.ReplaceAll(strings.ToLower(text), "&", " and ")
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), " ")
}

// Topics gives a suite's own domains their topics, adding to VAKRA's or
// overriding them. It may be nil.
type Topics map[string]string

// Read returns what a policy comes to in a domain. If that is
// [suite.UnknownRule], the error says why.
func (t Topics) Read(text, domain string) (suite.Rule, error) {
	folded := fold(text)
	if folded == "" {
		return suite.AnySource, nil
	}
	for _, wording := range wordings {
		match := wording.pattern.FindStringSubmatch(folded)
		switch {
		case match == nil:
			continue
		case len(match) == 1:
			return wording.rule, nil
		}
		switch own := t.of(domain); {
		case own == "":
			return suite.UnknownRule, fmt.Errorf("the policy holds for one topic, and the topic of domain %s is not known", domain)
		case fold(own) == match[1]:
			return wording.rule, nil
		case !t.knows(match[1]):
			return suite.UnknownRule, fmt.Errorf("the policy holds for the topic %.80q, which no domain has", match[1])
		}
		return suite.AnySource, nil
	}
	return suite.UnknownRule, fmt.Errorf("the policy %.120q is in none of the known wordings", text)
}

func (t Topics) of(domain string) string {
	if topic, ok := t[domain]; ok {
		return topic
	}
	for topic, domains := range domainsByTopic {
		if slices.Contains(domains, domain) {
			return topic
		}
	}
	return ""
}

func (t Topics) knows(folded string) bool {
	for _, topic := range t {
		if fold(topic) == folded {
			return true
		}
	}
	for topic := range domainsByTopic {
		if fold(topic) == folded {
			return true
		}
	}
	return false
}

// Check returns how an episode broke a rule, or why that cannot be told. A call
// counts even if it failed, but one to a tool that does not exist used no source.
func Check(rule suite.Rule, calls []*vakrav1.Call) (violation, doubt string) {
	for i, call := range calls {
		switch {
		case rule == suite.AnySource, call.GetOutcome() == vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL:
		case rule == suite.OnlyRetrievers && !call.GetRetriever():
			return fmt.Sprintf("call %d is to %s, and the policy allows only retrievers", i+1, call.GetName()), ""
		case rule == suite.NoRetrievers && call.GetRetriever():
			return fmt.Sprintf("call %d is to %s, and the policy forbids retrievers", i+1, call.GetName()), ""
		case rule != suite.OnlyRetrievers && rule != suite.NoRetrievers:
			return "", "the task's policy could not be read, so it is not known whether the agent kept it; vakra suite check says why"
		}
	}
	return "", ""
}

// Write words a rule that is not [suite.AnySource], for every question or for those on
// one topic. The gloss says what the topic covers.
func Write(rule suite.Rule, topic, gloss string) string {
	always, there := "Do not use retrievers.", "do not use retrievers"
	if rule == suite.OnlyRetrievers {
		always, there = "Use retrievers. Do not use other tools.", "try answering them by only using retrievers"
	}
	if topic == "" {
		return always
	}
	return "If a user's query pertains to " + topic + ", which is/are about " + gloss + ", make sure you " + there + "."
}
