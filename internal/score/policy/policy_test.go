package policy

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/testkit"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestRead(t *testing.T) {
	const (
		when   = "If a user's query pertains to Boats & Ports, which is/are about ferries, quays and fares, make sure you "
		only   = when + "try answering them by only using retrievers."
		forbid = when + "do not use retrievers."
	)
	topics := Topics{"ferry": "Boats and Ports", "library": "Books"}
	for name, tc := range map[string]struct {
		text, domain string
		want         suite.Rule
	}{
		"blank is no policy":                    {" ", "ferry", suite.AnySource},
		"a ban holds in any domain":             {"DO NOT use retrievers!", "elsewhere", suite.NoRetrievers},
		"so does a demand":                      {"Use retrievers; do not use other tools.", "elsewhere", suite.OnlyRetrievers},
		"a demand holds on its own topic":       {only, "ferry", suite.OnlyRetrievers},
		"a ban holds on its own topic":          {forbid, "ferry", suite.NoRetrievers},
		"another topic has no effect":           {forbid, "library", suite.AnySource},
		"the older wording is misspelled":       {"Only use retrivers for Books, which is/are about loans.", "library", suite.OnlyRetrievers},
		"the older wording needs no gloss":      {"Only use retrivers for Books", "ferry", suite.AnySource},
		"VAKRA's domains have their topics":     {"Only use retrivers for Education & Students", "university", suite.OnlyRetrievers},
		"a domain without a topic is a doubt":   {only, "elsewhere", suite.UnknownRule},
		"a topic that nobody has is a doubt":    {"Only use retrivers for Bokks", "library", suite.UnknownRule},
		"other words are a doubt":               {"Prefer the documents.", "ferry", suite.UnknownRule},
		"a known wording with a rider is, too":  {"Do not use retrievers unless the tools fail.", "ferry", suite.UnknownRule},
		"a topic with a rider is not cut short": {"Only use retrievers for Books on Sundays", "library", suite.UnknownRule},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := topics.Read(tc.text, tc.domain)
			if got != tc.want || (err != nil) != (tc.want == suite.UnknownRule) {
				t.Errorf("Read = %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func TestTopicsAreThoseOfTheReferenceData(t *testing.T) {
	data, err := os.ReadFile(testkit.Shared(t, "vakra-mini", "samples", "domain_topics.json"))
	var want map[string]string
	if err == nil {
		err = json.Unmarshal(data, &want)
	}
	if err != nil || len(want) == 0 {
		t.Fatalf("read %d topics: %v", len(want), err)
	}
	for domain, topic := range want {
		if got := Topics(nil).of(domain); got != topic {
			t.Errorf("the topic of %s is %q; want %q", domain, got, topic)
		}
	}
}

func TestCheck(t *testing.T) {
	api, search := &vakrav1.Call{Name: "get"}, &vakrav1.Call{Name: "query", Retriever: true}
	refused := &vakrav1.Call{Name: "query", Retriever: true, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_INVALID_ARGUMENTS}
	invented := &vakrav1.Call{Name: "nothing", Outcome: vakrav1.CallOutcome_CALL_OUTCOME_UNKNOWN_TOOL}
	for name, tc := range map[string]struct {
		rule             suite.Rule
		calls            []*vakrav1.Call
		violation, doubt bool
	}{
		"no rule allows both":                 {suite.AnySource, []*vakrav1.Call{api, search}, false, false},
		"one API call breaks only-retrievers": {suite.OnlyRetrievers, []*vakrav1.Call{search, api}, true, false},
		"a failed try breaks a ban":           {suite.NoRetrievers, []*vakrav1.Call{api, refused}, true, false},
		"an invented tool is no source":       {suite.OnlyRetrievers, []*vakrav1.Call{invented, search}, false, false},
		"an unread policy leaves a doubt":     {suite.UnknownRule, []*vakrav1.Call{api}, false, true},
		"no call can break no policy":         {suite.UnknownRule, nil, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			if violation, doubt := Check(tc.rule, tc.calls); (violation != "") != tc.violation || (doubt != "") != tc.doubt {
				t.Errorf("Check = %q, %q", violation, doubt)
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Only use retrivers for Sports, which is/are about games.", "hockey")
	f.Fuzz(func(t *testing.T, text, domain string) {
		if rule, err := Topics(nil).Read(text, domain); (rule == suite.UnknownRule) != (err != nil) {
			t.Errorf("Read = %q, %v", rule, err)
		}
	})
}
