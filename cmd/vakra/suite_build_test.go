package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

// ownData gives the user a database and questions, and returns the command that builds them.
func (u *user) ownData(more ...string) []string {
	data := filepath.Join(testkit.Root(u.t), "internal", "suite", "builder", "testdata")
	script, err := os.ReadFile(filepath.Join(data, "orchard.sql"))
	if err != nil {
		u.t.Fatal(err)
	}
	db, err := sqlite3.Open(u.path("orchard.sqlite"))
	if err != nil {
		u.t.Fatal(err)
	}
	defer db.Close()
	if err := db.Exec(string(script)); err != nil {
		u.t.Fatal(err)
	}
	return append([]string{"suite", "build", "--databases", "orchard.sqlite", "--questions", filepath.Join(data, "questions.csv"), "--out", "suite"}, more...)
}

// goldOnBuild plays gold on a built suite, wants it strict on every task, and counts them by capability.
func (u *user) goldOnBuild() (report builder.Report, tasks [5]int) {
	u.t.Helper()
	data, err := os.ReadFile(u.path("suite", "build.json"))
	if err != nil || json.Unmarshal(data, &report) != nil {
		u.t.Fatalf("build.json cannot be read: %v", err)
	}
	u.run(0, "run", "--suite", "suite", "--agent", "gold", "--out", "out")
	episodes := u.episodes("out")
	for _, e := range episodes {
		if tasks[e.Capability]++; figure(e.Strict) != "1" {
			u.t.Errorf("gold is not strict on %s: %s %s", e.Task, e.Failure, e.Error)
		}
	}
	if len(episodes) != len(report.Tasks) {
		u.t.Errorf("%d episodes for %d tasks", len(episodes), len(report.Tasks))
	}
	return report, tasks
}

func TestYourOwnDatabaseBecomesASuiteOnWhichGoldIsStrict(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	mustContain(t, &u.run(0, u.ownData("--generate", "12", "--variants", "1")...).stdout, "Not in capability 1", "inexpressible", "vakra run --suite suite")
	u.run(0, "suite", "check", "--suite", "suite")
	if _, tasks := u.goldOnBuild(); tasks[1] <= 7 || tasks[2] <= 12 || tasks[3] != 12 || tasks[4] != 12 {
		t.Errorf("tasks by capability = %v", tasks[1:])
	}
}

func TestAWriterIsAskedThroughTheGatewayOnceForEachText(t *testing.T) {
	t.Parallel()
	u, server := withModels(t, func(req *fakemodel.Request) fakemodel.Response { return fakemodel.Say("Say: " + req.Question()) })
	build := u.ownData("--capability", "2", "--writer", "openai/scribe", "--replace")
	mustContain(t, &u.run(0, build...).stdout, "openai/scribe reworded 12 questions and 11 descriptions")
	server.Take()
	u.run(0, build...)
	if asked := questions(server.Take()); len(asked) > 0 {
		t.Errorf("the second build asked again: %v", asked)
	}
	u.goldOnBuild()
	if e := u.episodes("out")[0]; !strings.HasPrefix(e.Query, "Say: ") {
		t.Errorf("the agent was asked %q", e.Query)
	}
	other := fakemodel.Start(t, func(req *fakemodel.Request) fakemodel.Response { return fakemodel.Say(req.Question()) })
	u.env = append(u.env, "OPENAI_BASE_URL="+other.URL)
	if u.run(0, build...); len(questions(other.Take())) == 0 {
		t.Error("another server's model of that name was given the first one's replies")
	}
}

// This is the test of the SQL and table tools on real data: each task's gold has to give
// what BIRD's own SQL gives.
func TestBIRDsQuestionsBecomeTasksOnWhichGoldIsStrict(t *testing.T) {
	if testing.Short() {
		t.Skip("real data is slow")
	}
	t.Parallel()
	u := newUser(t)
	p := u.run(0, "suite", "build", "--databases", testkit.Shared(t, "vakra-mini", "data", "databases"), "--questions", testkit.Shared(t, "bird", "questions.json"), "--out", "suite")
	t.Log("\n", &p.stdout)
	report, tasks := u.goldOnBuild()
	if n := report.Questions; n != 809 || tasks[1]*100 < n*30 || tasks[2]*100 < n*90 || tasks[3] < 188 || tasks[4] < 200 {
		t.Errorf("%d questions give %v tasks by capability; want 30%%, 90%%, 188 and 200 of 809", n, tasks[1:])
	}
	for _, drop := range report.Dropped {
		if drop.Capability == 2 {
			t.Errorf("the SQL of line %d runs, and its tool does not agree: %s", drop.Line, drop.Detail)
		}
	}
}
