package ask

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
)

const (
	// A form gets triesFirst statements to show that it is of use, and is spent when triesLater in a row give nothing.
	triesFirst, triesLater = 5, 25
	// Values come from sampleRows of the first readRows.
	readRows, sampleRows = 10_000, 2000
)

// draw returns a new question in a form, or nil.
func (a *Asker) draw(ctx context.Context, f *form, tries int) *Question {
	if f.asked == nil {
		f.asked = map[string]bool{}
	}
	for draws := 0; draws < 10*triesLater && tries > 0; draws++ {
		values := a.values(ctx, f)
		if values == nil || f.asked[fmt.Sprint(values)] {
			continue
		}
		f.asked[fmt.Sprint(values)] = true
		tries--
		sql := f.sql(values)
		rows, err := a.db.Rows(ctx, sql, min(longestList, a.maxRows))
		if errors.Is(err, a.db.ErrStopped()) {
			return nil
		}
		text := f.say(values, a.random)
		if err != nil || a.texts[text] || !a.fair(ctx, f, values, text, rows) || !a.needsAll(ctx, f, values) {
			continue
		}
		q, err := query.Parse(a.db, sql, func(any) bool { return false })
		if err != nil || !every(slices.Concat(values...), func(v any) bool { return english.States(text, v) }) || q.CheckTies(ctx, rows, a.maxRows) != nil {
			continue
		}
		q.TrustAliases()
		a.texts[text] = true
		a.answers.add(rows)
		f.answers.add(rows)
		return &Question{text, q, rows, f.shape == count && f.subject.shows(asFloat(rows[0][0])), f.shape == lookup && f.target.kind == year || f.shape == extreme && f.measure.kind == year}
	}
	return nil
}

// sample returns rows of the fields' columns, none of which is NULL.
func (a *Asker) sample(ctx context.Context, s *subject, fields ...*field) [][]any {
	c := s.from()
	var columns, where []string
	for _, f := range fields {
		for _, column := range c.columns(f) {
			columns, where = append(columns, column), append(where, fmt.Sprintf("length(%s) <= %d", column, english.MaxValue))
		}
	}
	sql := fmt.Sprint(c.statement(strings.Join(columns, ", "), where), " LIMIT ", readRows)
	rows, known := a.samples[sql]
	if !known {
		rows, _ = a.db.Rows(ctx, sql, readRows) // then nothing is drawn
		a.random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		rows = slices.Clone(rows[:min(len(rows), sampleRows)])
		a.samples[sql] = rows
	}
	return rows
}

// values draws for each filter and test, or returns nil. They come from one row, so that they go together.
func (a *Asker) values(ctx context.Context, f *form) (values [][]any) {
	filters := slices.Concat(f.filters, f.tests)
	var fields []*field
	for _, each := range filters {
		fields = append(fields, each.field)
	}
	rows := a.sample(ctx, f.subject, fields...)
	if len(rows) == 0 {
		return nil
	}
	row, at := rows[a.random.IntN(len(rows))], 0
	for i, each := range filters {
		if i > len(f.filters) { // the second side of a comparison
			row = rows[a.random.IntN(len(rows))]
		}
		cells := row[at : at+len(each.columns)]
		if at += len(cells); each.kind.ordered() {
			cells = a.bounds(each, cells[0], f.shape == list || f.shape == variety)
		}
		if cells == nil || !each.tellable(cells) || i > len(f.filters) && slices.Equal(cells, values[i-1]) {
			return nil
		}
		values = append(values, cells)
	}
	return values
}

func (f *field) tellable(cells []any) bool {
	if f.kind == flag || f.kind.ordered() {
		return true
	}
	// A reader has to see where a first name ends.
	return !f.unclear[fold(cells)] && every(cells, english.Tellable) && (len(cells) == 1 || strings.Count(fold(cells), " ") == 1)
}

// bounds returns limits that values lie on, so that "above" is not "at least". Narrow ones
// mostly leave few rows.
func (a *Asker) bounds(f filter, cell any, narrow bool) []any {
	n := len(f.values)
	width := 1 + a.random.IntN(n-1)
	if narrow {
		width = int(math.Pow(float64(n), a.random.Float64()))
	}
	switch f.relation {
	case is:
		if f.kind.number() {
			return []any{f.typed(cell)}
		}
		return []any{f.bound(cell)}
	case inYear:
		return []any{fmt.Sprintf("%.4s", cell)}
	case above, atLeast:
		return []any{f.bound(f.values[n-1-width])}
	case below, atMost:
		return []any{f.bound(f.values[width])}
	}
	width = min(width, n-3) // each end has to leave a value out
	start := 1 + a.random.IntN(n-2-width)
	if low, high := f.bound(f.values[start]), f.bound(f.values[start+width]); low != high {
		return []any{low, high}
	}
	return nil
}

// bound shortens a value to what a person would say.
func (f *field) bound(value any) any {
	if text, ok := value.(string); ok {
		return fmt.Sprintf("%.10s", text)
	}
	if n := asFloat(value); math.Abs(n) >= 10_000 || !hasDecimals(2)(value) {
		value, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 3, 64), 64) // we wrote it
	}
	return f.typed(value)
}

// typed gives all of a field's numbers one type, which its tools' parameters then have.
func (f *field) typed(value any) any {
	if f.fractions {
		return asFloat(value)
	}
	if n, ok := value.(float64); ok {
		return int64(n)
	}
	return value
}
