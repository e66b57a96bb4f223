package builder

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/score"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
)

const (
	// triesPerVariant bounds the search for values that have an answer, and another one.
	triesPerVariant = 8
	// maxTogether is how many rows values are drawn from.
	maxTogether = 5000
)

// variants asks a question again about other values of the same columns.
func (d *domain) variants(ctx context.Context, q *question) (made []*question) {
	spans := q.spans()
	var free []int
	for i := range spans {
		if len(spans[i]) > 0 {
			free = append(free, i)
		}
	}
	if d.Variants == 0 || len(free) == 0 {
		return nil
	}
	random := d.random("variants " + q.key)
	draw := d.drawer(ctx, q, free, random)
	seen := map[string]bool{q.Text: true}
	for try := 0; try < d.Variants*triesPerVariant && len(made) < d.Variants; try++ {
		values := draw()
		if values == nil {
			continue
		}
		v := &question{Question: q.Question, key: fmt.Sprintf("%s-v%d", q.key, len(made)+1), variant: true}
		v.Text, v.Hint, v.SQL = swap(q.Text, q.query.Values(), values), swap(q.Hint, q.query.Values(), values), q.query.With(values)
		if seen[v.Text] {
			continue
		}
		seen[v.Text] = true
		err := d.answer(ctx, v)
		if d.reason(err) == TooSlow {
			break
		}
		if err == nil && v.query.Shape == q.query.Shape && fresh(ctx, q, v) {
			made = append(made, v)
		}
	}
	return made
}

// drawer returns a source of values for all of a question's parameters, in which the
// free ones are new. It gives nil for a draw that is of no use.
func (d *domain) drawer(ctx context.Context, q *question, free []int, random *rand.Rand) func() []any {
	var params []*query.Param
	for _, i := range free {
		params = append(params, q.query.Params[i])
	}
	var together [][]any
	if sql := q.query.Together(params); sql != "" {
		together, _ = d.db.Rows(ctx, fmt.Sprintf("%s LIMIT %d", sql, maxTogether), maxTogether) // else each is drawn alone
	}
	return func() []any {
		values := q.query.Values()
		var row []any
		if len(together) > 0 {
			row = together[random.IntN(len(together))]
		}
		for at, i := range free {
			choices := d.db.Profile(ctx, params[at].Column()).Values
			if row != nil {
				choices = row[at : at+1]
			} else if len(choices) == 0 {
				return nil
			}
			value := choices[random.IntN(len(choices))]
			_, wasText := values[i].(string)
			if _, isText := value.(string); isText != wasText || !english.Tellable(value) {
				return nil
			}
			values[i] = value
		}
		if reflect.DeepEqual(values, q.query.Values()) {
			return nil
		}
		return values
	}
}

// swap puts new values where a text states the old ones.
func swap(text string, old, values []any) string {
	type edit struct {
		english.Span
		text string
	}
	var edits []edit
	for i, value := range values {
		for _, span := range english.Mentions(text, old[i]) {
			if value == old[i] || slices.ContainsFunc(edits, func(e edit) bool { return e.Overlaps(span) }) {
				continue
			}
			// A short value counts as stated only in quotes.
			if e := (edit{span, english.Text(value)}); english.States(" "+e.text+" ", value) || english.Quoted(text, span) != span {
				edits = append(edits, e)
			} else {
				edits = append(edits, edit{span, english.Quote(value)})
			}
		}
	}
	slices.SortFunc(edits, func(a, b edit) int { return b.Start - a.Start })
	for _, e := range edits {
		text = text[:e.Start] + e.text + text[e.End:]
	}
	return strings.TrimSpace(text)
}

// fresh reports whether a variant has an answer, to which the original's is a wrong one.
func fresh(ctx context.Context, original, variant *question) bool {
	if !slices.ContainsFunc(variant.rows, func(row []any) bool {
		return slices.ContainsFunc(row, english.Tellable) || slices.ContainsFunc(row, isText)
	}) {
		return false
	}
	remembered, _ := score.Rules().Complete(ctx, score.Case{ // the rules never fail
		Question: variant.Text, Answer: score.GoldText(gold(original.rows).Answer), Gold: score.ParseGold(gold(variant.rows).Answer),
	})
	return !remembered.GetPass()
}

func isText(value any) bool {
	text, _ := value.(string)
	return text != ""
}
