package ask

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

const (
	longestList, shortTable = 12, 50
	// One answer may serve one question in so many: of all, and of a form's.
	allOneIn, formOneIn = 200, 25
)

// answers counts how often each answer has been given.
type answers struct {
	times map[string]int
	all   int
}

// guess is equal for answers that one guess would earn, since the judge takes a rounding.
func guess(rows [][]any) string {
	var lines []string
	for _, row := range rows {
		if f, ok := row[0].(float64); ok && math.Abs(f-math.Round(f)) <= math.Abs(f)/20 {
			row = []any{math.Round(f)}
		} else if ok {
			row = []any{math.Round(f*10) / 10}
		}
		lines = append(lines, fold(row))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func (a *answers) add(rows [][]any) {
	if a.times == nil {
		a.times = map[string]int{}
	}
	a.times[guess(rows)]++
	a.all++
}

func (a *answers) worn(rows [][]any, oneIn int) bool { return a.times[guess(rows)] > a.all/oneIn }

// needsAll reports whether each condition leaves out a row that the others keep. An agent could skip one that does not.
func (a *Asker) needsAll(ctx context.Context, f *form, values [][]any) bool {
	return !slices.ContainsFunc(f.exclusions(values), func(sql string) bool {
		rows, _ := a.db.Rows(ctx, sql, 1) // then it is not asked
		return len(rows) == 0
	})
}

// fair reports whether a question has one answer, for which the agent needs the tools.
func (a *Asker) fair(ctx context.Context, f *form, values [][]any, text string, rows [][]any) bool {
	if lists := f.shape == list || f.shape == variety; len(rows) == 0 || lists != (len(rows) > 1) ||
		a.answers.worn(rows, allOneIn) || f.answers.worn(rows, formOneIn) {
		return false
	}
	seen := map[string]bool{}
	for _, row := range rows {
		if seen[fold(row)] || (f.shape == variety || f.shape == commonest) && f.target.unclear[fold(row)] || !every(row, func(cell any) bool { return hidden(cell, text) }) {
			return false
		}
		seen[fold(row)] = true
	}
	switch f.shape {
	case lookup: // an address may be made of its owner's name
		return !a.likely(ctx, f.subject, f.target, rows[0]) && !slices.ContainsFunc(slices.Concat(values...), func(v any) bool {
			return len(english.Text(v)) >= 3 && english.Betrays(fold(rows[0]), v)
		})
	case list, count:
		return true
	case variety:
		return len(rows)*2 <= len(f.target.values)
	case distinct:
		return asFloat(rows[0][0]) < float64(len(f.target.values))
	case top, commonest:
		if a.likely(ctx, f.subject, f.target, rows[0]) {
			return false
		}
	case extreme:
		ends := []any{f.measure.values[0], f.measure.values[len(f.measure.values)-1]}
		if slices.Contains(ends, rows[0][0]) || a.likely(ctx, f.subject, f.measure, rows[0]) {
			return false
		}
	case difference:
		if asFloat(rows[0][0]) < 0 {
			return false
		}
	case percentage:
		if share := asFloat(rows[0][0]); share == 50 || share > 99 {
			return false
		}
	}
	return a.supported(ctx, f, values)
}

// shows reports whether a short table has a quantity that rounds to a count.
func (s *subject) shows(count float64) bool {
	return s.rows <= shortTable && slices.ContainsFunc(s.fields, func(f *field) bool {
		return f.owner == "" && f.kind.number() && slices.ContainsFunc(f.values, func(v any) bool { return math.Abs(asFloat(v)-count) <= 0.5 })
	})
}

// hidden reports whether a cell can be an answer that is neither in the question nor a default.
func hidden(cell any, question string) bool {
	if text, ok := cell.(string); ok {
		return english.Tellable(text) && !english.States(question, text) && (len(text) < 4 || !english.Betrays(question, text))
	}
	n := asFloat(cell)
	return cell != nil && math.Abs(n) >= 0.05 && math.Abs(n-1) > 0.06 && n != 2 && !english.States(question, cell)
}

// likely reports whether a value is so common in its field that it would be a good guess.
func (a *Asker) likely(ctx context.Context, s *subject, f *field, value []any) bool {
	if f == s.self {
		return false
	}
	rows, times := a.sample(ctx, s, f), 0
	for _, row := range rows {
		if slices.Equal(row, value) {
			times++
		}
	}
	return times > 1 && times*10 > len(rows)
}

// supported reports whether there is something to compare or add.
func (a *Asker) supported(ctx context.Context, f *form, values [][]any) bool {
	rows, err := a.db.Rows(ctx, f.support(values), 1)
	if err != nil {
		return false
	}
	return every(rows[0], func(n any) bool { return asFloat(n) >= 3 })
}
