package sql

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// cellOverhead is the least that a cell in a list adds to a response.
const cellOverhead = len(",\n    0")

func (t *Tool) run(ctx context.Context, db *sqlite.DB, args *pyjson.Object, now time.Time, limits Limits, uses *sqlite.Uses) (string, error) {
	text, values, err := t.Statement(args)
	if err != nil {
		return "", err
	}
	query := sqlite.Query{SQL: text, TimeLimit: limits.Time, Uses: uses}
	if !now.IsZero() {
		reads, err := db.MayReadClock(ctx, text)
		if err != nil {
			return "", err
		}
		if reads || t.bindsClock(args, values) {
			query.Now = now
		}
	}
	tooLarge := func() error {
		return tools.Failf("the result is larger than %d MiB; ask for less", limits.ResponseBytes>>20)
	}
	var columns []string
	var rows [][]any
	err = db.Run(ctx, query, func(stmt *sqlite3.Stmt) error {
		if err := t.bind(stmt, values, args); err != nil {
			return err
		}
		columns = sqlite.ColumnNames(stmt)
		for size := 0; (t.result.allRows || len(rows) == 0) && stmt.Step(); {
			row := make([]any, len(columns))
			for i := range row {
				cell, length, err := sqlite.Cell(stmt, i)
				if err != nil {
					return err
				}
				if row[i], size = cell, size+length+cellOverhead; size > limits.ResponseBytes {
					return tooLarge()
				}
			}
			rows = append(rows, row)
		}
		return stmt.Err()
	})
	if err != nil {
		return "", err
	}
	response, err := t.Respond(columns, rows)
	if len(response) > limits.ResponseBytes {
		return "", tooLarge()
	}
	return response, err
}

// bindsClock reports whether a date function could read the clock through a
// value for a mark: one that is listed, or for a :name mark an argument or default.
func (t *Tool) bindsClock(args *pyjson.Object, values []any) bool {
	needsClock := func(v any) bool {
		text, _ := v.(string)
		return sqlite.NeedsClock(text)
	}
	return slices.ContainsFunc(values, needsClock) ||
		slices.ContainsFunc(t.def.Parameters, func(p suite.Parameter) bool { return needsClock(t.argument(args, p.Name)) })
}

// Verify checks the tool against its database without running it: the statement
// compiles and only reads, its marks get values, and the template's columns exist.
func (t *Tool) Verify(ctx context.Context, db *sqlite.DB) error {
	args, splits := &pyjson.Object{}, false
	for _, p := range t.def.Parameters {
		args.Set(p.Name, map[string]any{suite.String: "1", suite.Integer: int64(1), suite.Number: 1.0}[p.Type])
	}
	for _, b := range t.bindings {
		splits = splits || b.Split != ""
	}
	text, values, err := t.Statement(args)
	if err != nil {
		return err
	}
	return db.Run(ctx, sqlite.Query{SQL: text, TimeLimit: DefaultLimits.Time}, func(stmt *sqlite3.Stmt) error {
		// With a split, the number of values depends on the arguments.
		if err := t.bind(stmt, values, args); err != nil && !splits {
			return err
		}
		columns := sqlite.ColumnNames(stmt)
		c := newCursor(columns, [][]any{make([]any, len(columns))})
		for _, cell := range t.result.cells {
			_, err := c.namedCell(cell)
			if position, notNumber := strconv.Atoi(cell); notNumber == nil {
				_, err = c.cell(position)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
