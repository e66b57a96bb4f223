package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/suite/builder/english"
	"github.com/vakra-cluster/vakra/internal/suite/builder/schema"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// maxName leaves room for a number within the 64 characters that providers allow.
const maxName = 60

// Endpoint is the tool that serves the queries of one shape.
type Endpoint struct {
	// Query is the first of them, whose text the tool has.
	Query *Query
	Tool  suite.SQLTool
	// Parameters has, for each of Query's, its index in the tool's, or -1 for a
	// LIMIT that is always 1.
	Parameters []int
}

// NewEndpoint makes the tool for queries of one shape, under a name that is not yet taken.
func NewEndpoint(queries []*Query, domain string, taken english.Names) *Endpoint {
	q := queries[0]
	e := &Endpoint{Query: q, Parameters: slices.Repeat([]int{-1}, len(q.Params))}
	t := &teller{Query: q, names: map[*Param]string{}}
	var open []*Param // in the order of the text
	for i, p := range q.Params {
		if p.Relation != Limit || slices.ContainsFunc(queries, func(other *Query) bool { return other.Params[i].Value != int64(1) }) {
			open = append(open, p)
		}
	}
	slices.SortFunc(open, func(a, b *Param) int { return a.places[0].Pos() - b.places[0].Pos() })
	names := english.Names{}
	for at, p := range open {
		i := slices.Index(q.Params, p)
		t.names[p], e.Parameters[i] = names.Take(english.Slug(q.ParamLabel(p), "value", maxName)), at
		e.Tool.Parameters = append(e.Tool.Parameters, suite.Parameter{Name: t.names[p], Type: typeOf(queries, i), Description: q.about(p)})
	}
	e.Tool.Name, e.Tool.Database = taken.Take(t.toolNames(open)...), domain
	e.Tool.Description = strings.Join(append([]string{t.describe()}, t.columnNotes(open)...), " ")
	e.Tool.SQL = q.rewrite(q.stmt, func(i int) string { return mark(q.Params[i], t.names[q.Params[i]]) })
	e.Tool.Result, e.Tool.Empty = q.responses()
	return e
}

func mark(p *Param, name string) string {
	if name == "" {
		return "1"
	}
	text := ":" + name
	before, after := wildcards(p.Relation)
	if before != "" {
		text = "'%' || " + text
	}
	if after != "" {
		text += " || '%'"
	}
	return text
}

func typeOf(queries []*Query, i int) string {
	p := queries[0].Params[i]
	if _, text := p.Value.(string); text {
		return suite.String
	}
	if c := p.Column(); c != nil && c.Affinity == schema.Real ||
		slices.ContainsFunc(queries, func(q *Query) bool { _, whole := q.Params[i].Value.(int64); return !whole }) {
		return suite.Number
	}
	return suite.Integer
}

// responses gives one row as an object, one column as a list, and else a list of objects.
func (q *Query) responses() (result, empty string) {
	row, keys := &pyjson.Object{}, english.Names{}
	for i, o := range q.Outputs {
		row.Set(keys.Take(english.Slug(q.outputLabel(o), "value", maxName)), "$"+english.Text(int64(i)))
	}
	core := onlyCore(q.stmt)
	key, each := "rows", any(row)
	if len(q.Outputs) == 1 {
		key, each = english.Slug(english.Plural(q.outputLabel(q.Outputs[0])), "values", maxName), "$0"
	}
	template := pyjson.NewObject(key, pyjson.NewObject("$each", each))
	if core != nil && len(core.GroupBy) == 0 && slices.ContainsFunc(q.Outputs, func(o Output) bool { return Aggregates(o.Expr) }) {
		template = row
	}
	return pyjson.Dumps(template), pyjson.Dumps(pyjson.NewObject(key, []any{}))
}

// Aggregates reports whether an expression makes one row of all that its SELECT reads.
func Aggregates(e ast.Expr) (found bool) {
	ast.Walk(e, func(n ast.Node) bool {
		call, isCall := n.(*ast.FuncCall)
		_, nested := n.(*ast.SelectStmt)
		found = found || isCall && Aggregate(call) != nil
		return !nested
	})
	return found
}

// Serves reports whether the tool can take the values of a query of its shape.
func (e *Endpoint) Serves(values []any) bool {
	for i, value := range values {
		_, fraction := value.(float64)
		if at := e.Parameters[i]; at < 0 && value != int64(1) || at >= 0 && fraction && e.Tool.Parameters[at].Type != suite.Number {
			return false
		}
	}
	return true
}

// Call is gold's call with those values.
func (e *Endpoint) Call(values []any) suite.GoldCall {
	arguments := &pyjson.Object{}
	for at, p := range e.Tool.Parameters {
		arguments.Set(p.Name, values[slices.Index(e.Parameters, at)])
	}
	return suite.GoldCall{Name: e.Tool.Name, Arguments: pyjson.Dumps(arguments)}
}

// Rows reads a response back into the statement's rows.
func (e *Endpoint) Rows(response string) [][]any {
	value, _ := pyjson.Parse(response) // an error's text has no rows
	return slices.Collect(slices.Chunk(slices.Collect(pyjson.Leaves(value)), cmp.Or(len(e.Query.Outputs), 1)))
}
