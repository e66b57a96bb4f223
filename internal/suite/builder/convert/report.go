package convert

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/text/plain"
)

const (
	fromFiles    = "files"
	fromPostgres = "PostgreSQL"
	fromSQLite   = "SQLite"
)

// Report says how a source was read. It holds no path, address or cell.
type Report struct {
	Source string        `json:"source"`
	Tables []TableReport `json:"tables"`
	Notes  []string      `json:"notes,omitempty"`
}

// TableReport is a table as the suite has it.
type TableReport struct {
	Name string `json:"name"`
	// Rows were kept, of SourceRows.
	Rows        int            `json:"rows"`
	SourceRows  int            `json:"source_rows"`
	Columns     []ColumnReport `json:"columns"`
	Key         []string       `json:"key,omitempty"`
	KeyInferred bool           `json:"key_inferred,omitempty"`
	Links       []LinkReport   `json:"foreign_keys,omitempty"`
	Notes       []string       `json:"notes,omitempty"`
}

// ColumnReport gives a column's type, and the type or spelling that it had.
type ColumnReport struct {
	Name string `json:"name"`
	Type string `json:"type"`
	From string `json:"from,omitempty"`
}

// LinkReport is a foreign key.
type LinkReport struct {
	Columns  []string `json:"columns"`
	Table    string   `json:"table"`
	To       []string `json:"to"`
	Inferred bool     `json:"inferred,omitempty"`
}

func (s *stage) report(t *staged) TableReport {
	r := TableReport{Name: t.Name, Rows: t.written, SourceRows: t.rows, Key: names(t.Key), KeyInferred: t.keyInferred && len(t.Key) > 0, Notes: t.Notes}
	for _, c := range t.Columns {
		column := ColumnReport{c.Name, string(c.Kind), c.From}
		switch c.Kind {
		case source.Number, source.Bytes:
			column.Type = strings.ToLower(s.sqlType(c))
		case source.Any:
			column.Type = cmp.Or(c.From, column.Type)
		}
		if column.From == column.Type {
			column.From = ""
		}
		if r.Columns = append(r.Columns, column); s.columns[c].long {
			r.Notes = append(r.Notes, c.Name+" is text, since it has a whole number too large for 64 bits")
		}
	}
	for _, l := range t.Links {
		r.Links = append(r.Links, LinkReport{names(l.From), l.Parent.Name, names(l.To), l.Inferred})
	}
	return r
}

// Print shows the report of the named database.
func (r *Report) Print(w io.Writer, name string) {
	line := func(indent int, text string) { fmt.Fprintln(w, strings.Repeat(" ", indent)+plain.Line(text)) }
	inferred := map[bool]string{true: " (inferred)"}
	line(0, fmt.Sprintf("Read %s from %s:", name, r.Source))
	for _, t := range r.Tables {
		rows, key := humanize.Comma(int64(t.Rows)), "no key"
		if t.Rows < t.SourceRows {
			rows += " of " + humanize.Comma(int64(t.SourceRows))
		}
		if rows += " row"; t.SourceRows != 1 {
			rows += "s"
		}
		if len(t.Key) > 0 {
			key = "key " + strings.Join(t.Key, " + ") + inferred[t.KeyInferred]
		}
		line(2, fmt.Sprintf("%s: %s, %s", t.Name, rows, key))
		var columns []string
		for _, c := range t.Columns {
			if columns = append(columns, c.Name+" "+c.Type); c.From != "" && r.Source == fromFiles {
				columns[len(columns)-1] += " (" + c.From + ")"
			}
		}
		line(4, strings.Join(columns, ", "))
		for _, l := range t.Links {
			line(4, fmt.Sprintf("%s refers to %s.%s%s", strings.Join(l.Columns, " + "), l.Table, strings.Join(l.To, " + "), inferred[l.Inferred]))
		}
		for _, note := range t.Notes {
			line(4, "note: "+note)
		}
	}
	for _, note := range r.Notes {
		line(2, "note: "+note)
	}
}
