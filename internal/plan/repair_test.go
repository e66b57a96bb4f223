package plan

import (
	"fmt"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestWhichStepsAFailureIsGiven(t *testing.T) {
	search, lookUp := results.Call{Name: "query_x", OK: true}, results.Call{Name: "look_up", OK: true}
	for name, tc := range map[string]struct {
		gold []results.Call
		step *int
		rule suite.Rule
		want string
	}{
		"through the first wrong one":  {[]results.Call{lookUp, lookUp, lookUp}, new(2), suite.AnySource, "2 of 3"},
		"all, if it missed none":       {[]results.Call{lookUp, lookUp}, nil, suite.AnySource, "2 of 2"},
		"none, if gold has none":       {nil, nil, suite.AnySource, noGoldSteps},
		"none, if one does not replay": {[]results.Call{{Name: "gone"}, lookUp}, new(2), suite.AnySource, goldFails},
		"none, if one is forbidden":    {[]results.Call{lookUp, search}, new(2), suite.NoRetrievers, goldForbidden},
		"a later step does not matter": {[]results.Call{lookUp, search}, new(1), suite.NoRetrievers, "1 of 2"},
	} {
		t.Run(name, func(t *testing.T) {
			e := &results.Episode{Failure: new("wrong_tool"), FailureStep: tc.step, Gold: &results.Gold{}}
			for _, call := range tc.gold {
				e.Gold.Steps = append(e.Gold.Steps, results.GoldStep{Call: call})
			}
			repair := &vakrav1.Repair{LeftOut: map[string]int32{}}
			addFailures(repair, []failure{failureOf(e)}, &suite.Task{Rule: tc.rule}, &suite.Toolset{Retrievers: []suite.Retriever{{Name: search.Name}}})
			got := ""
			for reason := range repair.GetLeftOut() {
				got += reason
			}
			for _, e := range repair.GetEpisodes() {
				got += fmt.Sprint(e.GetGivenSteps(), " of ", e.GetGoldSteps())
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
