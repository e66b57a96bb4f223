package bi

import (
	"context"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// maxNameBytes bounds a universe's column names together. Each repeats its table's prefix.
const maxNameBytes = 256 << 10

// plan is how to load a universe. The names are not in the statement, so
// universes that differ only in them share their rows.
type plan struct {
	statement string
	names     []string
}

func (k *Kind) plan(ctx context.Context, u *suite.Universe) (plan, error) {
	tables := u.Tables
	switch {
	case k.db == nil:
		return plan{}, tools.Failf("its database, %s, is not installed", k.def.Database)
	case len(tables) == 0:
		return plan{}, tools.Failure("it names no table")
	case len(u.Joins) == 0:
		tables = tables[len(tables)-1:] // as upstream, which reads each and keeps the last
	}
	var p plan
	sources := map[string]source{}
	var selected []string
	nameBytes := 0
	for _, t := range tables {
		columns, err := k.columnsOf(ctx, t.Table)
		if err != nil {
			return plan{}, err
		}
		for _, column := range columns {
			name := t.ColumnName(column)
			if nameBytes += len(name) + 1; nameBytes > maxNameBytes {
				return plan{}, tools.Failf("the names of its columns take more than %d KiB", maxNameBytes>>10)
			}
			p.names = append(p.names, name)
		}
		sources[t.Alias] = source{sqlite.Quote(t.Table) + " AS " + sqlite.Quote(t.Alias), columns}
		selected = append(selected, sqlite.Quote(t.Alias)+".*")
	}
	if len(u.Joins) == 0 {
		p.statement = "SELECT * FROM " + sqlite.Quote(tables[0].Table)
		return p, nil
	}
	from, err := joinClauses(sources, tables[0].Alias, u.Joins)
	p.statement = "SELECT " + strings.Join(selected, ", ") + " FROM " + from
	return p, err
}

// source is a table under its alias.
type source struct {
	clause  string
	columns []string
}

// joinClauses joins in upstream's order, since the order of rows follows from it.
// A condition between two tables that are both joined already is dropped.
func joinClauses(sources map[string]source, first string, joins []suite.Join) (string, error) {
	from := sources[first].clause
	joined := map[string]bool{first: true}
	for _, join := range joins {
		var aliases, columns [2]string
		for i, side := range []string{join.Left, join.Right} {
			alias, column, ok := strings.Cut(side, ".")
			if !ok {
				return "", tools.Failf("a join names %q; write it as alias.column", side)
			}
			known := sources[alias].columns
			if at := slices.IndexFunc(known, func(c string) bool { return strings.EqualFold(c, column) }); at >= 0 {
				column = known[at]
			}
			aliases[i], columns[i] = alias, sqlite.Quote(alias)+"."+sqlite.Quote(column)
		}
		for _, i := range []int{1, 0} {
			if s, ok := sources[aliases[i]]; ok && !joined[aliases[i]] {
				joined[aliases[i]] = true
				from += " INNER JOIN " + s.clause + " ON " + columns[1-i] + " = " + columns[i]
				break
			}
		}
	}
	return from, nil
}

// columnsOf returns the names of a table's columns, without reading a row.
func (k *Kind) columnsOf(ctx context.Context, name string) ([]string, error) {
	k.mu.Lock()
	columns, ok := k.columns[name]
	k.mu.Unlock()
	if ok {
		return columns, nil
	}
	columns, err := k.db.Columns(ctx, name, k.limits.loadTime)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.columns[name] = columns
	return columns, nil
}
