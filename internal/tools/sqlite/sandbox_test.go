package sqlite

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite/sqlitetest"
)

func emptyDB(t *testing.T) *DB {
	db := Open(bytes.NewReader(nil))
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func exec(t *testing.T, db *DB, sql string) error {
	return db.Run(t.Context(), Query{SQL: sql, TimeLimit: time.Hour}, (*sqlite3.Stmt).Exec)
}

func TestTemporaryFilesAreBoundedAndLeaveNothing(t *testing.T) {
	db, dir := emptyDB(t), t.TempDir()
	t.Setenv("SQLITE_TMPDIR", dir)
	db.tempBytes = 16 << 20
	rows := func(n int) string {
		return fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) ", n)
	}
	for _, spill := range []string{"SELECT zeroblob(100000) FROM n ORDER BY -i", "SELECT DISTINCT i || hex(zeroblob(50000)) FROM n"} {
		if err := exec(t, db, rows(1000)+spill); !errors.Is(err, tools.Failure("the query needs more than 16 MiB of temporary files")) {
			t.Errorf("%s over 100 MB = %v; want it refused", spill, err)
		}
		for range 3 { // each gives its room back
			if err := exec(t, db, rows(80)+spill); err != nil {
				t.Errorf("%s over 8 MB = %v", spill, err)
			}
		}
	}
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("the queries left %v, %v", left, err)
	}
}

func TestTheJailOpensNoPathEvenWithoutTheAuthorizer(t *testing.T) {
	conn, jail, err := openJail(&reader{file: bytes.NewReader(nil)}, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer jail.close()
	defer conn.Close()
	if err := conn.Exec("ATTACH '" + sqlitetest.File(t, "CREATE TABLE t (v)") + "' AS other"); !errors.Is(err, sqlite3.CANTOPEN) {
		t.Errorf("ATTACH = %v; want CANTOPEN", err)
	}
}

func TestOverrunningSQLitesStackIsAFault(t *testing.T) {
	db := emptyDB(t)
	const deep = "SELECT hex(zeroblob(20000)) LIKE replace(hex(zeroblob(10000)), '0', '%0')"
	for range 2 * cap(slots) {
		if err := exec(t, db, deep); !errors.Is(err, ErrCrashed) {
			t.Fatalf("a LIKE that recurses 20,000 deep = %v", err)
		}
	}
	if err := exec(t, db, "SELECT 1"); err != nil {
		t.Errorf("the next query = %v", err)
	}
}

func TestOneEndlessInstructionIsStoppedAtTheLimit(t *testing.T) {
	const zeros, needle = "hex(zeroblob(20000000))", "hex(zeroblob(2000000)) || 'x'"
	for name, call := range map[string]string{
		"instr":   "instr(" + zeros + ", " + needle + ")",
		"replace": "replace(" + zeros + ", " + needle + ", '')",
		"trim":    "trim(" + zeros + ", replace(hex(zeroblob(200000)), '0', 'x') || '0')",
		"LIKE":    zeros + " LIKE '%' || hex(zeroblob(20000)) || 'x'",
		"GLOB":    zeros + " GLOB '*' || hex(zeroblob(20000)) || 'x'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, limit := emptyDB(t), 500*time.Millisecond
			if err := db.Run(t.Context(), Query{SQL: "SELECT " + call, TimeLimit: limit}, (*sqlite3.Stmt).Exec); !errors.Is(err, Stopped(limit)) {
				t.Errorf("the query = %v; want it stopped", err)
			}
			if err := exec(t, db, "SELECT 1"); err != nil {
				t.Errorf("the next query = %v", err)
			}
		})
	}
}
