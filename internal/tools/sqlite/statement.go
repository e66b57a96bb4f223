package sqlite

import (
	"cmp"
	"context"
	"math/big"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
)

// Quote writes a name for SQL. Unlike the driver's, it does not panic on a NUL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Bind gives a statement its values: NULL for nil, and text for what is no int64 or float64.
func Bind(stmt *sqlite3.Stmt, values []any) (err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		switch v := values[i].(type) {
		case nil:
			err = stmt.BindNull(i + 1)
		case int64:
			err = stmt.BindInt64(i+1, v)
		case float64:
			err = stmt.BindFloat(i+1, v)
		case *big.Int:
			err = tools.Failf("%s does not fit in a 64-bit integer", v)
		default:
			err = stmt.BindText(i+1, pyjson.Str(v))
		}
	}
	return err
}

// Each runs a query on values, and calls visit for each row up to its first error.
func (db *DB) Each(ctx context.Context, q Query, values []any, visit func(*sqlite3.Stmt) error) error {
	return db.Run(ctx, q, func(stmt *sqlite3.Stmt) error {
		err := Bind(stmt, values)
		for err == nil && stmt.Step() {
			err = visit(stmt)
		}
		return cmp.Or(err, stmt.Err())
	})
}

// Columns names those of a table or a view, without reading a row.
func (db *DB) Columns(ctx context.Context, table string, limit time.Duration) (columns []string, err error) {
	err = db.Run(ctx, Query{SQL: "SELECT * FROM " + Quote(table), TimeLimit: limit}, func(stmt *sqlite3.Stmt) error {
		columns = ColumnNames(stmt)
		return nil
	})
	return columns, err
}

// ColumnNames names the columns of a statement's result.
func ColumnNames(stmt *sqlite3.Stmt) []string {
	columns := make([]string, stmt.ColumnCount())
	for i := range columns {
		columns[i] = stmt.ColumnName(i)
	}
	return columns
}

// Cell returns a column of the current row as nil, int64, float64, string or
// []byte, with its length if it has one. Text that is not UTF-8 is a failure, as
// it is in Python.
func Cell(stmt *sqlite3.Stmt, column int) (value any, length int, err error) {
	switch stmt.ColumnType(column) {
	case sqlite3.INTEGER:
		return stmt.ColumnInt64(column), 0, nil
	case sqlite3.FLOAT:
		return stmt.ColumnFloat(column), 0, nil
	case sqlite3.TEXT:
		text := stmt.ColumnText(column)
		if !utf8.ValidString(text) {
			return nil, 0, tools.Failf("column %s holds text that is not UTF-8", stmt.ColumnName(column))
		}
		return text, len(text), nil
	case sqlite3.BLOB:
		blob := stmt.ColumnBlob(column, []byte{})
		return blob, len(blob), nil
	}
	return nil, 0, nil
}
