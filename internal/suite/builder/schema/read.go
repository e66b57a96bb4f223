package schema

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

func (d *Database) readTables(conn *sqlite3.Conn) error {
	if _, err := conn.Config(sqlite3.DBCONFIG_DQS_DDL, true); err != nil {
		return err
	}
	names, err := Texts(conn, `SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
	if err != nil {
		return err
	}
	for _, row := range names {
		// A view that no longer compiles, or a table of a module that we lack, has no columns.
		if columns, _ := Texts(conn, "PRAGMA table_xinfo("+sqlite.Quote(row[0])+")"); len(columns) > 0 {
			d.Tables = append(d.Tables, newTable(row[0], row[1] == "view", columns))
		}
	}
	if err := d.readKeys(conn); err != nil {
		return err
	}
	d.name()
	return nil
}

func newTable(name string, view bool, columns [][]string) *Table {
	t := &Table{Name: name, View: view}
	var keys []*Column
	for _, row := range columns { // cid, name, type, notnull, dflt_value, pk, hidden
		c := &Column{Table: t, Name: row[1], Affinity: affinityOf(row[2])}
		if row[6] == "1" {
			continue
		}
		if t.Columns = append(t.Columns, c); row[5] != "0" {
			keys = append(keys, c)
		}
	}
	if len(keys) == 1 {
		t.Key = keys[0]
	}
	return t
}

// readKeys takes the foreign keys of one column. Where a column refers to several
// tables, or two to each other, the widest table is the parent.
func (d *Database) readKeys(conn *sqlite3.Conn) error {
	var links [][2]*Column
	for _, t := range d.Tables {
		keys, err := Texts(conn, "PRAGMA foreign_key_list("+sqlite.Quote(t.Name)+")")
		if err != nil {
			return err
		}
		for _, key := range keys { // id, seq, table, from, to
			parent := d.Table(key[2])
			if parent == nil || slices.ContainsFunc(keys, func(other []string) bool { return other[0] == key[0] && other[1] != "0" }) {
				continue
			}
			if from, to := t.Column(key[3]), cmp.Or(parent.Column(key[4]), parent.Key); from != nil && to != nil {
				links = append(links, [2]*Column{from, to})
			}
		}
	}
	slices.SortStableFunc(links, func(a, b [2]*Column) int { return len(b[1].Table.Columns) - len(a[1].Table.Columns) })
	for _, link := range links {
		link[0].refer(link[1])
	}
	return nil
}

// Texts runs one statement, and returns its cells as text.
func Texts(conn *sqlite3.Conn, sql string) ([][]string, error) {
	stmt, _, err := conn.Prepare(sql)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for stmt.Step() {
		row := make([]string, stmt.ColumnCount())
		for i := range row {
			row[i] = stmt.ColumnText(i)
		}
		rows = append(rows, row)
	}
	return rows, errors.Join(stmt.Err(), stmt.Close())
}

// Describe adds the user's words to the columns that they name.
func (d *Database) Describe(descriptions []input.Description) {
	for _, about := range descriptions {
		t := d.Table(about.Table)
		if t == nil {
			continue
		}
		for _, c := range t.Columns {
			if !strings.EqualFold(strings.TrimSpace(c.Name), about.Column) {
				continue
			}
			if about.Words != "" && len(about.Words) <= 50 {
				c.Words = english.Words(about.Words)
			}
			c.About, c.Notes = prose(about.About), prose(about.Values)
		}
	}
}

// maxProse keeps one column's essay from swelling a list of tools.
const maxProse = 320

// boilerplate is the heading that BIRD puts above its notes.
var boilerplate = regexp.MustCompile(`(?i)commonsense (evidence|reasoning):?`)

// isBullet knows that a symbol font's bullets are characters for private use.
func isBullet(r rune) bool { return r == '•' || unicode.IsSpace(r) || unicode.Is(unicode.Co, r) }

// prose puts a description on one line.
func prose(text string) string {
	var line string
	for part := range strings.Lines(boilerplate.ReplaceAllString(strings.ToValidUTF8(text, ""), "")) {
		switch part = strings.Join(strings.Fields(strings.TrimFunc(part, isBullet)), " "); {
		case part == "":
		case line == "" || strings.ContainsAny(line[len(line)-1:], ".:;,"):
			line = strings.TrimSpace(line + " " + part)
		default:
			line += "; " + part
		}
	}
	if len(line) > maxProse {
		line = line[:max(0, strings.LastIndexByte(line[:maxProse], ' '))] + " ..."
	}
	return line
}
