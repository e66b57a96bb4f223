package judgecheck

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/suite"
)

const lion = `{"task": "lion", "domain": "zoo", "answer": "Leo", "right": true, "kind": "plain"}`

func edited(old, replacement string) string { return strings.Replace(lion, old, replacement, 1) }

var labelFiles = map[string]struct{ text, want string }{
	"a line is a label":                  {lion + "\n\n" + edited("true", "false"), `0/zoo/lion "Leo" true plain:1 0/zoo/lion "Leo" false plain:3`},
	"as Windows saves it":                {"\ufeff" + lion + "\r\n", `0/zoo/lion "Leo" true plain:1`},
	"a list will do":                     {"[\n" + lion + "\n]", `0/zoo/lion "Leo" true plain:2`},
	"a rater's own keys are passed by":   {edited(`"kind"`, `"capability": "3", "note": [1], "rater": "a", "rank": 1, "kind"`), `3/zoo/lion "Leo" true plain:1`},
	"a number is an answer as written":   {edited(`"Leo"`, "1.50"), `0/zoo/lion "1.50" true plain:1`},
	"so is a blank":                      {edited(`"Leo"`, `""`), `0/zoo/lion "" true plain:1`},
	"the kind is optional":               {edited(`, "kind": "plain"`, ""), `0/zoo/lion "Leo" true (no kind):1`},
	"1 and 0 are true and false":         {edited("true", "1") + edited("true", "0"), `0/zoo/lion "Leo" true plain:1 0/zoo/lion "Leo" false plain:1`},
	"a check's own episode has its task": {edited("lion", "lion"+plan.AnswerMark("Leo")), `0/zoo/lion "Leo" true plain:1`},

	"a slip in a key is refused":  {edited(`"kind"`, `"capabilty": 3, "kind"`), `l.jsonl:1: unknown key "capabilty"; did you mean "capability"?`},
	"no label is not a wrong one": {lion + "\n" + edited(`"right": true, `, ""), `l.jsonl:2: key "right" is missing`},
	"nor is null":                 {edited("true", "null"), "l.jsonl:1: right has no value"},
	"nor is a doubt":              {edited("true", `"maybe"`), "want true or false"},
	"the answer is needed":        {edited(`"Leo"`, "null"), "l.jsonl:1: the label has no answer"},
	"the capability must exist":   {edited(`"kind"`, `"capability": 0, "kind"`), "l.jsonl:1: there is no capability 0"},
	"a cut file is refused":       {lion + "\n" + lion[:30], "l.jsonl:2: not valid JSON"},
	"so is an empty list":         {"[]", "l.jsonl lists no labels"},
	"and a list of texts":         {`["Leo"]`, "want a JSON object on each line"},
}

func describe(labels []Label) string {
	var parts []string
	for _, l := range labels {
		parts = append(parts, fmt.Sprintf("%d/%s/%s %q %v %s:%d", l.Capability, l.Domain, l.ID, l.Answer, l.Right, l.Kind, l.Line))
	}
	return strings.Join(parts, " ")
}

func TestReadingLabels(t *testing.T) {
	for name, tc := range labelFiles {
		labels, err := parseLabels("l.jsonl", []byte(tc.text))
		if got := describe(labels); err == nil && got != tc.want || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, tc.want)
		}
	}
}

func FuzzLabels(f *testing.F) {
	for _, tc := range labelFiles {
		f.Add(tc.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		labels, err := parseLabels("l.jsonl", []byte(text))
		if err != nil && !strings.HasPrefix(err.Error(), "l.jsonl") || err == nil && len(labels) == 0 {
			t.Fatalf("%d labels, and the error %v; want some, or an error that names the file", len(labels), err)
		}
		for _, l := range labels {
			if l.Line < 1 || l.Kind == "" || l.Capability != 0 && suite.CheckCapability(l.Capability) != nil {
				t.Fatalf("an unsound label: %+v", l)
			}
		}
	})
}
