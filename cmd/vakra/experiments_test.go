package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vakra-cluster/vakra/agentgw/model"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func (u *user) lines(out string) []results.Episode {
	u.t.Helper()
	return readLines[results.Episode](u.t, u.path(out, "episodes.jsonl"))
}

// rehearsed plays a model that knows the gold baseline's episodes, handles and all.
// The one named "slip" gets every first step wrong, and "lost" never makes a call.
func rehearsed(gold []results.Episode, req *fakemodel.Request) fakemodel.Response {
	i, seen := slices.IndexFunc(gold, func(e results.Episode) bool { return e.Query == req.Question() }), len(req.Observations())
	switch {
	case i < 0 || seen == 0 || req.Model == "lost":
		return fakemodel.Say("Probably Zanzibar.")
	case seen < len(gold[i].Calls):
		return fakemodel.Use(model.Alias(gold[i].Calls[seen].Name), string(gold[i].Calls[seen].Arguments))
	}
	return fakemodel.Say(gold[i].Answer)
}

func TestARepairTellsASlipFromAnAgentThatIsLost(t *testing.T) {
	var mu sync.Mutex
	var gold []results.Episode
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		mu.Lock()
		defer mu.Unlock()
		return rehearsed(gold, req)
	})
	u.run(0, "run", "--domain", "ferry_line", "--capability", "1,3", "--limit", "3", "--max-steps", "20", "--out", "night",
		"--agent", "gold", "--model", "openai/slip", "--model", "openai/lost")
	mu.Lock()
	gold = u.lines("night")[:6]
	mu.Unlock()

	p := u.run(0, "run", "--repair", "night", "--out", "again")
	mustContain(t, &p.stdout, "no_tool_call", "at step 1", "This is a repair")
	summary, was := u.exported("again"), u.exported("night").Manifest
	slip, lost := summary.Repair.Agents[0], summary.Repair.Agents[1]
	if slip.StepsLeft.Episodes < 3 || slip.StepsLeft.Passed+slip.AllGiven.Passed != 6 || lost.StepsLeft.Passed+lost.AllGiven.Passed != 0 {
		t.Errorf("want all 6 to pass after a slip, and none when lost:\n%s", &p.stdout)
	}
	if is := summary.Manifest.Settings; *is.Repair != was.Run || !is.Now.Equal(*was.Settings.Now) || is.Agents[0].MaxSteps != 20 {
		t.Errorf("the settings are %+v; want those of %+v", is, was.Settings)
	}
	if created := summary.Manifest.Created; was.Created != nil || created == nil || created.Before(*was.Started()) {
		t.Errorf("the repair was created at %v; want a time of its own", created)
	}
	for _, e := range u.lines("again") {
		if e.Repair.GivenSteps != 1 || !e.Calls[0].Given || slices.ContainsFunc(e.Calls[1:], func(c results.Call) bool { return c.Given || !c.OK }) {
			t.Errorf("task %s has the calls %+v; want one given, and the rest to work on its handle", e.Task, e.Calls)
		}
	}
	if _, err := os.Stat(u.path("again", "submission")); err == nil {
		t.Error("a repair has a submission")
	}
	mustContain(t, &u.run(1, "package", "again").stderr, "is a repair")

	server.Take()
	mustContain(t, &u.run(0, "run", "--repair", "night", "--out", "again").stderr, "Resuming a repair of 12 failed episodes")
	if asked := questions(server.Take()); len(asked) > 0 {
		t.Errorf("resuming asked again about %v", asked)
	}
	mustContain(t, &u.run(0, "run", "--repair", "night", "--dry-run", "--capability", "3", "--limit", "1").stdout, "openai/slip          1 ", "total                2 ")

	text, err := os.ReadFile(u.path("night", "summary.json"))
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, u.path("night", "summary.json"), strings.ReplaceAll(string(text), was.Suite.Domains["ferry_line"], "0"))
	mustContain(t, &u.run(1, "run", "--repair", "night").stderr, "the digest of its databases, tools and tasks differs in ferry_line")
}

// persistent has a model make a call again until its response is whole.
func persistent(o oracle) func(*fakemodel.Request) fakemodel.Response {
	return func(req *fakemodel.Request) fakemodel.Response {
		forgetful := *req
		forgetful.Messages = slices.DeleteFunc(slices.Clone(req.Messages), func(m fakemodel.Message) bool {
			return req.Model == "persistent" && m.Role == "tool" && !json.Valid([]byte(m.Content))
		})
		return o.respond(&forgetful)
	}
}

func TestToolFaultsAreTheSameOnAnyNumberOfExecutors(t *testing.T) {
	u, _ := withModels(t, persistent(newOracle(t, source.Location{})))
	const sweep = "domain: ferry_line\ncapability: 3\nlimit: 8\nagents: [openai/persistent, openai/careless]\n"
	writeFile(t, u.path("flag.yaml"), sweep)
	writeFile(t, u.path("file.yaml"), sweep+"tool_faults: {timeout: 0.25, error: 0.25}\n")
	p := u.run(0, "run", "--config", "flag.yaml", "--tool-faults", "timeout=0.25,error=0.25", "--out", "one")
	u.run(0, "run", "--config", "file.yaml", "--executors", "3", "--out", "three")
	wantSameOutcomes(t, u.episodes("three"), u.episodes("one"))

	mustContain(t, &p.stdout, "WITH TOOL FAULTS", "openai/persistent: timeout")
	faults := u.exported("one").ToolFaults
	if s := faults[0]; s.Recovery.Episodes == 0 || s.Recovery.Rate.Value != 1 || s.Score.Change.Value != 0 || s.Kinds[0].Mended != s.Kinds[0].Injected {
		t.Errorf("a model that retries must lose nothing:\n%s", &p.stdout)
	}
	if s := faults[1]; s.Score.Change.Value >= 0 || s.Kinds[0].Retried != 0 {
		t.Errorf("a model that never retries must lose some:\n%s", &p.stdout)
	}
	for _, e := range u.lines("one") {
		for _, call := range e.Calls {
			if call.OK == (call.ToolFault != "") || call.ToolFault != "" && e.Experiment == nil {
				t.Errorf("%s has the call %+v", e.Agent, call)
			}
		}
	}
	if entries, _ := os.ReadDir(u.path("one", "submission")); len(entries) != 2 || strings.Contains(fmt.Sprint(entries), "faults") {
		t.Errorf("the submissions are %v; want the clean agents'", entries)
	}
	refused := u.run(1, "run", "--config", "file.yaml", "--tool-faults", "0.3", "--out", "one")
	mustContain(t, &refused.stderr, "tool-faults was timeout=0.25,error=0.25,cut=0,seed=0 and is now timeout=0.1,")
}
