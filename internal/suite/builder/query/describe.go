package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// maxDepth ends the telling of a recursive WITH.
const maxDepth = 5

// main returns the SELECT that does a statement's work. It sees through one that only
// picks columns from a subquery.
func (q *Query) main(stmt *ast.SelectStmt) *ast.SelectQuery {
	core := onlyCore(stmt)
	for range maxDepth {
		sources := q.from[core]
		if len(sources) != 1 || sources[0].query == nil || onlyCore(sources[0].query) == nil || len(core.Children()) != len(core.Columns)+1 ||
			core.Distinct == ast.DistinctDistinct || slices.ContainsFunc(core.Columns, func(c *ast.ResultColumn) bool { return q.Ref(c.Expr) == nil }) {
			break
		}
		core = onlyCore(sources[0].query)
	}
	return core
}

// describe says all that decides the result, since tools may differ in a single join.
func (t *teller) describe() string {
	core := t.main(t.stmt)
	if core == nil {
		return "Returns " + t.selection(t.stmt) + "."
	}
	text := "Returns " + t.columns(core, t.Outputs) + t.clauses(core) + "."
	if from := t.reads(core); from != "" {
		text += " Reads " + from + "."
	}
	return text
}

// selection is a noun phrase for a statement.
func (t *teller) selection(stmt *ast.SelectStmt) string {
	if t.depth++; t.depth > maxDepth {
		t.depth--
		return "the rows found so far"
	}
	defer func() { t.depth-- }()
	phrase := func(core *ast.SelectQuery, outputs []Output) string {
		if from := t.reads(core); from != "" {
			return t.columns(core, outputs) + " in " + from + t.clauses(core)
		}
		return t.columns(core, outputs) + t.clauses(core)
	}
	if core := t.main(stmt); core != nil {
		return phrase(core, t.results[stmt])
	}
	var text strings.Builder
	for i, part := range stmt.Cores {
		if i > 0 {
			text.WriteString(map[string]string{"UNION": "; together with ", "EXCEPT": "; except ", "INTERSECT": "; if also among "}[stmt.Ops[i-1].Op])
		}
		if core, ok := part.(*ast.SelectQuery); ok {
			text.WriteString(phrase(core, t.selected[core]))
		} else {
			text.WriteString("some fixed rows")
		}
	}
	return text.String()
}

func (t *teller) columns(core *ast.SelectQuery, outputs []Output) string {
	var phrases []string
	for _, o := range outputs {
		if phrase := t.output(o); len(outputs) > 1 && strings.Contains(phrase, " where ") {
			phrases = append(phrases, "("+phrase+")")
		} else {
			phrases = append(phrases, phrase)
		}
	}
	text := english.List(phrases, "and")
	if rest, plain := strings.CutPrefix(text, "the "); plain && core.Distinct == ast.DistinctDistinct {
		return "each distinct " + rest
	}
	return text
}

func (t *teller) clauses(core *ast.SelectQuery) string {
	var text string
	var tests []ast.Expr
	for _, test := range Split(core.Where, ast.OpAnd) {
		if !t.joinsByKey(test, core) {
			tests = append(tests, test)
		}
	}
	if len(tests) > 0 {
		// After anything longer than a name or a plain aggregate, "where" could be read as a part of it.
		long := func(o Output) bool {
			return o.Ref == nil && (Aggregate(o.Expr) == nil || t.Tally(Aggregate(o.Expr)).Where != nil)
		}
		if text = " where "; slices.ContainsFunc(t.selected[core], long) {
			text = ", over the rows where "
		}
		text += t.conditions(tests, "and")
	}
	unit := "row"
	if len(core.GroupBy) > 0 {
		text, unit = text+", grouped by "+english.List(t.values(core.GroupBy), "and"), "group"
	}
	if core.Having != nil {
		text += ", for the groups where " + t.condition(core.Having)
	}
	return text + t.ranking(core, unit)
}

