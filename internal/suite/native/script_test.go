package native

import (
	"bytes"
	"os"
	"testing"
	"time"
)

func TestScriptBuilds(t *testing.T) {
	for name, tc := range map[string]struct{ script, want string }{
		"semicolon in text and comments": {"CREATE TABLE t (v); -- a;b\n/* c;d */ INSERT INTO t VALUES ('it''s;')", "it's;"},
		"trigger with several steps": {`CREATE TABLE t (v); CREATE TABLE s (v);
			CREATE TRIGGER g AFTER INSERT ON s BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; INSERT INTO t VALUES (new.v); END;
			INSERT INTO s VALUES ('x');;`, "x"},
		"dump of the shell":      {"PRAGMA journal_mode=WAL; BEGIN; CREATE TABLE t (v); INSERT INTO t VALUES ('x'); COMMIT; ANALYZE; VACUUM;", "x"},
		"child before parent":    {"CREATE TABLE t (v REFERENCES p); CREATE TABLE p (v PRIMARY KEY); INSERT INTO t VALUES ('x');", "x"},
		"now is pinned":          {"CREATE TABLE t AS SELECT datetime('now', '+1 day', 'localtime') v", "2000-01-02 00:00:00"},
		"default time is pinned": {"CREATE TABLE t (v DEFAULT CURRENT_TIMESTAMP); INSERT INTO t DEFAULT VALUES", "2000-01-01 00:00:00"},
		"other dates are real":   {"CREATE TABLE t AS SELECT date(86400, 'unixepoch') || unixepoch('1970-01-01 00:01') || ifnull(date(NULL), '!') v", "1970-01-0260!"},
		"random numbers vary":    {"CREATE TABLE s AS VALUES (random()), (random()), (randomblob(9)); CREATE TABLE t AS SELECT count(DISTINCT column1) || '' v FROM s", "3"},
	} {
		t.Run(name, func(t *testing.T) {
			changes := tool("sql: SELECT v FROM t\n  result: $0")
			changes["d/database.sql"] = tc.script
			if got := must(openSession(t, must(changes.open()), "d").Call(t.Context(), "t", "")).GetResponse(); got != `"`+tc.want+`"` {
				t.Errorf("v = %s; want %q", got, tc.want)
			}
			if !bytes.Equal(must(build("x", tc.script, scriptTimeLimit)), must(build("x", tc.script, scriptTimeLimit))) {
				t.Error("two builds differ")
			}
		})
	}
}

func TestBadScript(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, tc := range map[string]struct{ script, want string }{
		"syntax error is on its own line": {"\nINSERT INTO t VALUES\n(1),\n(2 3);", `x:5: near "3": syntax error`},
		"failed step is at its statement": {"-- why\nINSERT INTO t\nVALUES (1), (1);", "x:3: …UNIQUE"},
		"quote is never closed":           {"INSERT INTO t VALUES ('a);\nSELECT 1;", "x:2: unrecognized token"},
		"shell command":                   {".import a.csv t", "x:2: …sqlite3 shell"},
		"transaction left open":           {"BEGIN;\nINSERT INTO t VALUES (1);", "x:2: …COMMIT"},
		"attach":                          {"ATTACH 'other.db' AS o;", "x:2: a script cannot use other files"},
		"attach by expression":            {"ATTACH 'other' || '.db' AS o;", "x:2: a script cannot use other files"},
		"vacuum into":                     {"VACUUM INTO 'other' || '.db';", "x:2: a script cannot use other files"},
		"file functions":                  {"SELECT writefile('other.db', 'x');", "x:2: no such function"},
		"too much memory":                 {"INSERT INTO t VALUES (hex(zeroblob(400000000)));", "x:2: …memory"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := build("x", "CREATE TABLE t (v UNIQUE);\n"+tc.script, scriptTimeLimit)
			checkError(t, err, tc.want)
		})
	}
	if left := must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("scripts made %v", left)
	}
}

func TestEndlessScriptIsStopped(t *testing.T) {
	_, err := build("x", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n", 100*time.Millisecond)
	checkError(t, err, "x:1: the script was stopped")
	_, err = build("x", "SELECT instr(hex(zeroblob(20000000)), hex(zeroblob(2000000)) || 'x')", 500*time.Millisecond)
	checkError(t, err, "x:1: the script was stopped")
}
