package bundle_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

const (
	notAllowed = "the statement is not allowed"
	counting   = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
)

func TestASuiteThatTriesATTACHIsRefused(t *testing.T) {
	t.Parallel()
	c := newCanary(t)
	uri := "file:" + c.database + "?vfs=os"
	wantRefused(t, map[string]hostile{
		"path":           {sql: "ATTACH '" + c.database + "' AS c", want: notAllowed},
		"uri":            {sql: "ATTACH '" + uri + "' AS c", want: notAllowed},
		"new-file":       {sql: "ATTACH 'file:" + c.dir + "/new.db?vfs=os&mode=rwc' AS c", want: notAllowed},
		"and-then-read":  {sql: "/**/aTTach DATABASE '" + uri + "' AS c; SELECT v FROM c.secret", want: notAllowed},
		"after-a-select": {sql: "SELECT 1; ATTACH '" + uri + "' AS c; SELECT v FROM c.secret", want: "one statement"},
		"bound":          {sql: "ATTACH ? AS c", tool: func(t *suite.SQLTool) { t.Bind = []suite.Binding{{Value: uri}} }, want: notAllowed},
		"vacuum-into":    {sql: "VACUUM INTO 'file:" + c.dir + "/copy.db?vfs=os'", want: notAllowed},
	})
}

// inSchema plants a statement in a database file, unchecked.
func inSchema(kind, name, sql string) string {
	return fmt.Sprintf("%s PRAGMA writable_schema = ON; INSERT INTO sqlite_schema VALUES ('%s', '%s', '%[3]s', 0, '%s')",
		pets, kind, name, strings.ReplaceAll(sql, "'", "''"))
}

func TestASuiteCannotReadOrWriteFiles(t *testing.T) {
	t.Parallel()
	c := newCanary(t)
	wantRefused(t, map[string]hostile{
		"readfile":       {sql: "SELECT readfile('" + c.text + "')", want: "no such function"},
		"writefile":      {sql: "SELECT writefile('" + c.text + "', 'x')", want: "no such function"},
		"load-extension": {sql: "SELECT load_extension('" + c.text + "')", want: "no such function"},
		"fsdir":          {sql: "SELECT data FROM fsdir('" + c.dir + "')", want: "no such table"},
		"pragma":         {sql: "PRAGMA temp_store_directory = '" + c.dir + "'", want: notAllowed},
		"pragma-table":   {sql: "SELECT file FROM pragma_database_list", want: notAllowed},
		"new-table":      {sql: "CREATE VIRTUAL TABLE temp.f USING csv(filename='" + c.text + "')", want: notAllowed},
		"stored-table":   {script: inSchema("table", "f", "CREATE VIRTUAL TABLE f USING csv(filename='"+c.text+"')"), sql: "SELECT * FROM f", want: "no such module"},
		"stored-view":    {script: inSchema("view", "v", "CREATE VIEW v AS SELECT readfile('"+c.text+"')"), sql: "SELECT * FROM v", want: "no such function"},
		"stored-attach":  {script: inSchema("table", "a", "ATTACH '"+c.database+"' AS c"), sql: "SELECT v FROM c.secret", want: "malformed"},
		"trigger":        {script: pets + "CREATE TRIGGER g AFTER DELETE ON pet BEGIN SELECT writefile('" + c.text + "', 'x'); END", sql: "DELETE FROM pet", want: notAllowed},
		"write":          {sql: "UPDATE pet SET name = 'x' RETURNING name", want: notAllowed},

		"database-path": {sql: "SELECT v FROM secret", tool: func(t *suite.SQLTool) { t.Database = c.database }, want: "is not installed"},
		"database-name": {
			sql: "SELECT v FROM secret", tool: func(t *suite.SQLTool) { t.Database = c.database },
			manifest: func(m *vakrav1.DomainManifest) { m.Databases[0].Name = c.database }, want: "no such table",
		},
		"chunk-path": {
			manifest: func(m *vakrav1.DomainManifest) { m.Databases[0].File.Chunks[0] = "../../../.." + c.database }, want: "not a SHA-256",
		},
		"collection-path": {
			tools: fmt.Sprintf(`{"retrievers": [{"name": "t", "collection": %q}]}`, c.text), task: retrieval, want: `"results": []`,
		},
		"table-name": {
			tools: `{"tables": {"database": "db"}}`, want: "no such table",
			task: func(t *suite.Task) {
				t.Capability, t.Universe = 1, &suite.Universe{ID: "u", Tables: []suite.UniverseTable{{Table: `pet"; ATTACH '` + c.database + `' AS c; --`}}}
			},
		},
	})
}

