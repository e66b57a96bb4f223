// Package sqlitefile reads the tables of a SQLite database, for a build that takes only a part of it.
package sqlitefile

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/suite/builder/screen"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// Definition is the statement that makes an index or a view.
type Definition struct {
	Name, SQL string
	View      bool
}

// Tables lists the ordinary tables, with the indexes and views that may go with them.
func Tables(conn *sqlite3.Conn) (tables []*source.Table, extras []Definition, err error) {
	rows := func(sql string) (rows [][]string) {
		if err == nil {
			rows, err = schema.Texts(conn, sql)
		}
		return rows
	}
	_, err = conn.Config(sqlite3.DBCONFIG_DQS_DDL, true)
	byName := map[string]*source.Table{}
	virtual := rows("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage = 0")
next:
	for _, row := range rows(`SELECT name, type, sql FROM sqlite_schema WHERE type <> 'trigger' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`) {
		if row[1] != "table" {
			extras = append(extras, Definition{row[0], row[2], row[1] == "view"})
			continue
		}
		for _, owner := range virtual {
			if screen.PartOf(row[0], owner[0]) {
				continue next
			}
		}
		t, arg := &source.Table{Name: row[0]}, "("+sqlite3.Quote(row[0])+")"
		for _, column := range rows("SELECT name, type FROM pragma_table_xinfo" + arg) {
			declared, failed := screen.Declaration(conn, t.Name, column[0], column[1])
			t.Columns, err = append(t.Columns, &source.Column{Name: column[0], Kind: source.Any, From: strings.ToLower(column[1]), Declared: declared}), errors.Join(err, failed)
		}
		for _, column := range rows("SELECT name FROM pragma_table_info" + arg + " WHERE pk > 0 ORDER BY pk") {
			t.Key = append(t.Key, t.Column(column[0]))
		}
		t.Survey = func(context.Context) error {
			count, err := schema.Texts(conn, "SELECT count(*) FROM "+sqlite.Quote(row[0]))
			if err == nil {
				t.Rows, err = strconv.ParseInt(count[0][0], 10, 64)
			}
			return err
		}
		t.Read = func(_ context.Context, columns []*source.Column, limit int, use func([]any) error) error {
			return read(conn, row[0], columns, limit, use)
		}
		tables, byName[strings.ToLower(t.Name)] = append(tables, t), t
	}
	for _, t := range tables {
		for _, key := range rows(`SELECT id, "table" FROM pragma_foreign_key_list(` + sqlite3.Quote(t.Name) + ") WHERE seq = 0 ORDER BY id DESC") {
			if parent := byName[strings.ToLower(key[1])]; parent != nil {
				link(t, parent, rows(`SELECT "from", "to" FROM pragma_foreign_key_list(`+sqlite3.Quote(t.Name)+") WHERE id = "+key[0]+" ORDER BY seq"))
			}
		}
	}
	return tables, extras, err
}

// link leaves out a foreign key that names no column, which SQLite allows.
func link(t, parent *source.Table, pairs [][]string) {
	l := source.Link{Parent: parent}
	for i, pair := range pairs {
		to := parent.Column(pair[1])
		if to == nil && len(parent.Key) == len(pairs) {
			to = parent.Key[i]
		}
		if to == nil {
			return
		}
		l.From, l.To = append(l.From, t.Column(pair[0])), append(l.To, to)
	}
	t.Links = append(t.Links, l)
}

func read(conn *sqlite3.Conn, table string, columns []*source.Column, limit int, use func([]any) error) error {
	var names []string
	for _, c := range columns {
		names = append(names, sqlite.Quote(c.Name))
	}
	stmt, _, err := conn.Prepare(fmt.Sprintf("SELECT %s FROM %s NOT INDEXED LIMIT %d", strings.Join(names, ", "), sqlite.Quote(table), limit))
	if err != nil {
		return err
	}
	defer stmt.Close()
	for values := make([]any, len(columns)); stmt.Step(); {
		if err := stmt.Columns(values...); err != nil {
			return err
		}
		if err := use(values); err != nil {
			return err
		}
	}
	return stmt.Err()
}
