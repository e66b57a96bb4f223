package main

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// oracle plays models that have learned the gold of capabilities 2 and 3.
// The one named "hasty"
// answers after its first call, and "judge" approves of everything.
type oracle map[string]*suite.Gold

func newOracle(t *testing.T, location source.Location) oracle {
	t.Helper()
	src, err := location.Open()
	if err != nil {
		t.Fatal(err)
	}
	o := oracle{}
	for _, domain := range src.Domains() {
		for _, capability := range []int{suite.Endpoints, suite.MultiHop} {
			tasks, err := src.Tasks(domain, capability)
			if err != nil {
				t.Fatal(err)
			}
			for _, task := range tasks {
				o[task.Query] = task.Gold
			}
		}
	}
	return o
}

func (o oracle) respond(req *fakemodel.Request) fakemodel.Response {
	gold, seen := o[req.Question()], req.Observations()
	switch {
	case req.Model == "judge" && !strings.Contains(req.Question(), `"score"`):
		return fakemodel.Say("<conclusion>\nyes\nIt is all there.\n</conclusion>")
	case req.Model == "judge":
		return fakemodel.Say(`{"explanation": "It matches.", "score": 1}`)
	case gold == nil:
		return fakemodel.Say("OK")
	case req.Model == "hasty" && len(seen) > 0:
		return fakemodel.Say(seen[0][:min(len(seen[0]), 300)])
	case len(seen) < len(gold.Calls):
		return fakemodel.Use(model.Alias(gold.Calls[len(seen)].Name), gold.Calls[len(seen)].Arguments)
	}
	return fakemodel.Say(score.GoldText(gold.Answer))
}

// withModels returns a user whose openai/ models are answered by respond.
func withModels(t *testing.T, respond func(*fakemodel.Request) fakemodel.Response) (*user, *fakemodel.Server) {
	server := fakemodel.Start(t, respond)
	return newUser(t, "OPENAI_BASE_URL="+server.URL, "OPENAI_API_KEY="+testKey), server
}

const testKey = "sk-test-0123456789"

// questions returns the tasks that a model was asked about.
func questions(requests []*fakemodel.Request) map[string]bool {
	asked := map[string]bool{}
	for _, req := range requests {
		if !req.IsProbe() && req.Model != "judge" {
			asked[req.Question()] = true
		}
	}
	return asked
}

// ten selects ten tasks of the built-in suite, for one model.
func ten(more ...string) []string {
	return append([]string{"run", "--domain", "ferry_line", "--capability", "2,3", "--limit", "5", "--model", "openai/careful", "--out", "out"}, more...)
}
