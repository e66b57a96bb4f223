package results_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/machine/owned"
	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/results/writer"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
)

// snapshot returns every file under dir, by its path.
func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = read(t, dir, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestExportWritesUpstreamFormatsPerAgent(t *testing.T) {
	dir := t.TempDir()
	newRun("openai/gpt-5", "|P H").export(t, dir)
	submission := read(t, dir, "submission/openai_gpt-5/capability_2_dashboard_apis/hockey.json")
	if !strings.Contains(submission, "t000") || strings.Contains(submission, "t001") {
		t.Errorf("want the played task and not the hole in:\n%s", submission)
	}
	if len(snapshot(t, filepath.Join(dir, "results/openai_gpt-5"))) == 0 {
		t.Error("no results were written")
	}
}

func TestFailedExportHasNoSummary(t *testing.T) {
	for name, tc := range map[string]struct {
		order []int // of the records of two agents on two tasks
		abort bool
		want  string
	}{
		"aborted":                 {[]int{0, 1, 2, 3}, true, "already closed"},
		"an episode comes twice":  {[]int{0, 0, 1, 2, 3}, false, "already added"},
		"an episode is missing":   {[]int{0, 1, 2}, false, "only 1 of the 2 episodes of b"},
		"an agent is missing":     {[]int{0, 1}, false, "no episodes of b"},
		"agents are out of order": {[]int{2, 3, 0, 1}, false, "not the next"},
		"an episode is unknown":   {[]int{0, 4}, false, "no such episode"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			r := newRun("a", "P F", "b", "F F")
			records := append(r.records, newRun("a", "||P").records...)
			w := run{spec: r.spec}.start(t, dir)
			for _, i := range tc.order {
				_ = w.Add(records[i]) // Close must report it too
			}
			if tc.abort {
				w.Abort()
			}
			if _, err := w.Close(); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("Close = %v; want an error with %q", err, tc.want)
			}
			if snapshot(t, dir)[results.SummaryFile] != "" {
				t.Error("the folder has a summary")
			}
		})
	}
}

// longRun has more episodes than are drafted at once, and one that is larger than all those may be.
func longRun() run {
	script := strings.Repeat("PF H. ", 60)
	r := newRun("a", script, "b", script)
	for _, i := range []int{0} {
		r.records[i].Result.Calls[0].Response = strings.Repeat(`"`, 9<<20)
	}
	return r
}

func TestLinesKeepTheirOrderAndTheirDigest(t *testing.T) {
	dir, r := t.TempDir(), longRun()
	w := r.start(t, dir)
	if _, err := w.Close(); err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, record := range r.records {
		if key := record.GetKey(); record.GetResult() != nil || record.GetHole() != "" {
			want = append(want, fmt.Sprint(key.GetAgent(), key.GetTask(), key.GetEpoch()))
		}
	}
	for e, err := range results.Episodes(dir) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(e.Agent, e.Task, e.Epoch))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the lines are %q; want %q", got, want)
	}
	if digest, err := owned.Digest(filepath.Join(dir, results.EpisodesFile)); err != nil || w.Digests()[results.EpisodesFile] != digest {
		t.Errorf("Digests = %v; want %s, %v", w.Digests(), digest, err)
	}
}

func TestABareExportListsWhatAWholeOneDoes(t *testing.T) {
	whole, bare, r := t.TempDir(), t.TempDir(), newRun("a", "PF H.|UC nn", "b", "FF PP|.P hn")
	r.export(t, whole)
	var lister host.Lister
	w, err := writer.NewBare(bare, r.spec, r.status, "v1.2.3", lister.Add)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range r.records {
		_ = w.Add(record) // Close reports it
	}
	_, closeErr := w.Close()
	got, listErr := lister.Folder(bare)
	want, readErr := host.Read(t.Context(), whole)
	if err := errors.Join(closeErr, listErr, readErr); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.Listing, want.Listing) {
		t.Error("the listings differ")
	}
	wanted := map[string]string{results.EpisodesFile: read(t, whole, results.EpisodesFile), results.SummaryFile: read(t, whole, results.SummaryFile)}
	if files := snapshot(t, bare); !maps.Equal(files, wanted) {
		t.Errorf("the bare folder has %q; want the whole one's episodes and summary", slices.Collect(maps.Keys(files)))
	}
}
