package chains

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// form is what a lookup does with the rows that its value selects.
type form int

const (
	only      form = iota // a field of the one row
	extreme               // a field of the row at one end of an order
	commonest             // the value of a field that most of the rows have
	count
	average
	total
	peak // the value at one end of an order
	list
)

// maxList keeps an answer to what a person would write down.
const maxList = 8

// lookup is a step that is made from the schema: the rows of a table whose field "in"
// has the value, and something about them.
type lookup struct {
	form        form
	in, by, out *field
	end         int // of by's extremes
	// first is set if "in" is a last name that comes with a first, and firstName is the one taken.
	first     *field
	firstName any
	// shelf is set if the fact is in a passage, and no tool gives it.
	shelf *shelf
}

func (l *lookup) gives() *schema.Column {
	if l.form > commonest || !l.out.selects() {
		return nil
	}
	return l.out.kind()
}

func (l *lookup) reads(f *field) bool { return l.in == f || l.by == f || l.out == f || l.first == f }

// repeats reports whether a lookup only reads on in the row that the step before has read: what
// that ranked it by, or anything at all if that did no more than swap a code for a name.
func (l *lookup) repeats(before step) bool {
	b, ok := before.(*lookup)
	return ok && l.in == l.in.of.identity && (l.out == b.by || b.form == only && b.out == l.in && b.shelf == nil && l.shelf == nil)
}

// needless reports whether all the rows that the step before ranked have this lookup's result, so that any would have done.
func (l *lookup) needless(ctx context.Context, w *Walker, before step, known []Value) bool {
	b, ok := before.(*lookup)
	if !ok || b.form != extreme || b.out != l.in || l.in != l.in.of.identity {
		return false
	}
	all := &lookup{in: b.in, out: l.out}
	return len(w.rows(ctx, l.in.of, all.statement("DISTINCT "+all.cell(l.out), known[len(known)-2].Value, " LIMIT 2"))) < 2
}

// turnsBack reports whether a lookup returns to the table that the step before left by another key.
// "The department of a department's manager" could be the one that she manages.
func (l *lookup) turnsBack(before step) bool {
	b, ok := before.(*lookup)
	return ok && l.in == l.in.of.identity && l.in.of != b.in.of && l.out.target == b.in.of
}

// statement selects from the rows that have the value.
func (l *lookup) statement(what string, value any, tail string) string {
	sql := "SELECT " + what + " FROM " + l.from()
	if l.first != nil {
		tail = " AND " + l.cell(l.first) + " = " + query.Literal(l.firstName) + tail
	}
	return sql + " WHERE " + l.cell(l.in) + " = " + query.Literal(value) + tail
}

func (l *lookup) from() string {
	sql := sqlite.Quote(l.in.of.Name) + " AS t"
	for i, f := range []*field{l.in, l.out} {
		if f != nil && f.joins() {
			sql += fmt.Sprintf(" JOIN %[1]s AS %[2]s ON t.%[3]s = %[2]s.%[4]s", sqlite.Quote(f.target.Name), "ab"[i:i+1], sqlite.Quote(f.column.Name), sqlite.Quote(f.column.Parent.Name))
		}
	}
	return sql
}

func (l *lookup) cell(f *field) string {
	alias := "t."
	if f.joins() {
		alias = map[bool]string{true: "a.", false: "b."}[f == l.in]
	}
	return alias + sqlite.Quote(f.holder().Name)
}

