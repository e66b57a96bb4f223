// Package convert makes one SQLite file from CSV files, Parquet files, a PostgreSQL database
// or a part of a SQLite one. The rest of a build reads only that file.
//
// Secret columns are found first, and are never written. The other values go to temporary
// tables in a file with no name, where keys are inferred and a sample is drawn.
package convert

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/ncruces/go-sqlite3"
	"golang.org/x/text/unicode/norm"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/csvfile"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/parquetfile"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/postgres"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/source"
	"github.com/vakra-cluster/vakra/internal/suite/builder/convert/sqlitefile"
	"github.com/vakra-cluster/vakra/internal/suite/builder/input"
	"github.com/vakra-cluster/vakra/internal/suite/builder/screen"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/plain"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// Options say what to take from a source.
type Options struct {
	// Tables are names or patterns, with or without a schema. None means all.
	Tables []string
	// SampleRows is the most rows that a table keeps, unless it is 0.
	SampleRows int
	Seed       int64
	Readings   csvfile.Readings
	Columns    screen.Choice
}

// Result is what a conversion found.
type Result struct {
	Report Report
	// Found has the secret columns. It is nil for SQLite, which the caller has screened.
	Found *screen.Finding
	// Matched are those of [Options.Tables] that name a table here, and Names all that there are.
	Matched, Names []string
	Descriptions   []input.Description
}

type job struct {
	Options
	Result
	tables []*source.Table
	extras []sqlitefile.Definition
	// loaded is called once the source has been read.
	loaded func()
}

// Run writes a database to a new file.
func Run(ctx context.Context, from input.Database, to string, o Options) (*Result, error) {
	j := &job{Options: o, loaded: func() {}}
	var err error
	switch {
	case from.URL != "":
		j.Report.Source, err = fromPostgres, j.postgres(ctx, from.URL, to)
	case len(from.Files) > 0:
		j.Report.Source, err = fromFiles, j.files(ctx, from.Files, to)
	default:
		j.Report.Source, err = fromSQLite, j.sqlite(ctx, from.Path, to)
	}
	return &j.Result, err
}

func (j *job) postgres(ctx context.Context, url, to string) error {
	db, err := postgres.Open(ctx, url)
	if err != nil {
		return err
	}
	defer db.Close()
	j.loaded = func() { _ = db.Close() } // an open transaction holds back the server's vacuum and migrations
	var closed []string
	if j.tables, closed, err = db.Tables(ctx); err != nil {
		return err
	}
	if len(j.tables) == 0 {
		return errors.New("it has no table that this user may read; check the database's name, and grant SELECT")
	}
	if len(closed) > 0 && len(j.Tables) == 0 {
		j.Report.Notes = append(j.Report.Notes, "this user may not read "+plain.Some(closed, 10))
	}
	return j.convert(ctx, to, true)
}

func (j *job) files(ctx context.Context, files []string, to string) error {
	for _, file := range files {
		extension := filepath.Ext(file)
		name := norm.NFC.String(strings.TrimSpace(strings.TrimSuffix(filepath.Base(file), extension)))
		t := csvfile.Table(name, file, j.Readings)
		if strings.EqualFold(extension, ".parquet") {
			t = parquetfile.Table(name, file)
		}
		info, err := os.Stat(file)
		if err != nil {
			return err
		} else if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a file; a table is one file, so join its parts", file)
		}
		t.Size, j.tables = info.Size(), append(j.tables, t)
	}
	return j.convert(ctx, to, true)
}

func (j *job) sqlite(ctx context.Context, path, to string) error {
	file, err := sqlite.OpenLocal(ctx, suite.Database{Path: path})
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Inspect(func(conn *sqlite3.Conn) (err error) {
		if j.tables, j.extras, err = sqlitefile.Tables(conn); err != nil {
			return err
		}
		return j.convert(ctx, to, false)
	})
}

func (j *job) convert(ctx context.Context, to string, unscreened bool) (err error) {
	if err := j.choose(); err != nil {
		return err
	}
	for _, t := range j.tables {
		if err := j.withinLimits(); err != nil {
			return err
		}
		if err := t.Survey(ctx); err != nil {
			return err
		}
	}
	if err := errors.Join(j.withinLimits(), j.rename()); err != nil {
		return err
	}
	var secret map[*source.Column]bool
	if unscreened {
		if j.Found, secret, err = screen.Ahead(ctx, j.tables, j.Columns); err != nil {
			return err
		}
	}
	if err := j.leaveOut(secret); err != nil {
		return err
	}
	return j.write(ctx, to)
}

