package builder_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"go.yaml.in/yaml/v3"

	"github.com/vakra-cluster/vakra/internal/suite/builder"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// orchard returns the options for building the test database with its questions.
func orchard(t *testing.T, capabilities ...int) builder.Options {
	t.Helper()
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "Apple Orchard.sqlite")
	db := must(sqlite3.Open(path))
	defer db.Close()
	if err := db.Exec(string(must(os.ReadFile("testdata/orchard.sql")))); err != nil {
		t.Fatal(err)
	}
	o := builder.Options{Databases: path, Questions: "testdata/questions.csv", Out: filepath.Join(dir, "suite"), Capabilities: capabilities, Settings: builder.Defaults}
	o.Generate = 24
	return o
}

type call struct {
	Name      string
	Arguments map[string]any
}

type task struct {
	ID, Query, Policy, Split string
	Capability               int
	WrittenBy                string `yaml:"written_by"`
	History                  []struct{ Query, Answer string }
	Calls                    []call
	Answer                   any
}

type tool struct {
	Name, Description, SQL string
	WrittenBy              string `yaml:"written_by"`
	Capabilities           []int
	Parameters             []struct{ Name, Type, Description string }
}

// built is a suite as another program would read it.
type built struct {
	*builder.Report
	dir   string
	tasks map[string]task // by id, less the domain
	tools map[string]tool
}

func build(t *testing.T, o builder.Options) built {
	t.Helper()
	report, err := builder.Run(t.Context(), o, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	var tasks []task
	var tools []tool
	for file, into := range map[string]any{"tasks.yaml": &tasks, "tools.yaml": &tools} {
		data, _ := os.ReadFile(filepath.Join(o.Out, "apple_orchard", file)) // capability 1 has no tools
		if err := yaml.Unmarshal(data, into); err != nil {
			t.Fatal(err)
		}
	}
	b := built{report, o.Out, map[string]task{}, map[string]tool{}}
	for _, task := range tasks {
		b.tasks[strings.TrimPrefix(task.ID, "apple_orchard-")] = task
	}
	for _, tool := range tools {
		b.tools[tool.Name] = tool
	}
	return b
}

func files(dir string) map[string]string {
	all := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			all[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return nil
	})
	return all
}

func TestQueriesOfOneShapeShareAToolThatGivesNoQuestionAway(t *testing.T) {
	b := build(t, orchard(t, 2))
	if len(b.tasks) != 12 || len(b.tools) != 11 {
		t.Fatalf("%d tasks and %d tools; want 12 and 11. Dropped: %v", len(b.tasks), len(b.tools), b.Dropped)
	}
	first, second := b.tasks["2-soil"].Calls[0], b.tasks["2-soil-again"].Calls[0]
	if first.Name != "get_soil_type_by_region_name" || second.Name != first.Name || second.Arguments["region_name"] != "Elsing" {
		t.Errorf("the calls are %v and %v; want get_soil_type_by_region_name with each region", first, second)
	}
	if p := b.tools[b.tasks["2-wet"].Calls[0].Name].Parameters; len(p) != 1 || p[0].Name != "above_rainfall_mm" || p[0].Type != "integer" {
		t.Errorf("the parameters are %v; want the integer above_rainfall_mm", p)
	}
	text := files(b.dir)["apple_orchard/tools.yaml"]
	for _, value := range []string{"Corran", "Elsing", "500", "Dunmere", "Dagny", "Russet", "5007", "2022", "Quill"} {
		if strings.Contains(text, value) {
			t.Errorf("the tools state %s", value)
		}
	}
}

func TestAValueThatTheQuestionLeavesUnsaidIsSuppliedOrHinted(t *testing.T) {
	o := orchard(t, 1)
	if got := build(t, o).tasks["1-organic"].Query; !strings.HasSuffix(got, `Use "Y" for the organic y n.`) {
		t.Errorf("without hints the question is %q", got)
	}
	o.Hints, o.Replace = true, true
	if got := build(t, o).tasks["1-organic"].Query; got != "How many growers are organic?\nHint: Organic means 'Y'." {
		t.Errorf("with hints the question is %q", got)
	}
}

