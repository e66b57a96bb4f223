package judgecheck

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/plan"
	"github.com/vakra-cluster/vakra/internal/suite"
)

// zoo uses ids in several capabilities, as VAKRA does.
type zoo struct{ suite.Source }

func (zoo) Name() string      { return "the zoo" }
func (zoo) Domains() []string { return []string{"farm", "zoo"} }

func (zoo) Tasks(domain string, capability int) (tasks []suite.Task, _ error) {
	for _, text := range map[string][]string{
		"zoo1": {"lion:same", "owl:one", "eel:", "secret:"}, "zoo2": {"lion:same", "owl:another", "cat:"}, "farm3": {"pig:"},
	}[fmt.Sprint(domain, capability)] {
		id, query, _ := strings.Cut(text, ":")
		if tasks = append(tasks, suite.Task{ID: id, Capability: capability, Query: query}); id != "secret" {
			tasks[len(tasks)-1].Gold = &suite.Gold{Answer: "1"}
		}
	}
	return tasks, nil
}

func TestWhichTaskALabelIsFor(t *testing.T) {
	for name, tc := range map[string]struct {
		labels string
		s      plan.Selection
		want   string
	}{
		"the capability that has most of the file": {labels: "zoo/owl zoo/cat farm/pig", want: "2/zoo/owl 2/zoo/cat 3/farm/pig"},
		"whichever that is":                        {labels: "zoo/owl zoo/lion ZOO/eel", want: "1/zoo/owl 1/zoo/lion 1/zoo/eel"},
		"the label's own comes first":              {labels: "1/zoo/owl zoo/cat", want: "1/zoo/owl 2/zoo/cat"},
		"a tie between equal tasks is no matter":   {labels: "zoo/lion", want: "2/zoo/lion"},
		"a tie between others is refused":          {labels: "zoo/lion zoo/owl", want: "l:2: capabilities 1 and 2 have different tasks named owl; say which with --capability"},
		"the flag settles it":                      {"zoo/owl zoo/cat", plan.Selection{Capabilities: []int{1}}, "leaving out 1 label of 2, for tasks that are not selected 1/zoo/owl"},
		"a domain that is not selected may be any": {"sea/cod farm/pig", plan.Selection{Domains: []string{"farm"}}, "leaving out 1 label of 2, for tasks that are not selected 3/farm/pig"},
		"something must be selected":               {"farm/pig", plan.Selection{Capabilities: []int{2}}, "no label in l is for a selected task"},
		"an unknown domain is refused":             {labels: "sea/cod", want: "--suite, --data and --split"},
		"so is an unknown task":                    {labels: "zoo/cat zoo/loin", want: `l:2: domain zoo has no task "loin"; did you mean "lion"?`},
		"and the wrong capability":                 {labels: "3/zoo/cat", want: "l:1: task cat is in capability 2, not in 3"},
		"and a task without gold":                  {labels: "zoo/secret", want: "l:1: task 1/zoo/secret has no gold"},
		"labels that contradict are named":         {labels: "zoo/cat zoo/cat", want: "l:2: line 1 gives the same answer the other label, so any judge disagrees with one of them 2/zoo/cat 2/zoo/cat"},
	} {
		t.Run(name, func(t *testing.T) {
			c := &Check{Labels: "l"}
			for i, text := range strings.Fields(tc.labels) {
				parts := strings.Split(text, "/")
				l := Label{Line: i + 1, Right: i == 0}
				if l.Domain, l.ID = parts[len(parts)-2], parts[len(parts)-1]; len(parts) == 3 {
					l.Capability = int(text[0] - '0')
				}
				c.labels = append(c.labels, l)
			}
			var got []string
			var answers []plan.Answer
			s, err := c.Narrow(zoo{}, tc.s)
			if err == nil {
				answers, err = c.To(tasksOf(zoo{}, s), func(text string) { got = append(got, text) })
			}
			for _, answer := range answers {
				got = append(got, Label{Task: nameOf(answer.Task)}.Name())
			}
			if err != nil && !strings.Contains(err.Error(), tc.want) || err == nil && strings.Join(got, " ") != tc.want {
				t.Errorf("got %q, %v; want %q", got, err, tc.want)
			}
		})
	}
}

func tasksOf(src suite.Source, s plan.Selection) (all []plan.Task) {
	for _, domain := range s.Domains {
		for _, capability := range slices.Sorted(slices.Values(s.Capabilities)) {
			tasks, _ := src.Tasks(domain, capability)
			for i := range tasks {
				all = append(all, plan.Task{Domain: domain, Task: &tasks[i]})
			}
		}
	}
	return all
}
