package main

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/suite/source"
)

func (u *user) remove(parts ...string) {
	u.t.Helper()
	if err := os.Remove(u.path(parts...)); err != nil {
		u.t.Fatal(err)
	}
}

// results returns the digests of a folder's files, but for its state.
func (u *user) results(out string) map[string]string {
	u.t.Helper()
	files, err := owned.Digests(u.path(out))
	if err != nil {
		u.t.Fatal(err)
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(name, ".vakra/") })
	return files
}

func small(more ...string) []string {
	return append([]string{"run", "--domain", "ferry_line", "--capability", "2", "--limit", "2", "--agent", "gold", "--out", "out"}, more...)
}

func TestFilesInTheWayStopARunBeforeAnythingIsPaidFor(t *testing.T) {
	t.Parallel()
	u, server := withModels(t, newOracle(t, source.Location{}).respond)
	mine := []string{"report.html", "tools.jsonl", "results/openai_careful/notes.txt"}
	for _, name := range append(mine, "notes.txt", "results/paper/table.csv", "submission/openai_careful/.DS_Store") {
		writeFile(t, u.path("out", name), "mine")
	}
	before := u.results("out")
	mustContain(t, &u.run(exitFailed, ten()...).stderr, mine...)
	if calls := server.Take(); len(calls) > 0 || !maps.Equal(before, u.results("out")) || fileExists(u.path("out", ".vakra")) {
		t.Fatalf("the refusal cost %d calls, and left %v", len(calls), u.results("out"))
	}
	for _, name := range mine {
		u.remove("out", name)
		delete(before, name)
	}
	u.run(0, ten()...)
	for name := range before {
		if u.read("out", name) != "mine" {
			t.Errorf("%s was changed", name)
		}
	}

	writeFile(t, u.path("out", "episodes.jsonl"), strings.Replace(u.read("out", "episodes.jsonl"), "answered", "ANSWERED", 1))
	before = u.results("out")
	server.Take()
	for _, args := range [][]string{ten("--epochs", "2"), {"runs", "export", "out"}, {"runs", "rejudge", "out", "--judge", "openai/judge"}} {
		mustContain(t, &u.run(exitFailed, args...).stderr, "episodes.jsonl was not written by vakra, or was changed since")
	}
	if calls := server.Take(); len(calls) > 0 || !maps.Equal(before, u.results("out")) {
		t.Errorf("the refusals cost %d calls, or changed a file", len(calls))
	}
}

func TestAFileThatAppearsDuringARunIsKept(t *testing.T) {
	t.Parallel()
	s := newStall(t, 1)
	u, server := withModels(t, s.respond)
	p := u.start(ten()...)
	p.awaitSignal(s.reached, "the second task")
	writeFile(t, u.path("out", "report.html"), "mine")
	close(s.lifted)
	p.wait(exitFailed)
	if mustContain(t, &p.stderr, "report.html", "safe in the archive"); u.read("out", "report.html") != "mine" {
		t.Error("the file was replaced")
	}
	u.remove("out", "report.html")
	server.Take()
	u.run(0, ten()...)
	if asked := questions(server.Take()); len(asked) > 0 {
		t.Errorf("%d tasks were paid for again", len(asked))
	}
}

func TestAStateFolderOfAnothersIsLeftAlone(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	writeFile(t, u.path("out", ".vakra", "coordinator", "notes"), "mine")
	mustContain(t, &u.run(exitFailed, small()...).stderr, "out/.vakra/coordinator")
	u.read("out", ".vakra", "coordinator", "notes")
}

func TestAFolderWithNoRecordResumesAndLosesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(0, small()...)
	u.remove("out", ".vakra", "files.json")
	edited := strings.Replace(u.read("out", "episodes.jsonl"), "answered", "ANSWERED", 1)
	writeFile(t, u.path("out", "episodes.jsonl"), edited)
	writeFile(t, u.path("out", "results", "gold", "notes.json"), "{}")
	writeFile(t, u.path("out", "report.html"), u.read("out", "report.html")+"<p>Mine")
	mustContain(t, &u.run(exitFailed, small("--epochs", "2")...).stderr, "notes.json", "report.html")
	u.remove("out", "results", "gold", "notes.json")
	u.remove("out", "report.html")

	kept := u.run(0, small("--epochs", "2")...).await("a copy of them is kept in ")
	if u.read(kept, "episodes.jsonl") != edited || len(u.episodes("out")) != 4 {
		t.Errorf("%s lacks the edit, or the run did not grow", kept)
	}
}

func TestExportReplacesOnlyItsOwnFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run(0, small()...)
	writeFile(t, u.path("x.csv"), "")
	u.run(0, "export", "out", "-o", "x.csv")
	one := []string{"export", "out", "-o", "x.csv", "--task", u.episodes("out")[0].Task}
	u.run(0, one...)
	edited := u.read("x.csv") + "mine\n"
	writeFile(t, u.path("x.csv"), edited)
	mustContain(t, &u.run(exitFailed, one...).stderr, "x.csv was not written by vakra")
	if left, _ := filepath.Glob(u.path(".*")); u.read("x.csv") != edited || len(left) > 0 {
		t.Errorf("the file was changed, or %v were left", left)
	}
}

func TestAListIsNotTakenFromASummaryThatIsBehind(t *testing.T) {
	t.Parallel()
	s := newStall(t, 0)
	u, _ := withModels(t, s.respond)
	u.run(0, small("--out", "runs/a")...)
	p := u.start(small("--out", "runs/a", "--model", "openai/careful")...)
	p.awaitSignal(s.reached, "the first task")
	p.kill()
	u.run(0, "runs", "status", "a")
	if runs := printed[[]runJSON](u, "runs", "list"); len(runs) != 1 || runs[0].Episodes.Total != 4 {
		t.Errorf("the list is %+v; want the run as it has grown", runs)
	}
}

func TestARunPlaysWhatTheDatabaseHoldsNow(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	writeFile(t, u.path("s", "suite.yaml"), "format: 1\n")
	writeFile(t, u.path("s", "d", "tools.yaml"), "- {name: get_x, description: Gives x., sql: SELECT x FROM t, result: {x: $0}}\n")
	writeFile(t, u.path("s", "d", "tasks.yaml"), "- {id: a, capability: 2, query: What is x, calls: [{name: get_x}], answer: old}\n")
	path := u.path("real.sqlite")
	conn, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	err = conn.Exec("PRAGMA synchronous = OFF; CREATE TABLE t(x); INSERT INTO t VALUES ('old'); CREATE TABLE filler AS SELECT zeroblob(65 << 20)")
	if err := errors.Join(err, os.Symlink(path, u.path("s", "d", "database.sqlite"))); err != nil {
		t.Fatal(err)
	}
	first, _ := os.Stat(path)
	for _, step := range []struct{ want, change string }{
		{"old", ""},
		{"new", "UPDATE t SET x = 'new'"},
		{"log", "PRAGMA journal_mode = WAL; UPDATE t SET x = 'log'"},
	} {
		if err := errors.Join(conn.Exec(step.change), os.Chtimes(path, first.ModTime(), first.ModTime())); err != nil {
			t.Fatal(err)
		}
		u.run(0, "run", "--suite", "s", "--agent", "gold", "--out", step.want)
		if got := u.episodes(step.want)[0].Calls[0].Response; !strings.Contains(got, step.want) {
			t.Errorf("the tool gave %s; want %q", got, step.want)
		}
	}
}