func TestEachDropHasItsLineAndReason(t *testing.T) {
	o := orchard(t, 2)
	cases := []struct {
		row    string
		reason builder.Reason
	}{
		{`,Fine?,SELECT count(*) FROM [order]`, ""},
		{`,Fine?,SELECT count(*) FROM [order]`, builder.Duplicate},
		{`elsewhere,Where?,SELECT 1`, builder.NoDatabase},
		{`,No SQL?,`, builder.Incomplete},
		{`,Typo?,SELEC 1`, builder.BadSyntax},
		{`,Two?,SELECT 1; SELECT 2`, builder.BadSyntax},
		{`,Gone?,DELETE FROM [order]`, builder.Writes},
		{`,Gone later?,SELECT 1; DROP TABLE [order]`, builder.Writes},
		{`,Gone quietly?,WITH x AS (SELECT 1) DELETE FROM [order] RETURNING id`, builder.Writes},
		{`,Attached?,ATTACH 'other.db' AS other`, builder.Writes},
		{`,Today?,SELECT date('now')`, builder.Unrepeatable},
		{`,Any?,SELECT id FROM [order] ORDER BY random() LIMIT 1`, builder.Unrepeatable},
		{`,Missing?,SELECT colour FROM [order]`, builder.SQLFails},
		{`,Misspelt?,"SELECT ""Weight"" FROM [order]"`, builder.SQLFails},
		{`,Misspelt test?,"SELECT id FROM [order] WHERE ""Weight"" > 3"`, builder.SQLFails},
		{`,Endless?,WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i FROM c) SELECT count(*) FROM c`, builder.TooSlow},
		{`,All pairs?,SELECT a.id FROM [order] a JOIN [order] b`, builder.TooManyRows},
		{`,Photo?,SELECT photo FROM [order] LIMIT 1`, builder.Unreadable},
	}
	text, want := "db_id,question,sql\n", map[int]builder.Reason{}
	for i, c := range cases {
		if text += c.row + "\n"; c.reason != "" {
			want[i+2] = c.reason
		}
	}
	o.Questions, o.QueryTimeout = write(t, filepath.Join(t.TempDir(), "q.csv"), text), 2*time.Second
	before := must(os.ReadFile(o.Databases))
	b, got := build(t, o), map[int]builder.Reason{}
	for _, drop := range b.Dropped {
		got[drop.Line] = drop.Reason
	}
	if !maps.Equal(got, want) || len(b.tasks) != 1 {
		t.Errorf("%d tasks, and the drops by line are\n%v; want one task, and\n%v", len(b.tasks), got, want)
	}
	if !slices.Equal(before, must(os.ReadFile(o.Databases))) {
		t.Error("the build changed the database")
	}
}

func TestTheSameSeedGivesTheSameFilesAndAnotherOtherTasks(t *testing.T) {
	o := orchard(t)
	o.Variants, o.Replace, o.Generate = 1, true, 8
	var builds []map[string]string
	for _, o.Seed = range []int64{7, 7, 8} {
		build(t, o)
		builds = append(builds, files(o.Out))
	}
	if !maps.Equal(builds[0], builds[1]) {
		t.Error("two builds with one seed differ")
	}
	if file := "apple_orchard/tasks.yaml"; builds[0][file] == builds[2][file] {
		t.Error("another seed gives the same tasks")
	}
}

