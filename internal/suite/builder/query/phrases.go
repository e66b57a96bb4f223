package query

import (
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
)

// teller puts a statement into words. A parameter stands as its name in backticks.
type teller struct {
	*Query
	names map[*Param]string // a parameter that is not here is fixed
	depth int
}

var (
	operators = map[ast.Operator]string{ast.OpAdd: "plus", ast.OpSub: "minus", ast.OpMul: "times", ast.OpDiv: "divided by", ast.OpMod: "modulo"}
	verbs     = map[Relation]string{
		Equal: "is", NotEqual: "is not", Above: "is above", AtLeast: "is at least", Below: "is below", AtMost: "is at most",
		Contains: "contains", StartsWith: "starts with", EndsWith: "ends with", Matches: "matches",
	}
	dateVerbs = map[Relation]string{Equal: "is", NotEqual: "is not", Above: "is after", AtLeast: "is on or after", Below: "is before", AtMost: "is on or before"}
	denials   = map[Relation]string{Contains: "does not contain", StartsWith: "does not start with", EndsWith: "does not end with", Matches: "does not match"}
)

// value is a noun phrase for an expression.
func (t *teller) value(e ast.Expr) string {
	if name := t.names[t.Param(e)]; name != "" {
		return "`" + name + "`"
	}
	if ref := t.Ref(e); ref != nil {
		return t.output(Output{Ref: ref})
	}
	if value, ok := t.Constant(e); ok {
		return english.Quote(value)
	}
	if call := Aggregate(e); call != nil {
		return t.tally(t.Tally(call))
	}
	if isCondition(e) {
		return "whether " + t.condition(e)
	}
	switch e := Bare(e).(type) {
	case *ast.CastExpr:
		if e.Type != nil && strings.Contains(strings.ToUpper(e.Type.Name), "INT") {
			return t.operand(e.X) + " as a whole number"
		}
		return t.value(e.X)
	case *ast.CollateExpr:
		return t.value(e.X)
	case *ast.UnaryExpr:
		return e.Op.String() + t.operand(e.X)
	case *ast.BinaryExpr:
		return t.operation(e)
	case *ast.SubqueryExpr:
		return "(" + t.selection(e.Select) + ")"
	case *ast.CaseExpr:
		return t.cases(e)
	case *ast.FuncCall:
		return t.call(e)
	case *ast.VectorExpr:
		return english.List(t.values(e.List), "and")
	case *ast.Ident:
		return english.Words(e.Name)
	case *ast.QualifiedRef:
		return "the " + english.Words(e.Parts[len(e.Parts)-1].Name)
	}
	return "nothing"
}

func (t *teller) output(o Output) string {
	switch {
	case o.Ref == nil:
		return t.value(o.Expr)
	case o.Ref.inner != nil:
		return t.output(*o.Ref.inner)
	}
	return "the " + t.RefLabel(o.Ref)
}

func (t *teller) values(list []ast.Expr) (phrases []string) {
	for _, e := range list {
		phrases = append(phrases, t.operand(e))
	}
	return phrases
}

// operand brackets a phrase that would otherwise run into the next.
func (t *teller) operand(e ast.Expr) string {
	phrase := t.value(e)
	if cast, ok := Bare(e).(*ast.CastExpr); ok {
		e = cast.X
	}
	_, computed := Bare(e).(*ast.BinaryExpr)
	if _, subquery := Bare(e).(*ast.SubqueryExpr); !subquery && (computed || strings.Contains(phrase, " where ") || strings.Contains(phrase, " if ") || strings.Contains(phrase, " of (")) {
		return "(" + phrase + ")"
	}
	return phrase
}

func (t *teller) operation(e *ast.BinaryExpr) string {
	if e.Op == ast.OpConcat {
		return english.List(t.values(Split(e, e.Op)), "and") + " run together"
	}
	word, known := operators[e.Op]
	if !known {
		word = e.Op.String()
	}
	scales := func(op ast.Operator) bool { return op == ast.OpMul || op == ast.OpDiv }
	if left, ok := Bare(e.X).(*ast.BinaryExpr); ok && scales(left.Op) == scales(e.Op) { // read from left to right
		return t.value(left) + ", " + word + " " + t.operand(e.Y)
	}
	return t.operand(e.X) + " " + word + " " + t.operand(e.Y)
}

func (t *teller) tally(tally Tally) string {
	phrase := "the number of " + t.counted(tally)
	if tally.Function != "count" {
		of := t.operand(tally.Of)
		if rest, plain := strings.CutPrefix(of, "the "); plain {
			of = rest
		} else {
			of = "of " + of
		}
		if phrase = "the " + tallied(tally.Function, of); tally.Distinct {
			phrase += " over distinct values"
		}
	} else if tally.Of != nil && t.Ref(tally.Of) == nil {
		phrase += " of " + t.operand(tally.Of)
	}
	if tally.Where != nil {
		phrase += " where " + t.condition(tally.Where)
	}
	return phrase
}

func (t *teller) cases(e *ast.CaseExpr) string {
	var parts []string
	for _, when := range e.Whens {
		test := t.condition(when.When)
		if e.Operand != nil {
			test = t.value(e.Operand) + " is " + t.value(when.When)
		}
		parts = append(parts, t.operand(when.Then)+" if "+test)
	}
	if !IsNull(e.Else) {
		parts = append(parts, "otherwise "+t.operand(e.Else))
	}
	return strings.Join(parts, ", ")
}

