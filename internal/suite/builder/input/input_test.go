package input

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var forms = map[string]string{
	"bird.json":      `[{"question_id": 4, "db_id": "shop", "question": "Who, then?", "evidence": "", "SQL": "SELECT \"a b\" FROM t", "difficulty": "simple"}]`,
	"spider.json":    `[{"db_id": "shop", "query": "SELECT \"a b\" FROM t", "query_toks": ["SELECT"], "question": "Who, then?", "sql": {"from": {}}}]`,
	"lines.jsonl":    `{"db_id": "shop", "question": "Who, then?", "sql": "SELECT \"a b\" FROM t"}` + "\n",
	"plain.csv":      "db_id,question,sql\nshop,\"Who, then?\",\"SELECT \"\"a b\"\" FROM t\"\n",
	"excel.csv":      "\ufeffOur questions;;\r\n;;\r\nSQL;Question;DB ID\r\n\"SELECT \"\"a b\"\" FROM t\";Who, then?;shop\r\n;;\r\n",
	"tabs.txt":       "database\tquestion\tquery\nshop\tWho, then?\t\"SELECT \"\"a b\"\" FROM t\"\n",
	"no-extension":   `[{"db_id": "shop", "question": "Who, then?", "SQL": "SELECT \"a b\" FROM t"}]`,
	"questions.yaml": "- db_id: shop\n  question: Who, then?\n  sql: SELECT \"a b\" FROM t\n",
}

func TestEveryFormGivesTheSameQuestion(t *testing.T) {
	for name, text := range forms {
		got, err := parseQuestions(name, []byte(text))
		if err != nil || len(got) != 1 || got[0].Database != "shop" || got[0].Text != "Who, then?" || got[0].SQL != `SELECT "a b" FROM t` {
			t.Errorf("%s gives %+v, %v", name, got, err)
		}
	}
}

func TestABadFileIsRefusedWithItsLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"shop,Who?,SELECT 1\n":                             "q.csv:1: there is no header; begin the file with",
		"question,sql\nWho?,SELECT 1\nWho?,SELECT a, b\n":  "q.csv:3: the row has more cells than the header; put",
		"question,sql\nWho?,\"SELECT 1\nAnd?,SELECT 2\n":   "q.csv:2: a double quote is out of place or never closed",
		"question,sql,SQL\nWho?,SELECT 1,SELECT 2\n":       "q.csv:1: two columns are named sql",
		"question,sql\n":                                   "q.csv has no questions",
		"PK\x03\x04":                                       "save the questions as CSV or JSON",
		`["Who?"]`:                                         "q.csv:1: the entry is",
		`[{"utterance": "Who?", "statement": "SELECT 1"}]`: `name them "question"`,
	} {
		if _, err := parseQuestions("q.csv", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", text, err, want)
		}
	}
}

func FuzzQuestions(f *testing.F) {
	for _, text := range forms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		questions, err := parseQuestions("q.csv", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "q.csv") || err == nil && len(questions) == 0 {
			t.Errorf("got %v, %v; want questions, or an error that names the file", questions, err)
		}
	})
}

func tree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDatabasesAreFoundInBothLayoutsWithTheirDescriptions(t *testing.T) {
	found, err := Databases(tree(t, map[string]string{
		"flat.sqlite": "", "._flat.sqlite": "", "notes.txt": "", "nested/nested.sqlite": "", "nested/backup.sqlite": "",
		"nested/database_description/item.csv":  "original_column_name,column_name,column_description\nqty,quantity,in the café\n",
		"nested/database_description/old.csv":   "original_column_name,column_description\nqty,in the caf\xe9\n",
		"nested/database_description/other.csv": "nothing of use",
	}), "")
	if err != nil || len(found) != 2 || found[0].Name != "flat" || filepath.Base(found[1].Path) != "nested.sqlite" {
		t.Fatalf("found %v, %v", found, err)
	}
	descriptions, warnings := found[1].Descriptions()
	if want := []Description{{Table: "item", Column: "qty", Words: "quantity", About: "in the café"}}; !slices.Equal(descriptions, want) || len(warnings) != 2 ||
		!strings.Contains(warnings[0], "old.csv:2: byte 0xE9 is not UTF-8 text; save the file as UTF-8") {
		t.Errorf("got %v with the warnings %q; want %v with two", descriptions, warnings, want)
	}
}

func TestDocumentsGoToTheDatabaseThatTheyAreNamedFor(t *testing.T) {
	found, err := Documents(tree(t, map[string]string{
		"shop/tills.md": "# Tills\r\nThere are\r\nfour.\r\n\r\nOne is old.\r\n", "zoo_docs.json": `[{"id": "a", "text": "Owls."}]`, "other/x.txt": "Unused.",
	}), []string{"shop", "zoo"})
	if got, want := fmt.Sprint(found), "map[shop:[{tills-1 Tills. There are four. } {tills-2 Tills. One is old. }] zoo:[{a Owls. }]]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
