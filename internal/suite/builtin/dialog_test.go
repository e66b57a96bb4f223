package builtin_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func TestGoldFindsItsPassagesNearTheTop(t *testing.T) {
	const top = 3
	for _, e := range playAll(t, suite.MultiTurn) {
		for i, call := range e.calls {
			if !call.GetRetriever() {
				continue
			}
			var found []string
			for _, result := range object(t, call.GetResponse()).Value("results").([]any)[:top] {
				found = append(found, result.(*pyjson.Object).Value("text").(string))
			}
			wanted := e.Gold.Calls[i].Passages
			if len(wanted) == 0 || slices.ContainsFunc(wanted, func(text string) bool { return !slices.Contains(found, text) }) {
				t.Errorf("%s: the best results are %q; want among them %q", e.ID, found, wanted)
			}
		}
	}
}

func TestDialogAnswerComesFromTheLastSourceAlone(t *testing.T) {
	src := must(open())(t)
	for _, e := range playAll(t, suite.MultiTurn) {
		if len(e.calls) == 0 {
			continue
		}
		last, answer := len(e.calls)-1, values(t, e.Gold.Answer)
		text := pyjson.Str(answer[0])
		if strings.Contains(e.said(), text) {
			t.Errorf("%s: the dialog gives away %s", e.ID, text)
		}
		if !e.calls[last].GetRetriever() {
			if !slices.Equal(answer, values(t, e.calls[last].GetResponse())) {
				t.Errorf("%s: the answer is %s; want the values of %s", e.ID, e.Gold.Answer, e.calls[last].GetResponse())
			}
			continue
		}
		if !strings.Contains(e.given(last), text) {
			t.Errorf("%s: gold's passages do not hold %s", e.ID, text)
		}
		if _, isText := answer[0].(string); isText && strings.Contains(string(must(src.Database(e.domain))(t).Data), text) {
			t.Errorf("%s: %s is in the database too", e.ID, text)
		}
	}
}

// A name counts as carried if it is in both the source and the call's arguments,
// and not in the question.
func TestDialogStepsBuildOnWhatCameBefore(t *testing.T) {
	for _, e := range playAll(t, suite.MultiTurn) {
		for i, call := range e.calls {
			source := e.said()
			if i > 0 {
				source = e.given(i - 1)
			} else if len(e.History) == 0 {
				continue
			}
			carried := func(word string) bool {
				return word != strings.ToLower(word) && strings.Contains(source, word) && !strings.Contains(e.Query, word)
			}
			if !slices.ContainsFunc(strings.Fields(pyjson.Str(values(t, call.GetArguments())[0])), carried) {
				t.Errorf("%s: %s(%s) takes nothing from %q that the question does not give", e.ID, call.GetName(), call.GetArguments(), source)
			}
		}
	}
}

func TestEachDomainHasEveryKindOfDialog(t *testing.T) {
	kinds := map[string][]string{}
	for _, e := range playAll(t, suite.MultiTurn) {
		sources := ""
		for _, call := range e.calls {
			sources += map[bool]string{false: "A", true: "R"}[call.GetRetriever()]
		}
		kind := []string{"sources " + sources}
		if len(e.History) > 0 {
			kind = append(kind, "history")
		}
		if e.Policy != "" {
			kind = append(kind, fmt.Sprintf("on a topic: %v, bans: %v, holds: %v",
				strings.HasPrefix(e.Policy, "If"), strings.Contains(e.Policy, "not use retrievers"), e.Rule != suite.AnySource))
		}
		if score.ParseGold(e.Gold.Answer).Unanswerable() {
			kind = append(kind, fmt.Sprintf("unanswerable under %q", e.Rule))
		}
		kinds[e.domain] = append(kinds[e.domain], kind...)
	}
	for domain, got := range kinds {
		for _, want := range []string{
			"sources A", "sources R", "sources AR", "sources RA", "history",
			"on a topic: false, bans: true, holds: true", "on a topic: false, bans: false, holds: true",
			"on a topic: true, bans: true, holds: true", "on a topic: true, bans: false, holds: true",
			"on a topic: true, bans: true, holds: false", "on a topic: true, bans: false, holds: false",
			`unanswerable under ""`, `unanswerable under "no_retrievers"`, `unanswerable under "only_retrievers"`,
		} {
			if !slices.Contains(got, want) {
				t.Errorf("%s has no task of the kind %s", domain, want)
			}
		}
	}
}

// said is the question and the turns before it.
func (e episode) said() string { return fmt.Sprint(e.History, e.Query) }

// given is what gold learns from one of its calls.
func (e episode) given(i int) string {
	if e.calls[i].GetRetriever() {
		return strings.Join(e.Gold.Calls[i].Passages, " ")
	}
	parsed, _ := pyjson.Parse(e.calls[i].GetResponse()) // a response that succeeded is JSON
	return fmt.Sprint(slices.Collect(pyjson.Leaves(parsed)))
}
