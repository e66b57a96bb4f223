// Package source describes a user's tables in one way, whatever they are read from.
package source

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The limits of one database. Rows and bytes are those that are read, before any sample.
const (
	MaxTables  = 1000
	MaxColumns = 1000 // of a table
	MaxRows    = 50_000_000
	MaxBytes   = 16 << 30
	MaxRowSize = 16 << 20
)

// Kind is what a column holds.
type Kind string

// The kinds, with the values that a [Table.Read] gives for them besides nil.
const (
	Text    Kind = "text"     // string
	Number  Kind = "number"   // what [Decimal] gives
	Boolean Kind = "boolean"  // int64, 0 or 1
	Date    Kind = "date"     // string, as in 2024-01-31
	Moment  Kind = "datetime" // string, as [Stamp] writes it
	JSON    Kind = "json"     // string
	Bytes   Kind = "bytes"    // []byte
	Any     Kind = "any"      // any of those, as SQLite has it
)

// Table is a table that has not been read yet.
type Table struct {
	// Schema is empty but in PostgreSQL.
	Schema, Name string
	// OnRequest keeps it out unless it is asked for by name.
	OnRequest bool
	// Rows and Size may be estimates, or 0 if there is none.
	Rows, Size int64
	Columns    []*Column
	Key        []*Column
	Links      []Link
	// Notes tell the user what was decided or left out.
	Notes []string

	// Survey, if set, is called once the table is chosen. It fills in the columns.
	Survey func(context.Context) error
	// Read gives the values of some columns, in the same order of rows each time, and stops
	// after limit rows. It may reuse the row.
	Read func(ctx context.Context, columns []*Column, limit int, use func(row []any) error) error
}

// Column is a column of a [Table].
type Column struct {
	Name string
	Kind Kind
	// From is the type or the spelling that it has in the source, if that is worth showing.
	From string
	// Declared is its type in SQLite, if the source fixes one.
	Declared string
	// Comment describes it, and Formula is the SQL that computes it.
	Comment, Formula string
	// Refers are the columns that its foreign keys name, chosen or not.
	Refers []Place
	// Problem stops a build that needs the column. It may quote a value, so it is not
	// shown for a secret one.
	Problem error
}

// Place names a column.
type Place struct{ Table, Column string }

// Is reports whether a TABLE.COLUMN names it.
func (p Place) Is(name string) bool { return strings.EqualFold(name, p.Table+"."+p.Column) }

// Link is a foreign key.
type Link struct {
	From   []*Column
	Parent *Table
	To     []*Column
	// Inferred says that the source does not declare it.
	Inferred bool
}

// Column finds a column in any letter case, or returns nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Note adds to the table's notes.
func (t *Table) Note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

// Decimal turns a number in Go's syntax into an int64 or a float64. A whole one that is too
// large for int64 stays text, since it is an identifier that rounding would spoil.
func Decimal(text string) any {
	if !strings.ContainsAny(text, ".eENI") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
		return text
	}
	f, _ := strconv.ParseFloat(text, 64) // which is infinite if it is out of range
	return Float(f)
}

// Float gives nil for NaN and the infinities, which no answer can state.
func Float(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	return f
}

// Stamp writes a moment in UTC, as SQLite's functions read it and so that it sorts.
func Stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05.999999999") }
