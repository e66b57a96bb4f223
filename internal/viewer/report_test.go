package viewer_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/vakra-cluster/vakra/internal/results"
	"github.com/vakra-cluster/vakra/internal/viewer"
	"github.com/vakra-cluster/vakra/internal/viewer/host"
)

func TestAReportListsWhatParsingWould(t *testing.T) {
	dir := t.TempDir()
	madeUpRun{agents: []string{"a", "b"}, domains: 2, tasks: 5, epochs: 2, suffix: "</script>\n<é>"}.write(t, dir)
	var briefs, want []viewer.Brief
	listing, err := viewer.ReadListing(dir, func(b viewer.Brief) { briefs = append(briefs, b) })
	check(t, err)
	for e, err := range results.Episodes(dir) {
		check(t, err)
		want = append(want, new(viewer.Show(e, "")).Brief())
	}
	check(t, os.Remove(filepath.Join(dir, results.ViewerFile)))
	parsed, err := host.Read(t.Context(), dir)
	check(t, err)
	if !reflect.DeepEqual(*listing, parsed.Listing) || !slices.Equal(briefs, want) || len(briefs) != 160 {
		t.Errorf("the report's listing of %d episodes differs from that of episodes.jsonl", len(briefs))
	}
}

func TestAReportDoesNotListFilesThatChanged(t *testing.T) {
	for _, name := range []string{results.EpisodesFile, results.SummaryFile, results.ViewerFile} {
		dir := t.TempDir()
		madeUpRun{agents: []string{"a"}, domains: 1, tasks: 2, epochs: 1}.write(t, dir)
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		check(t, err)
		if text = bytes.Replace(text, []byte("port_00"), []byte("port_99"), 1); name == results.ViewerFile {
			text = text[:bytes.Index(text, []byte(`id="data-briefs"`))+60]
		}
		check(t, os.WriteFile(path, text, 0o644))
		if _, err := viewer.ReadListing(dir, func(viewer.Brief) {}); err == nil {
			t.Errorf("a report was trusted after a change to %s", name)
		}
		if folder, err := host.Read(t.Context(), dir); err != nil || len(folder.Ends) != 8 {
			t.Errorf("after a change to %s, the folder was not parsed: %v", name, err)
		}
	}
}
