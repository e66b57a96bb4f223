package sqlite_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite/sqlitetest"
)

const (
	numbers = "CREATE TABLE n(x); INSERT INTO n VALUES (1);"
	logged  = "PRAGMA journal_mode = WAL; INSERT INTO n VALUES (2);"
	// spilled is a transaction too large for the cache, so its pages reach the disk.
	spilled = "PRAGMA cache_size = 1; BEGIN; INSERT INTO n SELECT zeroblob(4000) FROM generate_series(1, 100);"
)

// inUse returns a link to a database, and a connection that has run script on it.
func inUse(t *testing.T, script string) (link, path string, _ *sqlite3.Conn) {
	t.Helper()
	link, path = filepath.Join(t.TempDir(), "link ?#.sqlite"), sqlitetest.File(t, numbers)
	conn, err := sqlite3.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	if err := errors.Join(conn.Exec(script), os.Symlink(path, link)); err != nil {
		t.Fatal(err)
	}
	return link, path, conn
}

// crashed copies a database with its side files, as a power cut would leave them.
func crashed(t *testing.T, path string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Dir(path))); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, filepath.Base(path))
}

func TestOpenLocalReadsWhatIsCommitted(t *testing.T) {
	for name, tc := range map[string]struct {
		script string
		crash  bool
		rows   string
	}{
		"rows in the log":             {logged, false, "2"},
		"rows in a dead writer's log": {logged, true, "2"},
		"half a write in the log":     {logged + spilled, false, "2"},
		"a write that has only begun": {"BEGIN; DELETE FROM n", false, "1"},
		"a journal that is kept":      {"PRAGMA journal_mode = PERSIST; INSERT INTO n VALUES (2)", true, "2"},
	} {
		t.Run(name, func(t *testing.T) {
			link, path, _ := inUse(t, tc.script)
			if tc.crash {
				link = crashed(t, path)
			}
			scratch := t.TempDir()
			t.Setenv("TMPDIR", scratch)
			file, err := sqlite.OpenLocal(t.Context(), suite.Database{Path: link})
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			checkQuery(t, openFile(t, file), "SELECT count(*) FROM n", tc.rows)
			if left, _ := os.ReadDir(scratch); len(left) > 0 {
				t.Errorf("a kill would leave %v", left)
			}
		})
	}
}

func TestOpenLocalRefusesAHalfWrittenFile(t *testing.T) {
	_, path, _ := inUse(t, spilled)
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(crashed(t, path), link); err != nil {
		t.Fatal(err)
	}
	if _, err := sqlite.OpenLocal(t.Context(), suite.Database{Path: link}); err == nil || !strings.Contains(err.Error(), link+" has a write that is not settled") {
		t.Errorf("OpenLocal = %v; want a refusal", err)
	}
}

func TestAFileThatChangesIsNotReadOn(t *testing.T) {
	link, path, conn := inUse(t, "")
	if err := os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)); err != nil {
		t.Fatal(err)
	}
	file, err := sqlite.OpenLocal(t.Context(), suite.Database{Path: link})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := conn.Exec("UPDATE n SET x = 2"); err != nil {
		t.Fatalf("the file's own program cannot write: %v", err)
	}
	if _, err := file.ReadAt(make([]byte, 1), 0); err == nil || !strings.Contains(err.Error(), "changed while it was in use") {
		t.Errorf("ReadAt = %v; want a refusal", err)
	}
}
