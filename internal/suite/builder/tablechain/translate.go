package tablechain

import (
	"maps"
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/query"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
)

// Options are what a translation needs besides the statement.
type Options struct {
	// Selection asks for the expanded tools (SEL) in place of the generic ones (SLOT).
	Selection bool
	// MayBeNull says whether a column's missing values need a filter of their own.
	MayBeNull func(*schema.Column) bool
	// Stated says whether the agent is told a number. No description here gives it one.
	Stated func(value any) bool
}

type translator struct {
	*query.Query
	Options
	chain     *Chain
	tables    map[*query.Source]suite.UniverseTable
	spellings map[string]int // how many of the universe's columns have each name
	tallies   map[string]string
}

// table is a result on the way.
type table struct {
	label string
	// changed says how a column was transformed, and filled which have no NULL left.
	changed map[string]string
	filled  map[string]bool
}

func (t table) branch() *table { return &table{t.label, maps.Clone(t.changed), maps.Clone(t.filled)} }

// Translate returns a chain for the statement, or an [Unsupported].
func Translate(q *query.Query, o Options) (*Chain, error) {
	core, sources := q.Core()
	switch {
	case core == nil || len(sources) == 0:
		return nil, Unsupported("a subquery")
	case len(core.GroupBy) > 0 || core.Having != nil:
		return nil, Unsupported("GROUP BY")
	}
	t := &translator{
		Query: q, Options: o, chain: &Chain{Universe: suite.Universe{Selection: o.Selection}},
		tables: map[*query.Source]suite.UniverseTable{}, spellings: map[string]int{}, tallies: map[string]string{},
	}
	tests, err := t.join(core, sources)
	if err != nil {
		return nil, err
	}
	rows := &table{"$" + suite.StartLabel + "$", map[string]string{}, map[string]bool{}}
	if err := t.filterAll(rows, tests); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(q.Outputs, func(o query.Output) bool { return query.Aggregates(o.Expr) }) {
		err = t.figures(rows)
	} else {
		err = t.list(rows, core)
	}
	if err == nil && len(t.chain.Calls) > maxCalls {
		err = Unsupported("it in twelve calls")
	}
	return t.chain, err
}

func (t *translator) list(rows *table, core *ast.SelectQuery) error {
	for _, term := range slices.Backward(core.OrderBy) { // each sort keeps the order of ties
		key, err := t.column(rows, term.Expr)
		if err != nil {
			return err
		}
		direction := map[bool]string{true: "ascending", false: "descending"}[term.Order != ast.SortDesc]
		rows.label = t.chain.either("sort_data", "sort_data_"+direction, "data_label", rows.label, "key_name", key, "ascending", term.Order != ast.SortDesc)
	}
	var keys []any
	for _, o := range t.Outputs {
		key, err := t.name(o.Ref)
		if o.Expr != nil {
			key, err = t.column(rows, o.Expr)
		}
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	limit := int64(-1)
	if core.Limit != nil {
		count, _ := t.Constant(core.Limit.Count)
		if limit, _ = count.(int64); limit <= 0 || core.Limit.Offset != nil {
			return Unsupported("OFFSET")
		}
	}
	t.chain.Distinct = core.Distinct == ast.DistinctDistinct
	t.show(rows, keys, t.chain.Distinct && len(keys) == 1, limit)
	return nil
}

func (t *translator) show(rows *table, keys []any, distinct bool, limit int64) {
	if !t.Selection {
		arguments := []any{"data_label", rows.label, "key_name", keys}
		if len(keys) == 1 {
			arguments[3] = keys[0]
		}
		if distinct {
			arguments = append(arguments, "distinct", true)
		}
		if limit > 0 {
			arguments = append(arguments, "limit", limit)
		}
		t.chain.call("retrieve_data", arguments...)
		t.chain.shows(-1)
		return
	}
	for _, key := range keys {
		values := t.chain.call("get_"+key.(string)+"s", "data_label", rows.label)
		if distinct {
			values = t.chain.call("select_unique_values", "unique_array", values)
		}
		if limit > 0 {
			t.chain.call("truncate", "truncate_array", values, "n", limit)
		}
		t.chain.shows(-1)
	}
}

func (t *translator) figures(rows *table) error {
	for _, o := range t.Outputs {
		e, digits := o.Expr, -1
		if call, ok := query.Bare(e).(*ast.FuncCall); ok && query.Function(call) == "round" && len(call.Args) > 0 {
			places, _ := t.Constant(call.Args[len(call.Args)-1])
			n, _ := places.(int64)
			e, digits = call.Args[0], int(n)
		}
		before := len(t.chain.Calls)
		if _, err := t.figure(rows, e); err != nil {
			return err
		}
		if len(t.chain.Calls) == before {
			return Unsupported("a constant or a repeat among the results")
		}
		t.chain.shows(digits)
	}
	return nil
}

var (
	operations   = map[ast.Operator]string{ast.OpAdd: "add", ast.OpSub: "subtract", ast.OpMul: "multiply", ast.OpDiv: "divide"}
	aggregations = map[string]string{"count": "count", "sum": "sum", "avg": "mean", "min": "min", "max": "max"}
)

// figure returns a number, or the reference to a call that gives it.
func (t *translator) figure(rows *table, e ast.Expr) (any, error) {
	if value, ok := t.Constant(e); ok {
		if _, text := value.(string); text || !slices.Contains([]string{"1", "100"}, english.Text(value)) && !t.Stated(value) {
			return nil, Unsupported("a constant that the question does not give")
		}
		return value, nil
	}
	if call := query.Aggregate(e); call != nil {
		return t.tally(rows, t.Tally(call))
	}
	switch e := query.Bare(e).(type) {
	case *ast.CastExpr:
		return t.figure(rows, e.X)
	case *ast.BinaryExpr:
		if operations[e.Op] == "" {
			break
		}
		left, err := t.figure(rows, e.X)
		if err != nil {
			return nil, err
		}
		right, err := t.figure(rows, e.Y)
		if err != nil {
			return nil, err
		}
		return t.chain.call("Calculator", "input_1", left, "input_2", right, "operation", operations[e.Op]), nil
	}
	return nil, Unsupported("this expression")
}

func (t *translator) tally(all *table, tally query.Tally) (any, error) {
	// A sum that stands above and below a fraction's line is made once.
	same := t.Same(tally)
	if label, made := t.tallies[same]; made {
		return label, nil
	}
	rows := all.branch()
	if err := t.filterAll(rows, query.Split(tally.Where, ast.OpAnd)); err != nil {
		return nil, err
	}
	var arguments []any
	if tally.Of != nil {
		key, err := t.column(rows, tally.Of)
		if err != nil {
			return nil, err
		}
		if tally.Function == "count" { // the tools count missing cells too
			t.dropNulls(rows, t.Ref(tally.Of))
		}
		if tally.Function != "count" || tally.Distinct { // with a key, a count of no rows fails
			arguments = []any{"key_name", key}
		}
	}
	if tally.Distinct {
		arguments = append(arguments, "distinct", true)
	}
	operation := aggregations[tally.Function]
	arguments = slices.Concat([]any{"data_label", rows.label}, arguments, []any{"aggregation_operation", operation})
	t.tallies[same] = t.chain.either("aggregate_data", "compute_data_"+operation, arguments...)
	return t.tallies[same], nil
}