func (t *teller) ranking(core *ast.SelectQuery, unit string) (text string) {
	if t.takesTop(core) {
		var extremes []string
		for _, term := range core.OrderBy {
			extremes = append(extremes, "the "+extreme(term)+" "+t.ranked(term.Expr))
		}
		return ", for the " + unit + " with " + strings.Join(extremes, ", then ")
	}
	if len(core.OrderBy) > 0 {
		text = ", sorted by " + t.order(core.OrderBy)
	}
	if core.Limit != nil && core.Limit.Offset != nil {
		text += ", skipping " + t.value(core.Limit.Offset)
	}
	if core.Limit != nil {
		text += ", up to " + t.value(core.Limit.Count) + " of them"
	}
	return text
}

func (t *teller) ranked(e ast.Expr) string {
	if rest, plain := strings.CutPrefix(t.operand(e), "the "); plain {
		return rest
	}
	return "value of " + t.operand(e)
}

// takesTop reports whether a SELECT keeps only its first row, in some order.
func (t *teller) takesTop(core *ast.SelectQuery) bool {
	if core.Limit == nil || core.Limit.Offset != nil || len(core.OrderBy) == 0 {
		return false
	}
	p := t.Param(core.Limit.Count)
	return p != nil && t.names[p] == ""
}

func extreme(term *ast.OrderingTerm) string {
	if term.Order == ast.SortDesc {
		return "highest"
	}
	return "lowest"
}

func (t *teller) order(terms []*ast.OrderingTerm) string {
	var phrases []string
	for _, term := range terms {
		phrases = append(phrases, t.operand(term.Expr)+" ("+extreme(term)+" first)")
	}
	return strings.Join(phrases, ", then ")
}

// joinsByKey reports whether a test is the one way to join two of a SELECT's tables,
// which needs no telling.
func (t *teller) joinsByKey(test ast.Expr, core *ast.SelectQuery) bool {
	left, right := t.Equated(test)
	if left == nil || left.Source.core != core || right.Source.core != core || left.Column.Root() != right.Column.Root() {
		return false
	}
	if left.Column.Parent == right.Column {
		left, right = right, left
	}
	if right.Column.Parent == left.Column && (t.aliased || t.Role(left.Source) == right.Column.Role()) {
		return true // the role says which key it is
	}
	root := left.Column.Root().Table
	return keysTo(left.Column.Table, root) <= 1 && keysTo(right.Column.Table, root) <= 1 && t.Role(left.Source)+t.Role(right.Source) == ""
}

// reads lists a SELECT's sources, and any join that their keys do not explain.
func (t *teller) reads(core *ast.SelectQuery) string {
	var phrases []string
	for _, s := range t.from[core] {
		var phrase string
		var remarks []string
		switch {
		case s.query != nil:
			phrase = "(" + t.selection(s.query) + ")"
		case s.Table == nil:
			phrase = english.Words(s.Item.Name.Name.Name)
		default:
			phrase = s.Table.Words
		}
		if role := t.Role(s); role != "" && role != english.Singular(phrase) {
			remarks = append(remarks, "as the "+role)
		}
		if tests := slices.DeleteFunc(Split(s.Item.On, ast.OpAnd), func(test ast.Expr) bool { return t.joinsByKey(test, core) }); len(tests) > 0 {
			remarks = append(remarks, "where "+t.joinTests(tests))
		}
		if isOuter(s) {
			remarks = append(remarks, "if there is a match")
		}
		if len(remarks) > 0 {
			phrase += " (" + strings.Join(remarks, ", ") + ")"
		}
		phrases = append(phrases, phrase)
	}
	if len(phrases) < 2 {
		return strings.Join(phrases, "")
	}
	return phrases[0] + " joined with " + english.List(phrases[1:], "and")
}

// joinTests names each side's table, since the two columns often have one name.
func (t *teller) joinTests(tests []ast.Expr) string {
	side := func(r *Ref) string {
		if r.inner != nil {
			return "the subquery's " + t.RefLabel(r)
		}
		return "the " + cmp.Or(t.Role(r.Source), r.Column.Table.Noun()) + "'s " + r.Column.Words
	}
	var clauses []string
	for _, test := range tests {
		if left, right := t.Equated(test); left != nil {
			clauses = append(clauses, side(left)+" is "+side(right))
		} else {
			clauses = append(clauses, t.conditions([]ast.Expr{test}, "and"))
		}
	}
	return english.List(clauses, "and")
}
