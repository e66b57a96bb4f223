package main

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/source"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
	"github.com/vakra-cluster/vakra/internal/viewer/history"
)

func TestTheNightlyGuide(t *testing.T) {
	guide, err := os.ReadFile("../../docs/guides/nightly.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(string(guide), "```sh\n")
	block, _, _ = strings.Cut(block, "\n```")
	lines := strings.Split(block, "\n")
	if len(lines) != 3 {
		t.Fatalf("the guide has the commands %q; want three", lines)
	}
	command := func(line int, step string) []string {
		return strings.Fields(strings.ReplaceAll(strings.TrimPrefix(lines[line], "vakra "), "$STEP", step))
	}

	// The baseline fails a third of the tasks, the next checkpoint two thirds, and the last none.
	oracle, failing := newOracle(t, source.Location{}), map[string]int{"step-8000": 1, "step-9000": 2}
	server := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response {
		if !req.IsProbe() && len(req.Question())%3 < failing[req.Model] {
			return fakemodel.Say("Seven.")
		}
		return oracle.respond(req)
	})
	u := newUser(t, "VLLM_BASE_URL="+server.URL)
	u.run(0, command(0, "")...)
	mustContain(t, &u.run(exitWorse, command(1, "9000")...).stdout, "vllm/step-9000 is worse than vllm/step-8000", "Stopping saved")
	server.Take()
	if u.run(0, command(0, "")...); len(server.Take()) > 0 {
		t.Error("the complete baseline called its model")
	}
	mustContain(t, &u.run(0, command(1, "10000")...).stdout, "vllm/step-10000 is better than vllm/step-8000", "Stopping saved")

	view := u.start(command(2, "")...)
	for more := view.stdout.grown.Next(); view.stdout.String() == ""; more = view.stdout.grown.Next() {
		view.awaitSignal(more, "its address")
	}
	response, err := http.Get(strings.TrimSpace(view.stdout.String()) + "api/history")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var shown history.History
	if err := json.NewDecoder(response.Body).Decode(&shown); err != nil {
		t.Fatal(err)
	}
	if len(shown.Runs) != 3 || len(shown.Groups) != 1 {
		t.Fatalf("the history is %+v; want three runs that are comparable", shown)
	}
	for _, run := range shown.Runs {
		if agent, step := run.Agents[0], run.Tags["step"]; agent.Name != "vllm/step-"+step || agent.Apart != "" || (agent.Part == "") != (step == "8000") {
			t.Errorf("step %s has %+v; want all on the line, and the nights marked as parts", step, agent)
		}
	}
}
