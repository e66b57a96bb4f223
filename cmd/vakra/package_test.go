package main

import (
	"archive/zip"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/hub/hubtest"
	"github.com/vakra-cluster/vakra/internal/suite/upstream"
	"github.com/vakra-cluster/vakra/internal/testkit"
	"github.com/vakra-cluster/vakra/internal/testkit/fakemodel"
)

func TestFromFetchToPackage(t *testing.T) {
	checkout, data := testkit.Checkout(t), os.DirFS(testkit.Shared(t, "vakra-mini", "data"))
	names, _ := fs.Glob(data, "*/capability_2_*/*/superhero.json")
	files := map[string]string{}
	for _, name := range append(names, "databases/superhero/superhero.sqlite") {
		content, err := fs.ReadFile(data, name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(content)
	}
	u := newUser(t, "HF_ENDPOINT="+hubtest.New(t, map[string]hubtest.Dataset{upstream.DatasetRepo: {Files: files}}).URL)
	u.run(0, "suite", "fetch")
	u.run(0, "run", "--suite", checkout, "--data", "data", "--capability", "2", "--domain", "superhero", "--limit", "3", "--out", "out")

	mustContain(t, &u.run(2, "package", "out").stderr, "gold\n", "lexical\n")
	mustContain(t, &u.run(1, "package", "out", "--agent", "gold").stderr, "gold baseline")
	p := u.run(0, "package", "out", "--agent", "lexical", "--output", "sent/mine.zip")
	mustContain(t, &p.stdout, "Tasks: 3", upstream.SubmissionForm)
	mustContain(t, &p.stderr, "it lacks 1, 3, 4")
	archive, err := zip.OpenReader(u.path("sent", "mine.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if len(archive.File) != 1 || archive.File[0].Name != "capability_2_dashboard_apis/superhero.json" {
		t.Errorf("the archive has %d files, or another name", len(archive.File))
	}
}

func TestTasksThatAFilterStopsArePackagedAndListed(t *testing.T) {
	var first atomic.Pointer[string]
	u, _ := withModels(t, func(req *fakemodel.Request) fakemodel.Response {
		if question := req.Question(); req.IsProbe() || !first.CompareAndSwap(nil, &question) && *first.Load() != question {
			return fakemodel.Say("OK")
		}
		return fakemodel.Response{Status: http.StatusOK, Body: `{"choices": [{"finish_reason": "content_filter: RECITATION", "message": {"role": "assistant"}}]}`}
	})
	run := u.run(exitHoles, "run", "--suite", testkit.Shared(t, "vakra-mini"), "--capability", "1", "--domain", "superhero", "--limit", "2", "--model", "openai/m", "--out", "out")
	mustContain(t, &run.stdout, "Of 2 episodes: 1 stopped by a content filter.")
	episodes := u.episodes("out")
	wantTally(t, episodes, map[string]int{"openai/m answered 0": 1, "openai/m infra_error -": 1})
	stopped := episodes[slices.IndexFunc(episodes, func(e episode) bool { return e.HoleCause == "content_filter" })]
	mustContain(t, &u.run(0, "package", "out").stdout, "Tasks: 2, of which 1", "1/superhero/"+stopped.Task)
}

func TestPackageRefusesWrongArguments(t *testing.T) {
	u := newUser(t)
	mustContain(t, &u.run(2, "package").stderr, "the --out of a run")
	mustContain(t, &u.run(2, "package", "out", "--output", "out/summary.json").stderr, "must end in .zip")
	mustContain(t, &u.run(1, "package", "out").stderr, "a run that has ended")
}
