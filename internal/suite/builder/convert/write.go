package convert

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/sqlitefile"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

func (j *job) write(ctx context.Context, to string) (err error) {
	conn, err := sqlite3.OpenFlags(to, sqlite3.OPEN_CREATE|sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	defer func() {
		if err = errors.Join(err, conn.Close()); errors.Is(err, sqlite3.FULL) || errors.Is(err, sqlite3.IOERR) {
			err = fmt.Errorf("%w; point TMPDIR at a folder with room for three times the data", err)
		}
	}()
	conn.SetInterrupt(ctx)
	s := &stage{conn: conn, of: map[*source.Table]*staged{}, columns: map[*source.Column]*column{}}
	// The temporary tables keep their journal, for the indexes that turn out not to be unique.
	s.exec("PRAGMA foreign_keys = OFF; PRAGMA temp_store = FILE; PRAGMA main.journal_mode = OFF; PRAGMA main.synchronous = OFF;" +
		"PRAGMA main.cache_size = -32000; PRAGMA temp.cache_size = -32000; BEGIN")
	for _, t := range j.tables {
		if err := s.load(ctx, t, func(c *source.Column) bool { return j.isKey(t, c) }); err != nil {
			return err
		}
	}
	j.loaded()
	s.exec("COMMIT")
	s.tables = slices.DeleteFunc(s.tables, func(t *staged) bool { return len(t.Columns) == 0 })
	s.inferKeys()
	s.sample(j.SampleRows, j.Seed)
	for _, t := range s.tables {
		s.fill(t)
		j.Report.Tables = append(j.Report.Tables, s.report(t))
		for _, c := range t.Columns {
			if c.Comment != "" {
				j.Descriptions = append(j.Descriptions, input.Description{Table: t.Name, Column: c.Name, About: c.Comment})
			}
		}
	}
	s.define(j.extras)
	s.index()
	return s.err
}

func names(columns []*source.Column) (all []string) {
	for _, c := range columns {
		all = append(all, c.Name)
	}
	return all
}

func quoted(columns []*source.Column) string {
	all := names(columns)
	for i, name := range all {
		all[i] = sqlite.Quote(name)
	}
	return strings.Join(all, ", ")
}

// fill makes a table as the suite has it.
func (s *stage) fill(t *staged) {
	var parts []string
	for _, c := range t.Columns {
		parts = append(parts, sqlite.Quote(c.Name)+" "+s.sqlType(c))
	}
	if len(t.Key) > 0 {
		parts = append(parts, "PRIMARY KEY ("+quoted(t.Key)+")")
	}
	for _, l := range t.Links {
		parts = append(parts, fmt.Sprintf("FOREIGN KEY (%s) REFERENCES %s (%s)", quoted(l.From), sqlite.Quote(l.Parent.Name), quoted(l.To)))
	}
	where, name := "", "main."+sqlite.Quote(t.Name)
	if t.kept != nil && s.err == nil {
		where = " WHERE kept(rowid)"
		s.err = s.conn.CreateFunction("kept", 1, 0, func(result sqlite3.Context, row ...sqlite3.Value) { result.ResultBool(t.kept[row[0].Int()]) })
	}
	if s.err != nil {
		return
	}
	s.exec("CREATE TABLE %s (\n  %s\n); INSERT INTO %[1]s SELECT %[3]s FROM %s NOT INDEXED%s", name, strings.Join(parts, ",\n  "), s.list(t.Columns), t.name, where)
	if errors.Is(s.err, sqlite3.CONSTRAINT) {
		s.err = fmt.Errorf("two values of %s's key are one number in SQLite, which keeps 15 digits of a fraction; make a view with the key as text, and name that in --tables", t.Name)
	} else if s.err != nil {
		s.err = fmt.Errorf("write the table %s: %w", t.Name, s.err)
	}
	t.written = int(s.conn.Changes())
}

// define makes a SQLite source's indexes and views, but for those that need a table that is gone.
func (s *stage) define(extras []sqlitefile.Definition) {
	if s.err != nil {
		return
	}
	_, ddl := s.conn.Config(sqlite3.DBCONFIG_DQS_DDL, true)
	_, dml := s.conn.Config(sqlite3.DBCONFIG_DQS_DML, true)
	s.err = errors.Join(ddl, dml)
	for _, extra := range extras {
		_, _ = schema.Texts(s.conn, extra.SQL)
	}
	for _, extra := range extras {
		if extra.View && s.conn.Exec("SELECT * FROM "+sqlite.Quote(extra.Name)+" LIMIT 0") != nil {
			// A dropped view's text would stay in the file.
			s.exec("PRAGMA secure_delete = ON; DROP VIEW IF EXISTS %s", sqlite.Quote(extra.Name))
		}
	}
}

// manyRows are too many to read for each lookup, and texts of shortText bytes are ones to look up.
const manyRows, shortText = 20_000, 40

var nameLike = regexp.MustCompile(`(^| )(name|title)$`)

// index serves joins and lookups, without which a tool reads a whole table at each call, and
// so does the search for tasks at each try. That search enters a large table only by name.
func (s *stage) index() {
	many := slices.ContainsFunc(s.tables, func(t *staged) bool { return t.written > manyRows })
	for _, t := range s.tables {
		for _, c := range t.Columns {
			seen := s.columns[c]
			short := seen.texts > 0 && seen.size <= shortText*seen.texts
			if many && nameLike.MatchString(english.Words(c.Name)) || short && t.written > manyRows && t.written <= schema.LargeRows {
				s.indexOn(t.Table, []*source.Column{c}, "")
			}
		}
		for _, l := range t.Links {
			s.indexOn(t.Table, l.From, "")
			if !slices.Equal(l.To, l.Parent.Key) && s.unique(s.of[l.Parent], l.To...) {
				s.indexOn(l.Parent, l.To, "UNIQUE")
			}
		}
	}
	if many {
		s.exec("ANALYZE main")
	}
}

func (s *stage) indexOn(t *source.Table, columns []*source.Column, unique string) {
	if unique != "" || len(columns) > len(t.Key) || !slices.Equal(columns, t.Key[:len(columns)]) {
		name := strings.TrimSpace(fmt.Sprintf("%s by %s %s", t.Name, strings.Join(names(columns), ", "), strings.ToLower(unique)))
		s.exec("CREATE %s INDEX IF NOT EXISTS main.%s ON %s (%s)", unique, sqlite.Quote(name), sqlite.Quote(t.Name), quoted(columns))
	}
}
