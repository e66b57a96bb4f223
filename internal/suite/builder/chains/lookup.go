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
	only    form = iota // a field of the one row
	extreme             // a field of the row at one end of an order
	count
	average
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
	// shelf is set if the fact is in a passage, and no tool gives it.
	shelf *shelf
}

func (l *lookup) gives() *schema.Column {
	if l.form > extreme || !l.out.selects() {
		return nil
	}
	return l.out.kind()
}

func (l *lookup) reads(f *field) bool { return l.in == f || l.by == f || l.out == f }

// statement selects from the rows that have the value.
func (l *lookup) statement(what string, value any, tail string) string {
	sql := "SELECT " + what + " FROM " + sqlite.Quote(l.in.of.Name) + " AS t"
	for i, f := range []*field{l.in, l.out} {
		if f != nil && f.joins() {
			sql += fmt.Sprintf(" JOIN %[1]s AS %[2]s ON t.%[3]s = %[2]s.%[4]s", sqlite.Quote(f.target.Name), "ab"[i:i+1], sqlite.Quote(f.column.Name), sqlite.Quote(f.column.Parent.Name))
		}
	}
	return sql + " WHERE " + l.cell(l.in) + " = " + query.Literal(value) + tail
}

func (l *lookup) cell(f *field) string {
	alias := "t."
	if f.joins() {
		alias = map[bool]string{true: "a.", false: "b."}[f == l.in]
	}
	return alias + sqlite.Quote(f.holder().Name)
}

func (l *lookup) take(ctx context.Context, w *Walker, value any) (Link, bool) {
	var sql string
	switch l.form {
	case only, list:
		sql = l.statement(l.cell(l.out), value, "")
	case count:
		sql = l.statement("COUNT(*)", value, "")
	case average:
		sql = l.statement("AVG("+l.cell(l.by)+")", value, "")
	case extreme:
		order := " AND " + l.cell(l.by) + " IS NOT NULL ORDER BY " + l.cell(l.by) + []string{"", " DESC"}[l.end]
		sql = l.statement(l.cell(l.out), value, order+" LIMIT 1")
		// A tie would leave two right answers, and a lone row nothing to choose.
		if top := w.rows(ctx, l.in.of, l.ranked().statement(l.cell(l.by), value, order+" LIMIT 2")); len(top) < 2 || top[0][0] == top[1][0] || !english.Tellable(top[0][0]) {
			return Link{}, false
		}
	}
	// A join would pass over a row that refers to nothing, which the question does not.
	if l.out != nil && l.out.joins() && len(w.rows(ctx, l.in.of, l.ranked().statement("1", value, " AND NOT EXISTS (SELECT 1 FROM "+
		sqlite.Quote(l.out.target.Name)+" AS b WHERE b."+sqlite.Quote(l.out.column.Parent.Name)+" = t."+sqlite.Quote(l.out.column.Name)+") LIMIT 1"))) > 0 {
		return Link{}, false
	}
	rows := w.rows(ctx, l.in.of, sql)
	if len(rows) == 0 || (l.form == list) != (len(rows) > 1) || slices.ContainsFunc(rows, func(row []any) bool { return !english.Tellable(row[0]) }) {
		return Link{}, false
	}
	q, err := query.Parse(w.db, sql, func(any) bool { return false })
	link := Link{Query: q, Rows: rows, Takes: l.in.kind()}
	if l.out != nil {
		link.Gives = l.out.kind()
	}
	if l.shelf == nil {
		return link, err == nil
	}
	subject := value
	if l.out == l.shelf.subject {
		subject = rows[0][0]
	}
	link.Query, link.Passage = nil, l.shelf.passages[subject]
	link.Search = l.say(literal(l.in.target, value)).name
	return link, link.Passage != nil
}

// ranked is the lookup without its join for the result.
func (l *lookup) ranked() *lookup { return &lookup{in: l.in, by: l.by} }

func (l *lookup) say(x phrase) phrase {
	noun, whose := l.in.of.Noun(), " whose "+l.in.words+" is "+x.bare
	row := "the " + noun + whose
	switch l.form {
	case count:
		return x.asking("How many " + english.Plural(noun) + " are there" + whose + "?")
	case average:
		return x.asking("What is the average " + l.by.words + " of the " + english.Plural(noun) + whose + "?")
	case list:
		return x.asking("List the " + l.out.label() + " of each " + noun + whose + ".")
	case extreme:
		row = "the " + noun + " with the " + l.by.extremes[l.end] + " " + l.by.words + " among those" + whose
	case only:
		if l.in == l.in.of.identity {
			row = x.noun
		}
	}
	p := phrase{noun: row, that: noun, definitions: x.definitions}
	if l.out != l.out.of.identity {
		p.noun, p.that = "the "+l.out.words+" of "+row, l.out.words
	}
	p.bare, p.name = p.noun, p.noun
	if l.out.target != nil && l.out.target.called() != "" {
		p.name = "the " + l.out.target.called() + " of " + p.noun
	}
	p.question = "What is " + p.name + "?"
	return p
}

// label says in which form a field's values are wanted.
func (f *field) label() string {
	switch {
	case f.target == nil:
		return f.words
	case f == f.of.identity:
		return f.column.Words
	case f.target.called() == "":
		return f.words
	}
	return english.Qualify(f.words, f.target.called())
}

// called is what a thing's identity is to it: "name" or "id". It is "" where the thing
// is its own name, as a colour is.
func (t *thing) called() string {
	words := t.identity.column.Words
	if words == t.Noun() {
		return ""
	}
	for _, kind := range []string{"name", "id"} {
		if owner, ok := strings.CutSuffix(words, " "+kind); ok && strings.HasSuffix(t.Noun(), owner) { // a superpower's "power name"
			return kind
		}
	}
	return words
}
