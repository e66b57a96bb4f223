package native

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/vakra-cluster/vakra/internal/suite"
)

const (
	soundScript = "CREATE TABLE book (title TEXT, year INTEGER);\nINSERT INTO book VALUES ('Salt Roads', 2009), ('Tides', 2016);\n"
	soundTools  = `- name: find
  description: Finds books.
  parameters:
    - {name: title}
    - {name: year, type: integer, default: 0}
    - {name: price, type: number, default: null}
  sql: SELECT title, year FROM book WHERE title = :title
`
	soundDocuments = "- {id: 007, text: Tides was written at sea.}\n- {id: b, text: Salt Roads won a prize.}\n"
	absent         = "\x00absent"
)

// files are changes to a sound suite with the one domain d.
type files map[string]string

func (changes files) open() (*Source, error) {
	all := files{"suite.yaml": "format: 1\nname: test\n", "d/database.sql": soundScript, "d/tools.yaml": soundTools}
	maps.Copy(all, changes)
	fsys := fstest.MapFS{}
	for name, text := range all {
		if text != absent {
			fsys[name] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	return OpenFS(fsys, "s")
}

// load reads all of the suite, and returns its first error.
func (changes files) load() error {
	src, err := changes.open()
	if err != nil {
		return err
	}
	for _, domain := range src.Domains() {
		if _, err := src.Tasks(domain, suite.Endpoints); err != nil {
			return err
		}
		if _, err := src.Database(domain); err != nil {
			return err
		}
	}
	return nil
}

// checkError wants err to hold each part of want between "…", the first at its start.
func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want %s", want)
	}
	got := filepath.ToSlash(err.Error())
	for i, part := range strings.Split(want, "…") {
		if !strings.Contains(got, part) || i == 0 && !strings.HasPrefix(got, part) {
			t.Fatalf("error: %s\nwant:  %s", got, want)
		}
	}
}

func TestBadLayout(t *testing.T) {
	database := string(must(build("x", soundScript, scriptTimeLimit)))
	for name, tc := range map[string]struct {
		files files
		want  string
	}{
		"manifest is required":             {files{"suite.yaml": absent}, "s has no suite.yaml"},
		"format is required":               {files{"suite.yaml": "name: x"}, `s/suite.yaml:1: …"format: 1"`},
		"newer format outranks its keys":   {files{"suite.yaml": "novelty: 1\nformat: 3"}, "s/suite.yaml:2: …format 3…update vakra"},
		"parts need format 2":              {files{"suite.yaml": "format: 1\nsplit: true"}, `s/suite.yaml:2: …"format: 2"`},
		"a split task needs a part":        {files{"suite.yaml": "format: 2\nsplit: true", "d/tasks.yaml": "- {id: a, query: b}"}, `s/d/tasks.yaml:1: …"split: train"`},
		"there are two parts":              {files{"suite.yaml": "format: 2\nsplit: true", "d/tasks.yaml": "- {id: a, query: b, split: dev}"}, `s/d/tasks.yaml:1: …no part "dev"`},
		"a part needs a split suite":       {files{"d/tasks.yaml": "- {id: a, query: b, split: test}"}, `s/d/tasks.yaml:1: …"split: true"`},
		"unknown manifest key":             {files{"suite.yaml": "format: 1\nnamme: x"}, `s/suite.yaml:2: …"name"?`},
		"suite needs a domain":             {files{"d/tools.yaml": absent}, "s has no domains"},
		"tasks need tools":                 {files{"d/tools.yaml": absent, "d/tasks.yaml": ""}, "s/d has no tools.yaml"},
		"two forms of a file":              {files{"d/tools.json": "[]"}, "s/d holds both tools.json and tools.yaml"},
		"misnamed tasks are not no tasks":  {files{"d/Task.yaml.txt": ""}, "s/d/Task.yaml.txt …want tasks.yaml"},
		"domain name with a space":         {files{"my shop/tools.yaml": soundTools}, "s/my shop: …rename the folder"},
		"script beside database":           {files{"d/database.sqlite": database}, "s/d holds both"},
		"two databases":                    {files{"d/database.sql": absent, "d/a.db": database, "d/b.sqlite3": database}, "s/d holds several…a.db, b.sqlite3"},
		"database that is text":            {files{"d/database.sql": absent, "d/database.sqlite": soundScript}, "s/d/database.sqlite is not a SQLite database"},
		"database that is empty":           {files{"d/database.sql": absent, "d/database.sqlite": ""}, "s/d/database.sqlite is not a SQLite database"},
		"database that is cut short":       {files{"d/database.sql": absent, "d/database.sqlite": database[:len(database)/2]}, "s/d/database.sqlite …cut short"},
		"database under the script's name": {files{"d/database.sql": database}, "s/d/database.sql is a database"},
	} {
		t.Run(name, func(t *testing.T) { checkError(t, tc.files.load(), tc.want) })
	}
}

