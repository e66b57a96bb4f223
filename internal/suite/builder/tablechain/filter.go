package tablechain

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

const errTest = Unsupported("this condition")

var conditions = map[query.Relation]string{
	query.Equal: "equal_to", query.NotEqual: "not_equal_to", query.Above: "greater_than", query.AtLeast: "greater_than_equal_to",
	query.Below: "less_than", query.AtMost: "less_than_equal_to",
}

// filterAll takes the tests on stored values first, since a transform overwrites them.
func (t *translator) filterAll(rows *table, tests []ast.Expr) error {
	transforms := func(test ast.Expr) (calls int) {
		ast.Walk(test, func(n ast.Node) bool {
			if _, ok := n.(*ast.FuncCall); ok {
				calls = 1
			}
			return true
		})
		return calls
	}
	slices.SortStableFunc(tests, func(a, b ast.Expr) int { return transforms(a) - transforms(b) })
	for _, test := range tests {
		if err := t.filter(rows, test); err != nil {
			return err
		}
	}
	return nil
}

func (t *translator) filter(rows *table, test ast.Expr) error {
	if x, isNull := query.NullTest(test); x != nil {
		key, err := t.column(rows, x)
		t.keep(rows, key, map[bool]string{true: "equal_to", false: "not_equal_to"}[isNull], nil)
		rows.filled[key] = !isNull
		return err
	}
	switch test := test.(type) {
	case *ast.BinaryExpr:
		if test.Op == ast.OpOr {
			var values []ast.Expr
			for _, choice := range query.Split(test, ast.OpOr) {
				equal, ok := choice.(*ast.BinaryExpr)
				if !ok || equal.Op != ast.OpEq {
					return errTest
				}
				values = append(values, equal.Y)
			}
			return t.anyOf(rows, values)
		}
		if t.Param(test.X) != nil {
			return t.compare(rows, test.X)
		}
		return t.compare(rows, test.Y)
	case *ast.BetweenExpr:
		if !test.Not {
			return t.compare(rows, test.Lo, test.Hi)
		}
	case *ast.LikeExpr:
		if !test.Not && test.Escape == nil && strings.EqualFold(test.Op.Name, "like") {
			return t.compare(rows, test.Y)
		}
	case *ast.InExpr:
		switch {
		case len(test.List) == 0:
			return Unsupported("a subquery")
		case test.Not:
			return t.compare(rows, test.List...)
		}
		return t.anyOf(rows, test.List)
	}
	return errTest
}

// compare keeps the rows that stand to each of the values as its parameter says.
func (t *translator) compare(rows *table, values ...ast.Expr) error {
	for _, e := range values {
		p := t.Param(e)
		if p == nil || p.Subject == nil {
			return errTest
		}
		key, err := t.column(rows, p.Subject)
		if err != nil {
			return err
		}
		value, condition := p.Value, conditions[p.Relation]
		text, isText := value.(string)
		switch n, notWhole := strconv.ParseInt(text, 10, 64); {
		case isText && strings.HasPrefix(text, "$") && strings.HasSuffix(text, "$"):
			return errTest // gold would take it for a label
		case condition == "":
			value, condition = pattern(english.Text(value), p.Relation), "contains"
		case strings.HasPrefix(rows.changed[key], "%") && notWhole == nil:
			value = n // a part of a date is a number here
		case p.Relation == query.NotEqual: // the tools keep missing cells
			t.dropNulls(rows, p.Ref)
		}
		t.keep(rows, key, condition, value)
		rows.filled[key] = true
	}
	return nil
}

// pattern writes a LIKE for "contains", which ignores letter case as LIKE does. The
// tools' own "like" does not, and fails on a NULL.
func pattern(text string, relation query.Relation) string {
	expression := strings.ReplaceAll(regexp.QuoteMeta(text), "%", ".*")
	if relation == query.StartsWith || relation == query.Matches {
		expression = "^" + expression
	}
	if relation == query.EndsWith || relation == query.Matches {
		expression += "$"
	}
	return expression
}

