package chains

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Question is one of the user's, which can be a hop. It tells the agent all its values.
type Question struct {
	Text  string
	Query *query.Query
	// Spans has, for each of the query's parameters, where the text states it, if it can
	// be given another value there.
	Spans [][]english.Span
}

// asked is a step that is a question of the user's, as it is or with one value fed in.
type asked struct {
	*Question
	fed    int // the parameter, or -1
	result *thing
}

func (w *Walker) addQuestions(questions []Question) {
	for i := range questions {
		q := &questions[i]
		if slices.ContainsFunc(strings.FieldsFunc(q.Text, func(r rune) bool { return strings.ContainsRune(` "'?.,:;()-`, r) }),
			func(word string) bool { return slices.Contains(letters, word) }) {
			continue
		}
		step := asked{Question: q, fed: -1}
		if step.result = w.thingNamedBy(step.gives()); step.gives() != nil {
			w.questions[nil] = append(w.questions[nil], &step)
		}
		for at, p := range q.Query.Params {
			if p.Relation == query.Equal && p.Column() != nil && len(q.Spans[at]) > 0 {
				w.questions[p.Column().Root()] = append(w.questions[p.Column().Root()], &asked{q, at, step.result})
			}
		}
	}
}

func (a *asked) gives() *schema.Column {
	if len(a.Query.Outputs) != 1 {
		return nil
	}
	return a.Query.Outputs[0].Column().Root()
}

func (a *asked) take(ctx context.Context, w *Walker, value any) (Link, bool) {
	values := a.Query.Values()
	link := Link{Gives: a.gives()}
	if a.fed >= 0 {
		if slices.Contains(values, value) {
			return link, false
		}
		values[a.fed], link.Takes = value, a.Query.Params[a.fed].Column().Root()
	}
	for i, p := range a.Query.Params {
		if i != a.fed {
			link.Given = append(link.Given, Value{p.Column().Root(), p.Value})
		}
	}
	sql := a.Query.With(values)
	q, err := query.Parse(w.db, sql, func(v any) bool { return english.States(a.Text, v) })
	if err != nil || q.Shape != a.Query.Shape {
		return link, false
	}
	link.Query, link.Rows = q, w.rows(ctx, a.Question, sql)
	if len(link.Rows) == 0 || slices.ContainsFunc(link.Rows, func(row []any) bool { return !slices.ContainsFunc(row, english.Tellable) }) {
		return link, false
	}
	// Where a LIMIT cuts between equal rows, another answer would be as right.
	up, down := q.BreakTies("ASC"), q.BreakTies("DESC")
	return link, up == down || reflect.DeepEqual(w.rows(ctx, a.Question, up), link.Rows) && reflect.DeepEqual(w.rows(ctx, a.Question, down), link.Rows)
}

func (a *asked) say(x phrase) phrase {
	p := phrase{question: a.Text, definitions: x.definitions}
	if a.gives() != nil {
		p.that = a.Query.Outputs[0].Column().Phrase()
	}
	if a.result != nil {
		p.that = a.result.Noun()
	}
	if a.fed >= 0 {
		letter := x.name
		if !slices.Contains(letters, letter) {
			letter, p.definitions = x.define(x.name + ".")
		}
		for _, span := range slices.Backward(a.Spans[a.fed]) {
			span = english.Quoted(a.Text, span)
			p.question = p.question[:span.Start] + letter + p.question[span.End:]
		}
	}
	return p
}

// answer stands for the result of a user's question, in the step that follows it.
func (a *asked) answer(p phrase) phrase {
	letter, definitions := p.define("the " + a.Query.Outputs[0].Column().Phrase() + " that answers this question: " + english.Close(p.question))
	next := named(a.result, letter, a.result != nil && a.result.identity.column.Affinity == schema.Text)
	next.definitions = definitions
	return next
}
