package builder_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/builder"
)

func TestAQuestionIsDroppedIfATieDecidesItsAnswer(t *testing.T) {
	o := orchard(t, 2)
	// Ashcombe, Dunmere and Gorse Hill are on loam, the last soil by name.
	const regions, bySoil = "SELECT [Region Name] FROM [Growing Region]", " ORDER BY [soil-type] DESC"
	cases := map[string]bool{
		regions + bySoil + " LIMIT 1":                                    true,
		regions + bySoil + " LIMIT 2":                                    true,
		regions + bySoil + " LIMIT 3":                                    false,
		regions + bySoil + " LIMIT 1 OFFSET 1":                           true,
		regions + bySoil + " LIMIT 1, 1":                                 true,
		regions + bySoil + " LIMIT 2 OFFSET 3":                           false,
		regions + bySoil + ", [Region ID] LIMIT 1":                       false,
		regions + " LIMIT 1":                                             true,
		regions + " WHERE [Region ID] = 2 LIMIT 1":                       false,
		regions + " UNION SELECT 'Zed' LIMIT 2":                          true,
		"SELECT [soil-type] FROM [Growing Region]" + bySoil + " LIMIT 1": false,
		"SELECT * FROM (SELECT [soil-type], [Region ID] FROM [Growing Region])" + bySoil + " LIMIT 1": true,
		regions + " WHERE [Region Name] = (" + regions + bySoil + " LIMIT 1)":                         true,
		"WITH top AS (" + regions + bySoil + " LIMIT 2) SELECT count(*) FROM top":                     false,
	}
	text := "question,query,db_name\n" // as sql-eval has them
	for sql := range cases {
		text += fmt.Sprintf("%q,%[1]q,Apple Orchard\n", sql)
	}
	o.Questions = write(t, filepath.Join(t.TempDir(), "q.csv"), text+"Where?,SELECT 1,elsewhere\n")
	reasons := map[string]builder.Reason{}
	for _, drop := range build(t, o).Dropped {
		reasons[drop.Question] = drop.Reason
	}
	for sql, tied := range cases {
		if got := reasons[sql]; tied && got != builder.Tied || !tied && got != "" {
			t.Errorf("%s is dropped as %q; want tied = %v", sql, got, tied)
		}
	}
	if reasons["Where?"] != builder.NoDatabase {
		t.Error("db_name was not read")
	}
}

func TestAVariantWithATieIsNotKept(t *testing.T) {
	o := orchard(t, 2)
	o.Variants, o.Questions = 30, write(t, filepath.Join(t.TempDir(), "q.csv"), `question,sql
Which region with over 670 mm has the last soil?,SELECT [Region Name] FROM [Growing Region] WHERE [Rainfall (mm)] > 670 ORDER BY [soil-type] DESC LIMIT 1
`)
	b := build(t, o)
	for id, task := range b.tasks {
		// Below 522 mm, two or three regions on loam are left.
		if bound := task.Calls[0].Arguments["above_rainfall_mm"].(int); bound < 522 {
			t.Errorf("%s has a tie: %s", id, task.Query)
		}
	}
	if len(b.tasks) < 2 {
		t.Errorf("%d tasks; want a variant with no tie", len(b.tasks))
	}
}

func TestQuestionsWithAnEmptyAnswerAreCountedAndKeptFew(t *testing.T) {
	o := orchard(t, 2)
	text := "question,sql\n"
	for id := 4995; id <= 5040; id++ { // the first order is 5001
		text += fmt.Sprintf("What does order %d weigh?,\"SELECT %s([Weight, kg]) FROM [order] WHERE id = %[1]d\"\n", id, []string{"", "sum"}[id%2])
	}
	o.Questions = write(t, filepath.Join(t.TempDir(), "q.csv"), text)
	b, printed := build(t, o), &strings.Builder{}
	b.Print(printed)
	if len(b.tasks) != 42 || len(b.Dropped) != 4 || b.Dropped[0].Reason != builder.Empty || !strings.Contains(printed.String(), "empty in 2 of") {
		t.Errorf("%d tasks; want 40 and 2 empty ones, with 4 dropped:\n%s", len(b.tasks), printed)
	}
}
