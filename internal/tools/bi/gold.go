package bi

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools"
	"github.com/vakra-cluster/vakra/internal/tools/bi/table"
)

// VAKRA's gold was made with the Python functions behind these tools, which pass
// whole columns and lists to each other. This file gives a replay what it needs
// to follow such gold. No agent can reach any of it.

// Column implements [tools.Referrer]. As in those functions, letter case matters
// only where it tells two columns apart.
func (in *instance) Column(ctx context.Context, handle, name string) (string, error) {
	if t := in.handles.tables[handle]; t != nil && t.Column(name) == nil {
		if i := slices.IndexFunc(t.Names(), func(column string) bool { return strings.EqualFold(column, name) }); i >= 0 {
			name = t.Names()[i]
		}
	}
	return in.getColumn(ctx, pyjson.NewObject("data_label", handle), name)
}

// Restate returns a call of gold's, whose labels have been resolved, in a form
// that the tools accept and that has the same result. It may change args. What has
// no such form is left for the tool to refuse.
func Restate(ctx context.Context, name string, args *pyjson.Object) (string, *pyjson.Object) {
	list, isList := args.Value("data_label").([]any)
	operation, computes := strings.CutPrefix(name, "compute_data_")
	switch ranking, ranked := args.Value("ranking_array").([]any); {
	case name == calculatorTool.name:
		for _, input := range []string{"input_1", "input_2"} {
			if v, given := args.Get(input); given {
				args.Set(input, NumbersIn(v))
			}
		}
	case ranked && strings.HasPrefix(name, sortTool.name):
		ascending := name == "sort_data_ascending" || args.Value("ascending") == true
		args.Set("ranking_array", finiteRanks(NumbersIn(ranking).([]any), ascending))
	case isList && (computes || name == aggregateTool.name):
		if !computes {
			operation, _ = args.Value("aggregation_operation").(string)
		}
		// No tool reduces a list, so an agent does that itself. Calculator only states the result.
		if value := reduceList(ctx, list, operation, args); value != nil {
			return calculatorTool.name, pyjson.NewObject("input_1", value, "input_2", int64(0), "operation", "add")
		}
	}
	return name, args
}

// NumbersIn turns numbers written as text into numbers, alone or in a list.
// Gold's functions take both, and the tools' schemas refuse text.
func NumbersIn(v any) any {
	switch v := v.(type) {
	case string:
		switch number, _ := pyjson.Parse(v); number.(type) {
		case int64, float64:
			return number
		}
	case []any:
		numbers := make([]any, len(v))
		for i, item := range v {
			numbers[i] = NumbersIn(item)
		}
		return numbers
	}
	return v
}

// finiteRanks replaces what JSON cannot carry by numbers that sort the same:
// missing values last, in either direction.
func finiteRanks(ranks []any, ascending bool) []any {
	last := -math.MaxFloat64
	if ascending {
		last = math.MaxFloat64
	}
	for i, rank := range ranks {
		switch f, _ := rank.(float64); {
		case rank == nil || math.IsNaN(f):
			ranks[i] = last
		case math.IsInf(f, 0):
			ranks[i] = math.Copysign(math.Nextafter(math.MaxFloat64, 0), f)
		}
	}
	return ranks
}

// reduceList is aggregate_data on a list. It is nil where that has no number.
func reduceList(ctx context.Context, list []any, operation string, args *pyjson.Object) any {
	if !slices.ContainsFunc(aggregations, func(c choice) bool { return c.name == operation }) {
		return nil
	}
	var b table.Builder
	for _, item := range list {
		switch item := item.(type) {
		case nil:
			b.Add(table.FloatCell(math.NaN()))
		case int64:
			b.Add(table.IntCell(item))
		case float64:
			b.Add(table.FloatCell(item))
		case string:
			b.Add(table.TextCell(item))
		default:
			return nil
		}
	}
	text, err := aggregateColumn(ctx, b.Column(), operation, args)
	if err != nil {
		return nil
	}
	value, _ := pyjson.Parse(text) // "nan" is no number
	return value
}

var _ tools.Referrer = (*instance)(nil)
