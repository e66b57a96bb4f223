package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// ErrTied is the error of [Query.CheckTies].
var ErrTied = errors.New("its LIMIT cuts between rows that tie, so another answer is as right; add a column to its ORDER BY, and say so in the question")

// cut is a SELECT with a LIMIT, and the statement that it ends.
type cut struct {
	stmt *ast.SelectStmt
	core *ast.SelectQuery
}

func (q *Query) cuts() (cuts []cut) {
	ast.Walk(q.stmt, func(n ast.Node) bool {
		if stmt, ok := n.(*ast.SelectStmt); ok {
			if core, ok := stmt.Cores[len(stmt.Cores)-1].(*ast.SelectQuery); ok && core.Limit != nil {
				cuts = append(cuts, cut{stmt, core})
			}
		}
		return true
	})
	return cuts
}

// tieBreaker is what, put before the LIMIT, orders tied rows by all that is selected.
func (q *Query) tieBreaker(c cut, direction string) string {
	var terms []string
	for i := range q.selected[c.core] {
		terms = append(terms, fmt.Sprint(i+1, " ", direction))
	}
	lead := ", "
	if len(c.core.OrderBy) == 0 {
		lead = " ORDER BY "
	}
	return lead + strings.Join(terms, ", ") + " "
}

// CheckTies returns [ErrTied] if the statement, which gave rows, would give others with the
// ties at some LIMIT broken another way. Rows that are equal in what is selected do not tie.
//
// It tries both ends of each tie. So it misses one in a subquery where only a row between
// them changes the result.
func (q *Query) CheckTies(ctx context.Context, rows [][]any, maxRows int) error {
	for _, c := range q.cuts() {
		limit := c.core.Limit
		var skipped [][][]any
		for _, direction := range []string{"ASC", "DESC"} {
			order := q.tieBreaker(c, direction)
			other, err := q.db.Rows(ctx, q.Text[:limit.Pos()]+order+q.Text[limit.Pos():], maxRows)
			if errors.Is(err, q.db.ErrStopped()) {
				return fmt.Errorf("look for ties at its LIMIT: %w", err)
			} else if err == nil && !sameRows(rows, other) {
				return ErrTied
			}
			// The middle of a tie is the same from both ends, but what an OFFSET skips is not.
			// This fails for a subquery that cannot run by itself.
			if limit.Offset != nil {
				if before, err := q.db.Rows(ctx, q.Text[c.stmt.Pos():limit.Pos()]+order+"LIMIT "+q.source(limit.Offset), maxRows); err == nil {
					skipped = append(skipped, before)
				}
			}
		}
		if len(skipped) == 2 && !sameRows(skipped[0], skipped[1]) {
			return ErrTied
		}
	}
	return nil
}

// sameRows compares in any order. Floats that were added in another order differ in their last digits.
func sameRows(a, b [][]any) bool {
	spell := func(rows [][]any) (lines []string) {
		for _, row := range rows {
			var line strings.Builder
			for _, cell := range row {
				if f, ok := cell.(float64); ok {
					fmt.Fprintf(&line, "%.12g,", f)
				} else {
					fmt.Fprintf(&line, "%#v,", cell)
				}
			}
			lines = append(lines, line.String())
		}
		slices.Sort(lines)
		return lines
	}
	return slices.Equal(spell(a), spell(b))
}
