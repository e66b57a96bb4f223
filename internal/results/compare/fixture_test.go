package compare

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results/writer"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// export writes an output folder from agents such as "a: PF PP / FF FH". A slash
// parts domains, a word is a task of capability 4, and a letter is an epoch: P
// passed, F failed, L passed but not strictly, H lost. change may alter the spec.
func export(t testing.TB, change func(*vakrav1.RunSpec), agents ...string) string {
	t.Helper()
	spec := &vakrav1.RunSpec{Name: "run", Suite: "built-in"}
	var records []*vakrav1.EpisodeRecord
	for a, agent := range agents {
		name, script, _ := strings.Cut(agent, ":")
		spec.Agents = append(spec.Agents, &vakrav1.AgentSpec{Name: name})
		for d, tasks := range strings.Split(script, "/") {
			shard := &vakrav1.Shard{Domain: fmt.Sprintf("d%d", d), Digest: "same"}
			for n, epochs := range strings.Fields(tasks) {
				id := fmt.Sprintf("t%02d", n)
				shard.Tasks, spec.Epochs = append(shard.Tasks, &vakrav1.TaskRef{Capability: 4, Id: id, HasGold: true}), int32(len(epochs))
				for e, letter := range epochs {
					records = append(records, record(&vakrav1.EpisodeKey{Agent: name, Capability: 4, Domain: shard.Domain, Task: id, Epoch: int32(e + 1)}, letter))
				}
			}
			if a == 0 {
				spec.Shards = append(spec.Shards, shard)
			}
		}
	}
	if change != nil {
		change(spec)
	}
	dir := t.TempDir()
	w, err := writer.New(dir, spec, nil, "v1")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		_ = w.Add(r) // Close returns the error
	}
	if _, err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return dir
}

func record(key *vakrav1.EpisodeKey, letter rune) *vakrav1.EpisodeRecord {
	if letter == 'H' {
		return &vakrav1.EpisodeRecord{Key: key, Hole: "provider: 503"}
	}
	ending := &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: "21"}
	if letter != 'P' {
		ending = &vakrav1.Ending{Status: vakrav1.Status_STATUS_TIMEOUT}
	}
	return &vakrav1.EpisodeRecord{
		Key:     key,
		Result:  &vakrav1.Result{Key: key, Ending: ending, Evidence: &vakrav1.Evidence{GoldAnswer: "21"}},
		Verdict: &vakrav1.Verdict{Key: key, Judge: "rules", Score: letter != 'F', Strict: letter == 'P'},
	}
}

// tasks is a script of one epoch.
func tasks(passed, failed int) string {
	return strings.Repeat("P ", passed) + strings.Repeat("F ", failed)
}

func mustRun(t testing.TB, o Options) *Result {
	t.Helper()
	r, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// edit rewrites a file of an output folder, and returns the folder.
func edit(t *testing.T, dir, name string, change func(string) string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if change(string(data)) == string(data) {
		t.Fatalf("the edit leaves %s as it was", name)
	}
	if err := os.WriteFile(path, []byte(change(string(data))), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func replace(old, with string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, old, with) }
}
