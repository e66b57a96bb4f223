package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// A label is a few words for an expression, with no article and no values.

// TrustAliases is for a statement of ours, which is about the rows of its first table and
// has each other one's role for an alias. A user's aliases may give the question away.
func (q *Query) TrustAliases() { q.aliased = true }

// Role tells a table from itself under another alias, and says which of several keys
// it is joined by: "eye colour". It is "" where the table's name says all.
func (q *Query) Role(s *Source) string {
	if q.aliased && s.index == 0 {
		return ""
	} else if q.aliased {
		return s.name
	}
	for _, pair := range q.Joins() {
		for _, side := range [][2]*Ref{pair, {pair[1], pair[0]}} {
			own, key := side[0], side[1].Column
			if own.Source == s && s.Table != nil && key.Parent == own.Column && (key.Table == s.Table || keysTo(key.Table, s.Table) > 1 || key.Renames()) {
				return key.Role()
			}
		}
	}
	twins := slices.DeleteFunc(slices.Clone(q.from[s.core]), func(other *Source) bool { return other.Table != s.Table })
	if ordinals := []string{"first", "second", "third", "fourth", "fifth"}; s.Table != nil && len(twins) > 1 {
		return ordinals[min(slices.Index(twins, s), len(ordinals)-1)] + " " + english.Singular(s.Table.Words)
	}
	return ""
}

func keysTo(child, parent *schema.Table) (n int) {
	for _, c := range child.Columns {
		if c.Parent != nil && c.Parent.Table == parent {
			n++
		}
	}
	return n
}

// RefLabel names a column so that it is not taken for another of the statement's.
func (q *Query) RefLabel(r *Ref) string {
	if r.inner != nil {
		return q.outputLabel(*r.inner)
	}
	if role := q.Role(r.Source); role != "" {
		if r.Column.Words == english.Singular(r.Column.Table.Words) {
			return role
		}
		return english.Qualify(role, r.Column.Words)
	}
	for _, s := range q.sources {
		if s.Table != nil && s.Table != r.Column.Table && slices.ContainsFunc(s.Table.Columns, func(c *schema.Column) bool {
			return c.Phrase() == r.Column.Phrase() && c.Root() != r.Column.Root()
		}) {
			return english.Qualify(english.Singular(r.Column.Table.Words), r.Column.Words)
		}
	}
	return r.Column.Phrase()
}

// outputLabel ignores an alias, which was chosen with the question in mind.
func (q *Query) outputLabel(o Output) string {
	if o.Ref != nil {
		return q.RefLabel(o.Ref)
	}
	return q.Label(o.Expr)
}

var (
	tallyWords = map[string]string{"sum": "total", "avg": "average", "min": "lowest", "max": "highest"}
	datePart   = map[string]string{"%Y": "year", "%m": "month", "%d": "day", "%H": "hour", "%Y-%m": "year and month", "%Y%m": "year and month", "%w": "weekday"}
)

// tallied names an aggregate of something. The sum of a total is no "total total".
func tallied(function, of string) string {
	if function == "sum" && slices.Contains(strings.Fields(of), "total") {
		return "combined " + of
	}
	return tallyWords[function] + " " + of
}

// Label names an expression.
func (q *Query) Label(e ast.Expr) string {
	if ref := q.Ref(e); ref != nil {
		return q.RefLabel(ref)
	}
	if call := Aggregate(e); call != nil {
		t := q.Tally(call)
		if t.Function == "count" {
			return "number of " + q.counted(t)
		}
		return tallied(t.Function, q.Label(t.Of))
	}
	switch e := Bare(e).(type) {
	case *ast.CastExpr:
		return q.Label(e.X)
	case *ast.CollateExpr:
		return q.Label(e.X)
	case *ast.UnaryExpr:
		return q.Label(e.X)
	case *ast.SubqueryExpr:
		if outputs := q.results[e.Select]; len(outputs) > 0 {
			return q.outputLabel(outputs[0])
		}
	case *ast.BinaryExpr:
		return q.operationLabel(e)
	case *ast.FuncCall:
		return q.callLabel(e)
	case *ast.CaseExpr:
		return "outcome"
	}
	if isCondition(e) {
		return "outcome"
	}
	return "value"
}

func (q *Query) operationLabel(e *ast.BinaryExpr) string {
	divides, hundred := false, false
	for _, operation := range []ast.Expr{e, e.X, e.Y} {
		if b, ok := Bare(operation).(*ast.BinaryExpr); ok {
			divides = divides || b.Op == ast.OpDiv
			for _, operand := range []ast.Expr{b.X, b.Y} {
				value, ok := q.Constant(operand)
				hundred = hundred || ok && b.Op == ast.OpMul && english.Text(value) == "100"
			}
		}
	}
	_, leftConstant := q.Constant(e.X)
	_, rightConstant := q.Constant(e.Y)
	switch {
	case isCondition(e):
		return "outcome"
	case divides && hundred:
		return "percentage"
	case rightConstant:
		return q.Label(e.X)
	case leftConstant && e.Op != ast.OpSub && e.Op != ast.OpDiv:
		return q.Label(e.Y)
	}
	return cmp.Or(map[ast.Operator]string{ast.OpDiv: "ratio", ast.OpSub: "difference", ast.OpAdd: "sum", ast.OpMul: "product", ast.OpConcat: "text"}[e.Op], "value")
}

