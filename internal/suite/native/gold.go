package native

import (
	"slices"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

type callEntry struct {
	At        yamlfile.Pos
	Name      string         `yaml:"name,required"`
	Arguments *yamlfile.Node `yaml:"arguments"`
	Label     *yamlfile.Node `yaml:"label"`
	Passages  *yamlfile.Node `yaml:"passages"`
}

// readGold returns nil for a task with neither calls nor an answer.
func readGold(task *taskEntry, readCalls func([]callEntry) ([]suite.GoldCall, error)) (*suite.Gold, error) {
	switch hasCalls, hasAnswer := len(task.Calls) > 0, !task.Answer.IsNull(); {
	case !hasCalls && !hasAnswer:
		return nil, nil
	case !hasCalls && !task.unanswerable():
		// With no gold responses to find, every episode would be an exact match.
		return nil, task.At.Errorf("task %q has an answer but no calls; add the calls that find it, leave out both, or if it has no answer write %q", task.ID, suite.Refusal)
	case !hasAnswer:
		return nil, task.At.Errorf("task %q has calls but no answer; add it ([] for no rows, [[null]] for a NULL), or leave out both", task.ID)
	}
	if err := checkAnswer(task.Answer); err != nil {
		return nil, err
	}
	calls, err := readCalls(task.Calls)
	if err != nil {
		return nil, err
	}
	return &suite.Gold{Answer: pyjson.Dumps(task.Answer.Value()), Calls: calls}, nil
}

// unanswerable asks package score, so that the loader and the judge agree.
func (e *taskEntry) unanswerable() bool {
	return len(e.Calls) == 0 && !e.Answer.IsNull() && score.ParseGold(pyjson.Dumps(e.Answer.Value())).Unanswerable()
}

// checkAnswer refuses mappings, which is what YAML makes of [Dune: Messiah].
func checkAnswer(n *yamlfile.Node) error {
	if n.Kind == yamlfile.Mapping {
		return n.Errorf(`the answer holds a mapping; want rows, a list or one value, with any text that holds ": " in quotes`)
	}
	for _, item := range n.Items {
		if err := checkAnswer(item); err != nil {
			return err
		}
	}
	return nil
}

// given lists the call's arguments as they were written.
func (c *callEntry) given() ([]yamlfile.Field, error) {
	switch n := c.Arguments; {
	case n.IsNull():
		return nil, nil
	case n.Kind != yamlfile.Mapping:
		return nil, n.Errorf("arguments is %s; want a mapping, as in {name: value}", n.Describe())
	}
	return c.Arguments.Fields, nil
}

func (c *callEntry) missing(argument string) error {
	return c.At.Errorf("the call to %s leaves out the required argument %q; add it to arguments", c.Name, argument)
}

func readArguments(call *callEntry, parameters []suite.Parameter) (*pyjson.Object, error) {
	given, err := call.given()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range parameters {
		names = append(names, p.Name)
	}
	arguments := &pyjson.Object{}
	for _, f := range given {
		i := slices.Index(names, f.Key)
		if i < 0 {
			return nil, f.Unknown("argument of "+call.Name, names)
		}
		if f.Value.IsNull() {
			return nil, f.Errorf("argument %s is %s; give it a value (in quotes, if that is the text), or leave it out to get its default", f.Key, f.Value.Describe())
		}
		value, err := typedValue(f.Value, "argument "+f.Key, parameters[i].Type)
		if err != nil {
			return nil, err
		}
		arguments.Set(f.Key, value)
	}
	for _, p := range parameters {
		if _, ok := arguments.Get(p.Name); !ok && p.Default == "" {
			return nil, call.missing(p.Name)
		}
	}
	return arguments, nil
}
