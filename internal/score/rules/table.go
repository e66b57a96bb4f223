package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// maxColumns is how many of gold's columns have their rows checked.
const maxColumns = 16

// table is gold's answer. An absent cell is nil, and rows may differ in length.
type table struct {
	rows    [][]*value
	columns []column
}

// column has the values of one of gold's columns, in order and without duplicates.
type column struct {
	index  int
	values []*value
}

func newTable(gold any, read func(cell any) *value) table {
	rows, ok := gold.([]any)
	if !ok {
		rows = []any{gold}
	}
	type place struct {
		column int
		value  *value
	}
	t, seen := table{rows: make([][]*value, len(rows))}, map[place]bool{}
	for r, row := range rows {
		for cell := range pyjson.Leaves(row) {
			i, v := len(t.rows[r]), read(cell)
			if t.rows[r] = append(t.rows[r], v); i == len(t.columns) {
				t.columns = append(t.columns, column{index: i})
			}
			c := &t.columns[i]
			if v == nil || i < maxColumns && v.places&c.bit() != 0 || seen[place{i, v}] {
				continue
			}
			if c.values, v.places = append(c.values, v), v.places|c.bit(); i >= maxColumns { // those share a bit
				seen[place{i, v}] = true
			}
		}
	}
	t.columns = slices.DeleteFunc(t.columns, func(c column) bool { return len(c.values) == 0 })
	return t
}

func (t table) tall() bool { return slices.ContainsFunc(t.columns, column.varies) }

func (c column) bit() uint32 { return 1 << min(c.index, maxColumns) }

func (c column) varies() bool { return len(c.values) > 1 }

func (c column) numeric() bool {
	return !slices.ContainsFunc(c.values, func(v *value) bool { return v.number == nil })
}

// sorted reports whether the rows may be ranked by the column's numbers.
func (c column) sorted() bool {
	rising := func(a, b *value) int { return cmp.Compare(a.number.value, b.number.value) }
	return c.numeric() && (slices.IsSortedFunc(c.values, rising) || slices.IsSortedFunc(c.values, func(a, b *value) int { return rising(b, a) }))
}

func (c column) cell(row []*value) *value {
	if c.index < len(row) {
		return row[c.index]
	}
	return nil
}

// heading returns the words of the key under which a response holds the column.
func (c column) heading() []string { return headingWords(c.values[0].heading) }

// These match a question's text.
var (
	asksAnything = regexp.MustCompile(`\b(?:` + askWords + `)\b`)
	conditionAnd = regexp.MustCompile(`\b(?:between|both) (?:\S+ ){1,4}?and\b`)
	asksSeveral  = regexp.MustCompile(`\b(?:and|along|alongside|together|well as|each|per|including|with (?:its|their|his|her|the (?:number|count|total|amount)))\b|\b(?:` + askWords + `)\b.* \. (?:\w+ )?(?:` + askWords + `)\b`)
	asksAmount   = regexp.MustCompile(`\bhow (?:many|much|long|old|tall|far)\b|\b(?:calculate|compute|when)\b|(?:\bwhat (?:is|are|was|were)|^(?:please )?(?:list|give|state|show|provide|find|tell)(?: me)?) the (?:\w+ ){0,3}?` +
		`(?:number|count|amount|total|sum|average|percentage|ratio|duration|length|height|weight|price|cost|age|year|sales|score|rating|value)s?\b`)
	asksID    = regexp.MustCompile(`\bids?\b`)
	asksWhich = regexp.MustCompile(`\b(?:which|who)\b`)
)

// findAsked returns the columns that the question asks for. Gold's query often selects
// more: the subject of the question, an id, a rank, or the count that it sorted by.
func (l *lexicon) findAsked() []column {
	columns, text := l.table.columns, l.question.text
	drop := func(unasked func(column) bool) {
		rest := slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.values[0].kind != aYesOrNo && unasked(c) })
		if slices.ContainsFunc(rest, func(c column) bool { return !unasked(c) }) {
			columns = rest
		}
	}
	drop(func(c column) bool { return l.isGiven(c) && !c.numeric() && !l.isChoice(c) })
	drop(func(c column) bool { return c.numeric() && slices.Contains(c.heading(), "rank") })
	if !asksAnything.MatchString(text) || asksSeveral.MatchString(conditionAnd.ReplaceAllString(text, "")) {
		return columns
	}
	isID := func(c column) bool { return slices.Contains(c.heading(), "id") }
	if asksID.MatchString(strings.Join(firstWords(text, 7), " ")) {
		drop(func(c column) bool { return !isID(c) })
		return columns
	}
	amount := asksAmount.MatchString(text)
	drop(func(c column) bool { return c.numeric() != amount })
	drop(func(c column) bool { return c.numeric() && isID(c) == amount })
	drop(func(c column) bool { return !c.varies() })
	if amount && asksTop.MatchString(text) {
		drop(func(c column) bool { return !c.sorted() })
	}
	return columns
}

// isGiven reports whether the question names all of a column's values.
func (l *lexicon) isGiven(c column) bool {
	return !slices.ContainsFunc(c.values, func(v *value) bool { return l.given[v] == 0 })
}

// isChoice reports whether a column has the one of the question's options that it asks for.
func (l *lexicon) isChoice(c column) bool {
	return !c.varies() && asksWhich.MatchString(l.question.text) && slices.ContainsFunc(slices.Collect(c.values[0].words()), func(word string) bool { return l.question.options[word] })
}

func firstWords(text string, n int) []string {
	words := strings.Fields(text)
	return words[:min(n, len(words))]
}
