package builder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite/builder/convert"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/suite/builder/screen"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

var errEmpty = errors.New("all its tables are empty, so no question has an answer; check that it is the right one")

// prepareAll gives each domain the file that its build reads and its suite holds: the
// user's, or one in scratch that is converted, sampled or without the secrets. Among several
// databases, it passes over one that is empty.
func prepareAll(ctx context.Context, o *Options, domains []*domain, scratch string, report *Report, progress io.Writer) (ready []*domain, _ error) {
	var chosen, columns, matched, tables []string
	for _, d := range domains {
		err := d.prepare(ctx, filepath.Join(scratch, d.name), progress)
		if errors.Is(err, errEmpty) && len(domains) > 1 && len(o.Domains) == 0 {
			fmt.Fprintf(progress, "warning: %v. It is left out\n", err)
			for _, q := range d.questions {
				report.Dropped = append(report.Dropped, dropped(q, 0, NoDatabase, "all the tables of its database are empty"))
			}
		} else if err != nil {
			return nil, err
		} else if ready = append(ready, d); d.converted != nil {
			d.converted.Report.Print(progress, d.name)
		}
		chosen, columns = append(chosen, d.found.Chosen...), append(columns, d.columns...)
		if d.converted != nil {
			matched, tables = append(matched, d.converted.Matched...), append(tables, d.converted.Names...)
		}
	}
	for _, name := range o.Tables {
		if !slices.Contains(matched, name) {
			return nil, fmt.Errorf("no database has the table %q of --tables; %s", name, nearest.Hint(name, tables))
		}
	}
	for _, name := range slices.Concat(o.Columns.Keep, o.Columns.Drop) {
		if !slices.Contains(chosen, name) {
			return nil, fmt.Errorf("no database has a table's column %q; --keep-column and --drop-column take TABLE.COLUMN; %s", name, nearest.Hint(name, columns))
		}
	}
	for _, name := range o.Readings.Columns() {
		if !slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) }) {
			return nil, fmt.Errorf("no database has the column %q of --read-as; %s", name, nearest.Hint(name, columns))
		}
	}
	return ready, nil
}

// prepare makes files whose names begin with stem. SQLite is screened before a part of it
// is taken, since only the whole shows which views and generated columns give a secret away.
func (d *domain) prepare(ctx context.Context, stem string, progress io.Writer) error {
	if d.path = d.source.Path; !d.source.IsSQLite() {
		if err := d.convert(ctx, stem+".read.sqlite"); err != nil {
			return err
		}
	}
	if err := d.screen(ctx, stem+".sqlite"); err != nil {
		return err
	}
	if d.source.IsSQLite() && (len(d.Tables) > 0 || d.SampleRows > 0) {
		if err := d.convert(ctx, stem+".part.sqlite"); err != nil {
			return err
		}
		gone := func(table string) bool {
			return !slices.ContainsFunc(d.converted.Report.Tables, func(t convert.TableReport) bool { return t.Name == table })
		}
		d.found.Personal = slices.DeleteFunc(d.found.Personal, func(c *schema.Column) bool { return gone(c.Table.Name) })
	}
	db, err := schema.Open(ctx, d.path, d.QueryTimeout)
	if err != nil {
		return err
	}
	defer db.Close()
	if large := db.Measure(ctx); len(large) > 0 && d.Generate > 0 {
		fmt.Fprintf(progress, "warning: in %s, tables of over %d rows (%s) give no tasks in capability 1, and others few or slowly; --sample-rows 100000 takes a part\n",
			d.name, schema.LargeRows, strings.Join(large, ", "))
	}
	for _, t := range db.Tables {
		if rows, _ := db.Rows(ctx, "SELECT 1 FROM "+sqlite.Quote(t.Name)+" LIMIT 1", 1); len(rows) > 0 && !t.View {
			return nil
		}
	}
	return fmt.Errorf("%s: %w", d.source, cmp.Or(db.Fault(), errEmpty))
}

func (d *domain) convert(ctx context.Context, to string) (err error) {
	from := d.source
	from.Path = d.path
	d.converted, err = convert.Run(ctx, from, to, convert.Options{Tables: d.Tables, SampleRows: d.SampleRows, Seed: d.Seed, Readings: d.Readings, Columns: d.Columns})
	if err != nil {
		return fmt.Errorf("read %s: %w", d.source.Name, err)
	}
	d.source.Comments = d.converted.Descriptions
	return d.moveTo(to)
}

// moveTo removes the file that came before, unless that is the user's.
func (d *domain) moveTo(path string) (err error) {
	if d.path != d.source.Path {
		err = os.Remove(d.path)
	}
	d.path = path
	return err
}

func (d *domain) screen(ctx context.Context, copied string) error {
	db, err := schema.Open(ctx, d.path, d.QueryTimeout)
	if err != nil {
		return err
	}
	d.found = screen.Find(ctx, db, d.Columns)
	for _, t := range db.Tables {
		for _, c := range t.Columns {
			d.columns = append(d.columns, c.String())
		}
	}
	made := false
	if err = db.Fault(); err == nil {
		made, err = d.leaveOut(ctx, copied)
	}
	if err := errors.Join(err, db.Close()); err != nil {
		return fmt.Errorf("%s: %w", d.source, err)
	}
	if d.converted != nil {
		d.found.Add(d.converted.Found)
		for _, c := range d.converted.Found.Secret {
			d.leftOut, d.columns = append(d.leftOut, c.String()), append(d.columns, c.String())
		}
	}
	if made {
		return d.moveTo(copied)
	}
	return nil
}

func (d *domain) leaveOut(ctx context.Context, copied string) (made bool, err error) {
	if !d.found.Any() && !d.found.HasFreePages() {
		return false, nil
	}
	switch d.leftOut, err = d.found.Copy(ctx, copied); {
	case err == nil:
		return true, nil
	case d.found.Any():
		return false, fmt.Errorf("make a copy without its secret columns %v: %w; drop them yourself in a copy, and build from that", d.found.Secret, err)
	}
	d.warnings = append(d.warnings, fmt.Sprintf("%s cannot be compacted (%v), so the suite's copy may hold deleted rows", d.source, err))
	return false, nil
}