func TestAVariantAsksForOtherValuesAndHasAnotherAnswer(t *testing.T) {
	o := orchard(t, 1, 2)
	o.Variants = 2
	b, variants := build(t, o), 0
	for id, v := range b.tasks {
		original, isVariant := b.tasks[strings.TrimSuffix(strings.TrimSuffix(id, "-v1"), "-v2")], strings.Contains(id, "-v")
		if !isVariant || v.Capability != 2 {
			continue
		}
		if variants++; fmt.Sprint(v.Answer) == fmt.Sprint(original.Answer) || v.Calls[0].Name != original.Calls[0].Name {
			t.Errorf("%s is %v; want the tool of %v, and another answer", id, v, original)
		}
		for _, value := range v.Calls[0].Arguments {
			if !strings.Contains(v.Query, fmt.Sprint(value)) || v.Query == original.Query {
				t.Errorf("%s does not ask about %v: %s", id, value, v.Query)
			}
		}
	}
	if _, table := b.tasks["1-growers-v1"]; variants < 10 || !table {
		t.Errorf("%d variants in capability 2, and 1-growers-v1 %v; want 10 or more, and that one", variants, table)
	}
}

func TestEveryHopNeedsTheOneBefore(t *testing.T) {
	o := orchard(t, 3)
	b, lengths := build(t, o), map[int]int{}
	db := must(sqlite3.Open(o.Databases))
	defer db.Close()
	for _, origin := range b.Tasks {
		task := b.tasks[strings.TrimPrefix(origin.Task, "apple_orchard-")]
		lengths[len(task.Calls)]++
		for i, sql := range origin.SQL[:len(origin.SQL)-1] {
			stmt, _, err := db.Prepare(sql)
			if err != nil || !stmt.Step() {
				t.Fatalf("%s: %s gives nothing: %v", task.ID, sql, err)
			}
			found := stmt.ColumnText(0)
			stmt.Close()
			if strings.Contains(task.Query, found) {
				t.Errorf("%s states %s, which hop %d is to find: %s", task.ID, found, i+1, task.Query)
			}
			if !slices.ContainsFunc(slices.Collect(maps.Values(task.Calls[i+1].Arguments)), func(v any) bool { return fmt.Sprint(v) == found }) {
				t.Errorf("%s: hop %d finds %s, and the next takes %v", task.ID, i+1, found, task.Calls[i+1].Arguments)
			}
		}
	}
	if got := slices.Sorted(maps.Keys(lengths)); !slices.Equal(got, []int{2, 3, 4}) {
		t.Errorf("tasks by hops = %v; want some of each length from 2 to 4, and none of 5 while there are enough", lengths)
	}
}

func (b built) kinds() map[string]int {
	kinds := map[string]int{}
	for _, task := range b.tasks {
		searches := len(slices.DeleteFunc(slices.Clone(task.Calls), func(c call) bool { return c.Name != "query_apple_orchard" }))
		for kind, is := range map[string]bool{
			"mixed": searches > 0 && searches < len(task.Calls), "follow-up": len(task.History) > 0,
			"policy": task.Policy != "" && len(task.Calls) > 0, "unanswerable": task.Policy != "" && task.Answer == "I can not answer.",
		} {
			if is {
				kinds[kind]++
			}
		}
	}
	return kinds
}

func TestWithheldColumnsAreOnlyInPassages(t *testing.T) {
	b := build(t, orchard(t, 2, 4))
	if kinds := b.kinds(); len(kinds) != 4 || len(b.Domains[0].Withheld) == 0 {
		t.Fatalf("the tasks are %v, with %v withheld; want mixed, follow-up, policy and unanswerable ones", kinds, b.Domains[0].Withheld)
	}
	for _, withheld := range b.Domains[0].Withheld {
		table, column, _ := strings.Cut(withheld, ".")
		for _, tool := range b.tools {
			offered := tool.Capabilities == nil || slices.Contains(tool.Capabilities, 4)
			if offered && column != "Region ID" && column != "Grower #" && strings.Contains(tool.SQL, table) && strings.Contains(tool.SQL, column) {
				t.Errorf("capability 4 has %s, which reads %s", tool.Name, withheld)
			}
		}
	}
}

