package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Source is an item of a FROM clause.
type Source struct {
	// Table is nil for a subquery, and for what is not known.
	Table *schema.Table
	Item  *ast.TableRef

	name    string // by which the statement qualifies its columns
	index   int
	core    *ast.SelectQuery
	query   *ast.SelectStmt // of a subquery or WITH
	outputs []Output
}

// Ref is what a name stands for.
type Ref struct {
	// Source is nil for the alias of a result.
	Source *Source
	// Column is the table's column whose values it has, even through a subquery.
	Column *schema.Column

	position int     // among the source's or the result's columns
	inner    *Output // unless the source is a table
}

// Output is a column of a result. That of a * has no Expr.
type Output struct {
	Expr ast.Expr
	// Ref is nil if the column is computed.
	Ref *Ref

	name    string
	aliased bool
}

// Column is the table's column whose values the output has, or nil.
func (o Output) Column() *schema.Column {
	if o.Ref == nil {
		return nil
	}
	return o.Ref.Column
}

// scope is where names are looked up, before the scope around it.
type scope struct {
	outer   *scope
	with    map[string]*ast.CTE
	sources []*Source
	results []Output
}

// resolve finds what each name in a statement stands for, and returns its columns.
func (q *Query) resolve(stmt *ast.SelectStmt, outer *scope) []Output {
	if stmt.With != nil {
		outer = &scope{outer: outer, with: map[string]*ast.CTE{}}
		for _, cte := range stmt.With.CTEs {
			outer.with[strings.ToLower(cte.Name.Name)] = cte
			q.resolve(cte.Select, outer)
		}
	}
	for i, core := range stmt.Cores {
		var outputs []Output
		if sel, ok := core.(*ast.SelectQuery); ok {
			outputs = q.resolveCore(sel, outer)
		} else {
			q.resolveNames(core, outer)
			for _, e := range core.(*ast.ValuesClause).Rows[0] {
				outputs = append(outputs, Output{Expr: e})
			}
		}
		if i == 0 { // at once, so that a recursive WITH finds its own columns
			q.results[stmt] = outputs
		}
	}
	return q.results[stmt]
}

func (q *Query) resolveCore(core *ast.SelectQuery, outer *scope) []Output {
	s := &scope{outer: outer}
	q.addSources(core, core.From, s)
	q.from[core] = s.sources
	var outputs []Output
	for _, column := range core.Columns {
		if star, ok := column.Expr.(*ast.Star); ok {
			outputs = append(outputs, q.expand(star, s)...)
			continue
		}
		q.resolveNames(column.Expr, s)
		o := Output{Expr: column.Expr, Ref: q.Ref(column.Expr), name: q.source(column.Expr), aliased: column.Alias != nil}
		if o.aliased {
			o.name = column.Alias.Name
		} else if _, name, ok := nameOf(Bare(column.Expr)); ok {
			o.name = name
		}
		outputs = append(outputs, o)
	}
	s.results, q.selected[core] = outputs, outputs
	for _, source := range s.sources {
		q.resolveNames(source.Item.On, s)
	}
	for _, child := range core.Children() {
		switch child := child.(type) {
		case *ast.ResultColumn, *ast.TableRef:
		case *ast.OrderingTerm: // here alone an alias comes before a column
			if q.refs[child.Expr] = q.result(child.Expr, s); q.refs[child.Expr] == nil {
				delete(q.refs, child.Expr)
				q.resolveNames(child, s)
			}
		default:
			q.resolveNames(child, s)
		}
	}
	return outputs
}

// result finds the result column that an alias or a position names.
func (q *Query) result(e ast.Expr, s *scope) *Ref {
	table, name, named := nameOf(e)
	position, _ := q.Constant(e)
	for i := range s.results {
		if o := &s.results[i]; position == int64(i+1) || named && table == "" && o.aliased && strings.EqualFold(o.name, name) {
			return cmp.Or(o.Ref, &Ref{position: i, inner: o})
		}
	}
	return nil
}

