// Package query takes a SELECT apart: which columns it reads, which of its literals
// are values to be chosen, and its shape. It makes an endpoint of a shape, and names
// and describes that from the statement alone. Only its check for ties runs anything.
package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
	"github.com/sqlc-dev/meyer/parser"

	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/tools/sqlite"
)

// Why [Parse] refuses a statement that is good SQL.
var (
	ErrWrites      = errors.New("it is not a SELECT")
	ErrSeveral     = errors.New("it is not one statement")
	ErrChanges     = errors.New("its answer depends on the clock or on chance")
	ErrHasMarks    = errors.New("it has a placeholder where a value belongs")
	errTooComplex  = errors.New("it is longer than 64 KiB")
	errNoSelectAll = errors.New("it selects * from something whose columns are not known")
)

const maxText = 64 << 10

// Query is a parsed SELECT.
type Query struct {
	Text string
	// Shape is equal for two queries that differ only in their parameters' values,
	// their aliases, their spelling or the order of their ANDs.
	Shape string
	// Params are in an order that all queries of the shape share.
	Params []*Param
	// Outputs are the columns of the result.
	Outputs []Output

	db       *schema.Database
	stmt     *ast.SelectStmt
	sources  []*Source
	from     map[*ast.SelectQuery][]*Source
	refs     map[ast.Expr]*Ref
	params   map[ast.Expr]*Param // by each place where one stands
	results  map[*ast.SelectStmt][]Output
	selected map[*ast.SelectQuery][]Output
	// opaque says that it reads something whose columns cannot be traced.
	opaque bool
	// starred are the sources whose columns it reads without naming them.
	starred []*Source
	// aliased says that the aliases of the joined tables are their roles.
	aliased bool
}

// Parse reads a statement. stated says whether the question gives a number, which
// tells a value such as a price from a constant such as the days of a year.
func Parse(db *schema.Database, sql string, stated func(value any) bool) (*Query, error) {
	if len(sql) > maxText {
		return nil, errTooComplex
	}
	statements, err := parser.ParseString(sql)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(statements, func(s ast.Stmt) bool { _, reads := s.(*ast.SelectStmt); return !reads }) {
		return nil, ErrWrites
	}
	if len(statements) != 1 {
		return nil, ErrSeveral
	}
	q := &Query{
		Text: sql, db: db, stmt: statements[0].(*ast.SelectStmt),
		from: map[*ast.SelectQuery][]*Source{}, refs: map[ast.Expr]*Ref{}, params: map[ast.Expr]*Param{},
		results: map[*ast.SelectStmt][]Output{}, selected: map[*ast.SelectQuery][]Output{},
	}
	if err := q.check(); err != nil {
		return nil, err
	}
	q.Outputs = q.resolve(q.stmt, nil)
	if slices.ContainsFunc(q.Outputs, func(o Output) bool { return o.Expr == nil && o.Ref == nil }) {
		return nil, errNoSelectAll
	}
	if name := q.strayName(); name != "" {
		return nil, fmt.Errorf("no such column: %s; SQLite would take it for text, so mend it or put text in single quotes", name)
	}
	q.findParams(stated)
	q.findShape()
	return q, nil
}

func (q *Query) check() (err error) {
	if sqlite.MayReadClock(q.Text) {
		return ErrChanges
	}
	ast.Walk(q.stmt, func(n ast.Node) bool {
		if _, mark := n.(*ast.BindParam); mark {
			err = ErrHasMarks
		} else if call, ok := n.(*ast.FuncCall); ok && strings.HasPrefix(Function(call), "random") {
			err = ErrChanges
		}
		return err == nil
	})
	return err
}

// strayName finds a name in double quotes that is no column's, where only a column makes
// sense. The statement would run, and its answer be wrong.
func (q *Query) strayName() (name string) {
	ast.Walk(q.stmt, func(n ast.Node) bool {
		var places []ast.Expr
		switch n := n.(type) {
		case *ast.ResultColumn:
			places = []ast.Expr{n.Expr}
		case *ast.OrderingTerm:
			places = []ast.Expr{n.Expr}
		case *ast.SelectQuery:
			places = n.GroupBy
		case *ast.FuncCall:
			if Aggregate(n) != nil && len(n.Args) > 0 {
				places = n.Args[:1]
			}
		case *ast.LikeExpr:
			places = []ast.Expr{n.X}
		case *ast.BetweenExpr:
			places = []ast.Expr{n.X}
		case *ast.BinaryExpr:
			if _, constant := q.Constant(n.Y); constant && comparisons[n.Op] != 0 {
				places = []ast.Expr{n.X}
			}
		}
		for _, e := range places {
			_, isName := Bare(e).(*ast.Ident)
			if _, isText := q.Constant(e); isName && isText && name == "" {
				name = q.source(e)
			}
		}
		return true
	})
	return name
}

// Core returns the one SELECT of a statement that has no WITH, UNION or the like, with
// what it reads. For any other it returns nil.
func (q *Query) Core() (*ast.SelectQuery, []*Source) {
	core := onlyCore(q.stmt)
	if q.stmt.With != nil {
		return nil, nil
	}
	return core, q.from[core]
}

func onlyCore(stmt *ast.SelectStmt) *ast.SelectQuery {
	core, _ := stmt.Cores[0].(*ast.SelectQuery)
	if len(stmt.Cores) > 1 {
		return nil
	}
	return core
}

// Ref returns what an expression names, or nil if it is no name.
func (q *Query) Ref(e ast.Expr) *Ref { return q.refs[Bare(e)] }

// Reads reports whether the statement may read a column.
func (q *Query) Reads(c *schema.Column) bool {
	for _, ref := range q.refs {
		if ref.Column == c {
			return true
		}
	}
	return q.opaque || slices.ContainsFunc(q.starred, func(s *Source) bool { return s.Table == c.Table }) ||
		slices.ContainsFunc(q.sources, func(s *Source) bool { return s.Table != nil && s.Table.View })
}

// Joins lists the pairs of columns of two tables that the statement holds equal.
func (q *Query) Joins() [][2]*Ref {
	var pairs [][2]*Ref
	ast.Walk(q.stmt, func(n ast.Node) bool {
		if e, ok := n.(ast.Expr); ok {
			if left, right := q.Equated(e); left != nil {
				pairs = append(pairs, [2]*Ref{left, right})
			}
		}
		return true
	})
	return pairs
}

// Equated returns the two sides of a join's condition, or nil for any other.
func (q *Query) Equated(e ast.Expr) (left, right *Ref) {
	if b, ok := e.(*ast.BinaryExpr); ok && b.Op == ast.OpEq {
		left, right = q.Ref(b.X), q.Ref(b.Y)
	}
	if left == nil || right == nil || left.Column == nil || right.Column == nil || left.Source == right.Source {
		return nil, nil
	}
	return left, right
}

func (q *Query) source(n ast.Node) string { return q.Text[n.Pos():n.End()] }