func (t *teller) call(call *ast.FuncCall) string {
	if when, then, otherwise := branches(call); when != nil {
		return t.cases(&ast.CaseExpr{Whens: []*ast.CaseWhen{{When: when, Then: then}}, Else: otherwise})
	}
	name, args := Function(call), t.values(call.Args)
	switch n := len(args); {
	case call.Over != nil:
		return t.window(call, args)
	case name == "strftime" && n == 2:
		if format, _ := t.Constant(call.Args[0]); datePart[english.Text(format)] != "" {
			return "the " + datePart[english.Text(format)] + " of " + args[1] + " (as " + dateDigits.Replace(english.Text(format)) + ")"
		}
		return args[1] + " in the format " + args[0]
	case name == "date" && n == 1 && strings.HasSuffix(args[0], " date"):
		return args[0] + " (without its time)"
	case name == "round" && n == 2:
		return args[0] + " rounded to " + args[1] + " decimal places"
	case strings.HasPrefix(name, "substr") && n == 3:
		return "the " + args[2] + " characters of " + args[0] + " from position " + args[1]
	case strings.HasPrefix(name, "substr") && n == 2:
		return args[0] + " from position " + args[1] + " on"
	case name == "instr" && n == 2:
		return "the position of " + args[1] + " in " + args[0]
	case name == "replace" && n == 3:
		return args[0] + " with " + args[2] + " in place of " + args[1]
	case name == "coalesce" || name == "ifnull":
		return strings.Join(args, ", or else ")
	case n == 1 && wrappers[name] != "":
		return strings.Replace(wrappers[name], "*", args[0], 1)
	case n == 0:
		return "the " + english.Words(name)
	}
	return "the " + english.Words(name) + " of " + english.List(args, "and")
}

var (
	dateDigits = strings.NewReplacer("%Y", "YYYY", "%m", "MM", "%d", "DD", "%H", "HH", "%w", "0 for Sunday to 6")
	wrappers   = map[string]string{
		"round": "* rounded", "abs": "the absolute value of *", "lower": "* in lower case", "upper": "* in upper case", "trim": "*",
		"julianday": "* in days", "date": "the date of *", "datetime": "*", "group_concat": "a list of *",
	}
)

func (t *teller) window(call *ast.FuncCall, args []string) string {
	phrase := "the " + english.Words(call.Name.Name)
	if len(args) > 0 {
		phrase += " of " + args[0]
	}
	if len(call.Over.OrderBy) > 0 {
		phrase += " by " + t.order(call.Over.OrderBy)
	}
	if len(call.Over.Partition) > 0 {
		phrase += " among rows that share " + english.List(t.values(call.Over.Partition), "and")
	}
	return phrase
}

// condition is a clause for a test.
func (t *teller) condition(e ast.Expr) string {
	if x, isNull := NullTest(e); x != nil {
		return t.missing(x, isNull)
	}
	switch e := Bare(e).(type) {
	case *ast.BinaryExpr:
		if e.Op == ast.OpAnd || e.Op == ast.OpOr {
			return t.conditions(Split(e, e.Op), strings.ToLower(e.Op.String()))
		}
		if relation := comparisons[e.Op]; relation != 0 && t.Param(e.Y).isDay() {
			return t.operand(e.X) + " " + dateVerbs[relation] + " " + t.operand(e.Y)
		} else if relation != 0 {
			return t.operand(e.X) + " " + verbs[relation] + " " + t.operand(e.Y)
		}
	case *ast.UnaryExpr:
		if e.Op == ast.OpNot {
			return "it is false that " + t.conditions([]ast.Expr{e.X}, "and")
		}
	case *ast.IsExpr:
		return t.operand(e.X) + " " + verbs[either(e.Not == e.Distinct)] + " " + t.operand(e.Y)
	case *ast.BetweenExpr:
		return t.operand(e.X) + " " + verbs[either(!e.Not)] + " from " + t.operand(e.Lo) + " to " + t.operand(e.Hi)
	case *ast.InExpr:
		if e.Select != nil {
			return t.operand(e.X) + " " + verbs[either(!e.Not)] + " among (" + t.selection(e.Select) + ")"
		}
		return t.operand(e.X) + " " + verbs[either(!e.Not)] + " " + english.List(t.values(e.List), "or")
	case *ast.LikeExpr:
		relation := Matches
		if p := t.Param(e.Y); p != nil {
			relation = p.Relation
		}
		if e.Not {
			return t.operand(e.X) + " " + denials[relation] + " " + t.operand(e.Y)
		}
		return t.operand(e.X) + " " + verbs[relation] + " " + t.operand(e.Y)
	case *ast.ExistsExpr:
		return "there is a row of (" + t.selection(e.Select) + ")"
	}
	return t.operand(e) + " is true"
}

// missing reads a test on the key of an outer join as what it is for.
func (t *teller) missing(x ast.Expr, isNull bool) string {
	if ref := t.Ref(x); ref != nil && ref.inner == nil && isOuter(ref.Source) && (ref.Column.Parent != nil || ref.Column == ref.Column.Table.Key) {
		return "there is " + map[bool]string{true: "no", false: "a"}[isNull] + " matching " + ref.Column.Table.Noun()
	}
	return t.operand(x) + " " + verbs[either(isNull)] + " missing"
}

func isOuter(s *Source) bool { return s.Item.Join != nil && s.Item.Join.Type&ast.JoinLeft != 0 }

func (t *teller) conditions(list []ast.Expr, conjunction string) string {
	var clauses []string
	for _, e := range list {
		clause := t.condition(e)
		if b, ok := Bare(e).(*ast.BinaryExpr); ok && (b.Op == ast.OpAnd || b.Op == ast.OpOr) && len(list) > 1 {
			clause = "(" + clause + ")"
		}
		clauses = append(clauses, clause)
	}
	return english.List(clauses, conjunction)
}
