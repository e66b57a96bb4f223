package native

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/score/replay"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openSession(t *testing.T, src *Source, domain string) *tools.Session {
	t.Helper()
	return openTask(t, src, domain, tools.Scope{Capability: suite.Endpoints})
}

func openTask(t *testing.T, src *Source, domain string, scope tools.Scope) *tools.Session {
	t.Helper()
	box, err := toolbox.FromSource(src, domain, scope.Capability, toolbox.Host{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = box.Close() })
	session := must(box.Open(t.Context(), scope))
	t.Cleanup(session.Close)
	return session
}

func TestExampleGoldIsRight(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "suite")
	if err := WriteExample(dir); err != nil {
		t.Fatal(err)
	}
	src := must(Open(dir))
	if got, want := must(src.Database(exampleDomain)).Path, filepath.Join(dir, exampleDomain, databaseFile); got != want {
		t.Errorf("database is at %q; want %q", got, want)
	}
	for _, capability := range suite.Capabilities {
		tasks := must(src.Tasks(exampleDomain, capability))
		if len(tasks) == 0 {
			t.Errorf("no task of capability %d", capability)
		}
		for _, task := range tasks {
			session := openTask(t, src, exampleDomain, tools.Scope{Capability: capability, Task: &task})
			calls := must(replay.Gold(t.Context(), session, &task))
			result := &vakrav1.Result{
				Key: &vakrav1.EpisodeKey{Capability: int32(capability)}, Query: task.Query, Calls: calls,
				Ending: &vakrav1.Ending{Status: vakrav1.Status_STATUS_ANSWERED, Answer: score.GoldText(task.Gold.Answer)},
			}
			result.Evidence = score.Evidence(result, task.Gold.Answer, replay.Expected(task.Gold, calls))
			if verdict := must(score.Verdict(t.Context(), score.Rules(), result)); !verdict.GetStrict() {
				t.Errorf("%s: gold is not strict: %v, after %v", task.ID, verdict, calls)
			}
		}
	}
}

func TestExampleOverwritesNothing(t *testing.T) {
	for _, name := range []string{"suite.yaml", "suite.json", exampleDomain} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
				t.Fatal(err)
			}
			if WriteExample(dir) == nil {
				t.Error("WriteExample succeeded")
			}
			if len(must(os.ReadDir(dir))) != 1 || string(must(os.ReadFile(filepath.Join(dir, name)))) != "mine" {
				t.Error("the folder was changed")
			}
		})
	}
}
