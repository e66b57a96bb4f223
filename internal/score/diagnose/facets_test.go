package diagnose

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func toJSON(t *testing.T, v any) string {
	t.Helper()
	return string(must(json.Marshal(v))(t))
}

// hasFields checks JSON fields given as name=value, with strings unquoted.
func hasFields(t *testing.T, v any, want string) {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(toJSON(t, v)), &fields); err != nil {
		t.Fatal(err)
	}
	for field := range strings.FieldsSeq(want) {
		name, value, _ := strings.Cut(field, "=")
		if got := strings.ReplaceAll(string(fields[name]), `"`, ""); got != value {
			t.Errorf("%s = %s; want %s", name, got, value)
		}
	}
}

func TestFacets(t *testing.T) {
	const declines = `"I can not answer."`
	var (
		alias   = call("tallest", `{}`, first.GetResponse())
		ownWay  = call("blue_eyed", `{}`, `{"heroes": ["Ann", "Bob"]}`)
		passage = retrieval("Gog team", "Gog of Earth-22 leads the Justice Society.")
		members = call("members", `{"team": "Justice Society"}`, second.GetResponse())
		team    = func(name string) *vakrav1.Call { return call("members", `{"team": "`+name+`"}`, `[]`) }
		noSteps = []*vakrav1.Call{}
	)
	for name, tc := range map[string]struct {
		episode episode
		want    string
	}{
		"gold's own path": {did(right, first, second), "hops=2 sources=API sieve=passed sieve_by_name=passed family=null first_wrong_step=null " +
			"wrong_order=false tool_hallucination=false state_tracking_error=false gave_up=null retry_succeeded=null policy=none conduct=null toolset=null"},
		"another tool with the same result": {did("Ann", alias, second), "sieve=answer sieve_by_name=tool_names family=other first_wrong_call=null"},
		"a way of its own":                  {did(right, ownWay), "sieve=passed sieve_by_name=tool_names first_wrong_call=null recovered=null wrong_order=null"},
		"wrong names":                       {did(wrong, first, tried(`{"height_cm": 200}`)), "sieve=argument_names family=parameter_misspecification wrong_value=null"},
		"each step needs a call of its own": {onTables(wrong, filter("t0", "a", "t1", "a"), listing("t1", `["Cy"]`)), "sieve=tool_names sieve_by_name=tool_names"},
		"the worst step decides the sieve":  {did(wrong, call("height_of", `{"hero": "Magog"}`, `0`)), "sieve=tool_names first_wrong_step=1"},
		"a query's wording is free":         {did(right, retrieval("who", "Gog of Earth-22 leads the Justice Society."), members).along(passage, members), "sources=RAG-API sieve_by_name=passed"},
		"API, then documents":               {did(wrong).along(first, passage), "sources=API-RAG tool_hallucination=null"},

		"made-up tool":  {did(wrong, first, unknown), "family=tool_hallucination tool_hallucination=true substitution={expected:heroes_by,called:search} gave_up=true"},
		"familiar tool": {did(wrong, other), "family=planning_failure substitution={expected:height_of,called:weight_of}"},
		"skipped step":  {did(wrong, second), "substitution=null first_wrong_call=null first_wrong_step=1"},

		"result not carried on":     {did(wrong, first, tried(`{"height_cm": 2, "eyes": "Blue"}`)), "family=context_loss wrong_value=other state_tracking_error=true sieve=argument_values"},
		"value was in the question": {did(wrong, first, tried(`{"height_cm": 2, "eyes": "Blue"}`)).asked("200 cm?"), "family=parameter_misspecification state_tracking_error=null"},
		"turn not carried on":       {did(wrong, team("them")).along(members).after("Which team?\nThe Justice Society."), "family=context_loss"},
		"turn left out of a query":  {did(wrong, retrieval("his team", "Rain.")).along(passage).after("Who?\nGog"), "family=context_loss"},
		"call before its value":     {did(wrong, tried(`{"height_cm": 2, "eyes": "Blue"}`), first), "family=planning_failure state_tracking_error=null wrong_order=true"},
		"stale handle":              {onTables(wrong, filter("t0", "a", "t1", "a"), filter("t0", "b", "t2", "b")), "family=context_loss wrong_value=other"},
		"look at another table":     {onTables(wrong, filter("t0", "a", "t1", "a"), filter("t0", "z", "t2", "z")), "state_tracking_error=false"},
		"near miss of a name":       {did(wrong, team("justice socety")).along(members).after("Justice Society"), "wrong_value=entity_disambiguation family=parameter_misspecification"},
		"value from a passage":      {did(wrong, passage, team("Earth-22")).along(passage, members), "wrong_value=cross_source_mapping state_tracking_error=false"},

		"slip put right":               {did(right, first, failing(tried(`{}`)), other, second), "first_wrong_call=1 first_wrong_step=2 calls_after=2 recovered=true gave_up=false retry_succeeded=true"},
		"retry fails too":              {did(wrong, failing(first), failing(first)), "recovered=false gave_up=false retry_succeeded=false"},
		"cut off is not giving up":     {did("", failing(first)).ending(vakrav1.Status_STATUS_TIMEOUT), "gave_up=false first_wrong_step=1"},
		"a slip is not what is blamed": {did(wrong, other, first, tried(`{}`)), "first_wrong_call=0 blamed_call=2"},
		"injected fault":               {did(right, injected(first), first, second), "first_wrong_call=null recovered=null retry_succeeded=true"},
		"checking is no slip":          {did(right, first, first, second, other), "first_wrong_call=null"},
		"counts stop":                  {did(wrong, slices.Repeat([]*vakrav1.Call{other}, 30)...), "calls_after=20"},
		"right calls, reversed":        {did(right, second, first), "wrong_order=true"},
		"reversed, then again":         {did(right, second, first, second), "wrong_order=false"},
		"filters commute":              {onTables(right, filter("t0", "b", "t1", "b"), filter("t1", "a", "t2", "ab"), listing("t2", `["Ann", "Bob"]`)), "wrong_order=false first_wrong_call=null"},

		"policy without effect": {did(right, first, second).under("no retrievers"), "policy=no_effect conduct=obeyed"},
		"obeyed, but short":     {did(wrong, first).under("no retrievers"), "conduct=short_of_evidence"},
		"policy leaves nothing": {did(wrong, other).along(noSteps...).against(declines).under("only retrievers").breaking("call 1"), "policy=unanswerable conduct=violated sieve=null hops=0 sources=none"},
	} {
		t.Run(name, func(t *testing.T) {
			_, facets := tc.episode.explain(t)
			hasFields(t, facets, tc.want)
		})
	}
}

