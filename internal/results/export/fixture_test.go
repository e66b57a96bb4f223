package export

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// played is an episode that passed, until changes say otherwise.
func played(agent, task string, changes ...func(*results.Episode)) *results.Episode {
	e := &results.Episode{
		Agent: agent, Task: task, Capability: 2, Domain: "hockey", Epoch: 1, Status: results.StatusAnswered, Query: "How many teams?", Answer: "21",
		Calls: []results.Call{{Name: "count_teams", Arguments: json.RawMessage(`{"year":1990,"scale":2.0}`), Response: `{"teams": 21}`, OK: true}},
		Score: new(1), Strict: new(1), ExactMatch: new(true), PolicyOK: true, ToolList: new("d1"), Tools: &results.ToolUse{Available: 4, Offered: 4},
	}
	for _, change := range changes {
		change(e)
	}
	return e
}

func failed(e *results.Episode) {
	e.Score, e.Strict, e.ExactMatch = new(0), new(0), new(false)
	e.Failure, e.FailureEvidence = new("wrong_value"), new("expected `year=1991`, got `1990`")
}

func lost(e *results.Episode) {
	*e = results.Episode{Agent: e.Agent, Task: e.Task, Capability: e.Capability, Domain: e.Domain, Epoch: e.Epoch, Status: "infra_error", Error: new("503")}
}

const toolLines = `{"digest":"d0","tools":[{"name":"other","description":"Of another domain.","input_schema":{}}]}
{"digest":"d1","tools":[{"name":"count_teams","description":"Tally clubs.","input_schema":{"type":"object","properties":{"year":{"type":"integer"}}}},` +
	`{"name":"list_coaches","description":"List coaches.","input_schema":{"type":"object","required":[]}},` +
	`{"name":"coach.salary","description":"A coach's salary.","input_schema":{}},` +
	`{"name":"search","description":"Search documents.","input_schema":{},"retriever":true}]}
`

// folder writes an output folder, and returns it with its summary for a test to change.
func folder(t testing.TB, episodes ...*results.Episode) (string, *results.Summary) {
	dir := t.TempDir()
	summary := &results.Summary{Format: 1, Manifest: results.Manifest{Run: "night", Settings: results.Settings{Epochs: 2}, Judge: results.JudgeManifest{Name: "rules"}}}
	var lines bytes.Buffer
	for _, e := range episodes {
		check(t, results.WriteLine(&lines, e))
		if n := len(summary.Agents); n == 0 || summary.Agents[n-1].Agent != e.Agent {
			summary.Agents = append(summary.Agents, results.AgentSummary{Agent: e.Agent, Folder: "a", Experiment: e.Experiment, Capabilities: []results.CapabilitySummary{
				{Capability: 2, Domains: []results.DomainSummary{{Domain: "hockey"}}}, {Capability: 3, Domains: []results.DomainSummary{{Domain: "ferries"}}},
			}})
			summary.Agents[n].Overall.Failures = map[string]int{}
		}
		overall := &summary.Agents[len(summary.Agents)-1].Overall
		if overall.Coverage.Total++; e.Failure != nil {
			overall.Failures[*e.Failure]++
		}
	}
	write(t, dir, "episodes.jsonl", lines.String())
	write(t, dir, "tools.jsonl", toolLines)
	writeSummary(t, dir, summary)
	return dir, summary
}

func writeSummary(t testing.TB, dir string, summary *results.Summary) {
	data, err := json.Marshal(summary)
	check(t, err)
	write(t, dir, "summary.json", string(data))
}

func write(t testing.TB, dir, name, content string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func try(t testing.TB, o Options) (stdout, stderr string, err error) {
	var out, messages strings.Builder
	if err = o.Resolve(); err == nil {
		err = Run(t.Context(), o, &out, &messages)
	}
	return out.String(), messages.String(), err
}

func export(t *testing.T, o Options) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, err := try(t, o)
	check(t, err)
	return stdout, stderr
}

func mustContain(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
