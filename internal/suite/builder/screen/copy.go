package screen

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// Any reports whether something has to be left out.
func (f *Finding) Any() bool { return len(f.Secret)+len(f.virtual) > 0 }

// HasFreePages reports whether the file may still hold rows or tables that were deleted.
func (f *Finding) HasFreePages() bool {
	var count [4]byte
	_, _ = f.db.File.ReadAt(count[:], 36) // the header has been checked
	return count != [4]byte{}
}

// Copy writes the database to a new file without what was found, or any trace of deleted
// data. It returns the names of all that it left out, which includes the views, virtual
// tables and generated columns that could give a secret column away.
func (f *Finding) Copy(ctx context.Context, path string) (leftOut []string, err error) {
	draft := path + ".draft"
	file, err := os.OpenFile(draft, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer os.Remove(draft)
	defer file.Close()
	conn, err := sqlite3.OpenFlags(draft, sqlite3.OPEN_READWRITE)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	// The draft has the secrets. With no name, it does not outlive a build that is killed.
	_ = os.Remove(draft)
	if _, err := io.Copy(file, io.NewSectionReader(f.db.File, 0, f.db.File.Size())); err != nil {
		return nil, err
	}
	if _, err := file.WriteAt([]byte{1, 1}, 18); err != nil { // or it might keep a write-ahead log, which has a name
		return nil, err
	}
	conn.SetInterrupt(ctx)
	e := &editor{Finding: f, conn: conn}
	_, e.err = conn.Config(sqlite3.DBCONFIG_DQS_DDL, true)
	e.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON")
	if f.Any() {
		e.edit()
	}
	e.exec("VACUUM INTO " + sqlite3.Quote(path)) // which writes only what is live
	return e.leftOut, e.err
}

// editor changes the draft. After its first error it does nothing.
type editor struct {
	*Finding
	conn    *sqlite3.Conn
	leftOut []string
	err     error
}

func (e *editor) exec(sql string) {
	if e.err == nil {
		e.err = e.conn.Exec(sql)
	}
}

func (e *editor) rows(sql string) (rows [][]string) {
	if e.err == nil {
		rows, e.err = schema.Texts(e.conn, sql)
	}
	return rows
}

func (e *editor) edit() {
	// A suite only reads, and a trigger's text may hold a value.
	for _, trigger := range e.rows("SELECT name FROM sqlite_schema WHERE type = 'trigger'") {
		e.exec("DROP TRIGGER " + sqlite.Quote(trigger[0]))
	}
	for _, name := range e.virtual { // DROP TABLE would need its module
		e.exec("PRAGMA writable_schema = ON; DELETE FROM sqlite_schema WHERE type = 'table' AND name = " + sqlite3.Quote(name) + "; PRAGMA writable_schema = RESET")
		e.leftOut = append(e.leftOut, name)
	}
	for _, row := range e.rows("SELECT name, sql FROM sqlite_schema WHERE type = 'table' ORDER BY name") {
		if slices.ContainsFunc(e.virtual, func(name string) bool { return PartOf(row[0], name) }) {
			e.exec("DROP TABLE " + sqlite.Quote(row[0]))
		} else if slices.ContainsFunc(e.Secret, func(c *schema.Column) bool { return c.Table.Name == row[0] }) {
			e.rebuild(e.db.Table(row[0]), row[1])
		}
	}
	// First those that name a secret column, then those that needed what is gone.
	for _, gone := range []func(name, sql string) bool{
		func(_, sql string) bool { return e.ReadBy(sql) != nil },
		func(name, _ string) bool {
			return e.db.Table(name) != nil && e.conn.Exec("SELECT * FROM "+sqlite.Quote(name)+" LIMIT 0") != nil
		},
	} {
		for _, view := range e.rows("SELECT name, sql FROM sqlite_schema WHERE type = 'view' ORDER BY name") {
			if gone(view[0], view[1]) {
				e.exec("DROP VIEW " + sqlite.Quote(view[0]))
				e.leftOut = append(e.leftOut, view[0])
			}
		}
	}
}

// rebuild makes a table anew with its other columns, their types, collations, keys and
// indexes. ALTER TABLE refuses to drop a column that is unique, as a token usually is.
func (e *editor) rebuild(t *schema.Table, statement string) {
	table, arg := sqlite.Quote(t.Name), "("+sqlite3.Quote(t.Name)+")"
	isSecret := func(name string) bool { return slices.Contains(e.Secret, t.Column(name)) }
	derived := slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return isSecret(c.Name) && mentions(statement, c.Name) > 1 })
	var kept, parts []string
	for _, column := range e.rows("SELECT name, type, hidden FROM pragma_table_xinfo" + arg) {
		if generated := column[2] != "0"; isSecret(column[0]) || generated && derived {
			e.leftOut = append(e.leftOut, t.Name+"."+column[0])
			continue
		}
		declared, err := Declaration(e.conn, t.Name, column[0], column[1])
		e.err = errors.Join(e.err, err)
		name := sqlite.Quote(column[0])
		kept, parts = append(kept, name), append(parts, name+" "+declared)
	}
	if len(kept) == 0 {
		e.exec("DROP TABLE " + table)
		return
	}
	// allKept gives a key's columns as SQL, unless it has lost one.
	allKept := func(key [][]string) (string, bool) {
		var names []string
		for _, row := range key {
			names = append(names, sqlite.Quote(row[0]))
		}
		return "(" + strings.Join(names, ", ") + ")", len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(kept, name) })
	}
	if key, ok := allKept(e.rows("SELECT name FROM pragma_table_info" + arg + " WHERE pk > 0 ORDER BY pk")); ok {
		parts = append(parts, "PRIMARY KEY "+key)
	}
	for _, index := range e.rows("SELECT name FROM pragma_index_list" + arg + " WHERE origin = 'u' ORDER BY name") {
		if key, ok := allKept(e.rows("SELECT name FROM pragma_index_info(" + sqlite3.Quote(index[0]) + ")")); ok {
			parts = append(parts, "UNIQUE "+key)
		}
	}
	for _, link := range e.rows(`SELECT id, "table", group_concat(iif("to" NOTNULL, format('"%w"', "to"), NULL)) FROM pragma_foreign_key_list` + arg + " GROUP BY id ORDER BY id DESC") {
		if key, ok := allKept(e.rows(`SELECT "from" FROM pragma_foreign_key_list` + arg + " WHERE id = " + link[0])); ok {
			parts = append(parts, "FOREIGN KEY "+key+" REFERENCES "+sqlite.Quote(link[1])+strings.TrimSuffix("("+link[2]+")", "()"))
		}
	}
	indexes := e.rows("SELECT sql FROM sqlite_schema WHERE type = 'index' AND sql NOTNULL AND tbl_name = " + sqlite3.Quote(t.Name))
	e.exec(fmt.Sprintf(`CREATE TABLE vakra_rebuilt (%s); INSERT INTO vakra_rebuilt SELECT %s FROM %s NOT INDEXED; DROP TABLE %[3]s; ALTER TABLE vakra_rebuilt RENAME TO %[3]s`,
		strings.Join(parts, ", "), strings.Join(kept, ", "), table))
	for _, index := range indexes {
		if e.ReadBy(index[0]) == nil {
			_, _ = schema.Texts(e.conn, index[0]) // an index only saves time
		}
	}
}

// Declaration gives a column's type and collation as SQL, for a table that is made anew.
func Declaration(conn *sqlite3.Conn, table, column, declared string) (string, error) {
	_, collation, _, _, _, err := conn.TableColumnMetadata("", table, column)
	if strings.EqualFold(declared, "ANY") { // which outside a STRICT table would convert text to numbers
		declared = "BLOB"
	}
	if !plainType.MatchString(declared) {
		declared = sqlite.Quote(declared)
	}
	return declared + " COLLATE " + sqlite.Quote(collation), err
}

var plainType = regexp.MustCompile(`^[\w ]*(\([\d, ]+\))?$`)
