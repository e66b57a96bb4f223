package query

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Relation is how a parameter's subject stands to its value.
type Relation int

// The relations. The last three have no subject.
const (
	Equal Relation = iota + 1
	NotEqual
	Above
	AtLeast
	Below
	AtMost
	Contains
	StartsWith
	EndsWith
	Matches
	Operand
	Limit
	Offset
)

var (
	comparisons = map[ast.Operator]Relation{ast.OpEq: Equal, ast.OpNe: NotEqual, ast.OpGt: Above, ast.OpGe: AtLeast, ast.OpLt: Below, ast.OpLe: AtMost}
	mirrored    = map[Relation]Relation{Above: Below, AtLeast: AtMost, Below: Above, AtMost: AtLeast}
)

// Param is a literal that another question could give another value.
type Param struct {
	// Value is int64, float64 or string. That of a LIKE is without the % at its ends.
	Value    any
	Relation Relation
	// Subject is what the value is compared with, and Ref is set if that is a name.
	Subject ast.Expr
	Ref     *Ref

	places []ast.Expr
}

// Column is the column that the value is compared with as it is stored, or nil.
func (p *Param) Column() *schema.Column {
	if p.Ref == nil {
		return nil
	}
	return p.Ref.Column
}

// Param returns the parameter that stands at an expression, or nil.
func (q *Query) Param(e ast.Expr) *Param { return q.params[Bare(e)] }

// findParams leaves the literals that say how to compute, such as the 1 and 0 of a
// CASE, a date's format and the 100 of a percentage.
func (q *Query) findParams(stated func(any) bool) {
	ast.Walk(q.stmt, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			q.inOperation(n, stated)
		case *ast.IsExpr:
			q.compare(n.X, n.Y, either(n.Not == n.Distinct))
		case *ast.BetweenExpr:
			q.compare(n.X, n.Lo, AtLeast)
			q.compare(n.X, n.Hi, AtMost)
		case *ast.InExpr:
			for _, item := range n.List {
				q.compare(n.X, item, either(!n.Not))
			}
		case *ast.LikeExpr:
			q.inPattern(n)
		case *ast.CaseExpr:
			for _, when := range n.Whens {
				q.compare(n.Operand, when.When, Equal)
			}
		case *ast.FuncCall:
			if Function(n) == "instr" && len(n.Args) == 2 && q.holdsText(n.Args[1], stated) {
				q.add(n.Args[1], nil, Operand)
			} else if time := timeArgument(n); time != nil {
				q.add(time, nil, Operand)
			}
		case *ast.Limit:
			q.add(n.Count, nil, Limit)
			q.add(n.Offset, nil, Offset)
		}
		return true
	})
}

func (q *Query) holdsText(e ast.Expr, stated func(any) bool) bool {
	value, ok := q.Constant(e)
	return ok && stated(value)
}

func either(equal bool) Relation {
	if equal {
		return Equal
	}
	return NotEqual
}

func (q *Query) inOperation(e *ast.BinaryExpr, stated func(any) bool) {
	if relation := comparisons[e.Op]; relation != 0 {
		q.compare(e.X, e.Y, relation)
		q.compare(e.Y, e.X, cmp.Or(mirrored[relation], relation))
	}
	for _, operand := range []ast.Expr{e.X, e.Y} {
		value, ok := q.Constant(operand)
		if _, text := value.(string); ok && !text && operators[e.Op] != "" && !slices.Contains([]string{"0", "1", "100"}, english.Text(value)) && stated(value) {
			q.add(operand, nil, Operand)
		}
	}
}

// timeArgument returns what a date function takes as the time, or nil.
func timeArgument(call *ast.FuncCall) ast.Expr {
	at, ok := map[string]int{"date": 0, "time": 0, "datetime": 0, "julianday": 0, "unixepoch": 0, "strftime": 1}[Function(call)]
	if !ok || at >= len(call.Args) {
		return nil
	}
	return call.Args[at]
}

// compare sees through what only dresses a value, as in LOWER('Ann').
func (q *Query) compare(subject, value ast.Expr, relation Relation) {
	if _, constant := q.Constant(subject); subject == nil || constant {
		return
	}
	switch e := Bare(value).(type) {
	case *ast.CastExpr:
		q.compare(subject, e.X, relation)
	case *ast.CollateExpr:
		q.compare(subject, e.X, relation)
	case *ast.FuncCall:
		if time := timeArgument(e); time != nil {
			q.compare(subject, time, relation)
		} else if len(e.Args) == 1 && slices.Contains([]string{"lower", "upper", "trim"}, Function(e)) {
			q.compare(subject, e.Args[0], relation)
		}
	default:
		if text, _ := q.Constant(e); text != "" { // an empty text is a test for presence
			q.add(e, subject, relation)
		}
	}
}

func (q *Query) inPattern(e *ast.LikeExpr) {
	relation := Matches
	value, _ := q.Constant(e.Y)
	if pattern, ok := value.(string); ok && strings.EqualFold(e.Op.Name, "like") && e.Escape == nil {
		rest, open := strings.CutPrefix(pattern, "%")
		core, unended := strings.CutSuffix(rest, "%")
		if core != "" && !strings.Contains(core, "%") {
			relation = map[[2]bool]Relation{{true, true}: Contains, {false, true}: StartsWith, {true, false}: EndsWith, {false, false}: Matches}[[2]bool{open, unended}]
		}
	}
	q.compare(e.X, e.Y, relation)
}