func (j *job) choose() error {
	var unasked []string
	j.tables = slices.DeleteFunc(j.tables, func(t *source.Table) bool {
		j.Names = append(j.Names, t.Name)
		before := len(j.Matched)
		for _, pattern := range j.Tables {
			if matches(pattern, t) {
				j.Matched = append(j.Matched, pattern)
			}
		}
		if len(j.Tables) == 0 && t.OnRequest {
			unasked = append(unasked, t.Name)
		}
		return len(j.Matched) == before && (len(j.Tables) > 0 || t.OnRequest)
	})
	if len(unasked) > 0 {
		j.Report.Notes = append(j.Report.Notes, "views and foreign tables come only if --tables names them: "+plain.Some(unasked, 10))
	}
	switch {
	case len(j.tables) > 0:
		return nil
	case len(j.Tables) > 0:
		return fmt.Errorf("--tables names none of its tables; %s", nearest.Hint(j.Tables[0], j.Names))
	}
	return fmt.Errorf("it has no ordinary table; name a view in --tables, if it has one: %s", plain.Some(unasked, 10))
}

func matches(pattern string, t *source.Table) bool {
	pattern = strings.ToLower(strings.TrimSpace(pattern))
	return slices.ContainsFunc([]string{t.Name, t.Schema + "." + t.Name}, func(name string) bool {
		matched, _ := path.Match(pattern, strings.ToLower(name)) // a broken pattern can still be a name
		return pattern == strings.ToLower(name) || matched && !t.OnRequest
	})
}

// withinLimits goes by what is known before the rows are read.
func (j *job) withinLimits() error {
	var rows, size int64
	for _, t := range j.tables {
		if rows, size = rows+t.Rows, size+t.Size; len(t.Columns) > source.MaxColumns {
			return fmt.Errorf("%s is over the limit of %d columns; leave it out of --tables, or export fewer", t.Name, source.MaxColumns)
		}
	}
	switch {
	case len(j.tables) > source.MaxTables:
		return overLimit(fmt.Sprint(source.MaxTables, " tables"))
	case rows > source.MaxRows:
		return errTooManyRows
	case size > source.MaxBytes:
		return errTooLarge
	}
	return nil
}

var (
	errTooManyRows = overLimit(humanize.Comma(source.MaxRows) + " rows")
	errTooLarge    = overLimit(humanize.IBytes(source.MaxBytes))
)

func overLimit(limit string) error {
	return fmt.Errorf("it is over the limit of %s, which holds before any sample; choose fewer with --tables, or export or make a view of a part", limit)
}

// rename puts its schema before the name of a table that has a namesake, but for public.
func (j *job) rename() error {
	uses, taken := map[string]int{}, map[string]bool{}
	for _, t := range j.tables {
		uses[strings.ToLower(t.Name)]++
	}
	for _, t := range j.tables {
		if uses[strings.ToLower(t.Name)] > 1 && t.Schema != "" && t.Schema != "public" {
			t.Note("it is %s.%s in the source", t.Schema, t.Name)
			t.Name = t.Schema + "_" + t.Name
		}
		if taken[strings.ToLower(t.Name)] {
			return fmt.Errorf("two tables would be called %s, since SQLite ignores letter case; rename one, or choose with --tables", t.Name)
		}
		taken[strings.ToLower(t.Name)] = true
	}
	return nil
}

// leaveOut takes away columns, with the keys that need them and the tables that have no others.
func (j *job) leaveOut(gone map[*source.Column]bool) error {
	isGone := func(c *source.Column) bool { return gone[c] }
	var problems []error
	for _, t := range j.tables {
		if slices.ContainsFunc(t.Key, isGone) {
			t.Key = nil
		}
		t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), isGone)
		t.Links = slices.DeleteFunc(t.Links, func(l source.Link) bool {
			return !slices.Contains(j.tables, l.Parent) || slices.ContainsFunc(slices.Concat(l.From, l.To), isGone)
		})
		for _, c := range t.Columns {
			if problems = append(problems, c.Problem); t.Column(c.Name) != c {
				return fmt.Errorf("%s has two columns called %s, since SQLite ignores letter case; rename one", t.Name, c.Name)
			}
		}
	}
	j.tables = slices.DeleteFunc(j.tables, func(t *source.Table) bool { return len(t.Columns) == 0 })
	return errors.Join(problems...)
}
