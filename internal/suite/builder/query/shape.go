package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// shape is a part of a statement less its spelling, with the parameters that it holds.
type shape struct {
	text   string
	params []*Param
}

func (q *Query) findShape() {
	whole := q.shapeOf(q.stmt)
	for _, p := range whole.params {
		if !slices.Contains(q.Params, p) {
			q.Params = append(q.Params, p)
		}
		whole.text += fmt.Sprint(" ", slices.Index(q.Params, p))
	}
	q.Shape = whole.text
}

func (q *Query) shapeOf(n ast.Node) shape {
	if e, ok := n.(ast.Expr); ok {
		n = Bare(e)
		if leaf, ok := q.leaf(Bare(e)); ok {
			return leaf
		}
	}
	children, unordered := n.Children(), false
	switch n := n.(type) {
	case *ast.QualifiedName: // in double quotes it would pass for text
		return shape{text: fmt.Sprintf("%q", strings.ToLower(n.Name.Name))}
	case *ast.ResultColumn:
		children = []ast.Node{n.Expr}
	case *ast.TableRef:
		children = slices.DeleteFunc(children, func(child ast.Node) bool { return child == ast.Node(n.Alias) })
	case *ast.Star:
		children = nil
	case *ast.BinaryExpr:
		if unordered = n.Op == ast.OpAnd || n.Op == ast.OpEq || n.Op == ast.OpNe; n.Op == ast.OpAnd {
			children = nil
			for _, operand := range Split(n, n.Op) {
				children = append(children, operand)
			}
		}
	}
	parts := make([]shape, len(children))
	for i, child := range children {
		parts[i] = q.shapeOf(child)
	}
	if unordered {
		slices.SortStableFunc(parts, func(a, b shape) int { return strings.Compare(a.text, b.text) })
	}
	var whole shape
	var texts []string
	for _, part := range parts {
		texts, whole.params = append(texts, part.text), append(whole.params, part.params...)
	}
	whole.text = fmt.Sprintf("%T%s(%s)", n, q.attributes(n), strings.Join(texts, ","))
	return whole
}

func (q *Query) leaf(e ast.Expr) (shape, bool) {
	if p := q.params[e]; p != nil {
		// A comparison is the same for 2 and 2.5, and a division is not.
		_, text := p.Value.(string)
		_, whole := p.Value.(int64)
		return shape{fmt.Sprint("?", p.Relation, text, whole && p.Relation == Operand), []*Param{p}}, true
	}
	if ref := q.refs[e]; ref != nil {
		source := -1
		if ref.Source != nil {
			source = ref.Source.index
		}
		return shape{text: fmt.Sprint("#", source, ".", ref.position)}, true
	}
	if value, ok := q.Constant(e); ok {
		return shape{text: Literal(value)}, true
	}
	if name, ok := e.(*ast.Ident); ok {
		return shape{text: fmt.Sprintf("%q", strings.ToLower(name.Name))}, true
	}
	return shape{}, false
}

// attributes is all that a node means beyond its type and its children.
func (q *Query) attributes(n ast.Node) string {
	switch n := n.(type) {
	case *ast.SelectStmt:
		var ops []string
		for _, op := range n.Ops {
			ops = append(ops, fmt.Sprint(op.Op, op.All))
		}
		return fmt.Sprint(ops)
	case *ast.SelectQuery:
		return fmt.Sprint(n.Distinct == ast.DistinctDistinct, n.Where != nil, len(n.GroupBy), n.Having != nil)
	case *ast.TableRef:
		return fmt.Sprint(n.On != nil, len(n.Using))
	case *ast.JoinOperator:
		return fmt.Sprint(n.Type & (ast.JoinNatural | ast.JoinLeft | ast.JoinRight))
	case *ast.OrderingTerm:
		return fmt.Sprint(n.Order == ast.SortDesc, n.Nulls)
	case *ast.Limit:
		return fmt.Sprint(n.Comma)
	case *ast.BinaryExpr:
		return n.Op.String()
	case *ast.UnaryExpr:
		return n.Op.String()
	case *ast.LikeExpr:
		return fmt.Sprint(n.Not)
	case *ast.BetweenExpr:
		return fmt.Sprint(n.Not)
	case *ast.InExpr:
		return fmt.Sprint(n.Not)
	case *ast.IsExpr:
		return fmt.Sprint(n.Not == n.Distinct)
	case *ast.NullCheckExpr:
		return fmt.Sprint(n.Test == ast.TestIsNull)
	case *ast.CaseExpr:
		return fmt.Sprint(n.Operand != nil)
	case *ast.FuncCall:
		return fmt.Sprint(n.Distinct, n.Star, len(n.Args))
	case *ast.Literal, *ast.TypeName, *ast.Star, *ast.WindowDef, *ast.FrameBound:
		return strings.ToLower(strings.Join(strings.Fields(q.source(n)), " "))
	}
	return ""
}

// Same returns a text that is equal for two aggregates that compute the same.
func (q *Query) Same(t Tally) string {
	s := q.shapeOf(t.call)
	for _, p := range s.params {
		s.text += " " + Literal(p.Value)
	}
	return s.text
}