func TestTheUsersDocumentsAreSearchedAndNothingIsWithheld(t *testing.T) {
	o := orchard(t, 4)
	o.Documents = write(t, filepath.Join(t.TempDir(), "regions.md"), `# Ashcombe
The old press by the river has run for 212 seasons without a break.

# Corran
Bees are brought over the pass each spring, in some 340 hives.

# Dunmere
Frost settles so often in the hollow that its growers light about 95 fires a night.

# Elsing
A narrow railway once carried fruit the 17 miles down to the harbour.
`)
	b := build(t, o)
	if d := b.Domains[0]; d.Passages != 4 || len(d.Withheld) != 0 || b.kinds()["mixed"] == 0 {
		t.Errorf("got %+v with %v; want 4 passages, nothing withheld, and mixed tasks", d, b.kinds())
	}
}

type writer func(text string) string

func (writer) Name() string                { return "test/writer" }
func (writer) Probe(context.Context) error { return nil }
func (w writer) Rewrite(_ context.Context, _, text string) (string, error) {
	return w(text), nil
}

func TestARewordingIsKeptAndMarkedOnlyIfItHoldsTheSameValues(t *testing.T) {
	o := orchard(t, 2)
	o.Writer = writer(func(text string) string {
		return "Well: " + strings.NewReplacer("Corran", "that region", "500 mm", "600 mm", "Elsing", "chalk-rich Elsing", "`id`", "its number").Replace(text)
	})
	b := build(t, o)
	for id, kept := range map[string]bool{"2-growers": true, "2-soil": false, "2-wet": false, "2-soil-again": false} {
		if task := b.tasks[id]; strings.HasPrefix(task.Query, "Well: ") != kept || (task.WrittenBy == "test/writer") != kept {
			t.Errorf("%s is %q, written by %q; want reworded = %v", id, task.Query, task.WrittenBy, kept)
		}
	}
	for _, tool := range b.tools {
		if strings.HasPrefix(tool.Description, "Well: ") != (tool.WrittenBy != "") || strings.Contains(tool.Description, "its number") {
			t.Errorf("%s is %q, written by %q", tool.Name, tool.Description, tool.WrittenBy)
		}
	}
	if w := b.Writer; w.Questions != 9 || w.Descriptions < 10 {
		t.Errorf("the writer's report is %+v; want 9 questions and 10 or more descriptions", w)
	}
}

func TestABuildOverwritesOnlyAnEarlierBuildAndOnlyWhenTold(t *testing.T) {
	o := orchard(t, 2)
	build(t, o)
	refused := func(want string) {
		t.Helper()
		before := files(o.Out)
		if _, err := builder.Run(t.Context(), o, io.Discard); err == nil || !strings.Contains(err.Error(), want) || !maps.Equal(before, files(o.Out)) {
			t.Errorf("the error is %v; want %q, and the folder as it was", err, want)
		}
	}
	refused("give --replace")
	o.Replace, o.Questions = true, write(t, filepath.Join(t.TempDir(), "q.csv"), "question,sql\nGone?,DELETE FROM x\n")
	refused("no task could be made")
	write(t, filepath.Join(o.Out, "notes.txt"), "mine")
	refused("notes.txt was not written by vakra")
	edited := []string{write(t, filepath.Join(o.Out, "apple_orchard", "ideas.md"), "mine"), write(t, filepath.Join(o.Out, "apple_orchard", "tasks.yaml"), "[]")}
	refused(strings.Join(edited, "\n  "))
	o.Out = filepath.Dir(o.Databases)
	refused("holds other files")
}

func TestABuildWithNoRecordIsKeptWhenItIsReplaced(t *testing.T) {
	o := orchard(t, 2)
	build(t, o)
	write(t, filepath.Join(o.Out, "apple_orchard", "tasks.yaml"), "edited")
	if err := os.Remove(filepath.Join(o.Out, ".vakra-build.json")); err != nil {
		t.Fatal(err)
	}
	o.Replace = true
	build(t, o)
	if kept := must(filepath.Glob(filepath.Join(o.Out, ".replaced-*", "apple_orchard", "tasks.yaml"))); len(kept) != 1 || string(must(os.ReadFile(kept[0]))) != "edited" {
		t.Errorf("the edit is not in %v", kept)
	}
}
