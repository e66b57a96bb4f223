package upstream

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/tools/bi"
)

// Capability-1 gold calls the Python functions behind the table tools, which
// take and return whole tables. The live tools deal in handles.

// openingTool loads the table in gold. No live tool has this name.
const openingTool = "initialize_active_data"

// liveArguments renames the arguments that take a table.
var liveArguments = map[string]string{
	"data": "data_label", "data_source": "data_label",
	"data_1": "data_label_1", "data_source_1": "data_label_1",
	"data_2": "data_label_2", "data_source_2": "data_label_2",
}

// goldUniverse returns the table that released gold opens. It is nil if gold
// opens none, or one that cannot be read: a fault of that task alone.
func goldUniverse(id string, calls []suite.GoldCall) *suite.Universe {
	i := slices.IndexFunc(calls, func(c suite.GoldCall) bool { return c.Name == openingTool })
	if i < 0 {
		return nil
	}
	universe, err := universeOf(pyjson.ParseObject(calls[i].Arguments))
	if err != nil {
		return nil
	}
	universe.ID, universe.Selection = id, usesSelection(calls)
	return &universe
}

// usesSelection goes by the first call that only one of the two tool sets has.
func usesSelection(calls []suite.GoldCall) bool {
	for _, c := range calls {
		switch c.Name {
		case "filter_data", "retrieve_data", "sort_data", "aggregate_data", "transform_data":
			return false
		case "get_data":
			continue
		}
		for _, prefix := range []string{"select_data_", "sort_data_", "compute_data_", "transform_data_to_", "truncate", "get_"} {
			if strings.HasPrefix(c.Name, prefix) {
				return true
			}
		}
	}
	return false
}

// listArguments take numbers or a list, which in gold may be a table's column.
var listArguments = []string{"input_1", "input_2", "ranking_array", "truncate_array", "unique_array"}

// chain is what a translation knows of the calls so far.
type chain struct {
	// labels gives the live label for each of gold's.
	labels map[string]string
	// columns gives the one column that a live reference to retrieve_data holds.
	columns map[string]string
}

func reference(label string) string { return "$" + label + "$" }

// opens says whether gold's call at a place loads the table, as an episode does before it begins.
func opens(place int, c suite.GoldCall) bool {
	return c.Name == openingTool || place == 0 && c.Name == "get_data"
}

// givesTable matches the tools whose response is a handle.
var givesTable = regexp.MustCompile(`^(initialize_active|get|filter|retrieve|concatenate)_data$|^(select|sort|transform)_data`)

// chainHandles labels gold that has no labels, as upstream's later evaluators
// read it: a call that follows a table works on that table, whatever handle it names.
func chainHandles(calls []suite.GoldCall) {
	if slices.ContainsFunc(calls, func(c suite.GoldCall) bool { return c.Label != "" }) {
		return
	}
	table := suite.StartLabel
	for i, c := range calls {
		if arguments := pyjson.ParseObject(c.Arguments); table != "" && arguments.Value("data_label") != nil {
			arguments.Set("data_label", reference(table))
			calls[i].Arguments = pyjson.Dumps(arguments)
		}
		if table = ""; givesTable.MatchString(c.Name) {
			table = "table_" + strconv.Itoa(i+1)
		}
		calls[i].Label = table
	}
}

// liveChain translates released gold. Calls that are live already, and what it
// does not recognise, pass through. What depends on a result is left to [bi.Restate].
func liveChain(calls []suite.GoldCall) []suite.GoldCall {
	ch := chain{labels: map[string]string{}, columns: map[string]string{}}
	var live []suite.GoldCall
	for i, c := range calls {
		if opens(i, c) {
			ch.labels[c.Label] = suite.StartLabel
			continue
		}
		column := ""
		if released := pyjson.ParseObject(c.Arguments); released != nil {
			var arguments *pyjson.Object
			c.Name, arguments = ch.translate(c.Name, released)
			c.Arguments = pyjson.Dumps(arguments)
			if c.Name == "retrieve_data" {
				column, _ = arguments.Value("key_name").(string)
				// The * of COUNT(*) within arithmetic is written as a retrieval of no column.
				if table := textOf(arguments.Value("data_label")); arguments.Value("key_name") == nil && isReference(table) && c.Label != "" {
					ch.labels[c.Label] = strings.Trim(table, "$")
					continue
				}
			}
		}
		if label := c.Label; label != "" {
			if label == suite.StartLabel {
				c.Label += "_of_gold"
			}
			ch.labels[label], ch.columns[reference(c.Label)] = c.Label, column
		}
		live = append(live, c)
	}
	return live
}

func (ch chain) translate(tool string, released *pyjson.Object) (string, *pyjson.Object) {
	arguments := pyjson.NewObject()
	for name, v := range released.All() {
		name = cmp.Or(liveArguments[name], name)
		// The functions read these as no column. The tools check any that is given.
		if name != "key_name" || v != nil && v != "" && v != "*" && released.Value("ranking_array") == nil {
			arguments.Set(name, ch.argument(tool, name, v))
		}
	}
	// Some gold takes retrieve_data's result as a list, where the live one is a
	// table. So what takes such a list must name the column.
	switch column := ch.columns[textOf(arguments.Value("data_label"))]; {
	case tool == "aggregate_data" || tool == "sort_data" && arguments.Value("ranking_array") == nil:
		if column != "" && arguments.Value("key_name") == nil {
			arguments.Set("key_name", column)
		}
	case tool == "select_unique_values":
		label, _, _ := strings.Cut(strings.Trim(textOf(arguments.Value("unique_array")), "$"), ".")
		if table := reference(label); ch.columns[table] != "" {
			return "retrieve_data", pyjson.NewObject("data_label", table, "key_name", ch.columns[table], "distinct", true)
		}
	}
	return tool, arguments
}

func (ch chain) argument(tool, name string, v any) any {
	takesList := slices.Contains(listArguments, name)
	// Where only a result makes sense, its label may stand without dollar signs.
	if label, _ := v.(string); label != "" && ch.labels[label] != "" && (takesList || strings.HasPrefix(name, "data_label")) {
		v = reference(label)
	}
	v = ch.relabel(v, takesList)
	switch text, _ := v.(string); {
	case takesList && ch.columns[text] != "":
		return reference(strings.Trim(text, "$") + "." + ch.columns[text])
	case takesList && tool == "Calculator":
		return bi.NumbersIn(v)
	case name == "value" && (v == true || v == false): // SQL's TRUE and FALSE
		return map[any]int64{false: 0, true: 1}[v]
	}
	return v
}

func isReference(text string) bool {
	return len(text) > 2 && text[0] == '$' && text[len(text)-1] == '$'
}

// relabel rewrites "$label$" and "$label.field$". The field is a column where a
// list is wanted, and else where gold kept the table. Text that only looks like a
// reference, such as "$5.00$", names no earlier label and stays.
func (ch chain) relabel(v any, wantsList bool) any {
	_, alone := v.(string)
	return pyjson.MapLeaves(v, func(leaf any) any {
		text, _ := leaf.(string)
		if !isReference(text) {
			return leaf
		}
		whole := text[1 : len(text)-1]
		switch label, field, _ := strings.Cut(whole, "."); {
		case ch.labels[whole] != "":
			return reference(ch.labels[whole])
		case ch.labels[label] != "" && alone && wantsList && field != "data_path":
			return reference(ch.labels[label] + "." + field)
		case ch.labels[label] != "":
			return reference(ch.labels[label])
		}
		return leaf
	})
}
