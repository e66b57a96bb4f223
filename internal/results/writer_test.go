package results_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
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
