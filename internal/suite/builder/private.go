package builder

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/suite/builder/screen"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
)

// screenAll gives each domain the file that its build reads and its suite holds: the
// user's, or a copy in scratch without the secrets.
func screenAll(ctx context.Context, o *Options, domains []*domain, scratch string) error {
	var chosen, all []string
	for _, d := range domains {
		db, err := schema.Open(ctx, d.source.Path, o.QueryTimeout)
		if err != nil {
			return err
		}
		d.found = screen.Find(ctx, db, o.Columns)
		for _, t := range db.Tables {
			for _, c := range t.Columns {
				all = append(all, c.String())
			}
		}
		chosen = append(chosen, d.found.Chosen...)
		if err = db.Fault(); err == nil {
			err = d.leaveOut(ctx, filepath.Join(scratch, d.name+".sqlite"))
		}
		if err := errors.Join(err, db.Close()); err != nil {
			return fmt.Errorf("%s: %w", d.source.Path, err)
		}
	}
	for _, name := range slices.Concat(o.Columns.Keep, o.Columns.Drop) {
		if !slices.Contains(chosen, name) {
			return fmt.Errorf("no database has a table's column %q; --keep-column and --drop-column take TABLE.COLUMN; %s", name, nearest.Hint(name, all))
		}
	}
	return nil
}

func (d *domain) leaveOut(ctx context.Context, copied string) (err error) {
	if d.path = d.source.Path; !d.found.Any() && !d.found.HasFreePages() {
		return nil
	}
	switch d.leftOut, err = d.found.Copy(ctx, copied); {
	case err == nil:
		d.path = copied
	case d.found.Any():
		return fmt.Errorf("make a copy without its secret columns %v: %w; drop them yourself in a copy, and build from that", d.found.Secret, err)
	default:
		d.warnings = append(d.warnings, fmt.Sprintf("%s cannot be compacted (%v), so the suite's copy may hold deleted rows", d.source.Path, err))
	}
	return nil
}
