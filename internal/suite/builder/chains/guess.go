package chains

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// A hop that can be guessed tests no tool, and an answer that can rewards guessing. These
// tests see spelling, frequency and the names of columns. They cannot see that a row is famous.

const (
	// A value may be that of one row in fewest, and an answer that of one in fewestAnswers.
	// Its column must have as many values. Of two, an agent could try both.
	fewest, fewestAnswers = 3, 8
	// sampled is how many rows show whether one column restates another.
	sampled = 60
)

// guesses remembers what was measured.
type guesses struct {
	shares map[*schema.Column]map[any]float64
	alike  map[[2]*field]bool
}

// guessable reports whether a hop's result could be had without making it.
func (w *Walker) guessable(ctx context.Context, link Link, known []Value, answer bool) bool {
	choices := fewest
	if answer {
		choices = fewestAnswers
	}
	// Of a list, one hard value is enough.
	easy := func(row []any) bool {
		return answer && !slices.ContainsFunc(row, func(cell any) bool { return !stock(cell) }) ||
			link.Gives != nil && common(w.commonest(ctx, link.Gives), row[0], choices)
	}
	if !slices.ContainsFunc(link.Rows, func(row []any) bool { return !easy(row) }) {
		return true
	}
	stem := ""
	if link.Gives != nil {
		values := w.db.Profile(ctx, link.Gives).Values
		if len(values) < choices && len(values) > 0 {
			return true
		}
		stem = sharedStart(values)
	}
	return slices.ContainsFunc(known, func(v Value) bool {
		return v.Value != nil && (follows(v.Kind, link.Gives) || slices.ContainsFunc(link.Rows, func(row []any) bool { return resembles(v.Value, row[0], stem) }))
	})
}

// stock reports whether an answer is among the first that anyone would try.
func stock(value any) bool {
	return slices.Contains([]string{"0", "1", "2", "yes", "no", "y", "n", "true", "false"}, strings.ToLower(english.Text(value)))
}

// common reports whether more than one row in so many has a value, or whether it is one of two that nearly all have.
func common(shares map[any]float64, value any, choices int) bool {
	for _, other := range shares {
		if shares[value] > 0.1 && shares[value]+other > 0.85 {
			return true
		}
	}
	return shares[value]*float64(choices) > 1.05
}

// commonest gives a kind's commonest values, each with its largest share of the rows in any field.
func (w *Walker) commonest(ctx context.Context, kind *schema.Column) map[any]float64 {
	if w.shares[kind] == nil {
		w.shares[kind] = map[any]float64{}
		for _, t := range w.things {
			for _, f := range t.fields {
				if f.kind() != kind || f.distinct {
					continue
				}
				l := &lookup{in: f}
				for _, row := range w.rows(ctx, f, fmt.Sprintf(
					"SELECT v, count(*) * 1.0 / sum(count(*)) OVER () FROM (SELECT %[1]s AS v FROM %[2]s WHERE %[1]s IS NOT NULL LIMIT 100000) GROUP BY v ORDER BY 2 DESC, 1 LIMIT %[3]d",
					l.cell(f), l.from(), fewestAnswers)) {
					w.shares[kind][row[0]] = max(w.shares[kind][row[0]], row[1].(float64))
				}
			}
		}
	}
	return w.shares[kind]
}

// restates reports whether a lookup's result mostly resembles its value. One who has seen
// that FR is France will know DE too, though it is nothing like Germany.
func (w *Walker) restates(ctx context.Context, l *lookup) bool {
	if l.out == nil {
		return false
	}
	pair := [2]*field{l.in, l.out}
	if _, known := w.alike[pair]; !known {
		rows, _ := w.db.Rows(ctx, fmt.Sprintf("SELECT %[1]s, %[2]s FROM %[3]s WHERE %[1]s IS NOT NULL AND %[2]s IS NOT NULL LIMIT %[4]d",
			l.cell(l.in), l.cell(l.out), l.from(), sampled), sampled) // if this fails, so will the lookup
		stem, all := sharedStart(w.db.Profile(ctx, l.out.holder()).Values), len(rows)
		w.alike[pair] = len(slices.DeleteFunc(rows, func(row []any) bool { return !resembles(row[0], row[1], stem) }))*2 > all
	}
	return w.alike[pair]
}

// sharedStart is what all of some sorted texts begin with, as "INV-" of invoice numbers. It tells nothing of any one.
func sharedStart(values []any) string {
	if len(values) < 2 {
		return ""
	}
	first, _ := values[0].(string)
	last, _ := values[len(values)-1].(string)
	n := 0
	for n < min(len(first), len(last)) && first[n] == last[n] {
		n++
	}
	return strings.TrimRight(first[:n], "0123456789")
}

// resembles reports whether a result is the value that is known, has a word of it, or is its long or short form.
func resembles(known, result any, stem string) bool {
	a, aText := known.(string)
	b, bText := result.(string)
	if !aText || !bText || isoDate.MatchString(b) {
		return english.Text(known) == english.Text(result)
	}
	these, those := words(strings.ToLower(strings.TrimPrefix(a, stem))), words(strings.ToLower(strings.TrimPrefix(b, stem)))
	a, b = strings.Join(these, ""), strings.Join(those, "")
	within := func(words []string, text string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return len(word) > 3 && strings.Contains(text, word) || len(word) == 3 && word != "the" && strings.HasPrefix(text, word)
		})
	}
	return a == b || within(these, b) || within(those, a) || english.Abbreviates(a, b) || english.Abbreviates(b, a)
}

// atlas names what anyone can look up, and so what a model knows of the others: a city's country, a country's currency,
// a plant's Latin name.
var atlas = regexp.MustCompile(`(^| )(address|zip|zipcode|postal|postcode|city|town|capital|county|district|state|province|territory|region|subregion|` +
	`country|nation|nationality|continent|currency|language|locale|timezone|time zone|airport|iso|iata|calling|dialing|common|scientific|botanical|latin)( (name|code|id|abbreviation|symbol|description|\d))*$`)

// follows reports whether values of one kind are common knowledge, given one of another.
func follows(known, result *schema.Column) bool {
	public := func(c *schema.Column) bool {
		if c == nil || c.Affinity != schema.Text && !strings.Contains(c.Words, "zip") {
			return false
		}
		return atlas.MatchString(c.Words) || atlas.MatchString(c.Table.Noun()) && (handleLike.MatchString(c.Words) || c == c.Table.Key)
	}
	// A phone number begins with its country's or its city's code.
	return (public(known) || known != nil && strings.Contains(known.Words, "phone")) && public(result)
}
