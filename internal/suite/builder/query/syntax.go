package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// Bare removes brackets.
func Bare(e ast.Expr) ast.Expr {
	for {
		inner, ok := e.(*ast.ParenExpr)
		if !ok {
			return e
		}
		e = inner.X
	}
}

// Split lists the operands of a run of one operator, such as AND. Nil has none.
func Split(e ast.Expr, op ast.Operator) []ast.Expr {
	if b, ok := Bare(e).(*ast.BinaryExpr); ok && b.Op == op {
		return append(Split(b.X, op), Split(b.Y, op)...)
	}
	if e == nil {
		return nil
	}
	return []ast.Expr{Bare(e)}
}

// Function is a call's name in lower case.
func Function(call *ast.FuncCall) string { return strings.ToLower(call.Name.Name) }

// Aggregate returns an expression that is a plain call to COUNT, SUM, AVG, MIN or MAX, or nil.
func Aggregate(e ast.Expr) *ast.FuncCall {
	call, ok := Bare(e).(*ast.FuncCall)
	if !ok || call.Over != nil || len(call.Args) > 1 || !slices.Contains([]string{"count", "sum", "total", "avg", "min", "max"}, Function(call)) {
		return nil
	}
	return call
}

// Constant returns the value of a literal, as int64, float64 or string. A name in
// double quotes that no column has is text, as in Spider's queries.
func (q *Query) Constant(e ast.Expr) (any, bool) {
	switch e := Bare(e).(type) {
	case *ast.Ident:
		return e.Name, e.Quote == ast.QuoteDouble && q.refs[e] == nil && !q.opaque
	case *ast.Literal:
		switch e.Kind {
		case ast.LitString:
			return e.Value, true
		case ast.LitInteger, ast.LitFloat:
			return number(e.Value)
		}
	case *ast.UnaryExpr:
		if digits, ok := e.X.(*ast.Literal); ok && e.Op == ast.OpMinus && digits.Kind != ast.LitString {
			return number("-" + digits.Value)
		}
	}
	return nil, false
}

func number(text string) (any, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil && !strings.ContainsAny(text, "xXnN_")
}

// IsNull reports whether an expression is absent or NULL.
func IsNull(e ast.Expr) bool {
	literal, ok := Bare(e).(*ast.Literal)
	return e == nil || ok && literal.Kind == ast.LitNull
}

// Tally is an aggregate as people mean it. SUM(IIF(c, 1, 0)) counts the rows where c holds.
type Tally struct {
	// Function is count, sum, avg, min or max.
	Function string
	Distinct bool
	// Of is nil for a count of rows, and Where for all of them.
	Of, Where ast.Expr

	call *ast.FuncCall
}

// Tally reads a call that [Aggregate] returned.
func (q *Query) Tally(call *ast.FuncCall) Tally {
	t := Tally{Function: strings.Replace(Function(call), "total", "sum", 1), Distinct: call.Distinct, Where: call.Filter, call: call}
	if len(call.Args) > 0 {
		t.Of = Bare(call.Args[0])
	}
	is := func(e ast.Expr, n int64) bool { value, _ := q.Constant(e); return value == n }
	adds := t.Function == "sum" && !t.Distinct
	when, then, otherwise := branches(t.Of)
	switch {
	case t.Where != nil:
	case when != nil && (IsNull(otherwise) || adds && is(otherwise, 0)):
		if t.Where, t.Of = when, Bare(then); adds && is(then, 1) {
			t.Function = "count"
		}
	case adds && isCondition(t.Of):
		t.Function, t.Where, t.Of = "count", t.Of, nil
	}
	if _, constant := q.Constant(t.Of); constant && t.Function == "count" && !t.Distinct {
		t.Of = nil
	}
	return t
}

// branches reads IIF, and a CASE with one WHEN.
func branches(e ast.Expr) (when, then, otherwise ast.Expr) {
	switch e := e.(type) {
	case *ast.FuncCall:
		if Function(e) == "iif" && len(e.Args) == 3 {
			return e.Args[0], e.Args[1], e.Args[2]
		}
	case *ast.CaseExpr:
		if e.Operand == nil && len(e.Whens) == 1 {
			return e.Whens[0].When, e.Whens[0].Then, e.Else
		}
	}
	return nil, nil, nil
}

func isCondition(e ast.Expr) bool {
	switch e := Bare(e).(type) {
	case *ast.BinaryExpr:
		return e.Op == ast.OpAnd || e.Op == ast.OpOr || comparisons[e.Op] != 0
	case *ast.UnaryExpr:
		return e.Op == ast.OpNot
	case *ast.LikeExpr, *ast.IsExpr, *ast.NullCheckExpr, *ast.BetweenExpr, *ast.InExpr, *ast.ExistsExpr:
		return true
	}
	return false
}

// NullTest reads "x IS NULL" in any spelling. For anything else x is nil.
func NullTest(e ast.Expr) (x ast.Expr, isNull bool) {
	switch e := Bare(e).(type) {
	case *ast.NullCheckExpr:
		return e.X, e.Test == ast.TestIsNull
	case *ast.IsExpr:
		if IsNull(e.Y) {
			return e.X, e.Not == e.Distinct
		}
	}
	return nil, false
}