func (q *Query) add(place, subject ast.Expr, relation Relation) {
	place = Bare(place)
	value, ok := q.Constant(place)
	if !ok || q.params[place] != nil {
		return
	}
	p := &Param{Value: value, Relation: relation, Subject: subject, Ref: q.Ref(subject)}
	if text, _ := value.(string); relation >= Contains && relation <= EndsWith {
		p.Value = strings.Trim(text, "%")
	} else if c := p.Column(); c != nil && relation <= AtMost {
		p.Value = asStored(value, c.Affinity)
	}
	// A value that the statement repeats, as in a subquery, is asked for once.
	for _, other := range q.params {
		if other.Value == p.Value && other.Relation == relation && subject != nil && q.sameSubject(other, p) {
			p = other
		}
	}
	p.places, q.params[place] = append(p.places, place), p
}

// sameSubject tells the blue of the eyes from that of the hair, in one table joined twice.
func (q *Query) sameSubject(a, b *Param) bool {
	if a.Column() != nil {
		return a.Column() == b.Column() && (a.Ref.Source == b.Ref.Source || a.Ref.Source.core != b.Ref.Source.core)
	}
	return a.Subject != nil && strings.EqualFold(q.source(a.Subject), q.source(b.Subject))
}

// asStored converts a value as SQLite will before it compares, so that a parameter
// has its column's type.
func asStored(value any, affinity schema.Affinity) any {
	switch v := value.(type) {
	case string:
		if n, ok := number(v); ok && (affinity == schema.Integer || affinity == schema.Real) {
			return n
		}
	case int64:
		if affinity == schema.Text {
			return strconv.FormatInt(v, 10)
		}
	}
	return value
}

// Values lists the parameters' values.
func (q *Query) Values() []any {
	var values []any
	for _, p := range q.Params {
		values = append(values, p.Value)
	}
	return values
}

// With writes the statement with other values.
func (q *Query) With(values []any) string {
	return q.rewrite(q.stmt, func(i int) string {
		text, ok := values[i].(string)
		if !ok {
			return " " + Literal(values[i]) // or a minus sign could meet another
		}
		before, after := wildcards(q.Params[i].Relation)
		return Literal(before + text + after)
	})
}

func wildcards(relation Relation) (before, after string) {
	if relation == Contains || relation == EndsWith {
		before = "%"
	}
	if relation == Contains || relation == StartsWith {
		after = "%"
	}
	return before, after
}

// Literal writes a value for SQL.
func Literal(value any) string {
	switch v := value.(type) {
	case string:
		return "'" + strings.ReplaceAll(v, "'", "''") + "'"
	case float64:
		if text := english.Text(v); !strings.Contains(text, ".") {
			return text + ".0"
		}
	}
	return english.Text(value)
}

// rewrite returns a part of the statement with something else at each parameter's places.
func (q *Query) rewrite(part ast.Node, replacement func(param int) string) string {
	var places []ast.Expr
	for place := range q.params {
		if place.Pos() >= part.Pos() && place.End() <= part.End() {
			places = append(places, place)
		}
	}
	slices.SortFunc(places, func(a, b ast.Expr) int { return a.Pos() - b.Pos() })
	var out strings.Builder
	at := part.Pos()
	for _, place := range places {
		out.WriteString(q.Text[at:place.Pos()])
		out.WriteString(replacement(slices.Index(q.Params, q.params[place])))
		// A word can follow a closing quote with no space, and would run into a mark.
		if at = place.End(); at < part.End() && !strings.ContainsAny(q.Text[at:at+1], " \t\r\n),;") {
			out.WriteByte(' ')
		}
	}
	return strings.TrimRight(out.String()+q.Text[at:part.End()], "; \t\r\n")
}

// Together writes a statement for the values that some parameters have in one row, so
// that a first name is drawn with its last name. It is "" unless they are all tests for
// equality that a row of one SELECT has to pass.
func (q *Query) Together(params []*Param) string {
	var core *ast.SelectQuery
	var columns, conditions []string
	for _, p := range params {
		if p.Relation != Equal || p.Ref == nil || p.Ref.Source == nil || core != nil && core != p.Ref.Source.core || slices.Contains(columns, q.source(p.Subject)) {
			return ""
		}
		core, columns = p.Ref.Source.core, append(columns, q.source(p.Subject))
	}
	if core == nil {
		return ""
	}
	found := 0
	for _, condition := range Split(core.Where, ast.OpAnd) {
		if test, ok := condition.(*ast.BinaryExpr); ok && (slices.Contains(params, q.Param(test.X)) || slices.Contains(params, q.Param(test.Y))) {
			found++
		} else {
			conditions = append(conditions, " AND ("+q.source(condition)+")")
		}
	}
	if found != len(params) {
		return ""
	}
	last := core.From[len(core.From)-1]
	return "SELECT DISTINCT " + strings.Join(columns, ", ") + " FROM " + q.Text[core.From[0].Pos():last.End()] + " WHERE 1" + strings.Join(conditions, "")
}
