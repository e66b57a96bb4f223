package convert

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// stage is the new file, with every row in a temporary table. After its first error it does nothing.
type stage struct {
	conn    *sqlite3.Conn
	tables  []*staged
	of      map[*source.Table]*staged
	columns map[*source.Column]*column
	// rows and size are of all that has been read.
	rows, size int64
	err        error
}

// staged is a table whose rows have the rowids from 1, with no gap.
type staged struct {
	*source.Table
	name string
	// rows were read, and written are in the suite.
	rows, written int
	// kept has the rows of the sample by rowid, or is nil if there is none.
	kept []bool
	// keyInferred says that the source declares none.
	keyInferred bool
}

// column is what a column turned out to hold.
type column struct {
	name                           string
	nulls, integers, floats, texts int
	size                           int
	// long says that some numbers are text. Bytes are hexadecimal, left behind, or else text.
	long, hexadecimal, leftBehind bool
}

func (s *stage) exec(format string, args ...any) {
	if s.err == nil {
		s.err = s.conn.Exec(fmt.Sprintf(format, args...))
	}
}

func (s *stage) count(format string, args ...any) (n int) {
	var rows [][]string
	if s.err == nil {
		rows, s.err = schema.Texts(s.conn, fmt.Sprintf(format, args...))
	}
	if s.err == nil {
		n, s.err = strconv.Atoi(rows[0][0])
	}
	return n
}

// list names columns as a temporary table has them.
func (s *stage) list(columns []*source.Column) string {
	var names []string
	for _, c := range columns {
		names = append(names, s.columns[c].name)
	}
	return strings.Join(names, ", ")
}

// sqlType is TEXT for numbers of which one is too large for any other type.
func (s *stage) sqlType(c *source.Column) string {
	switch seen := s.columns[c]; {
	case c.Declared != "":
		return c.Declared
	case c.Kind == source.Number && seen.texts == 0 && seen.floats > 0:
		return "REAL"
	case c.Kind == source.Number && seen.texts == 0, c.Kind == source.Boolean:
		return "INTEGER"
	}
	return "TEXT"
}

// isKey reports whether the source has a column in a key, at either end.
func (j *job) isKey(t *source.Table, c *source.Column) bool {
	return slices.Contains(t.Key, c) || slices.ContainsFunc(j.tables, func(other *source.Table) bool {
		return slices.ContainsFunc(other.Links, func(l source.Link) bool { return slices.Contains(l.From, c) || slices.Contains(l.To, c) })
	})
}

// load reads a table. Bytes in a key become hexadecimal. Other bytes are kept only if they
// are all text, since no tool can show a BLOB.
func (s *stage) load(ctx context.Context, t *source.Table, isKey func(*source.Column) bool) error {
	table := &staged{Table: t, name: fmt.Sprint("vakra_staged_", len(s.tables))}
	s.tables, s.of[t] = append(s.tables, table), table
	var seen []*column
	var definitions []string
	for i, c := range t.Columns {
		s.columns[c] = &column{name: fmt.Sprint("c", i), hexadecimal: c.Kind == source.Bytes && isKey(c)}
		seen, definitions = append(seen, s.columns[c]), append(definitions, s.columns[c].name+" "+c.Declared)
	}
	if s.exec("CREATE TEMP TABLE %s (%s)", table.name, strings.Join(definitions, ", ")); s.err != nil {
		return s.err
	}
	insert, _, err := s.conn.Prepare(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", table.name, strings.Repeat(", ?", len(seen)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	err = t.Read(ctx, t.Columns, source.MaxRows+1, func(row []any) error {
		size := 0
		for i, value := range row {
			if data, ok := value.([]byte); ok && t.Columns[i].Kind == source.Bytes {
				value = seen[i].text(data)
			}
			n, err := seen[i].bind(insert, i+1, value, source.MaxRowSize-size)
			if size, seen[i].size = size+n, seen[i].size+n; err != nil {
				return fmt.Errorf("%s, row %d: %w", t.Name, table.rows+1, err)
			}
		}
		table.rows++
		if s.rows, s.size = s.rows+1, s.size+int64(size); s.rows > source.MaxRows {
			return errTooManyRows
		} else if s.size > source.MaxBytes {
			return errTooLarge
		}
		return insert.Exec()
	})
	for i, c := range t.Columns {
		if seen[i].long = c.Kind == source.Number && seen[i].texts > 0; seen[i].long && err == nil {
			s.asText(table, c)
		}
	}
	t.Columns = slices.DeleteFunc(t.Columns, func(c *source.Column) bool {
		if s.columns[c].leftBehind {
			t.Note("%s is left out: it holds bytes, which no answer can state", c.Name)
		}
		return s.columns[c].leftBehind
	})
	return err
}

func (c *column) text(data []byte) any {
	if c.hexadecimal {
		return hex.EncodeToString(data)
	}
	if c.leftBehind = c.leftBehind || !utf8.Valid(data) || slices.ContainsFunc(data, func(b byte) bool { return b < '\t' }); c.leftBehind {
		return nil
	}
	return string(data)
}

var errLongRow = errors.New("the row is over the limit of 16 MiB; leave its largest column out with --drop-column")

func (c *column) bind(stmt *sqlite3.Stmt, i int, value any, room int) (size int, _ error) {
	switch v := value.(type) {
	case int64:
		c.integers++
		return 8, stmt.BindInt64(i, v)
	case float64:
		c.floats++
		return 8, stmt.BindFloat(i, v)
	case string:
		if c.texts++; len(v) > room {
			return 0, errLongRow
		}
		return len(v), stmt.BindText(i, v)
	case []byte:
		if len(v) > room {
			return 0, errLongRow
		}
		return len(v), stmt.BindBlob(i, append([]byte{}, v...)) // nil would be NULL
	}
	c.nulls++
	return 0, stmt.BindNull(i)
}

// unique reports whether no two rows share their values in some columns, and if so leaves an index on them.
func (s *stage) unique(t *staged, columns ...*source.Column) bool {
	if s.exec("CREATE UNIQUE INDEX IF NOT EXISTS \"%s (%s)\" ON %[1]s (%[2]s)", t.name, s.list(columns)); errors.Is(s.err, sqlite3.CONSTRAINT) {
		s.err = nil
		return false
	}
	return s.err == nil
}
