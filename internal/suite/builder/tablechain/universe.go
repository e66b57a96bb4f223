package tablechain

import (
	"cmp"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// join makes the universe of a SELECT's tables, and returns the tests that are left.
func (t *translator) join(core *ast.SelectQuery, sources []*query.Source) ([]ast.Expr, error) {
	tests := query.Split(core.Where, ast.OpAnd)
	for _, s := range sources {
		switch {
		case s.Table == nil:
			return nil, Unsupported("a subquery")
		case s.Item.Using != nil, s.Item.Join != nil && s.Item.Join.Type&(ast.JoinLeft|ast.JoinRight|ast.JoinNatural) != 0:
			return nil, Unsupported("a join that is not an inner one on two named columns")
		}
		tests = append(query.Split(s.Item.On, ast.OpAnd), tests...)
	}
	if len(sources) == 1 {
		t.add(sources[0], "")
		return tests, nil
	}
	aliases := english.Names{}
	alias := func(s *query.Source) string {
		return aliases.Take(english.Slug(cmp.Or(t.Role(s), s.Table.Name), "table", 24))
	}
	t.add(sources[0], alias(sources[0]))
	for range sources[1:] {
		var old, added *query.Ref
		at := -1
		for i, test := range tests {
			left, right := t.Equated(test)
			if left == nil || t.joined(left) == t.joined(right) {
				continue
			}
			if t.joined(right) {
				left, right = right, left
			}
			// The statement's own order gives the rows the statement's order too, as a rule.
			if added == nil || slices.Index(sources, right.Source) < slices.Index(sources, added.Source) {
				old, added, at = left, right, i
			}
		}
		if added == nil {
			return nil, Unsupported("a join that is not an inner one on two named columns")
		}
		t.add(added.Source, alias(added.Source))
		tests = slices.Delete(tests, at, at+1)
		t.chain.Universe.Joins = append(t.chain.Universe.Joins, suite.Join{
			Left: t.tables[old.Source].Alias + "." + old.Column.Name, Right: t.tables[added.Source].Alias + "." + added.Column.Name,
		})
		t.chain.from += " JOIN " + t.item(added.Source) + " ON " + t.qualified(old) + " = " + t.qualified(added)
	}
	return tests, nil
}

func (t *translator) joined(r *query.Ref) bool {
	_, ok := t.tables[r.Source]
	return ok
}

func (t *translator) add(s *query.Source, alias string) {
	table := suite.UniverseTable{Alias: alias, Table: s.Table.Name, Prefix: alias}
	t.tables[s], t.chain.Universe.Tables = table, append(t.chain.Universe.Tables, table)
	for _, c := range s.Table.Columns {
		t.spellings[table.ColumnName(c.Name)]++
	}
	if t.chain.from == "" {
		t.chain.from = t.item(s)
	}
}

func (t *translator) item(s *query.Source) string {
	return sqlite.Quote(s.Table.Name) + " AS " + sqlite.Quote("t"+t.tables[s].Alias)
}

func (t *translator) qualified(r *query.Ref) string {
	return sqlite.Quote("t"+t.tables[r.Source].Alias) + "." + sqlite.Quote(r.Column.Name)
}
