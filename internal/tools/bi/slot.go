package bi

// slotTools returns the generic tools, in upstream's order.
func slotTools(getData tool) *toolset {
	return newToolset([]tool{
		aggregateTool, calculatorTool, concatenateTool, filterTool, retrieveTool, uniqueTool, sortTool, transformTool, getData,
	})
}

const (
	textSchema    = `{"type": "string"}`
	integerSchema = `{"type": "integer"}`
	optionalKey   = `{"default": "", "type": "string"}`
	offByDefault  = `{"default": false, "type": "boolean"}`
	operandSchema = `{"anyOf": [{"type": "integer"}, {"type": "number"},
		{"items": {"anyOf": [{"type": "integer"}, {"type": "number"}, {"type": "null"}]}, "type": "array"},
		{"items": {"type": "integer"}, "type": "array"}, {"items": {"type": "number"}, "type": "array"}]}`

	newTable = " Returns the new table's handle, its row count and the first three values of each column."
)

var (
	dataLabel = parameter{name: "data_label", description: "The handle of a table, as an earlier call returned it.", schema: textSchema}
	keyName   = parameter{name: "key_name", description: "A column's name, in its exact letter case.", schema: textSchema}
	rowLimit  = parameter{name: "limit", description: "Use only this many rows from the top; -1 for all.", schema: `{"default": -1, "type": "integer"}`}
)

// getDataTool is a function because get_data itself lists tools, which a
// variable's initialisation cannot do.
func getDataTool(resets bool) tool {
	t := tool{
		name:        "get_data",
		description: "Load the table that the task starts from." + newTable,
		parameters: []parameter{{
			name: "tool_universe_id", schema: `{"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}`,
			description: "Leave it out for the current table. Outside a task, another id switches to that table and drops all handles.",
		}},
		open: true,
		run:  (*instance).getData,
	}
	if resets {
		t.parameters = append(t.parameters, parameter{
			name: "reset_handles", description: "Drop all earlier handles, and number the new ones from 1 again.", schema: offByDefault,
		})
	}
	return t
}

var conditions = []choice{
	{"equal_to", "equals the value; null finds missing cells"},
	{"not_equal_to", "differs from the value; null finds cells that are not missing"},
	{"greater_than", "is above the value"},
	{"less_than", "is below the value"},
	{"greater_than_equal_to", "is at least the value"},
	{"less_than_equal_to", "is at most the value"},
	{"contains", "is text in which the value, a regular expression, is found in any letter case"},
	{"like", "is text that fits the value as a whole and in its letter case, with % for any run of characters and _ for one"},
}

var filterTool = tool{
	name:        "filter_data",
	description: "Keep the rows of a table where one column meets a condition." + newTable,
	parameters: []parameter{
		dataLabel, keyName,
		{name: "value", description: "What each cell is compared with.", schema: `{"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "integer"}, {"type": "null"}]}`},
		enumeration("condition", "FilterCondition", "What a row's cell must do.", conditions),
	},
	run: (*instance).filter,
}

var sortTool = tool{
	name:        "sort_data",
	description: "Order the rows of a table by one column, largest first unless ascending is true. Missing values come last." + newTable,
	parameters: []parameter{
		dataLabel,
		{name: "key_name", description: "The column to order by. Leave it out only with ranking_array.", schema: optionalKey},
		{name: "ascending", description: "Put the smallest first.", schema: offByDefault},
		{
			name: "ranking_array", description: "One number for each row, to order by in place of a column.",
			schema: `{"anyOf": [{"items": {"type": "number"}, "type": "array"}, {"items": {"type": "integer"}, "type": "array"}, {"type": "null"}], "default": null}`,
		},
	},
	run: (*instance).sort,
}

var retrieveTool = tool{
	name:        "retrieve_data",
	description: "Pick one or more columns of a table." + newTable,
	parameters: []parameter{
		dataLabel,
		{name: "key_name", description: "A column's name, or a list of names.", schema: `{"anyOf": [{"type": "string"}, {"items": {"type": "string"}, "type": "array"}]}`},
		{name: "distinct", description: "Drop repeated values. It works only when key_name is one name, not a list.", schema: offByDefault},
		rowLimit,
	},
	run: (*instance).retrieve,
}

var aggregations = []choice{
	{"min", "the smallest number"},
	{"max", "the largest number"},
	{"sum", "the total"},
	{"mean", "the average"},
	{"count", "the number of values, missing ones included"},
	{"std", "the population standard deviation"},
	{"argmin", "the position, from 0, of the smallest value"},
	{"argmax", "the position, from 0, of the largest value"},
}

var aggregateTool = tool{
	name:        "aggregate_data",
	description: "Reduce one column of a table to a number, such as its count, sum or mean.",
	parameters: []parameter{
		dataLabel,
		{name: "key_name", description: "The column. Leave it out only to count rows.", schema: optionalKey},
		enumeration("aggregation_operation", "AggregationOperation", "What to compute.", aggregations),
		{name: "distinct", description: "Use each value only once.", schema: offByDefault},
		rowLimit,
	},
	run: (*instance).aggregate,
}

var transformTool = tool{
	name:        "transform_data",
	description: "Replace each value in one column of a table by a substring, its absolute value or a part of its date." + newTable,
	parameters: []parameter{
		dataLabel, keyName,
		enumeration("operation_type", "TransformOperation", "What each value becomes.", []choice{
			{"substring", "a slice of its text"}, {"abs", "its absolute value"}, {"datetime", "the year, month or day of an ISO date"},
		}),
		{
			name: "operation_args", schema: `{"anyOf": [{"additionalProperties": true, "type": "object"}, {"type": "null"}], "default": null}`,
			description: `For substring, start_index and end_index, as in a Python slice (0 and -1 by default). For datetime, pattern: "%Y", "%m" or "%d".`,
		},
	},
	run: (*instance).transform,
}

var concatenateTool = tool{
	name:        "concatenate_data",
	description: "Put the rows of one table below those of another that has the same columns." + newTable,
	parameters: []parameter{
		{name: "data_label_1", description: "The handle of the table whose rows come first.", schema: textSchema},
		{name: "data_label_2", description: "The handle of the table whose rows follow.", schema: textSchema},
	},
	run: (*instance).concatenate,
}

var calculatorTool = tool{
	name:        "Calculator",
	description: "Add, subtract, multiply or divide two numbers, or two lists of numbers item by item.",
	parameters: []parameter{
		{name: "input_1", description: "The left side: a number or a list of numbers, not a handle.", schema: operandSchema},
		{name: "input_2", description: "The right side, likewise.", schema: operandSchema},
		enumeration("operation", "CalculatorOperation", "What to compute.", []choice{
			{"add", "left + right"}, {"subtract", "left - right"}, {"multiply", "left * right"}, {"divide", "left / right, or nan unless right is above 0"},
		}),
	},
	run: (*instance).calculate,
}

var uniqueTool = tool{
	name:        "select_unique_values",
	description: "Drop the repeats from a list of values, keeping the first of each.",
	parameters:  []parameter{{name: "unique_array", description: "The values themselves, not a handle.", schema: `{"items": {}, "type": "array"}`}},
	run:         (*instance).unique,
}
