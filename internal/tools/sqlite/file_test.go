package sqlite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite/sqlitetest"
)

func TestOpenLocalReadsASoundFile(t *testing.T) {
	path := sqlitetest.File(t, "PRAGMA page_size = 65536; PRAGMA journal_mode = WAL;"+pets)
	file, err := sqlite.OpenLocal(t.Context(), suite.Database{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	checkQuery(t, openFile(t, file), "SELECT count(*) FROM pet", "2")
	if files, err := os.ReadDir(filepath.Dir(path)); len(files) != 1 || err != nil {
		t.Errorf("the user's folder holds %v, %v; want only the database", files, err)
	}
}

func TestOpenLocalNamesTheFileAndTheFix(t *testing.T) {
	sound := string(sqlitetest.Bytes(t, pets))
	for name, tc := range map[string]struct{ content, want string }{
		"empty file":           {"", "not a SQLite database"},
		"error page":           {"<html>404 Not Found</html>", "not a SQLite database"},
		"LFS pointer":          {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		"cut between pages":    {sound[:4096], "cut short"},
		"cut in the last page": {sound[:len(sound)-1], "cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "d.sqlite")
			if err := os.WriteFile(path, []byte(tc.content), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := sqlite.OpenLocal(t.Context(), suite.Database{Path: path})
			if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("OpenLocal = %v; want the path and %q", err, tc.want)
			}
		})
	}
}
