package upstream

import (
	"errors"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// emptyDatabase is a header that states one page of 512 bytes, and that page.
var emptyDatabase = sqliteHeader + "\x02\x00" + strings.Repeat("\x00", 13) + "\x01" + strings.Repeat("\x00", 480)

const (
	zooDatabase    = "data/databases/zoo/zoo.sqlite"
	zooDocuments   = "data/documents/zoo_docs.json"
	zooPredictions = "submitted/capability_2/zoo.json"
)

// zooRecords has the two records of each kind of list.
var zooRecords = map[string][]string{
	zooInput: {
		`{"uuid": 7, "domain": "zoo", "dialogue": {"turns": [{"turn_id": 3, "query": "Où sont les \"}]\\"}]}}`,
		`{"uuid": "b", "dialogue": {"turns": [{"query": "🦦?"}]}}`,
	},
	zooOutput: {
		`{"uuid": 7, "output": [{"answer": [[2]], "sequence": {"tool_call": [{"name": "retriever_clapnq_zoo"}]}}]}`,
		`{"uuid": "b", "output": [{"answer": "x"}]}`,
	},
	zooDocuments:   {`{"id": 7, "text": "Otters.", "from_clapnq": true}`, `{"id": "b", "text": "Où"}`},
	zooPredictions: {`{"uuid": 7, "output": [{"answer": "2"}]}`, `{"uuid": "b", "status": "error"}`},
}

func asList(records []string) string  { return "[\n" + strings.Join(records, ",\n") + "\n]\n" }
func asLines(records []string) string { return strings.Join(records, "\n") + "\n" }

// savedZoo saves every list by content, under names changed by the pairs in rename.
func savedZoo(content func([]string) string, rename ...string) files {
	names := strings.NewReplacer(rename...)
	saved := files{names.Replace(zooDatabase): emptyDatabase}
	for path, records := range zooRecords {
		saved[names.Replace(path)] = content(records)
	}
	return zooCheckout.with(saved)
}

// readZoo returns all that is read of the zoo, less the paths.
func readZoo(t *testing.T, dir string) ([]any, error) {
	t.Helper()
	src, err := Open(dir, "", "")
	check(t, err)
	tasks, tasksErr := src.Tasks("zoo", suite.Endpoints)
	passages, passagesErr := src.Documents("zoo")
	_, databaseErr := src.Database("zoo")
	predictions, predictionsErr := ReadPredictions(filepath.Join(dir, "submitted"))
	all := []any{src.Name(), src.Domains(), tasks, passages}
	for _, p := range predictions {
		all = append(all, p.Capability, p.Domain, p.Task, p.Script.GetAnswer(), p.Script.GetError())
	}
	return all, errors.Join(tasksErr, passagesErr, databaseErr, predictionsErr)
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	want, err := readZoo(t, savedZoo(asList).write(t))
	check(t, err)
	if tasks := want[2].([]suite.Task); len(tasks) != 2 || tasks[0].Query != `Où sont les "}]\` || tasks[0].Gold.Calls[0].Name != "query_zoo" {
		t.Fatalf("tasks = %+v", tasks)
	}
	edited := func(pairs ...string) func([]string) string {
		return func(records []string) string { return strings.NewReplacer(pairs...).Replace(asList(records)) }
	}
	for name, saved := range map[string]files{
		"CRLF and blank lines":   savedZoo(edited("\n", "\r\n \r\n")),
		"JSON Lines":             savedZoo(asLines),
		"JSON Lines named so":    savedZoo(asLines, ".json", ".jsonl"),
		"a list named .jsonl":    savedZoo(asList, ".json", ".jsonl"),
		"joined files with BOMs": savedZoo(func(r []string) string { return "\ufeff" + strings.Join(r, "\r\n\r\n\ufeff") }),
		"objects on many lines":  savedZoo(func(r []string) string { return strings.ReplaceAll(asLines(r), ", ", ",\n") }),
		"JSON Lines in UTF-16": savedZoo(func(r []string) string {
			text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asLines(r))
			return text
		}),
		"numbers as text":      savedZoo(edited(": 7", `: "7"`, ": 3", `: "3"`, "true", `"True"`)),
		"numbers with a point": savedZoo(edited(": 7", ": 7.0", ": 3", ": 3.0")),
		"capitals in records":  savedZoo(edited("zoo", "Zoo", "error", "ERROR")),
		"capitals in paths":    savedZoo(asList, "zoo", "Zoo", ".json", ".JSON", "capability", "Capability", "test", "Test", "input", "Input", "databases", "Databases"),
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := readZoo(t, saved.write(t)); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("read %+v, %v\nwant %+v", got, err, want)
			}
		})
	}
}

func TestDoubtfulListsAreRefusedByName(t *testing.T) {
	for path, records := range zooRecords {
		list, lines, base := asList(records), asLines(records), filepath.Base(path)
		for name, tc := range map[string]struct{ path, content, want string }{
			"twin by extension":    {path + "l", lines, "holds both " + base + " and " + base + "l"},
			"empty":                {path, " \n", path + " is empty"},
			"cut after a record":   {path, strings.TrimSuffix(list, "\n]\n"), path + ":3:"},
			"cut inside a line":    {path, lines[:len(lines)-4], "cut short"},
			"UTF-16 cut in half":   {path, "\xff\xfe[\x00]\x00\n", "cut short"},
			"two lists":            {path, list + list, path + ":5:1: not JSON"},
			"trailing comma":       {path, strings.Replace(list, "\n]", ",\n]", 1), path + ":4:1: not JSON"},
			"fault in a later one": {path, records[0] + "\n  {oops}", path + ":2:4: not JSON"},
			"list in an object":    {path, `{"data": ` + list + "}", "want a list of records"},
			"LFS pointer":          {path, yamlfile.LFSPointer + "v1\n", path + " is only a Git LFS pointer"},
			"nested without end":   {path, strings.Repeat("[", 1<<20), "nested too deeply"},
		} {
			t.Run(path+"/"+name, func(t *testing.T) {
				_, err := readZoo(t, savedZoo(asList).with(files{tc.path: tc.content}).write(t))
				wantError(t, err, base, tc.want)
			})
		}
	}
}

func TestNamesThatDifferOnlyInCaseAreRefused(t *testing.T) {
	for _, path := range []string{zooInput, zooOutput, zooDocuments, zooPredictions, zooDatabase} {
		t.Run(path, func(t *testing.T) {
			saved := savedZoo(asList)
			dir := saved.with(files{strings.Replace(path, "zoo", "Zoo", 1): saved[path]}).write(t)
			if isFolder(filepath.Join(dir, "DATA")) {
				t.Skip("this file system ignores letter case")
			}
			_, err := readZoo(t, dir)
			wantError(t, err, "holds both Zoo", " and zoo")
		})
	}
}

func TestDatabaseThatIsCutShortIsRefused(t *testing.T) {
	for _, size := range []int{20, len(emptyDatabase) - 1} {
		_, err := zooCheckout.with(files{zooDatabase: emptyDatabase[:size]}).open(t).Database("zoo")
		wantError(t, err, zooDatabase+" is cut short")
	}
}
