package native

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

var (
	labelName = regexp.MustCompile(`^\w+$`)
	reference = regexp.MustCompile(`^\$(\w+)\$$`)
)

// chain reads the gold of a task with a table, call by call.
type chain struct {
	*table
	isTable  map[string]bool // by label, for the results so far
	previous string          // the label of the latest table
}

func (t *table) readCalls(entries []callEntry) ([]suite.GoldCall, error) {
	c := &chain{table: t, isTable: map[string]bool{suite.StartLabel: true}, previous: suite.StartLabel}
	var calls []suite.GoldCall
	for i := range entries {
		entry := &entries[i]
		tool, err := c.tool(entry)
		if err != nil {
			return nil, err
		}
		if !entry.Passages.IsNull() {
			return nil, notARetriever(entry)
		}
		arguments, err := c.arguments(entry, tool)
		if err != nil {
			return nil, err
		}
		label, err := c.label(entry.Label, tool)
		if err != nil {
			return nil, err
		}
		if tool.givesTable {
			// The hyphen keeps a made-up label apart from any that a person can write.
			label = cmp.Or(label, fmt.Sprintf("call-%d", i+1))
			c.previous = label
		}
		calls = append(calls, suite.GoldCall{Name: entry.Name, Arguments: pyjson.Dumps(arguments), Label: label})
	}
	return calls, nil
}

func (c *chain) tool(call *callEntry) (*tableTool, error) {
	set := slot
	if c.Selection {
		set = selection
	}
	tool, column := findTableTool(call.Name)
	switch {
	case call.Name == "get_data":
		return nil, call.At.Errorf("the task's table is loaded before gold's first call; remove this one, and refer to the table as $%s$", suite.StartLabel)
	case tool == nil && c.Selection && strings.HasPrefix(call.Name, "get_"):
		return nil, call.At.Errorf("there is no table tool %.80q; a column's getter is get_, its name and s", call.Name)
	case tool == nil:
		var names []string
		for _, t := range tableTools {
			if t.in(set) {
				names = append(names, t.name)
			}
		}
		return nil, call.At.Errorf("there is no table tool %.80q; %s", call.Name, nearest.Hint(call.Name, names))
	case !tool.in(set):
		return nil, call.At.Errorf("%s is not among the %s tools; use those, or give the task \"tools: %s\"", call.Name, set, tool.set)
	case column != "":
		c.used = append(c.used, usedColumn{column, call.At})
	}
	return tool, nil
}

func (c *chain) label(n *yamlfile.Node, tool *tableTool) (string, error) {
	if n.IsNull() {
		return "", nil
	}
	if !labelName.MatchString(n.Text) {
		return "", n.Errorf("label is %s; want ASCII letters, digits and _, without the $ signs", n.Describe())
	}
	if _, taken := c.isTable[n.Text]; taken {
		return "", n.Errorf("label %q already stands for an earlier result; choose another", n.Text)
	}
	c.isTable[n.Text] = tool.givesTable
	return n.Text, nil
}

func (c *chain) arguments(call *callEntry, tool *tableTool) (*pyjson.Object, error) {
	given, err := call.given()
	if err != nil {
		return nil, err
	}
	arguments := &pyjson.Object{}
	if slices.Contains(tool.required, dataLabel) {
		arguments.Set(dataLabel, "$"+c.previous+"$")
	}
	names := slices.Concat(tool.required, tool.optional)
	for _, f := range given {
		if !slices.Contains(names, f.Key) {
			return nil, f.Unknown("argument of "+call.Name, names)
		}
		value, err := c.value(f, tool)
		if err != nil {
			return nil, err
		}
		arguments.Set(f.Key, value)
	}
	for _, name := range tool.required {
		if _, ok := arguments.Get(name); !ok {
			return nil, call.missing(name)
		}
	}
	return arguments, nil
}

func (c *chain) value(f yamlfile.Field, tool *tableTool) (any, error) {
	n, wantTable := f.Value, strings.HasPrefix(f.Key, dataLabel)
	if wantTable && !reference.MatchString(n.Text) {
		return nil, n.Errorf("%s is %s; want $%s$, or an earlier call's label between $ signs", f.Key, n.Describe(), suite.StartLabel)
	}
	if choices := tool.choices[f.Key]; choices != nil && !slices.Contains(choices, n.Text) {
		return nil, n.Errorf("%s cannot be %s; %s", f.Key, n.Describe(), nearest.Hint(n.Text, choices))
	}
	if f.Key == "key_name" {
		return c.columns(n)
	}
	return n.Value(), c.checkReferences(n, wantTable)
}

// columns reads one column's name or a list of them as typed, since a column
// may be called 2024.
func (c *chain) columns(n *yamlfile.Node) (any, error) {
	if n.Kind != yamlfile.List {
		name, err := decodeAs[string](n, "key_name")
		c.used = append(c.used, usedColumn{name, n.Pos})
		return name, err
	}
	names := make([]any, len(n.Items))
	for i, item := range n.Items {
		var err error
		if names[i], err = c.columns(item); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func (c *chain) checkReferences(n *yamlfile.Node, wantTable bool) error {
	if match := reference.FindStringSubmatch(n.Text); match != nil {
		switch isTable, known := c.isTable[match[1]]; {
		case !known:
			return n.Errorf("no earlier call has the label %.80q; %s", match[1], nearest.Hint(match[1], slices.Sorted(maps.Keys(c.isTable))))
		case wantTable && !isTable:
			return n.Errorf("%s is a value, and a table is needed here; use the label of a call that gives one", n.Text)
		case isTable && !wantTable:
			return n.Errorf("%s is a table, and a value is needed here; write the value out, or use the label of a call that computes it", n.Text)
		}
	}
	inner := slices.Clone(n.Items)
	for _, f := range n.Fields {
		inner = append(inner, f.Value)
	}
	for _, item := range inner {
		if err := c.checkReferences(item, false); err != nil {
			return err
		}
	}
	return nil
}
