package builder

import (
	"context"
	"fmt"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/suite/builder/tablechain"
	"github.com/vakra-cluster/vakra/internal/suite/native"
	"github.com/vakra-cluster/vakra/internal/tools/toolbox"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxUniverse keeps a task's table to a few seconds of loading.
const maxUniverse = 500_000

func (d *domain) tableTasks(ctx context.Context, questions []*question) error {
	if !d.wants(suite.TableTools) {
		return nil
	}
	box := d.box(&suite.Toolset{Tables: &suite.Tables{Database: d.name}})
	defer box.Close()
	fits := map[string]bool{}
	for _, q := range questions {
		t := d.newTask(q, suite.TableTools, q.unsaid(func(int) string { return "" }))
		// Only SEL can show a long result, so a short one is mostly given to SLOT.
		sets := []bool{true}
		if len(q.rows) <= suite.PeekRows {
			selection := d.random("tools "+q.key).IntN(5) == 0
			sets = []bool{selection, !selection}
		}
		var flaw *flaw
		for _, selection := range sets {
			var err error
			if flaw, err = d.tryChain(ctx, box, q, t, selection, fits); err != nil {
				return err
			} else if flaw == nil {
				break
			}
		}
		d.keep(q, t, flaw)
	}
	return nil
}

// tryChain gives the task a universe and gold. fits remembers which universes are small enough.
func (d *domain) tryChain(ctx context.Context, box *toolbox.Box, q *question, t *task, selection bool, fits map[string]bool) (*flaw, error) {
	chain, err := tablechain.Translate(q.query, tablechain.Options{
		Selection: selection, Stated: q.states,
		MayBeNull: func(c *schema.Column) bool { p := d.db.Profile(ctx, c); return p.Missing > 0 || !p.Whole },
	})
	if err != nil {
		return &flaw{Inexpressible, err.Error()}, nil
	}
	if !native.CanHold(&chain.Universe) {
		return &flaw{Inexpressible, "a task's table cannot be written with these names"}, nil
	}
	count := chain.CountRows(maxUniverse + 1)
	if _, known := fits[count]; !known {
		rows, err := d.db.Rows(ctx, count, 1)
		fits[count] = err == nil && rows[0][0] != int64(maxUniverse+1)
	}
	if !fits[count] {
		return &flaw{TooManyRows, fmt.Sprintf("its tables, joined, have over %d rows or take too long", maxUniverse)}, nil
	}
	chain.Universe.ID = t.ID
	t.Universe, t.Gold = &chain.Universe, gold(q.rows, chain.Calls...)
	return prove(ctx, box, t, func(calls []*vakrav1.Call) *flaw {
		rows, err := chain.Rows(calls)
		if err != nil {
			return &flaw{Unreadable, err.Error()}
		}
		return differ(rows, q.rows, chain.Distinct)
	})
}