func retrieval(t *suite.Task) {
	t.Capability, t.Gold.Calls[0].Arguments = 4, `{"question": "canary"}`
}

func TestASuiteCannotStartAProgramOrDialAnAddress(t *testing.T) {
	t.Parallel()
	touch := "touch " + filepath.Join(newCanary(t).dir, "started")
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a role asked for %s", r.URL) }))
	defer server.Close()
	wantRefused(t, map[string]hostile{
		"command":          {tools: fmt.Sprintf(`{"servers": [%q]}`, touch), want: "is not allowed here"},
		"command-as-flag":  {tools: fmt.Sprintf(`{"servers": [%q]}`, "x="+touch), want: "is not allowed here"},
		"command-as-field": {tools: fmt.Sprintf(`{"servers": ["x"], "command": %q}`, touch), want: `unknown field "command"`},
		"url":              {tools: fmt.Sprintf(`{"servers": [%q]}`, server.URL), want: "is not allowed here"},
		"retriever-url":    {tools: fmt.Sprintf(`{"retrievers": [{"name": "t", "collection": %q}]}`, server.URL), task: retrieval, want: `"results": []`},
		"retriever-field":  {tools: fmt.Sprintf(`{"retrievers": [{"name": "t", "url": %q}]}`, server.URL), task: retrieval, want: `unknown field "url"`},
	})
}

func TestASuiteCannotExhaustOrCrashAnExecutor(t *testing.T) {
	t.Parallel()
	nested := "WITH c0 AS (SELECT 1)"
	for i := range 900 {
		nested += fmt.Sprintf(", c%d AS (SELECT * FROM c%d)", i+1, i)
	}
	megabyte := strings.Repeat("x", 1<<20)
	result := func(template string) func(*suite.SQLTool) { return func(t *suite.SQLTool) { t.Result = template } }
	wantRefused(t, map[string]hostile{
		"stack":    {sql: nested + " SELECT * FROM c900", want: "nested too deeply"},
		"memory":   {sql: "SELECT length(randomblob(300000000))", want: "more than 256 MiB of memory"},
		"rows":     {sql: counting + "SELECT zeroblob(100000) FROM n", want: "larger than 32 MiB"},
		"each":     {sql: counting + "SELECT i FROM n LIMIT 1000", tool: result(strings.Repeat(`{"$each": `, 100) + "1" + strings.Repeat("}", 100)), want: "to build"},
		"constant": {sql: counting + "SELECT i FROM n LIMIT 100000", tool: result(`{"$each": "` + megabyte + `"}`), want: "to build"},
		"binding": {sql: "SELECT ?", want: "values are larger than", tool: func(t *suite.SQLTool) {
			t.Parameters = []suite.Parameter{{Name: "a", Type: suite.String, Default: `"` + megabyte + `"`}}
			t.Bind = []suite.Binding{{Value: strings.Repeat("{a}", 10000)}}
		}},
		"gold-calls": {task: func(t *suite.Task) { t.Gold.Calls = slices.Repeat(t.Gold.Calls, 1001) }, want: "the most is 1000"},
		"gold-labels": {sql: "SELECT hex(zeroblob(500000))", want: "gold's arguments and responses pass", task: func(t *suite.Task) {
			t.Gold.Calls[0].Label = "a"
			t.Gold.Calls = append(t.Gold.Calls, suite.GoldCall{Name: "t", Arguments: `{"a": [0` + strings.Repeat(`, "$a$"`, 100000) + `]}`})
		}},
		"column-names": {tools: `{"tables": {"database": "db"}}`, want: "names of its columns", task: func(t *suite.Task) {
			t.Capability, t.Universe = 1, &suite.Universe{ID: "u", Tables: []suite.UniverseTable{{Table: "pet", Alias: "p", Prefix: megabyte}}}
		}},
		"huge-tools": {manifest: func(m *vakrav1.DomainManifest) { m.Tools = repeated(1 << 30) }, want: "the most is 16 MiB"},
		"huge-task": {want: "the most is 16 MiB", manifest: func(m *vakrav1.DomainManifest) {
			m.Tasks, m.TaskIndex[0].Length = repeated(1<<30), 1<<30
		}},
		"huge-collection": {want: "the most is 1024 MiB", manifest: func(m *vakrav1.DomainManifest) {
			m.Collections = []*vakrav1.Collection{{Name: "c", File: repeated(2 << 30)}}
		}},
		"task-outside": {manifest: func(m *vakrav1.DomainManifest) { m.TaskIndex[0].Offset = -1 }, want: "lies outside"},
		"false-size":   {manifest: func(m *vakrav1.DomainManifest) { m.Databases[0].File.Size = 1 << 62 }, want: "cannot have 1 chunks"},
	})
}
