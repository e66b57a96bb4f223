package schema

import (
	"context"
	"fmt"
	"slices"

	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// LargeRows is the most rows that the search for tasks reads again and again. That search
// runs thousands of statements, and would take an hour on ten million.
const LargeRows = 500_000

// Measure counts the rows of each table, as far as it takes to see which are large. It returns those.
func (d *Database) Measure(ctx context.Context) (large []string) {
	for _, t := range d.Tables {
		if t.View {
			continue
		}
		if rows, err := d.Rows(ctx, fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d)", sqlite.Quote(t.Name), LargeRows+1), 1); err == nil {
			t.rows = rows[0][0].(int64)
		}
		if t.rows > LargeRows {
			large = append(large, t.Name)
		}
	}
	return large
}

// Spared reports whether a table is large, in a database that has smaller ones to ask about.
func (d *Database) Spared(t *Table) bool {
	return t.rows > LargeRows && slices.ContainsFunc(d.Tables, func(other *Table) bool { return other.rows > 0 && other.rows <= LargeRows })
}

// Narrows reports whether a column is a foreign key to so many rows that each value selects few.
func (c *Column) Narrows() bool { return c.Parent != nil && c.Parent.Table.rows >= 1000 }
