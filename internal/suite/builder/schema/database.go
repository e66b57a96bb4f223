package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// Database is an open database. It is not safe for concurrent use.
type Database struct {
	Tables []*Table
	// File is the content, for tools to be served on.
	File *sqlite.LocalFile

	db    *sqlite.DB
	limit time.Duration
	fault error
}

// Open reads a database's tables. Each statement on it gets the time limit.
func Open(ctx context.Context, path string, limit time.Duration) (*Database, error) {
	file, err := sqlite.OpenLocal(ctx, suite.Database{Path: path})
	if err != nil {
		return nil, err
	}
	d := &Database{File: file, db: sqlite.Open(file), limit: limit}
	if err := file.Inspect(d.readTables); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), d.Close())
	}
	return d, nil
}

// Close closes the file.
func (d *Database) Close() error { return errors.Join(d.db.Close(), d.File.Close()) }

// Table finds a table in any letter case, or returns nil.
func (d *Database) Table(name string) *Table {
	if i := slices.IndexFunc(d.Tables, func(t *Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return d.Tables[i]
	}
	return nil
}

// Ways in which [Database.Rows] fails that are not SQLite's own.
const (
	ErrTooManyRows = tools.Failure("it gives too many rows")
	ErrNotText     = tools.Failure("its result holds a BLOB or an infinity, which no answer can state")
)

// maxResultBytes is far more than any answer can hold.
const maxResultBytes = 8 << 20

// Rows runs a statement in the tools' sandbox. Its cells are nil, int64, float64 or string.
func (d *Database) Rows(ctx context.Context, sql string, maxRows int) ([][]any, error) {
	rows, size := [][]any{}, 0
	err := d.db.Each(ctx, sqlite.Query{SQL: sql, TimeLimit: d.limit}, nil, func(stmt *sqlite3.Stmt) error {
		if len(rows) == maxRows || size > maxResultBytes {
			return ErrTooManyRows
		}
		row := make([]any, stmt.ColumnCount())
		for i := range row {
			cell, length, err := sqlite.Cell(stmt, i)
			if err != nil {
				return err
			}
			f, _ := cell.(float64)
			if _, blob := cell.([]byte); blob || math.IsInf(f, 0) {
				return ErrNotText
			}
			row[i], size = cell, size+length
		}
		rows = append(rows, row)
		return nil
	})
	if err == nil {
		return rows, nil
	}
	if _, failed := errors.AsType[tools.Failure](err); !failed && !errors.Is(err, sqlite.ErrCrashed) {
		d.fault = cmp.Or(d.fault, err)
	}
	return nil, err
}

// Fault returns the first error that was not a statement's own, such as a failed read.
// A search for tasks takes any error as "not this one", and asks here when it is done.
func (d *Database) Fault() error { return d.fault }

// profileRows is how many of a table's rows a profile reads.
const profileRows = 100_000

// Profile is what a column holds, in the table's first rows.
type Profile struct {
	// Values are distinct and sorted, and leave out NULL, BLOBs and prose.
	Values []any
	// Rows were read, and Missing of them had none of Values.
	Rows, Missing int
	// Whole says that the rows were all of the table's.
	Whole bool
}

// Profile reads a column once. If that fails, the profile is empty.
func (d *Database) Profile(ctx context.Context, c *Column) *Profile {
	if c.profile != nil {
		return c.profile
	}
	rows, err := d.Rows(ctx, fmt.Sprintf(
		`SELECT v, count(*) FROM (SELECT iif(typeof(%[1]s) <> 'blob' AND length(%[1]s) <= %[2]d, %[1]s, NULL) AS v FROM %[3]s LIMIT %[4]d) GROUP BY v ORDER BY v`,
		sqlite.Quote(c.Name), english.MaxValue, sqlite.Quote(c.Table.Name), profileRows), profileRows)
	p := &Profile{}
	for _, row := range rows {
		count := int(row[1].(int64))
		if p.Rows += count; row[0] == nil {
			p.Missing = count
		} else {
			p.Values = append(p.Values, row[0])
		}
	}
	p.Whole, c.profile = err == nil && p.Rows < profileRows, p
	return p
}

// Unique reports whether every row has a value of its own.
func (p *Profile) Unique() bool { return p.Rows > 0 && len(p.Values) == p.Rows }

// Structured reports whether most values are arrays or JSON, which nobody would ask for as they are written.
func (p *Profile) Structured() bool {
	n := 0
	for _, v := range p.Values {
		if text, _ := v.(string); len(text) > 1 && slices.Contains([]string{"{}", "[]"}, text[:1]+text[len(text)-1:]) {
			n++
		}
	}
	return n*2 > len(p.Values)
}

// HoldsLists reports whether one value is an item of another, so that rows could have it in two senses.
func (p *Profile) HoldsLists() bool {
	whole := map[any]bool{}
	for _, v := range p.Values {
		whole[v] = true
	}
	return slices.ContainsFunc(p.Values, func(v any) bool {
		text, _ := v.(string)
		items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;|", r) })
		return len(items) > 1 && slices.ContainsFunc(items, func(item string) bool { return whole[strings.TrimSpace(item)] })
	})
}

// Joined notes that a query joins two columns. If the schema declares no key between
// them and one is unique, it is taken as the other's parent.
func (d *Database) Joined(ctx context.Context, a, b *Column) {
	if a.Root() == b.Root() || a.Table.View || b.Table.View {
		return
	}
	rank := func(c *Column) int { // how much like a parent it is
		if p := d.Profile(ctx, c); p.Unique() {
			return p.Rows
		}
		return 0
	}
	if rank(a) > rank(b) {
		a, b = b, a
	}
	// One query that joins two tables by their own keys is more often a slip than a relation.
	if rank(b) > 0 && (a != a.Table.Key || strings.EqualFold(a.Name, b.Name) && a.Words != "id") {
		a.refer(b)
	}
}

// ErrStopped is the error of [Database.Rows] for a statement that ran out of time.
func (d *Database) ErrStopped() error { return sqlite.Stopped(d.limit) }
