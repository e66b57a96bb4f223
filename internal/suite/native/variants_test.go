package native

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

var listedRecords = map[string][]string{
	"tools":     {`{"name": "all", "description": "Lists.", "sql": "SELECT 1", "parameters": [{"name": "n", "type": "integer"}]}`},
	"documents": {`{"id": 1, "text": "Où"}`, `{"id": "b", "text": "Salt"}`},
	"tasks": {
		`{"id": 1, "capability": 4, "query": "A?", "calls": [{"name": "all", "arguments": {"n": 4}}], "answer": "x"}`,
		`{"id": "b", "query": "B?", "calls": [{"name": "query_shop", "arguments": {"question": "q"}, "passages": [1]}], "answer": "y"}`,
	},
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	list := func(records []string) string { return "[" + strings.Join(records, ",\n") + "]" }
	lines := func(records []string) string { return "\ufeff\r\n" + strings.Join(records, "\r\n\r\n") }
	edited := func(pairs ...string) func([]string) string {
		return func(records []string) string { return strings.NewReplacer(pairs...).Replace(list(records)) }
	}
	type saved struct {
		folder, ext string
		content     func([]string) string
	}
	read := func(s saved) []any {
		changes := files{s.folder + "/domain.yaml": "retrievers: [SHOP]"}
		for stem, records := range listedRecords {
			changes[s.folder+"/"+stem+s.ext] = s.content(records)
		}
		src := must(changes.open())
		return []any{src.Domains(), must(src.Tasks("shop", suite.MultiTurn)), must(src.Tools("shop", suite.MultiTurn)), must(src.Documents("shop"))}
	}
	want := read(saved{"shop", ".json", list})
	if tasks := want[1].([]suite.Task); len(tasks) != 2 || tasks[1].Gold.Calls[0].Passages[0] != "Où" {
		t.Fatalf("tasks = %+v", tasks)
	}
	for name, s := range map[string]saved{
		"JSON Lines":             {"shop", ".jsonl", lines},
		"JSON Lines named .json": {"shop", ".json", lines},
		"JSON Lines named .yaml": {"shop", ".yaml", lines},
		"a list named .jsonl":    {"shop", ".JSONL", list},
		"capitals in the folder": {"Shop", ".json", list},
		"capitals in gold":       {"shop", ".json", edited("shop", "Shop")},
		"numbers as text":        {"shop", ".json", edited("4", `"4"`, `"id": 1`, `"id": "1"`)},
		"JSON Lines in UTF-16": {"shop", ".jsonl", func(records []string) string {
			return must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(lines(records)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := read(s); !reflect.DeepEqual(got, want) {
				t.Errorf("read %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestDoubtfulFilesAreRefusedByName(t *testing.T) {
	const pointer, task = yamlfile.LFSPointer + "v1\noid sha256:00\n", `{"id": 1, "query": "A?"}` + "\n\n"
	for name, tc := range map[string]struct {
		files files
		want  string
	}{
		"folders that differ in case": {files{"D/tools.yaml": soundTools}, "s holds both D and d"},
		"list beside JSON Lines":      {files{"d/tasks.json": "[]", "d/tasks.jsonl": task}, "s/d holds both tasks.json and tasks.jsonl"},
		"JSON Lines cut short":        {files{"d/tasks.jsonl": task + `{"id": 2, "que`}, "s/d/tasks.jsonl:3: …cut short"},
		"failed export":               {files{"d/tasks.json": "\n"}, "s/d/tasks.json is empty"},
		"a later line's mistake":      {files{"d/tasks.jsonl": task + `{"id": 2, "qurey": "B?"}`}, "s/d/tasks.jsonl:3: unknown key"},
		"nested without end":          {files{"d/tasks.json": strings.Repeat("[", 1<<20)}, "s/d/tasks.json:1: values are nested more than 100 deep"},
		"pointer for tasks":           {files{"d/tasks.yaml": pointer}, "s/d/tasks.yaml is only a Git LFS pointer"},
		"pointer for the database":    {files{"d/database.sql": absent, "d/database.sqlite": pointer}, "s/d/database.sqlite is only a Git LFS pointer"},
	} {
		t.Run(name, func(t *testing.T) { checkError(t, tc.files.load(), tc.want) })
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := WriteExample(dir); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(filepath.Join(dir, exampleDomain, "tasks.yaml"), yamlfile.MaxSize+1); err != nil {
		t.Fatal(err)
	}
	_, err := must(Open(dir)).Tasks(exampleDomain, suite.Endpoints)
	checkError(t, err, "…tasks.yaml is over the limit of 512 MiB")
}
