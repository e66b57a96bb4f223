package builder_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder"
)

// Every secret here has "hush" in it.
const accounts = `
CREATE TABLE teams (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE users (
	id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE UNIQUE, email TEXT, team_id INTEGER REFERENCES teams, token_count INTEGER,
	password_hash TEXT NOT NULL DEFAULT 'hush-default' CHECK (password_hash <> ''), apiToken VARCHAR(40) UNIQUE, h TEXT, prefs TEXT,
	hint TEXT AS (substr(apiToken, 1, 6)) STORED);
CREATE INDEX by_hash ON users (password_hash);
CREATE INDEX by_team ON users (team_id);
CREATE TABLE api_keys (key TEXT PRIMARY KEY, user_id INTEGER REFERENCES users (id)) WITHOUT ROWID;
CREATE TABLE calls (id INTEGER PRIMARY KEY, made_with TEXT REFERENCES api_keys, route TEXT);
CREATE TABLE settings (name TEXT, value TEXT);
CREATE TABLE secrets (secret BLOB);
CREATE VIEW logins AS SELECT name, password_hash AS p FROM users;
CREATE VIEW nested AS SELECT p FROM logins;
CREATE VIEW everyone AS SELECT * FROM users;
CREATE TRIGGER reset AFTER DELETE ON teams BEGIN UPDATE users SET password_hash = 'hush-trigger'; END;
INSERT INTO teams VALUES (1, 'Red'), (2, 'Green'), (3, 'Blue'), (4, 'Grey');
WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 24)
INSERT INTO users SELECT i, 'Ann ' || char(64 + i) || 'ay', i || '@example.org', 1 + i % 4, 7 * i, 'hush-p' || i, 'hush-t' || i,
	'$2b$12$hush5678901234567890123' || i, '{"smtp_password": "hush-json-' || i || '"}' FROM n;
INSERT INTO api_keys SELECT 'hush-k' || id, id FROM users;
INSERT INTO calls SELECT user_id, key, 'route ' || user_id FROM api_keys;
INSERT INTO settings VALUES ('smtp.password', 'hush-setting');
INSERT INTO secrets VALUES (CAST('hush-blob' AS BLOB));
CREATE TABLE search_content (id INTEGER PRIMARY KEY, c0, c1);
INSERT INTO search_content VALUES (1, 'Ann', 'hush-indexed');
PRAGMA writable_schema = ON;
INSERT INTO sqlite_schema VALUES ('table', 'search', 'search', 0, 'CREATE VIRTUAL TABLE search USING fts5(name, reset_token)');
`

func fromScript(t *testing.T, script, questions string) builder.Options {
	t.Helper()
	dir := t.TempDir()
	o := builder.Options{
		Databases: filepath.Join(dir, "app.sqlite"), Questions: write(t, filepath.Join(dir, "questions.csv"), "question,sql\n"+questions),
		Out: filepath.Join(dir, "suite"), Settings: builder.Defaults,
	}
	o.Generate = 4
	db := must(sqlite3.Open(o.Databases))
	defer db.Close()
	if err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	return o
}

func filesWith(dir, text string) (names []string) {
	for name, content := range files(dir) {
		if strings.Contains(content, text) {
			names = append(names, name)
		}
	}
	return names
}

func TestSecretColumnsReachNoFileOfTheSuite(t *testing.T) {
	o := fromScript(t, accounts, `Which team is ann bay in?,SELECT t.name FROM users u JOIN teams t ON t.id = u.team_id WHERE u.name = 'ann bay'
What is known of user 3?,SELECT * FROM everyone WHERE id = 3
Whose token is hush-t4?,SELECT name FROM users WHERE apiToken = 'hush-t4'
`)
	source := files(filepath.Dir(o.Databases))["app.sqlite"]
	report := must(builder.Run(t.Context(), o, io.Discard))
	if leaks := filesWith(o.Out, "hush"); len(leaks) > 0 {
		t.Errorf("a secret is in %v", leaks)
	}
	if files(filepath.Dir(o.Databases))["app.sqlite"] != source {
		t.Error("the user's database was changed")
	}
	var said strings.Builder
	report.Print(&said)
	for _, want := range []string{
		"--drop-column: search, api_keys.key, calls.made_with, secrets.secret, settings.value, users.password_hash, users.apiToken, users.h, users.prefs, users.hint, logins, nested.",
		"in the suite: users.email.", "it reads users.apiToken",
	} {
		if !strings.Contains(said.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &said)
		}
	}
	// The first question needs the column's collation, and the chains its keys.
	if got := report.Domains[0].Tasks; got[1] != 2 || got[2] == 0 || got[3] == 0 || !slices.Contains(filesWith(o.Out, "Blue"), "app/tasks.yaml") {
		t.Errorf("tasks by capability = %v; want both other questions answered, and chains", got)
	}
}

func TestTheUserMayKeepOrDropAColumn(t *testing.T) {
	o := fromScript(t, accounts, "How many users are there?,SELECT count(*) FROM users\n")
	o.Capabilities, o.Columns.Drop = []int{2}, []string{"users.emial"}
	if _, err := builder.Run(t.Context(), o, io.Discard); err == nil || !strings.Contains(err.Error(), `"users.email"`) {
		t.Errorf("a misspelt column gives %v; want the right one named", err)
	}
	o.Columns.Keep, o.Columns.Drop = []string{"USERS.apitoken"}, []string{"users.email"}
	must(builder.Run(t.Context(), o, io.Discard))
	for text, want := range map[string]bool{"hush-t4": true, "hush-p4": false, "@example.org": false} {
		if in := filesWith(o.Out, text); len(in) > 0 != want {
			t.Errorf("%s is in %v; want it kept: %t", text, in, want)
		}
	}
}

