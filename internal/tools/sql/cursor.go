package sql

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

// cursor is a query's rows, and the one that a template is on.
type cursor struct {
	columns []string
	rows    [][]any
	at      int
	// depth is how many lists and objects the value in hand lies in.
	depth int
	// room is what is left of [maxBuiltBytes]. All of a response's cursors share it.
	room *int
}

// maxBuiltBytes bounds what a template builds. It is far above the largest response,
// and there because templates multiply: each nested $each by the number of rows.
const maxBuiltBytes = 256 << 20

// spend takes room for bytes that are about to be built or printed.
func (c cursor) spend(bytes int) error {
	if *c.room -= bytes; *c.room < 0 {
		return tools.Failf("the response takes more than %d MiB to build; ask for less", maxBuiltBytes>>20)
	}
	return nil
}

func newCursor(columns []string, rows [][]any) cursor {
	return cursor{columns: columns, rows: rows, room: new(maxBuiltBytes)}
}

func (c cursor) move(row int) cursor {
	c.at = row
	return c
}

// cell returns a cell as a JSON value. Only cells that reach the response can
// fail the call.
func (c cursor) cell(position int) (any, error) {
	row := c.rows[c.at]
	if position < 0 || position >= len(row) {
		return nil, tools.Failf("the result has no column $%d: it has %d, counted from 0", position, len(row))
	}
	switch v := row[position].(type) {
	case string:
		return v, c.spend(len(v))
	case []byte:
		if err := c.spend(len(v)); err != nil {
			return nil, err
		}
		if !utf8.Valid(v) {
			return nil, tools.Failure("the result holds binary data, which JSON cannot carry")
		}
		return string(v), nil
	case float64:
		if math.IsInf(v, 0) {
			return nil, tools.Failure("the result holds an infinite number, which JSON cannot carry")
		}
	}
	return row[position], nil
}

func (c cursor) namedCell(name string) (any, error) {
	position := slices.IndexFunc(c.columns, func(column string) bool { return strings.EqualFold(column, name) })
	if position < 0 {
		return nil, tools.Failf("the result has no column %q; %s", name, nearest.Hint(name, c.columns))
	}
	return c.cell(position)
}

func (c cursor) list() (any, error) {
	return c.collect(len(c.rows[c.at]), cursor.cell)
}

func (c cursor) record() (any, error) {
	cells, err := c.collect(len(c.columns), cursor.cell)
	if err != nil {
		return nil, err
	}
	return c.zip(c.columns, cells)
}

// collect makes n values, each of which takes a place in memory and an indent.
func (c cursor) collect(n int, item func(c cursor, i int) (any, error)) ([]any, error) {
	c.depth++
	if err := c.spend(n * (16 + 2*c.depth)); err != nil {
		return nil, err
	}
	values := make([]any, n)
	for i := range values {
		var err error
		if values[i], err = item(c, i); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (c cursor) zip(keys []string, values []any) (any, error) {
	o := &pyjson.Object{}
	for i, key := range keys {
		if err := c.spend(16 + len(key)); err != nil {
			return nil, err
		}
		o.Set(key, values[i])
	}
	return o, nil
}
