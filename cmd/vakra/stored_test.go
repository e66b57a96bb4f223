package main

import (
	"archive/zip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/score"
)

// Each zip is an output folder as a release left it: results, verdicts, faults,
// spend and replies. Add one for a new format, and never change an old one.
func TestWhatAReleaseStoredStillOpens(t *testing.T) {
	stored, _ := filepath.Glob(filepath.Join("testdata", "stored-*.zip"))
	if len(stored) == 0 {
		t.Fatal("there are no stored folders")
	}
	for _, path := range stored {
		t.Run(filepath.Base(path), func(t *testing.T) {
			u := newUser(t)
			u.unzip(path, "out")
			want := u.episodes("out")
			if err := os.Remove(u.path("out", "episodes.jsonl")); err != nil {
				t.Fatal(err)
			}
			u.run(0, "runs", "export", "out")
			scored := func(all []episode) []episode {
				return slices.DeleteFunc(slices.Clone(all), func(e episode) bool { return e.Score == nil })
			}
			wantSameOutcomes(t, scored(u.episodes("out")), scored(want))
			wantRulesVersion(t, u.path("out"), 1)

			// Its models cannot be reached, so nothing can have been played again.
			p := u.run(exitHoles, "runs", "rejudge", "out")
			mustContain(t, &p.stdout, "Spent $0.13")
			mustContain(t, &p.stderr, "version 1 of the rules judged this run")
			wantTally(t, u.episodes("out"), tally(want))
			wantRulesVersion(t, u.path("out"), score.RulesVersion)
		})
	}
}

// The first release was stopped in this command, with the remote agent's episodes left to play.
func TestWhatAReleaseLeftUnfinishedResumes(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.unzip(filepath.Join("testdata", "unfinished-1.zip"), "out")
	run, address := startRemoteRun(u, "--agent", "gold", "--agent", "lexical", "--limit", "2", "--name", "released")
	run.await("No process of remote:mine has joined yet")
	if out, err := exec.Command(goExample(t)[0], address, "mine").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run.wait(0)
	mustContain(t, &run.stderr, "Resuming", "24/24 episodes done")
	wantRulesVersion(t, u.path("out"), score.RulesVersion)
}

func (u *user) unzip(path, into string) {
	u.t.Helper()
	files, err := zip.OpenReader(path)
	if err != nil {
		u.t.Fatal(err)
	}
	defer files.Close()
	if err := os.CopyFS(u.path(into), files); err != nil {
		u.t.Fatal(err)
	}
}

func wantRulesVersion(t *testing.T, out string, want int) {
	t.Helper()
	summary, err := results.ReadSummary(out)
	if err != nil {
		t.Fatal(err)
	}
	if judge := summary.Manifest.Judge; judge.Name != "rules" || judge.Version != want {
		t.Errorf("the manifest's judge is %+v; want version %d of the rules", judge, want)
	}
	for e, err := range results.Episodes(out) {
		if err != nil {
			t.Fatal(err)
		}
		if e.Judge != nil && (e.Judge.Name != "rules" || e.Judge.Version != want) {
			t.Fatalf("%s has the judge %+v; want version %d of the rules", e.Task, e.Judge, want)
		}
	}
}
