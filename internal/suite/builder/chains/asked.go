package chains

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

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
	fed int // the parameter, or -1
	// place is the words of the question that stand for the value that is fed.
	place  english.Span
	result *thing
}

func (w *Walker) addQuestions(questions []Question) {
	for i := range questions {
		q := &questions[i]
		step := asked{Question: q, fed: -1}
		if step.result = w.thingNamedBy(step.gives()); step.gives() != nil {
			w.questions[nil] = append(w.questions[nil], &step)
		}
		for at, p := range q.Query.Params {
			if p.Relation != query.Equal || p.Column() == nil || len(q.Spans[at]) != 1 {
				continue
			}
			kind := p.Column().Root()
			if place, ok := nounPhrase(q.Text, q.Spans[at][0], p.Column().Words+" "+kind.Words+" "+kind.Table.Noun()); ok {
				w.questions[kind] = append(w.questions[kind], &asked{q, at, place, step.result})
			}
		}
	}
}

var (
	lastWord = regexp.MustCompile(`(\pL+) $`)
	nextWord = regexp.MustCompile(`^ (\pL+)`)
	// A noun phrase can follow an opener, and a closer can follow it.
	openers = strings.Fields("of in on at by for from to with does did do is was are were has have")
	closers = strings.Fields("of in on at by for from to with does did do is was are were has have that which who belong get make")
)

// nounPhrase widens a value's place to the words that "that school" can replace, as in: the
// school named 'Occ'. about has the words for its kind. It reports false where the value is
// an adjective or one of a list.
func nounPhrase(text string, value english.Span, about string) (english.Span, bool) {
	s := english.Quoted(text, value)
	kind := func(word string) bool { return slices.Contains(strings.Fields(about), strings.ToLower(word)) }
	word := func(pattern *regexp.Regexp, text string) string {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return match[1]
		}
		return ""
	}
	before := word(lastWord, text[:s.Start])
	for ; kind(before) || slices.Contains([]string{"named", "called", "titled", "the"}, before); before = word(lastWord, text[:s.Start]) {
		s.Start -= len(before) + 1
	}
	after := word(nextWord, text[s.End:])
	if kind(after) && unicode.IsDigit(rune(text[value.End-1])) { // "5 months" is no month
		return s, false
	}
	for ; kind(after); after = word(nextWord, text[s.End:]) {
		s.End += len(after) + 1
	}
	rest := strings.TrimSpace(text[s.End:])
	// In "how many games are Action?", the value is an adjective.
	ends := (rest == "" || strings.ContainsAny(rest[:1], ".?")) && before != "are" && before != "were" ||
		strings.HasPrefix(rest, "'s ") || slices.Contains(closers, after) || english.Participle(after)
	// In "the hero with the id 7", the id is no other thing that the hero is with.
	names := (before == "with" || before == "of" || before == "is") && kind(word(lastWord, text[:max(0, s.Start-len(before)-1)]))
	return s, ends && !names && slices.Contains(openers, strings.ToLower(before))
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
	if a.fed >= 0 { // with its own values, the question was checked when it was read
		if err = q.CheckTies(ctx, link.Rows, maxList); errors.Is(err, w.db.ErrStopped()) {
			w.slow[a.Question] = true
		}
	}
	return link, err == nil
}

func (a *asked) say(x phrase) phrase {
	text := a.Text
	if a.fed >= 0 {
		x = x.settle()
		text = text[:a.place.Start] + x.noun + text[a.place.End:]
	}
	p := x.asking(english.Close(text))
	if a.gives() == nil {
		return p
	}
	p.that = a.Query.Outputs[0].Column().Phrase()
	if a.result != nil {
		p.that = a.result.Noun()
	} else if !partName.MatchString(p.that) {
		p.that = strings.TrimSuffix(p.that, " name")
	}
	p.before, p.noun, p.depth = x.before, "the "+p.that+" that answers the question “"+p.question+"”", maxDepth
	return p
}