func (q *Query) addSources(core *ast.SelectQuery, items []*ast.TableRef, s *scope) {
	for _, item := range items {
		source := &Source{Item: item, core: core, query: item.Select}
		switch {
		case item.List != nil:
			q.opaque = true // its ON is not traced
			q.addSources(core, item.List, s)
			continue
		case item.Select != nil:
			source.outputs = q.resolve(item.Select, s.outer)
		case s.cte(item.Name.Name.Name) != nil:
			cte := s.cte(item.Name.Name.Name)
			source.name, source.query, source.outputs = cte.Name.Name, cte.Select, slices.Clone(q.results[cte.Select])
			for i, name := range cte.Columns[:min(len(cte.Columns), len(source.outputs))] {
				source.outputs[i].name, source.outputs[i].aliased = name.Name, true
			}
		default:
			source.name, source.Table = item.Name.Name.Name, q.db.Table(item.Name.Name.Name)
			q.opaque = q.opaque || source.Table == nil
			for _, argument := range item.Args {
				q.resolveNames(argument, s)
			}
		}
		if item.Alias != nil {
			source.name = item.Alias.Name
		}
		source.index = len(q.sources)
		q.sources, s.sources = append(q.sources, source), append(s.sources, source)
		if item.Using != nil || item.Join != nil && item.Join.Type&ast.JoinNatural != 0 {
			q.starred = append(q.starred, s.sources...)
		}
	}
}

func (s *scope) cte(name string) *ast.CTE {
	for ; s != nil; s = s.outer {
		if cte := s.with[strings.ToLower(name)]; cte != nil {
			return cte
		}
	}
	return nil
}

// columns lists what a source has.
func (s *Source) columns() (outputs []Output) {
	if s.Table != nil {
		for i, c := range s.Table.Columns {
			outputs = append(outputs, Output{name: c.Name, Ref: &Ref{Source: s, Column: c, position: i}})
		}
	}
	for i := range s.outputs {
		o := &s.outputs[i]
		outputs = append(outputs, Output{name: o.name, Ref: &Ref{Source: s, Column: o.Column(), position: i, inner: o}})
	}
	return outputs
}

func (q *Query) expand(star *ast.Star, s *scope) (outputs []Output) {
	for _, source := range s.sources {
		if star.Table != nil && !strings.EqualFold(star.Table.Name, source.name) {
			continue
		}
		columns := source.columns()
		if q.starred = append(q.starred, source); len(columns) == 0 {
			return []Output{{}}
		}
		natural := source.Item.Join != nil && source.Item.Join.Type&ast.JoinNatural != 0
		for _, o := range columns {
			shared := slices.ContainsFunc(source.Item.Using, func(name *ast.Ident) bool { return strings.EqualFold(name.Name, o.name) }) ||
				natural && slices.ContainsFunc(outputs, func(earlier Output) bool { return strings.EqualFold(earlier.name, o.name) })
			if !shared || star.Table != nil {
				outputs = append(outputs, o)
			}
		}
	}
	return outputs
}

func nameOf(e ast.Node) (table, column string, ok bool) {
	switch e := e.(type) {
	case *ast.Ident:
		return "", e.Name, true
	case *ast.QualifiedRef:
		return e.Parts[len(e.Parts)-2].Name, e.Parts[len(e.Parts)-1].Name, true
	}
	return "", "", false
}

// resolveNames handles an expression, or a clause that holds only expressions.
func (q *Query) resolveNames(n ast.Node, s *scope) {
	var skip ast.Node // a function's name is no column's
	ast.Walk(n, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectStmt:
			q.resolve(n, s)
			return false
		case *ast.FuncCall:
			skip = n.Name
		case *ast.InExpr:
			q.opaque = q.opaque || n.Table != nil
		case *ast.Ident, *ast.QualifiedRef:
			if ref := q.find(n.(ast.Expr), s); ref != nil && n != skip {
				q.refs[n.(ast.Expr)] = ref
			}
			return false
		}
		return true
	})
}

func (q *Query) find(e ast.Expr, s *scope) *Ref {
	table, name, _ := nameOf(e)
	for ; s != nil; s = s.outer {
		for _, source := range s.sources {
			if table != "" && !strings.EqualFold(table, source.name) {
				continue
			}
			for _, o := range source.columns() {
				if strings.EqualFold(o.name, name) {
					return o.Ref
				}
			}
		}
		if ref := q.result(e, s); ref != nil {
			return ref
		}
	}
	return nil
}