// sql is the statement for a value, or "" if the question would have no answer, or two.
func (l *lookup) sql(ctx context.Context, w *Walker, value any) string {
	switch l.form {
	case only, list:
		return l.statement(l.cell(l.out), value, "")
	case count:
		return l.statement("COUNT(*)", value, "")
	case commonest:
		order := " AND " + l.cell(l.out) + " IS NOT NULL GROUP BY " + l.cell(l.out) + " ORDER BY COUNT(*) DESC"
		if top := w.rows(ctx, l.in.of, l.statement("COUNT(*)", value, order+" LIMIT 2")); len(top) < 2 || top[0][0] == top[1][0] {
			return ""
		}
		return l.statement(l.cell(l.out), value, order+" LIMIT 1")
	}
	order := " AND " + l.cell(l.by) + " IS NOT NULL ORDER BY " + l.cell(l.by) + []string{"", " DESC"}[l.end]
	// A lone row leaves nothing to choose or add up, and a tie two right answers.
	top := w.rows(ctx, l.in.of, l.ranked().statement(l.cell(l.by), value, order+" LIMIT 2"))
	switch {
	case len(top) < 2 || !english.Tellable(top[0][0]) || l.form == extreme && top[0][0] == top[1][0]:
		return ""
	case l.form == extreme:
		if l.out != l.in.of.identity && len(w.rows(ctx, l.in.of, l.statement("DISTINCT "+l.cell(l.out), value, " LIMIT 2"))) < 2 { // any row would do
			return ""
		}
		return l.statement(l.cell(l.out), value, order+" LIMIT 1")
	case l.form == peak: // the whole table's would be found with a wrong value as well
		if values := w.db.Profile(ctx, l.by.column).Values; top[0][0] == values[l.end*(len(values)-1)] {
			return ""
		}
	}
	function := map[form]string{average: "AVG", total: "SUM", peak: []string{"MIN", "MAX"}[l.end]}[l.form]
	return l.statement(function+"("+l.cell(l.by)+")", value, "")
}

func (l *lookup) take(ctx context.Context, w *Walker, value any) (Link, bool) {
	link := Link{Takes: l.in.kind()}
	if l.first != nil {
		row := pick(w.random, w.rows(ctx, l.in.of, l.ranked().statement(l.cell(l.first), value, " LIMIT 8")))
		// In "Mary Ann Lee" a reader could not see where the last name begins.
		if row == nil || !english.Tellable(row[0]) || strings.Contains(english.Text(row[0])+english.Text(value), " ") {
			return link, false
		}
		l.firstName, link.Given = row[0], []Value{{l.first.kind(), row[0]}}
	}
	sql := l.sql(ctx, w, value)
	if sql == "" {
		return link, false
	}
	link.Rows = w.rows(ctx, l.in.of, sql)
	if len(link.Rows) == 0 || (l.form == list) != (len(link.Rows) > 1) || !distinctValues(link.Rows) || l.out != nil && l.loses(ctx, w, value) {
		return link, false
	}
	if l.out != nil {
		link.Gives = l.out.kind()
		if l.form == commonest && !w.alone(ctx, Value{link.Gives, link.Rows[0][0]}) { // two rows of one name were counted as one
			return link, false
		}
	} else if l.form == peak {
		link.Gives = l.by.kind()
	}
	if l.shelf == nil {
		link.sql = sql
		return link, true
	}
	subject := value
	if l.out == l.shelf.subject {
		subject = link.Rows[0][0]
	}
	link.Passage, link.Search = l.shelf.passages[subject], l.say(literal(l.in.target, value)).noun
	return link, link.Passage != nil
}

// distinctValues reports whether each row has a value of its own. A list with repeats could be given with or without them.
func distinctValues(rows [][]any) bool {
	for i, row := range rows {
		if !english.Tellable(row[0]) || slices.ContainsFunc(rows[:i], func(other []any) bool { return other[0] == row[0] }) {
			return false
		}
	}
	return true
}

// loses reports whether the join for the result passes over a row that refers to nothing, which the question does not.
func (l *lookup) loses(ctx context.Context, w *Walker, value any) bool {
	if !l.out.joins() || l.in == l.in.of.identity {
		return false
	}
	return len(w.rows(ctx, l.in.of, l.ranked().statement("1", value, " AND NOT EXISTS (SELECT 1 FROM "+
		sqlite.Quote(l.out.target.Name)+" AS b WHERE b."+sqlite.Quote(l.out.column.Parent.Name)+" = t."+sqlite.Quote(l.out.column.Name)+") LIMIT 1"))) > 0
}

// ranked is the lookup without its join for the result.
func (l *lookup) ranked() *lookup { return &lookup{in: l.in, by: l.by} }
