package builder_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder"
)

// clinic has what could give a question two readings, or none.
const clinic = `
CREATE TABLE Doctors (DoctorID INTEGER PRIMARY KEY, FirstName TEXT, LastName TEXT, ZipCode INTEGER, BirthYear INTEGER, Salary INTEGER, MentorID INTEGER REFERENCES Doctors);
CREATE TABLE Visits (VisitNumber INTEGER PRIMARY KEY, DoctorID INTEGER REFERENCES Doctors, ReferrerID INTEGER REFERENCES Doctors, VisitDate TEXT, Ward TEXT, Fee REAL, RoomNo INTEGER);
CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < 400) SELECT i FROM c;
INSERT INTO Doctors SELECT i, 'Doc' || char(96 + min(i, 24)), 'Namesake', 10000 + i % 6, 1950 + i * 7 % 31, 50000 + i * 37 % 23 * 1000, nullif(i % 5, 0) FROM n WHERE i <= 25;
INSERT INTO Visits SELECT 9000 + i, 1 + i * i * i % 1009 % 25, iif(i % 3, 1 + i * 7 % 25, NULL), datetime('2021-03-01 09:30', (i * 7 % 500) || ' days'),
  json_extract('["North", "South", "East", "West", "west"]', '$[' || (i * i % 11 % 5) || ']'), iif(i % 9, 20 + i * 13 % 311 / 4.0, NULL), 100 + i % 12 FROM n;`

// unasked returns the options for building a database with no questions.
func unasked(t *testing.T, script string, n int, capabilities ...int) builder.Options {
	t.Helper()
	o := orchard(t, capabilities...)
	if o.Questions, o.Generate = "", n; script == "" {
		return o
	}
	if err := os.Remove(o.Databases); err != nil {
		t.Fatal(err)
	}
	db := must(sqlite3.Open(o.Databases))
	defer db.Close()
	if err := db.Exec(script); err != nil {
		t.Fatal(err)
	}
	return o
}

func TestTheDefaultNumberOfGeneratedTasksHasEveryShapeAndTable(t *testing.T) {
	b := build(t, unasked(t, clinic, builder.Defaults.Generate, 1, 2))
	if got := b.Domains[0]; got.Tasks != [4]int{40, 40, 0, 0} || got.Tools != 100 || len(b.Dropped) > 0 {
		t.Fatalf("got %+v, and dropped %v; want 40 tasks in each, 100 tools and no drop", got, b.Dropped)
	}
	for _, capability := range []string{"-1-", "-2-"} {
		var all string
		for _, origin := range b.Tasks {
			if strings.Contains(origin.Task, capability) {
				all += origin.SQL[0] + "\n"
			}
		}
		if strings.Contains(all, "GROUP BY") != (capability == "-2-") {
			t.Errorf("want GROUP BY in capability 2 alone, and in %s there is\n%s", capability, all)
		}
		for _, part := range []string{`"VisitNumber" = `, "SELECT COUNT(*)", "LIMIT 1", "* 100.0", "AS REAL) /", "SUM(", "AVG(", `"BirthYear" >`, " JOIN ", `FROM "Doctors"`, `FROM "Visits"`} {
			if !strings.Contains(all, part) {
				t.Errorf("no task in %s has %s", capability, part)
			}
		}
	}
}

func TestGeneratedQuestionsHaveOneReadingAndCannotBeGuessed(t *testing.T) {
	b := build(t, unasked(t, clinic, 400, 2))
	texts, answers, descriptions := map[string]bool{}, map[string]int{}, map[string]bool{}
	for _, tool := range b.tools {
		descriptions[tool.Description] = true
	}
	for _, origin := range b.Tasks {
		task, sql := b.tasks[strings.TrimPrefix(origin.Task, "apple_orchard-")], origin.SQL[0]
		texts[task.Query] = true
		answers[fmt.Sprint(task.Answer)]++
		has := func(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
		for fault, found := range map[string]bool{
			"adds up a label":               has(`(SUM|AVG)\([^)]*(ID|Code|Year|Number|No)"`, sql),
			"names one of two namesakes":    has(`Docx`, task.Query),
			"names a value spelt two ways":  has(`(?i)"west"`, task.Query),
			"leaves a range's ends open":    has(`BETWEEN`, sql) != has(`inclusive`, task.Query),
			"cuts a day at midnight":        has(`"VisitDate" (<|>|=|BETWEEN)`, sql),
			"does not say how to round":     has(`AVG|/`, sql) != has(`two decimal places`, task.Query),
			"does not say which key":        has(`ReferrerID`, sql) != has(`referrer`, task.Query),
			"takes NULL for the lowest":     has(`"Fee" ASC`, sql) && !has(`"Fee" IS NOT NULL`, sql),
			"leaves a value for an aside":   origin.Supplied,
			"has a default for its answer":  slices.Contains([]string{"[]", "[[0]]", "[[1]]", "[[<nil>]]", "[[100]]"}, fmt.Sprint(task.Answer)) && !has(`RoomNo`, sql),
			"has its answer in its wording": has(`[ "]`+regexp.QuoteMeta(strings.Trim(fmt.Sprint(task.Answer), "[]"))+`[ "?]`, task.Query),
		} {
			if found {
				t.Errorf("this %s: %s\n%s\n%v", fault, task.Query, sql, task.Answer)
			}
		}
	}
	if !slices.ContainsFunc(b.Tasks, func(o builder.Origin) bool { return strings.Contains(o.SQL[0], `date(T."VisitDate") BETWEEN`) }) {
		t.Error("no task has a range of days")
	}
	if commonest := slices.Max(slices.Collect(maps.Values(answers))); len(texts) != 400 || commonest > 4 || len(descriptions) != len(b.tools) {
		t.Errorf("%d questions, of which %d share an answer, and %d descriptions of %d tools; want 400, at most 4, and one each", len(texts), commonest, len(descriptions), len(b.tools))
	}
}

func TestGeneratedQuestionsFollowTheSeedAndLeaveTheChainsAlone(t *testing.T) {
	o := unasked(t, "", 8)
	o.Replace = true
	whole, first := build(t, o), files(o.Out)
	if build(t, o); !maps.Equal(first, files(o.Out)) || whole.Domains[0].Tasks != [4]int{8, 8, 8, 8} {
		t.Errorf("two builds with one seed differ, or %v is not 8 of each", whole.Domains[0].Tasks)
	}
	o.Capabilities = []int{3, 4}
	chains := build(t, o)
	for name, tool := range whole.tools {
		if _, known := chains.tools[name]; !known && !slices.Equal(tool.Capabilities, []int{2}) {
			t.Errorf("%s is offered in %v, where it may be a shortcut", name, tool.Capabilities)
		}
	}
	o.Capabilities, o.Seed = []int{2}, 1
	if build(t, o).tasks["2-1"].Query == whole.tasks["2-1"].Query {
		t.Error("another seed gives the same question")
	}
}

func TestADatabaseWithLittleToAskSaysSo(t *testing.T) {
	o := unasked(t, `CREATE TABLE tag (name TEXT); INSERT INTO tag VALUES ('a'), ('b')`, 40, 2)
	var progress strings.Builder
	_, err := builder.Run(t.Context(), o, &progress)
	if _, missing := os.Stat(filepath.Join(o.Out, "build.json")); err == nil || missing == nil || !strings.Contains(progress.String(), "0 of the 40 tasks asked for in capability 2") {
		t.Errorf("the error is %v, after %q; want a refusal that says what is short", err, &progress)
	}
}
