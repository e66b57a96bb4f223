package chains

import (
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

func TestAResultResemblesAValueThatGivesItAway(t *testing.T) {
	for _, c := range []struct {
		known, result any
		stem          string
		want          bool
	}{
		{"FL", "Florida", "", true},
		{"New York", "NY", "", true},
		{"Nancy", "nancy.e@example.org", "", true},
		{"Smith", "jsmith", "", true},
		{"Iron Gate Kit", "iron-gate-kit", "", true},
		{int64(7), "7", "", true},
		{"Aldhaven", "Northern Fern", "", false},
		{"student285", "student992", "student", false},
		{"2021-03-04", "2021-09-30", "", false},
	} {
		if got := resembles(c.known, c.result, c.stem); got != c.want {
			t.Errorf("resembles(%v, %v) = %v", c.known, c.result, got)
		}
	}
}

func TestAValueIsFedToAQuestionOnlyWhereANounFits(t *testing.T) {
	for text, want := range map[string]string{
		"How many pupils are in Occ?":                    "How many pupils are in that school?",
		"Who teaches at the school named 'Occ'?":         "Who teaches at that school?",
		"What is Occ's address?":                         "What is that school's address?",
		"How many pupils does the Occ school have?":      "How many pupils does that school have?",
		"List all the Occ pupils.":                       "",
		"Count the pupils in Occ, Uci and Smc.":          "",
		"How many pupils are Occ?":                       "",
		"Who teaches at the school with the name 'Occ'?": "",
	} {
		got := ""
		if place, ok := nounPhrase(text, english.Mentions(text, "Occ")[0], "school name"); ok {
			got = text[:place.Start] + "that school" + text[place.End:]
		}
		if got != want {
			t.Errorf("%q becomes %q; want %q", text, got, want)
		}
	}
}