func (q *Query) callLabel(call *ast.FuncCall) string {
	switch name := Function(call); {
	case name == "iif":
		return "outcome"
	case name == "strftime" && len(call.Args) > 1:
		format, _ := q.Constant(call.Args[0])
		return english.Qualify(q.Label(call.Args[1]), cmp.Or(datePart[english.Text(format)], "text"))
	case len(call.Args) == 0:
		return english.Words(name)
	case name == "length":
		return q.Label(call.Args[0]) + " length"
	case name == "substr" || name == "substring":
		return q.Label(call.Args[0]) + " part"
	}
	return q.Label(call.Args[0])
}

// counted is the plural of what a count counts. A count of keys is one of their things.
func (q *Query) counted(t Tally) string {
	things := "rows"
	switch ref := q.Ref(t.Of); {
	case t.Of == nil, !t.Distinct && q.sharedByGroup(t, ref):
		things = cmp.Or(q.rowsOf(t), things)
	case ref != nil && ref.inner == nil && ref.Column.Root() == ref.Column.Root().Table.Key && q.Role(ref.Source) == "":
		things = english.Plural(ref.Column.Root().Table.Noun())
	default:
		things = english.Plural(q.Label(t.Of))
	}
	if t.Distinct {
		return "distinct " + things
	}
	return things
}

// sharedByGroup reports whether a count is of something that all the rows of a group have
// in common, and so is one of the rows.
func (q *Query) sharedByGroup(t Tally, ref *Ref) bool {
	if ref == nil || ref.Column == nil {
		return false
	}
	root := ref.Column.Root()
	for core := range q.from {
		if q.holds(core, t.call) && slices.ContainsFunc(core.GroupBy, func(e ast.Expr) bool {
			by := q.Ref(e)
			return by != nil && by.Column != nil && (by.Column.Root() == root || root == root.Table.Key && by.Column.Table == root.Table)
		}) {
			return true
		}
	}
	return false
}

// rowsOf names the rows that COUNT(*) counts: those of the one table that no other of
// the statement's refers to.
func (q *Query) rowsOf(t Tally) string {
	if q.aliased {
		return english.Plural(q.sources[0].Table.Noun())
	}
	var leaves []*Source
	for core, sources := range q.from {
		if !q.holds(core, t.call) {
			continue
		}
		for _, s := range sources {
			if s.Table == nil || !slices.ContainsFunc(sources, func(o *Source) bool { return o != s && o.Table != nil && keysTo(o.Table, s.Table) > 0 }) {
				leaves = append(leaves, s)
			}
		}
	}
	if joins := q.Joins(); len(leaves) == 0 && len(joins) == 1 { // each table has a key to the other, so the join decides
		for i, side := range joins[0] {
			if side.Column.Parent == joins[0][1-i].Column {
				leaves = append(leaves, side.Source)
			}
		}
	}
	if len(leaves) != 1 || leaves[0].Table == nil {
		return ""
	}
	return english.Plural(leaves[0].Table.Noun())
}

// holds reports whether a node is part of a SELECT, and of none inside it.
func (q *Query) holds(core *ast.SelectQuery, part ast.Node) (found bool) {
	ast.Walk(core, func(n ast.Node) bool {
		_, nested := n.(*ast.SelectStmt)
		found = found || n == part
		return !nested
	})
	return found
}

// ParamLabel names a parameter: "min height". Only a bound that counts is a "min" or a "max".
func (q *Query) ParamLabel(p *Param) string {
	switch p.Relation {
	case Limit:
		return "limit"
	case Offset:
		return "offset"
	case Operand:
		if _, text := p.Value.(string); text {
			return "text"
		}
		return "number"
	}
	label := q.Label(p.Subject)
	switch p.Relation {
	case NotEqual:
		return "excluded " + label
	case Above, Below:
		return q.comparison(p) + " " + label
	case AtLeast:
		return "min " + label
	case AtMost:
		return "max " + label
	}
	return strings.TrimSpace(label + " " + map[Relation]string{Contains: "part", StartsWith: "prefix", EndsWith: "suffix"}[p.Relation])
}

// comparison is a word or two for how a parameter is compared, and "" for equality.
func (q *Query) comparison(p *Param) string {
	if label := " " + q.Label(p.Subject); p.isDay() || strings.HasSuffix(label, " year") || strings.HasSuffix(label, " date") {
		if word := map[Relation]string{Above: "after", AtLeast: "since", Below: "before", AtMost: "until"}[p.Relation]; word != "" {
			return word
		}
	}
	return map[Relation]string{
		NotEqual: "excluded", Above: "above", AtLeast: "at least", Below: "below", AtMost: "at most",
		Contains: "part", StartsWith: "prefix", EndsWith: "suffix", Matches: "pattern",
	}[p.Relation]
}
