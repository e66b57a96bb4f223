package builder

import (
	"context"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/chains"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
)

// shortcut reports whether some hop of a chain is not needed, because one of the task's
// tools gives a later hop's result from what is known without it.
func (d *domain) shortcut(ctx context.Context, t *task) bool {
	links := t.chain.Links
	var known []chains.Value
	for _, link := range links {
		known = append(known, link.Given...)
	}
	for i, target := range links[1:] {
		for _, e := range d.endpoints {
			if (t.Capability != suite.MultiTurn || !d.walker.Hides(e.Query)) && d.reaches(ctx, e, known, target) {
				return true
			}
		}
		known = append(known, chains.Value{Kind: links[i].Gives, Value: links[i].Rows[0][0]})
	}
	return false
}

// reaches runs a tool that could give a hop's result, if all its values are known.
func (d *domain) reaches(ctx context.Context, e *endpoint, known []chains.Value, target chains.Link) bool {
	column := slices.IndexFunc(e.Query.Outputs, func(o query.Output) bool { return o.Column().Root() == target.Gives })
	if column < 0 || len(e.Tool.Parameters) == 0 {
		return false
	}
	values := e.Query.Values()
	for i, p := range e.Query.Params {
		if p.Subject == nil { // a limit, or the like
			continue
		}
		at := slices.IndexFunc(known, func(v chains.Value) bool { return v.Kind != nil && v.Kind == p.Column().Root() })
		if at < 0 {
			return false
		}
		values[i] = known[at].Value
	}
	sql := e.Query.With(values)
	rows, ran := d.tried[sql]
	if !ran {
		rows, _ = d.db.Rows(ctx, sql, d.MaxRows) // a call that fails is no way round
		d.tried[sql] = rows
	}
	cells := func(rows [][]any, column int) (cells [][]any) {
		for _, row := range rows {
			cells = append(cells, row[column:column+1])
		}
		return cells
	}
	return differ(cells(rows, column), cells(target.Rows, 0), true) == nil
}
