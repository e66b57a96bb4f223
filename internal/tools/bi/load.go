package bi

import (
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/memo"
	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// acquire returns a universe's table, which stays in memory until release is called.
func (k *Kind) acquire(ctx context.Context, u *suite.Universe) (t *table.Table, release func(), err error) {
	p, err := k.plan(ctx, u)
	var columns []*table.Column
	if err == nil {
		columns, release, err = k.cache.Hold(ctx, cacheKey{k.db, p.statement}, func() memo.Load[[]*table.Column] {
			return func(ctx context.Context) ([]*table.Column, int, error) {
				columns, size, err := k.load(ctx, p.statement)
				return columns, int(size), err
			}
		})
	}
	if failure := tools.Failure(""); errors.As(err, &failure) {
		return nil, nil, tools.Failf("universe %s does not load: %s", u.ID, failure)
	} else if err != nil {
		return nil, nil, fmt.Errorf("load universe %s: %w", u.ID, err)
	}
	return table.New(p.names, columns), release, nil
}

// load runs a statement and returns its columns, inferred, and their size.
func (k *Kind) load(ctx context.Context, statement string) (columns []*table.Column, size int64, err error) {
	err = k.db.Run(ctx, sqlite.Query{SQL: statement, TimeLimit: k.limits.loadTime}, func(stmt *sqlite3.Stmt) error {
		builders := make([]table.Builder, stmt.ColumnCount())
		for stmt.Step() {
			size = 0
			for i := range builders {
				if err := readCell(stmt, i, &builders[i]); err != nil {
					return err
				}
				size += builders[i].Bytes()
			}
			if size > k.limits.universeBytes {
				return tools.Failf("it takes more than %d MiB of memory", k.limits.universeBytes>>20)
			}
		}
		if err := stmt.Err(); err != nil {
			return err
		}
		for i := range builders {
			columns = append(columns, builders[i].Column().Infer())
		}
		return nil
	})
	return columns, size, err
}

// readCell does what [sqlite.Cell] does, without allocating.
func readCell(stmt *sqlite3.Stmt, column int, b *table.Builder) error {
	switch stmt.ColumnType(column) {
	case sqlite3.INTEGER:
		b.Add(table.IntCell(stmt.ColumnInt64(column)))
	case sqlite3.FLOAT:
		b.Add(table.FloatCell(stmt.ColumnFloat(column)))
	case sqlite3.TEXT:
		text := stmt.ColumnRawText(column)
		if !utf8.Valid(text) {
			return tools.Failf("column %s holds text that is not UTF-8", stmt.ColumnName(column))
		}
		b.AddBytes(table.Text, text)
	case sqlite3.BLOB:
		b.AddBytes(table.Blob, stmt.ColumnRawBlob(column))
	default:
		b.Add(table.NoneCell())
	}
	return stmt.Err()
}
