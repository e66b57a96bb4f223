// Package csvfile reads a CSV file as a table, however a spreadsheet has saved it.
//
// One pass over the whole file finds each column's type, and a second converts the cells.
// Neither holds more than a row. What could be read in two ways is an error, never a guess.
package csvfile

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
)

// Readings are the user's word on how cells are written. Each is TABLE.COLUMN=READING, or
// a reading alone, which then decides wherever the cells do not.
type Readings []string

// Check refuses a reading that there is not.
func (all Readings) Check() error {
	for _, one := range all {
		column, reading := split(one)
		if !slices.Contains(readings[:4], reading) && (reading != AsText || column == "") {
			return fmt.Errorf("--read-as %q: want decimal-point, decimal-comma, day-first or month-first, alone or after TABLE.COLUMN=; or TABLE.COLUMN=text", one)
		}
	}
	return nil
}

// Columns are those that are named.
func (all Readings) Columns() (names []string) {
	for _, one := range all {
		if column, _ := split(one); column != "" {
			names = append(names, column)
		}
	}
	return names
}

func split(one string) (column string, _ Reading) {
	i := strings.LastIndexByte(one, '=')
	return one[:max(i, 0)], Reading(one[i+1:])
}

type file struct {
	path     string
	readings Readings
	table    *source.Table
	comma    rune
	stated   rune // the separator that a sep= line names
	header   row
	columns  []*column
	totals   map[int]bool // by line
}

// asked finds the reading of a TABLE.COLUMN, or a reading that was given alone.
func (f *file) asked(name string) Reading {
	for _, one := range f.readings {
		if column, reading := split(one); strings.EqualFold(column, name) || one == name {
			return reading
		}
	}
	return ""
}

// Table does not open the file yet.
func Table(name, path string, readings Readings) *source.Table {
	f := &file{path: path, readings: readings, totals: map[int]bool{}}
	f.table = &source.Table{Name: name, Survey: f.survey, Read: f.read}
	return f.table
}

var totalLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum|summe|gesamt):?$`)

func (f *file) survey(ctx context.Context) error {
	if err := f.findHeader(); err != nil {
		return err
	}
	if filled(f.header.cells) > source.MaxColumns {
		return f.at(f.header.line).Errorf("the header is over the limit of %d columns; export fewer", source.MaxColumns)
	}
	err := f.body(func(line int, cells []string) error {
		for i := len(f.columns); i < len(cells); i++ {
			f.columns = append(f.columns, &column{index: i})
		}
		label := cells[slices.IndexFunc(cells, func(cell string) bool { return cell != "" })]
		if label[0] > '9' && totalLabel.MatchString(label) && slices.ContainsFunc(f.columns, func(c *column) bool { return c.sums(cells[c.index]) }) {
			f.totals[line] = true
			f.table.Note("line %d is a total, and is left out", line)
			return nil
		}
		for i, cell := range cells {
			if f.columns[i].see(line, cell); i > 0 && cell != "" && f.header.cells[i] == "" {
				return f.at(line).Errorf("column %d has a value, and no name in the header on line %d; name it or remove it", i+1, f.header.line)
			}
		}
		if f.table.Rows++; f.table.Rows > source.MaxRows {
			return f.at(line).Errorf("the file is over the limit of %d rows; export fewer", source.MaxRows)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	for i, name := range f.header.cells {
		if i == len(f.columns) {
			f.columns = append(f.columns, &column{index: i})
		}
		f.columns[i].Name = strings.Join(strings.Fields(name), " ")
	}
	if first := f.columns[0]; first.Name == "" && first.cells > 0 { // as pandas and R write their index
		first.Name = "row"
		f.table.Note("the first column has no name, and is called row")
	}
	f.columns = slices.DeleteFunc(f.columns, func(c *column) bool { return c.Name == "" })
	for _, c := range f.columns {
		if f.table.Column(c.Name) != nil {
			return f.at(f.header.line).Errorf("column %d has the name of an earlier one; rename it", c.index+1)
		}
		f.decide(c)
		f.table.Columns = append(f.table.Columns, &c.Column)
	}
	return nil
}

func (f *file) read(ctx context.Context, wanted []*source.Column, limit int, use func([]any) error) error {
	columns, values := make([]*column, len(wanted)), make([]any, len(wanted))
	for _, c := range f.columns {
		if i := slices.Index(wanted, &c.Column); i >= 0 {
			columns[i] = c
		}
	}
	return f.body(func(line int, cells []string) error {
		if f.totals[line] {
			return nil
		}
		if limit--; limit < 0 {
			return errEnough
		}
		for i, c := range columns {
			var ok bool
			if values[i], ok = c.value(cells[c.index]); !ok {
				return f.at(line).Errorf("the file changed while it was read; repeat the command")
			}
		}
		if err := use(values); err != nil {
			return err
		}
		return ctx.Err()
	})
}
