package native

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// toolName is what every provider accepts as a function's name.
var toolName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)

// toolList is a domain's SQL tools, with where each was written.
type toolList struct {
	SQL   []suite.SQLTool
	nodes []*yamlfile.Node // in the order of SQL
	index map[string]int   // by name
}

type toolEntry struct {
	Name         string           `yaml:"name,required"`
	Description  string           `yaml:"description,required"`
	Parameters   []parameterEntry `yaml:"parameters"`
	SQL          string           `yaml:"sql,required"`
	Bind         []bindingEntry   `yaml:"bind"`
	Result       *yamlfile.Node   `yaml:"result"`
	Empty        *yamlfile.Node   `yaml:"empty"`
	Capabilities []int            `yaml:"capabilities"`
	WrittenBy    string           `yaml:"written_by"`
}

func readTools(f *folder, domain string) (*toolList, error) {
	doc, err := f.parse(toolsFile)
	if err != nil {
		return nil, err
	}
	list := &toolList{index: map[string]int{}}
	if doc == nil {
		return list, nil
	}
	if err := doc.DecodeAs("the file", &list.nodes); err != nil {
		return nil, err
	}
	if len(list.nodes) == 0 {
		return nil, doc.Errorf("the file lists no tools; add one, with its name, description and sql")
	}
	for i, node := range list.nodes {
		tool, err := readTool(node, domain)
		if err != nil {
			return nil, err
		}
		if first, ok := list.index[tool.Name]; ok {
			return nil, node.Errorf("tool %q is already defined on line %d; rename or remove one", tool.Name, list.nodes[first].Line)
		}
		list.index[tool.Name] = i
		list.SQL = append(list.SQL, *tool)
	}
	return list, nil
}

func readTool(node *yamlfile.Node, domain string) (*suite.SQLTool, error) {
	var entry toolEntry
	if err := node.DecodeAs("the tool", &entry); err != nil {
		return nil, err
	}
	if !toolName.MatchString(entry.Name) {
		return nil, node.Get("name").Errorf("models cannot call a tool named %.80q; use at most 64 ASCII letters, digits, _ and -, starting with a letter", entry.Name)
	}
	parameters, err := readParameters(entry.Parameters)
	if err != nil {
		return nil, err
	}
	if listed := node.Get("capabilities"); !listed.IsNull() &&
		(len(entry.Capabilities) == 0 || slices.Min(entry.Capabilities) < suite.Endpoints || slices.Max(entry.Capabilities) > suite.MultiTurn) {
		return nil, listed.Errorf("tool %s: capabilities must list some of 2, 3 and 4; leave it out to offer the tool in all three", entry.Name)
	}
	result, empty := responses(entry.Result, entry.Empty)
	tool := &suite.SQLTool{
		Name:         entry.Name,
		Description:  strings.TrimSpace(entry.Description),
		Parameters:   parameters,
		Database:     domain,
		SQL:          strings.TrimSpace(entry.SQL),
		Result:       pyjson.Dumps(result),
		Empty:        pyjson.Dumps(empty),
		Capabilities: entry.Capabilities,
		WrittenBy:    entry.WrittenBy,
	}
	if tool.Bind, err = bindings(entry.Bind, tool); err != nil {
		return nil, node.Get("sql").Errorf("tool %s: %w", tool.Name, err)
	}
	return tool, compile(tool, node)
}

// responses fills in the defaults of a tool's result and empty.
func responses(resultNode, emptyNode *yamlfile.Node) (result, empty any) {
	result = pyjson.NewObject("rows", pyjson.NewObject("$each", "$record"))
	if !resultNode.IsNull() {
		result = resultNode.Value()
	}
	if !emptyNode.IsNull() {
		return result, emptyNode.Value()
	}
	keys := &pyjson.Object{}
	object, _ := result.(*pyjson.Object)
	for key := range object.All() {
		if !strings.HasPrefix(key, "$") {
			keys.Set(key, []any{})
		}
	}
	if keys.Len() == 0 {
		return result, []any{} // the result is not an object with keys of its own
	}
	return result, keys
}
