package results_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// run is a spec and its records, built together.
type run struct {
	spec    *vakrav1.RunSpec
	status  *vakrav1.RunStatus
	records []*vakrav1.EpisodeRecord
}

// newRun builds a run in one domain from a script for each agent, given as
// name and script in turn. In a script, "|" parts the capabilities from 1 up,
// a word is a task, and a letter is an epoch, as in [record].
func newRun(agentsAndScripts ...string) run {
	shard := &vakrav1.Shard{Domain: "hockey", Digest: "d1"}
	r := run{spec: &vakrav1.RunSpec{Name: "sweep", Suite: "built-in", Shards: []*vakrav1.Shard{shard}}}
	for i := 0; i < len(agentsAndScripts); i += 2 {
		agent := agentsAndScripts[i]
		r.spec.Agents = append(r.spec.Agents, &vakrav1.AgentSpec{Name: agent})
		for c, tasks := range strings.Split(agentsAndScripts[i+1], "|") {
			for n, epochs := range strings.Fields(tasks) {
				ref := &vakrav1.TaskRef{Capability: int32(c + 1), Id: fmt.Sprintf("t%03d", n), HasGold: !strings.ContainsAny(epochs, "nh")}
				if i == 0 {
					shard.Tasks = append(shard.Tasks, ref)
				}
				r.spec.Epochs = int32(len(epochs))
				for e, letter := range epochs {
					key := &vakrav1.EpisodeKey{Agent: agent, Capability: ref.Capability, Domain: shard.Domain, Task: ref.Id, Epoch: int32(e + 1)}
					r.records = append(r.records, record(key, letter))
				}
			}
		}
	}
	return r
}

// record makes up an episode: P passed, F failed, C crashed and still scored,
// H lost to the infrastructure, U unjudged, . not played; and without gold,
// n played, h lost.
func record(key *vakrav1.EpisodeKey, letter rune) *vakrav1.EpisodeRecord {
	switch letter {
	case '.':
		return &vakrav1.EpisodeRecord{Key: key}
	case 'H', 'h':
		return &vakrav1.EpisodeRecord{Key: key, Hole: "provider: 503"}
	}
	call := &vakrav1.Call{Name: "count_teams", Arguments: `{"year": 1990}`, Response: `{"teams": 21}`, Outcome: vakrav1.CallOutcome_CALL_OUTCOME_OK}
	r := &vakrav1.EpisodeRecord{
		Key: key,
		Result: &vakrav1.Result{
			Key: key, Query: "How many teams played in 1990?", Calls: []*vakrav1.Call{call}, ToolsAvailable: 30,
			Ending:   &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: "21"},
			Evidence: &vakrav1.Evidence{GoldAnswer: "[[21]]", ExactMatch: true, GoldSteps: []*vakrav1.GoldStep{{Call: call, AchievedBy: new(int32(0))}}},
		},
		Verdict: &vakrav1.Verdict{Key: key, Judge: "rules", Score: true, Strict: true},
	}
	switch letter {
	case 'F', 'C':
		r.Result.Calls, r.Result.Ending.Answer = nil, "30"
		r.Result.Evidence.ExactMatch, r.Result.Evidence.GoldSteps[0].AchievedBy = false, nil
		r.Verdict.Score, r.Verdict.Strict = letter == 'C', false
		if letter == 'C' {
			r.Result.Ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_AGENT_ERROR, Error: "crashed"}
		}
	case 'U':
		r.Verdict, r.Hole = nil, "judge: 429"
	case 'n':
		r.Result.Evidence, r.Verdict = nil, nil
	}
	return r
}

// start adds every record, and leaves the writer open.
func (r run) start(t *testing.T, dir string) *writer.Writer {
	t.Helper()
	w, err := writer.New(dir, r.spec, r.status, "v1.2.3")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Abort)
	for _, record := range r.records {
		if err := w.Add(record); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func (r run) export(t *testing.T, dir string) *results.Summary {
	t.Helper()
	summary, err := r.start(t, dir).Close()
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// onlyLine exports a run of one episode, and returns the JSON of its fields.
func (r run) onlyLine(t *testing.T) map[string]json.RawMessage {
	t.Helper()
	dir := t.TempDir()
	r.export(t, dir)
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(read(t, dir, results.EpisodesFile)), &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}