func TestSoundLayout(t *testing.T) {
	for name, changes := range map[string]files{
		"tasks are optional":         {},
		"yml is accepted":            {"d/tools.yaml": absent, "d/tools.yml": soundTools},
		"names may be in any case":   {"d/tools.yaml": absent, "d/Tools.YAML": soundTools, "d/database.sql": absent, "d/Database.SQL": soundScript},
		"json is accepted":           {"d/tools.yaml": absent, "d/tools.json": `[{"name": "a", "description": "b", "sql": "SELECT 1"}]`},
		"a sole database is found":   {"d/database.sql": absent, "d/._Shop.DB": "junk", "d/Shop.DB": string(must(build("x", soundScript, scriptTimeLimit)))},
		"script saved on Windows":    {"d/database.sql": "\ufeff" + strings.ReplaceAll(soundScript, "\n", "\r\n")},
		"other folders are left out": {"runs/summary.json": "{}", "_draft/tools.yaml": "!", ".git/tools.yaml": "!"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := changes.load(); err != nil {
				t.Fatal(err)
			}
			if got := must(changes.open()).Domains(); !slices.Equal(got, []string{"d"}) {
				t.Errorf("Domains = %q; want d", got)
			}
		})
	}
}

func TestDomainsFailAlone(t *testing.T) {
	src := must(files{"broken/tools.yaml": "[", "bare/tools.yaml": soundTools}.open())
	if _, err := src.Database("d"); err != nil {
		t.Errorf("sound domain: %v", err)
	}
	if _, err := src.Tools("bare", suite.Endpoints); err != nil {
		t.Errorf("tools without a database: %v", err)
	}
	if _, err := src.Database("bare"); !errors.Is(err, suite.ErrUnavailable) {
		t.Errorf("missing database: %v; want ErrUnavailable", err)
	}
	_, err := src.Tools("brokn", suite.Endpoints)
	checkError(t, err, `suite test has no domain "brokn"; did you mean "broken"?`)
}

func TestOpenOnDisk(t *testing.T) {
	dir, elsewhere := filepath.Join(t.TempDir(), "shop"), t.TempDir()
	if IsSuite(dir) {
		t.Error("a missing folder is a suite")
	}
	manifest := filepath.Join(dir, "suite.yaml")
	if err := errors.Join(WriteExample(elsewhere), os.Mkdir(dir, 0o700), os.WriteFile(manifest, []byte("format: 1"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(elsewhere, exampleDomain), filepath.Join(dir, "linked")); err != nil {
		t.Skip(err)
	}
	src := must(Open(dir))
	if !IsSuite(dir) || src.Name() != "shop" || !slices.Equal(src.Domains(), []string{"linked"}) {
		t.Errorf("suite %q has domains %q; want the folder's name and the linked domain", src.Name(), src.Domains())
	}
	_, err := Open(manifest)
	checkError(t, err, "…is a file")
}

func FuzzLoad(f *testing.F) {
	f.Add(soundTools, "- {id: 1, query: q, calls: [{name: find, arguments: {title: x}}], answer: [[1]]}")
	f.Add(string(must(example.ReadFile("example/library/tools.yaml"))), string(must(example.ReadFile("example/library/tasks.yaml"))))
	f.Add(soundTools, "- {id: 1, query: q, table: [a, b as c on a.x = c.y], calls: [{name: sort_data, label: s, arguments: {data_label: $start$}}], answer: 1}")
	f.Add(soundTools, "- {id: 1, query: q, policy: Only use retrievers, calls: [{name: query_d, arguments: {question: x}, passages: [b]}], answer: 1}")
	f.Fuzz(func(t *testing.T, tools, tasks string) {
		if tools == absent {
			t.Skip()
		}
		_, err := must(files{"d/tools.yaml": tools, "d/tasks.yaml": tasks, "d/documents.yaml": soundDocuments}.open()).Tasks("d", suite.Endpoints)
		if err != nil {
			checkError(t, err, "s/d/t…s.yaml:")
		}
	})
}
