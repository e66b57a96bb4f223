package builtin_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

const maxAnswerValues = 15

func TestAnswerIsTheLastResponse(t *testing.T) {
	eachSolution(t, func(t *testing.T, task suite.Task, steps []step) {
		answer, last := values(t, task.Gold.Answer), steps[len(steps)-1].response
		if got, want := pyjson.Dumps(answer), pyjson.Dumps(values(t, last)); got != want {
			t.Errorf("the answer holds %s; want the values of %s", got, last)
		}
		if len(answer) > maxAnswerValues || slices.Contains(answer, nil) {
			t.Errorf("the answer is %s; want at most %d values and no NULL", task.Gold.Answer, maxAnswerValues)
		}
	})
}

func TestCallsFitTheCapability(t *testing.T) {
	eachSolution(t, func(t *testing.T, task suite.Task, steps []step) {
		if (len(steps) > 1) != (task.Capability == suite.MultiHop) || len(steps) > 4 {
			t.Errorf("capability %d with %d calls; want one call in capability 2, and 2 to 4 in capability 3", task.Capability, len(steps))
		}
	})
}

func TestNoHopCanBeSkipped(t *testing.T) {
	eachSolution(t, func(t *testing.T, task suite.Task, steps []step) {
		question := strings.ToLower(task.Query)
		for i, s := range steps[1:] {
			found := values(t, steps[i].response)
			carried := func(argument any) bool {
				return slices.Contains(found, argument) && !strings.Contains(question, strings.ToLower(pyjson.Str(argument)))
			}
			if !slices.ContainsFunc(values(t, s.Arguments), carried) {
				t.Errorf("%s(%s) takes nothing from %s that the question does not give", s.Name, s.Arguments, steps[i].response)
			}
		}
	})
}

// Tools that find "the most" list every row that ties, so a tie shows here.
func TestNoHopIsAmbiguous(t *testing.T) {
	eachSolution(t, func(t *testing.T, _ suite.Task, steps []step) {
		for _, s := range steps[:len(steps)-1] {
			for _, field := range must(pyjson.Parse(s.response))(t).(*pyjson.Object).All() {
				if list, ok := field.([]any); ok && len(list) != 1 {
					t.Errorf("%s gives %s; want one result to go on with", s.Name, s.response)
				}
			}
		}
	})
}

// step is a gold call and what the real tool says to it.
type step struct {
	suite.GoldCall
	response string
}

func eachSolution(t *testing.T, test func(*testing.T, suite.Task, []step)) {
	t.Helper()
	eachDomain(t, func(t *testing.T, d domain) {
		for _, task := range d.tasks {
			t.Run(task.ID, func(t *testing.T) {
				if task.Gold == nil {
					t.Fatal("the task has no gold")
				}
				var steps []step
				for _, call := range task.Gold.Calls {
					steps = append(steps, step{call, d.call(t, call.Name, call.Arguments)})
				}
				test(t, task, steps)
			})
		}
	})
}

// values lists the scalars of a JSON text, in order.
func values(t *testing.T, text string) []any {
	t.Helper()
	return slices.Collect(pyjson.Leaves(must(pyjson.Parse(text))(t)))
}
