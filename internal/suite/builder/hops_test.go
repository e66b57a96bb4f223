package builder_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
)

// guessable adds columns that anyone could guess to the orchard.
const guessable = `
ALTER TABLE "Grower's List" ADD email TEXT;
ALTER TABLE "Grower's List" ADD city TEXT;
ALTER TABLE "Grower's List" ADD country TEXT;
ALTER TABLE "order" ADD status TEXT;
UPDATE "Grower's List" SET email = lower(replace("Full Name", ' ', '.')) || '@example.org',
  city = json_extract('["Lyon", "Porto", "Graz", "Turku", "Gent", "Brno", "Cork", "Split", "Bari"]', '$[' || ("Grower #" % 9) || ']'),
  country = json_extract('["France", "Portugal", "Austria", "Finland", "Belgium", "Czechia", "Ireland", "Croatia", "Italy"]', '$[' || ("Grower #" % 9) || ']');
UPDATE "order" SET status = iif(id % 20, 'delivered', 'held ' || (id % 9))`

func TestChainsAreSentencesWhoseHopsAndAnswersCannotBeGuessed(t *testing.T) {
	o := orchard(t, 3)
	db := must(sqlite3.Open(o.Databases))
	defer db.Close()
	if err := db.Exec(guessable); err != nil {
		t.Fatal(err)
	}
	o.Questions, o.Generate = "", 150
	b, answers, texts := build(t, o), map[string]int{}, map[string]bool{}
	letter := regexp.MustCompile(`\b[XYZ]\b`)
	for _, task := range b.tasks {
		answers[fmt.Sprint(task.Answer)]++
		if texts[task.Query] = true; letter.MatchString(task.Query) {
			t.Errorf("%s has a letter for a value: %s", task.ID, task.Query)
		}
		knowsCity := false
		for i, c := range task.Calls {
			knowsCity = knowsCity || c.Arguments["city"] != nil
			if knowsCity && strings.HasPrefix(c.Name, "get_country") || c.Name == "get_email_by_full_name" || i > 0 && c.Arguments["status"] == "delivered" {
				t.Errorf("call %d of %s can be guessed: %v", i+1, task.ID, task.Calls)
			}
		}
	}
	if len(texts) != o.Generate {
		t.Errorf("%d distinct tasks; want %d", len(texts), o.Generate)
	}
	for answer, n := range answers {
		if n*20 > o.Generate || strings.Contains("[[0]] [[1]] [[Y]] [[N]] [[delivered]]", answer) {
			t.Errorf("%d tasks have the answer %s", n, answer)
		}
	}
}