// anyOf puts together the rows that have each of a column's values, of which a row has one at most.
func (t *translator) anyOf(rows *table, values []ast.Expr) error {
	first := t.Param(values[0])
	if first == nil || first.Ref == nil {
		return errTest
	}
	all := ""
	for _, e := range values {
		if p := t.Param(e); p == nil || p.Ref == nil || p.Ref.Source != first.Ref.Source || p.Column() != first.Column() {
			return errTest
		}
		part := rows.branch()
		if err := t.compare(part, e); err != nil {
			return err
		}
		if all != "" {
			part.label = t.chain.call("concatenate_data", "data_label_1", all, "data_label_2", part.label)
		}
		all = part.label
	}
	rows.label = all
	return nil
}

func (t *translator) keep(rows *table, key, condition string, value any) {
	rows.label = t.chain.either("filter_data", "select_data_"+condition, "data_label", rows.label, "key_name", key, "value", value, "condition", condition)
}

func (t *translator) dropNulls(rows *table, r *query.Ref) {
	if key, err := t.name(r); err == nil && !rows.filled[key] && t.MayBeNull(r.Column) {
		t.keep(rows, key, "not_equal_to", nil)
		rows.filled[key] = true
	}
}

// name is how the universe spells a column.
func (t *translator) name(r *query.Ref) (string, error) {
	if r == nil || r.Column == nil || !t.joined(r) {
		return "", Unsupported("this expression")
	}
	key := t.tables[r.Source].ColumnName(r.Column.Name)
	if t.spellings[key] > 1 || key == "" {
		return "", Unsupported("a column that they spell like another")
	}
	return key, nil
}

// column returns the column that holds an expression, after any transform that it takes.
func (t *translator) column(rows *table, e ast.Expr) (string, error) {
	how, ref := "", t.Ref(e)
	var transform func(key string)
	if call, ok := query.Bare(e).(*ast.FuncCall); ok {
		how, ref, transform = t.transform(rows, call)
	}
	key, err := t.name(ref)
	switch {
	case err != nil, rows.changed[key] == how:
		return key, err
	case rows.changed[key] != "":
		return "", Unsupported("two forms of one column")
	}
	transform(key)
	rows.changed[key] = how
	return key, nil
}

// transform returns a nil column for a function that the tools lack.
func (t *translator) transform(rows *table, call *ast.FuncCall) (how string, of *query.Ref, apply func(key string)) {
	var constants []any
	for _, argument := range call.Args {
		if value, ok := t.Constant(argument); ok {
			constants = append(constants, value)
		} else {
			of = t.Ref(argument)
		}
	}
	operate := func(expanded, operation string, named *pyjson.Object, arguments ...any) func(string) {
		return func(key string) {
			if operation != "datetime" { // which alone lets a NULL pass
				t.dropNulls(rows, of)
			}
			if !t.Selection {
				expanded, arguments = "transform_data", []any{"operation_type", operation, "operation_args", named}
			}
			rows.label = t.chain.call(expanded, append([]any{"data_label", rows.label, "key_name", key}, arguments...)...)
		}
	}
	slice := func(start, length int64) (string, *query.Ref, func(string)) {
		bounds := []any{"start_index", start - 1, "end_index", start - 1 + length}
		return pyjson.Dumps(bounds), of, operate("transform_data_to_substring", "substring", pyjson.NewObject(bounds...), bounds...)
	}
	switch name := query.Function(call); {
	case len(constants) != len(call.Args)-1:
	case name == "date" && len(constants) == 0:
		return slice(1, 10)
	case name == "abs":
		return name, of, operate("transform_data_to_absolute_value", "abs", &pyjson.Object{})
	case name == "strftime" && len(constants) == 1 && constants[0] == "%Y-%m":
		return slice(1, 7)
	case name == "strftime" && len(constants) == 1 && slices.Contains([]any{"%Y", "%m", "%d"}, constants[0]):
		return constants[0].(string), of, operate("transform_data_to_datetime_part", "datetime", pyjson.NewObject("pattern", constants[0]), "datetime_pattern", constants[0])
	case strings.HasPrefix(name, "substr") && len(constants) == 2:
		start, _ := constants[0].(int64)
		if length, _ := constants[1].(int64); start > 0 && length > 0 {
			return slice(start, length)
		}
	}
	return "", nil, nil
}