func TestToolsOfferedAreThoseOfTheShortlist(t *testing.T) {
	for want, tc := range map[string]struct{ available, shortlist int }{
		"1-16": {16, 0}, "17-32": {17, 0}, "33-64": {64, 0}, "65-128": {328, 128}, "129+": {129, 0},
	} {
		result := did(right).result()
		result.ToolsAvailable, result.Ending.Shortlist = int32(tc.available), make([]string, tc.shortlist)
		if _, f := Explain(result, &vakrav1.Verdict{}); f.ToolsOffered != want {
			t.Errorf("%+v is in band %s; want %s", tc, f.ToolsOffered, want)
		}
	}
}

func TestAPolicyOnAnotherTopicMakesNothingUnanswerable(t *testing.T) {
	result := did(wrong).against(`"I can not answer."`).under("on sport, only retrievers").result()
	result.Evidence.PolicyRule = new("")
	_, f := Explain(result, &vakrav1.Verdict{})
	hasFields(t, f, "policy=no_effect")
}

func TestNearMiss(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"ca", "Ca"}: true, {"DC Comics", "DC"}: true, {"A-Bomb", "abomb"}: true, {"Nintendo", "Nintedo"}: true,
		{"Blue", "Blond"}: false, {"Male", "Female"}: false, {"TR000_12", "TR001_12"}: false, {"200", "2"}: false, {"+", "-"}: false,
	} {
		if got := nearMiss(pair[0], pair[1]); got != want {
			t.Errorf("nearMiss%q = %v", pair, got)
		}
	}
}

func TestTally(t *testing.T) {
	episodes := []episode{
		did(right, other, first, second), did("Ann", first, second), did(wrong, other), did(wrong, other), did(wrong, first, unknown),
		did(wrong, first, tried(`{"height_cm": 2, "eyes": "Blue"}`)), did(wrong, other).along(slices.Repeat([]*vakrav1.Call{second}, 10)...),
	}
	add := func() *Analysis {
		var tally Tally
		if tally.Analysis() != nil {
			t.Error("an empty tally has an analysis")
		}
		for _, e := range episodes {
			got, facets := e.explain(t)
			tally.Add(facets, got.Kind == "" || got.Kind == ExtractionError, got.Kind == "")
		}
		return tally.Analysis()
	}
	forward := add()
	hasFields(t, forward, `episodes=7 failed=6 toolset=[] conduct=[]
		hops=[{value:2,episodes:6,score:2,strict:1},{value:10,episodes:1,score:0,strict:0}]
		sieve={of:7,stages:[{value:tool_names,left:3,lost:4},{value:argument_names,left:3,lost:0},{value:argument_values,left:2,lost:1},{value:answer,left:1,lost:1}]}
		family={of:6,bars:[{value:planning_failure,count:3},{value:context_loss,count:1},{value:other,count:1},{value:tool_hallucination,count:1}]}
		recovered={count:1,of:6} tool_hallucination={count:1,of:7} retry_succeeded={count:0,of:0}`)
	hasFields(t, forward.Substitution, `of=4 called=[{value:weight_of,count:3},{value:search,count:1}]`)
	if top := forward.Substitution.Pairs[0]; top != (Pair{Substitution{"height_of", "weight_of"}, 2}) {
		t.Errorf("the commonest substitution is %+v", top)
	}
	if slices.Reverse(episodes); toJSON(t, add()) != toJSON(t, forward) {
		t.Error("the analysis depends on the order of the episodes")
	}
}
