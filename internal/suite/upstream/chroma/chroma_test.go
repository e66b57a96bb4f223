package chroma

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func execute(t *testing.T, path, sql string) {
	t.Helper()
	conn, err := sqlite3.Open(path)
	check(t, err)
	check(t, errors.Join(conn.Exec(sql), conn.Close()))
}

func makeStore(t *testing.T, changes string) string {
	t.Helper()
	script, err := os.ReadFile(filepath.Join("testdata", "store.sql"))
	check(t, err)
	path := filepath.Join(t.TempDir(), "chroma.sqlite3")
	execute(t, path, "PRAGMA synchronous = OFF;\n"+string(script)+changes)
	return path
}

const enqueue = "INSERT INTO embeddings_queue (seq_id, operation, id, metadata) VALUES "

func TestRead(t *testing.T) {
	type passages = []suite.Passage
	otters := suite.Passage{ID: "z", Text: "Otters swim.", Metadata: `{"doc_id": "7", "from_clapnq": false}`}
	owls := suite.Passage{ID: "a", Text: "Owls fly.", Metadata: `{"n": 2, "x": 2.0}`}
	for name, tc := range map[string]struct {
		changes string
		want    passages
	}{
		"records are in the order of insertion":  {"", passages{otters, owls}},
		"an applied change is not made again":    {enqueue + "(5, 3, 'z', NULL)", passages{otters, owls}},
		"nor is it in an older store":            {"UPDATE max_seq_id SET seq_id = x'0000000000000005';" + enqueue + "(5, 3, 'z', NULL)", passages{otters, owls}},
		"a segment may have seen nothing":        {"DELETE FROM max_seq_id;" + enqueue + "(1, 3, 'z', NULL)", passages{owls}},
		"another collection's change is its own": {enqueue + "(6, 3, 'z', NULL); UPDATE embeddings_queue SET topic = 'persistent://default/default/c2'", passages{otters, owls}},
		"adding what is there does nothing":      {enqueue + `(6, 0, 'z', '{"chroma:document": "No."}')`, passages{otters, owls}},
		"nor does updating what is not":          {enqueue + `(6, 1, 'q', '{"chroma:document": "No."}')`, passages{otters, owls}},
		"a record without text is no passage":    {enqueue + `(6, 0, 'q', 'null')`, passages{otters, owls}},
		"an update merges, and null removes":     {enqueue + `(6, 1, 'a', '{"n": null, "b": true}')`, passages{otters, {ID: "a", Text: owls.Text, Metadata: `{"b": true, "x": 2.0}`}}},
		"what is deleted and put back is last": {
			enqueue + `(6, 3, 'z', NULL), (7, 2, 'z', '{"chroma:document": "Back.", "chroma:uri": "u"}')`,
			passages{owls, {ID: "z", Text: "Back.", Metadata: "{}"}},
		},
		"a store in WAL mode is read once closed": {"PRAGMA journal_mode = WAL; DELETE FROM embeddings WHERE id = 1", passages{owls}},
		"another database's collection is absent": {"DELETE FROM collections WHERE id = 'c1'", nil},
	} {
		t.Run(name, func(t *testing.T) {
			path := makeStore(t, tc.changes)
			if got, err := Read(t.Context(), path, "zoo"); err != nil || !slices.Equal(got, tc.want) {
				t.Errorf("Read = %+v, %v; want %+v", got, err, tc.want)
			}
			if beside, err := os.ReadDir(filepath.Dir(path)); len(beside) != 1 {
				t.Errorf("the folder holds %v, %v; want only the store", beside, err)
			}
		})
	}
}

func TestFaultyStoreIsRefusedByName(t *testing.T) {
	for name, tc := range map[string]struct{ changes, why string }{
		"another schema":    {changes: "DROP TABLE segments", why: "not a store of Chroma"},
		"unknown operation": {changes: enqueue + "(6, 9, 'z', NULL)", why: "change 6: unknown operation 9"},
		"broken metadata":   {changes: enqueue + "(6, 2, 'z', '{')", why: "change 6: its metadata is not JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			path := makeStore(t, tc.changes)
			_, err := Read(t.Context(), path, "zoo")
			if err == nil || !strings.Contains(err.Error(), tc.why) || !strings.Contains(err.Error(), path) {
				t.Errorf("error = %v; want the path and %q", err, tc.why)
			}
			if failure, ok := errors.AsType[tools.Failure](err); ok {
				t.Errorf("%q is a tool's complaint", failure)
			}
		})
	}
}

// The store was made by chromadb 1.5.5 with testdata/make_store.py, and real.json
// is what that printed: the passages as Chroma itself returns them.
func TestReadAgreesWithChroma(t *testing.T) {
	store, err := os.ReadFile(filepath.Join("testdata", "real.sqlite3"))
	check(t, err)
	path := filepath.Join(t.TempDir(), "chroma.sqlite3")
	check(t, os.WriteFile(path, store, 0o644))
	out, err := os.ReadFile(filepath.Join("testdata", "real.json"))
	check(t, err)
	var want []suite.Passage
	check(t, json.Unmarshal(out, &want))
	compare := func(source string) {
		if got, err := Read(t.Context(), path, "zoo"); err != nil || len(got) != 30 || !slices.Equal(got, want) {
			t.Errorf("from %s: %+v, %v\nwant %+v", source, got, err, want)
		}
	}
	compare("the segment")
	// Chroma has not pruned so short a queue, so the queue alone must give the same.
	execute(t, path, "DELETE FROM embedding_metadata; DELETE FROM embeddings; DELETE FROM max_seq_id")
	compare("the queue")
}
