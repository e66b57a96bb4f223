package bi

import (
	"context"
	"slices"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// selectionTools returns the expanded tools for a universe's columns, in
// upstream's order.
func selectionTools(columns []string, getData tool) *toolset {
	var list []tool
	for _, column := range columns {
		list = append(list, tool{
			name:        "get_" + column + "s",
			description: "List every value in the column " + column + " of a table.",
			parameters:  []parameter{dataLabel},
			run: func(in *instance, ctx context.Context, args *pyjson.Object) (string, error) {
				return in.getColumn(ctx, args, column)
			},
		})
	}
	list = append(list, calculatorTool, concatenateTool, uniqueTool,
		transformTo("substring", "substring", "a slice of its text",
			parameter{name: "start_index", description: "The first character to keep, from 0. A negative one counts from the end.", schema: integerSchema},
			parameter{name: "end_index", description: "The character to stop before.", schema: integerSchema}),
		transformTo("absolute_value", "abs", "its absolute value"),
		transformTo("datetime_part", "datetime", "the year, month or day of its ISO date",
			parameter{name: "datetime_pattern", description: `"%Y" for the year, "%m" for the month or "%d" for the day.`, schema: textSchema}),
		truncateTool)
	for _, c := range conditions {
		list = append(list, filterTool.variant("select_data_"+c.name,
			"Keep the rows of a table whose cell in one column "+c.meaning+"."+newTable, "condition", c.name))
	}
	list = append(list,
		sortTool.variant("sort_data_ascending", "Order the rows of a table by one column, smallest first."+newTable, "ascending", true),
		sortTool.variant("sort_data_descending", "Order the rows of a table by one column, largest first."+newTable, "ascending", false))
	for _, a := range aggregations {
		list = append(list, aggregateTool.variant("compute_data_"+a.name,
			"For one column of a table, compute "+a.meaning+".", "aggregation_operation", a.name, "limit", int64(-1)))
	}
	return newToolset(append(list, getData))
}

// transformTo is transform_data for one operation, whose arguments are its own.
func transformTo(suffix, operation, result string, parameters ...parameter) tool {
	return tool{
		name:        "transform_data_to_" + suffix,
		description: "Replace each value in one column of a table by " + result + "." + newTable,
		parameters:  slices.Concat([]parameter{dataLabel, keyName}, parameters),
		run: func(in *instance, ctx context.Context, args *pyjson.Object) (string, error) {
			args.Set("operation_type", operation)
			args.Set("operation_args", pyjson.NewObject(
				"start_index", args.Value("start_index"), "end_index", args.Value("end_index"), "pattern", args.Value("datetime_pattern")))
			return in.transform(ctx, args)
		},
	}
}

var truncateTool = tool{
	name:        "truncate",
	description: "Keep the first n values of a list.",
	parameters: []parameter{
		{
			name: "truncate_array", description: "The list of values itself, not a handle.",
			schema: `{"anyOf": [{"additionalProperties": {"items": {}, "type": "array"}, "type": "object"}, {"items": {}, "type": "array"}]}`,
		},
		{name: "n", description: "How many to keep.", schema: `{"minimum": 0, "type": "integer"}`},
	},
	run: (*instance).truncate,
}
