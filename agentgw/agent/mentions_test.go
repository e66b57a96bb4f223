package agent

import (
	"slices"
	"testing"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

func TestMentions(t *testing.T) {
	for name, tc := range map[string]struct {
		question string
		want     []string
	}{
		"quoted text is whole":             {`Is "the end" or 'a start' or “no. 5” longer?`, []string{"the end", "a start", "no. 5"}},
		"an apostrophe opens no quote":     {"What is O'Neil's team's rank?", []string{"O'Neil"}},
		"numbers lose their commas":        {"How many sold over 1,200.5 or -3?", []string{"1200.5", "-3"}},
		"a date is not three numbers":      {"Who came on 2014-07-01 at 10:30?", []string{"2014-07-01", "10:30"}},
		"a name may hold small words":      {"Who runs the Bank of the West in Évry?", []string{"Bank of the West", "Évry"}},
		"a sentence's start is not a name": {"Names of the Marvel heroes. List them.", []string{"Marvel"}},
		"I and ID are not names":           {"May we see the ID that I gave TR001?", []string{"TR001"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, m := range mentions(tc.question) {
				got = append(got, m.text)
			}
			if !slices.Equal(got, tc.want) {
				t.Errorf("mentions = %q; want %q", got, tc.want)
			}
		})
	}
}

func TestFill(t *testing.T) {
	text := func(name string) parameter { return parameter{name: name, kind: "string", required: true} }
	number := func(name string) parameter { return parameter{name: name, kind: "integer", required: true} }
	for name, tc := range map[string]struct {
		question string
		wanted   []parameter
		want     string // empty if the tool cannot be called
	}{
		"values go by type":               {"Which 3 are in Boston?", []parameter{text("city"), number("limit")}, `{"city": "Boston", "limit": "3"}`},
		"a year goes to the year":         {"In 1999, who were the top 5?", []parameter{number("n"), text("year")}, `{"n": "5", "year": "1999"}`},
		"nearby words decide":             {"Is team Boston led by the coach Smith?", []parameter{text("coach"), text("team")}, `{"coach": "Smith", "team": "Boston"}`},
		"equals go in order":              {"From 10 to 20?", []parameter{number("low"), number("high")}, `{"low": "10", "high": "20"}`},
		"optional parameters are omitted": {"Who is in Boston?", []parameter{{name: "city"}}, `{}`},
		"a name is never a number":        {"Who is in Boston?", []parameter{number("id")}, ""},
		"a value is used once":            {"Who is in Boston?", []parameter{text("from"), text("to")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := ""
			if args, ok := fill(tc.wanted, mentions(tc.question)); ok {
				got = pyjson.Dumps(args)
			}
			if got != tc.want {
				t.Errorf("fill = %s; want %s", got, tc.want)
			}
		})
	}
}
