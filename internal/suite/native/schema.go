package native

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/tools/sql"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// schema is the columns of each table and view of a database.
type schema map[string][]string

// readSchema leaves out a view that cannot be read.
func readSchema(ctx context.Context, db *sqlite.DB) (schema, error) {
	var tables []string
	query := sqlite.Query{SQL: "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')", TimeLimit: sql.DefaultLimits.Time}
	err := db.Each(ctx, query, nil, func(row *sqlite3.Stmt) error {
		tables = append(tables, row.ColumnText(0))
		return nil
	})
	s := schema{}
	for _, table := range tables {
		if columns, err := db.Columns(ctx, table, query.TimeLimit); err == nil {
			s[table] = columns
		}
	}
	return s, err
}

func (s schema) tables() []string { return slices.Sorted(maps.Keys(s)) }

func (s schema) allColumns() []string {
	var names []string
	for _, columns := range s {
		names = append(names, columns...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// columns finds a table in any letter case, as SQLite does. It returns nil if
// there is none.
func (s schema) columns(table string) []string {
	if columns, ok := s[table]; ok {
		return columns
	}
	for _, name := range s.tables() {
		if strings.EqualFold(name, table) {
			return s[name]
		}
	}
	return nil
}