func TestADroppedTableIsNotInTheSuitesFreePages(t *testing.T) {
	o := fromScript(t, `PRAGMA secure_delete = OFF; CREATE TABLE towns (name); INSERT INTO towns VALUES ('Ely');
		CREATE TABLE old (x); INSERT INTO old VALUES ('hush'); DROP TABLE old`, "How many towns are there?,SELECT count(*) FROM towns\n")
	if len(filesWith(filepath.Dir(o.Databases), "hush")) == 0 {
		t.Fatal("the database has no trace of the table to begin with")
	}
	must(builder.Run(t.Context(), o, io.Discard))
	if leaks := filesWith(o.Out, "hush"); len(leaks) > 0 {
		t.Errorf("the dropped table is in %v", leaks)
	}
}

func TestASampleOfSQLiteHasNoSecretsEither(t *testing.T) {
	o := fromScript(t, "PRAGMA journal_mode = WAL;"+accounts, "How many users are there?,SELECT count(*) FROM everyone\n")
	o.Capabilities, o.Generate, o.Tables, o.SampleRows = []int{2}, 0, []string{"users", "teems"}, 10
	if _, err := builder.Run(t.Context(), o, io.Discard); err == nil || !strings.Contains(err.Error(), `"teams"`) {
		t.Errorf("a misspelt table gives %v; want the right one named", err)
	}
	o.Tables[1] = "teams"
	read := must(builder.Run(t.Context(), o, io.Discard)).Domains[0].Read
	if leaks := filesWith(o.Out, "hush"); len(leaks) > 0 || len(read.Tables) != 2 || read.Tables[1].Rows != 10 {
		t.Errorf("a secret is in %v, or the tables are wrong: %+v", leaks, read.Tables)
	}
}

func TestAFolderOfCSVFilesIsADatabase(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "maker.csv"), "id;name;api_key\n1;Acme;hush-1\n2;Bolt;hush-2\n")
	write(t, filepath.Join(dir, "product.csv"), "id;name;maker_id;price\n1;Anvil;1;100\n2;Nut;2;9,5\n3;Saw;1;20\n")
	o := builder.Options{Databases: dir, Out: filepath.Join(dir, "suite"), Capabilities: []int{2}, Settings: builder.Defaults}
	o.Generate, o.Questions = 0, write(t, filepath.Join(dir, "questions.csv"), "question,sql\nWhich product is the cheapest?,SELECT name FROM product ORDER BY price LIMIT 1\n"+
		"Whose key is hush-1?,SELECT name FROM maker WHERE api_key = 'hush-1'\n")
	var said strings.Builder
	report := must(builder.Run(t.Context(), o, &said))
	if len(filesWith(o.Out, "hush")) > 0 || len(filesWith(o.Out, "Nut")) != 2 || !slices.Contains(filesWith(o.Out, `"inferred": true`), "build.json") ||
		!strings.Contains(said.String(), "maker_id refers to maker.id (inferred)") || !slices.Equal(report.Domains[0].LeftOut, []string{"maker.api_key"}) {
		t.Errorf("want Nut for gold, the link shown and recorded, and no key:\n%s%+v", &said, report)
	}
}

func TestADatabaseWithNoRowsIsRefused(t *testing.T) {
	o := fromScript(t, "CREATE TABLE towns (name)", "Which towns are there?,SELECT name FROM towns\n")
	if _, err := builder.Run(t.Context(), o, io.Discard); err == nil || !strings.Contains(err.Error(), "app.sqlite: all its tables are empty") {
		t.Errorf("got %v", err)
	}
}

func TestADatabaseWhoseFileHasNoStemGetsAName(t *testing.T) {
	o := fromScript(t, "CREATE TABLE towns (name); INSERT INTO towns VALUES ('Aldhaven')", "Which towns are there?,SELECT name FROM towns\n")
	nameless := filepath.Join(t.TempDir(), ".sqlite")
	if err := os.Rename(o.Databases, nameless); err != nil {
		t.Fatal(err)
	}
	o.Databases = nameless
	if report := must(builder.Run(t.Context(), o, io.Discard)); report.Domains[0].Domain != "db" {
		t.Errorf("the domain is %q; want db", report.Domains[0].Domain)
	}
}

func TestGeneratedQuestionsSpareALargeTable(t *testing.T) {
	t.Parallel()
	o := fromScript(t, `CREATE TABLE clicks AS WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 500000) SELECT i % 97 AS seconds FROM n;
		CREATE TABLE towns AS SELECT 'Town ' || char(65 + seconds) || 'ay' AS name, 100 + seconds * 37 AS population FROM clicks LIMIT 20`, "")
	o.Questions, o.Capabilities = "", []int{2}
	var said strings.Builder
	must(builder.Run(t.Context(), o, &said))
	if asked := filesWith(o.Out, "clicks"); !slices.Equal(asked, []string{"app/database.sqlite"}) || !strings.Contains(said.String(), "(clicks)") {
		t.Errorf("the large table is in %v; want it in the database alone, and a warning:\n%s", asked, &said)
	}
}
