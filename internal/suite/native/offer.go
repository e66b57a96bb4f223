package native

import (
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/nearest"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// offer is the tools that a domain has in capabilities 2 to 4, which gold's
// calls are checked against.
type offer struct {
	domain *domain
	*toolList
	*settings
}

func (d *domain) offer() (*offer, error) {
	tools, err := d.tools()
	if err != nil {
		return nil, err
	}
	settings, err := d.settings()
	if err != nil {
		return nil, err
	}
	for _, owner := range settings.collections {
		if i, ok := tools.index[suite.RetrieverPrefix+owner.name]; ok {
			return nil, tools.nodes[i].Errorf("tool %q has the name of the retriever on the documents of %s; rename the tool", tools.SQL[i].Name, owner.name)
		}
	}
	return &offer{d, tools, settings}, nil
}

func (o *offer) serves(capability int) bool {
	return len(o.SQL) > 0 || len(o.servers) > 0 || capability == suite.MultiTurn && len(o.collections) > 0
}

// searched returns the domain whose documents a tool searches, or nil if the
// tool is none of the offered retrievers. Letter case does not matter.
func (o *offer) searched(tool string) *domain {
	if _, isEndpoint := o.index[tool]; isEndpoint {
		return nil
	}
	for _, owner := range o.collections {
		if strings.EqualFold(tool, suite.RetrieverPrefix+owner.name) {
			return owner
		}
	}
	return nil
}

func (o *offer) readCalls(entries []callEntry) ([]suite.GoldCall, error) {
	var calls []suite.GoldCall
	for i := range entries {
		entry := &entries[i]
		arguments, err := o.readArguments(entry)
		if err != nil {
			return nil, err
		}
		call := suite.GoldCall{Name: entry.Name, Arguments: pyjson.Dumps(arguments)}
		owner := o.searched(entry.Name)
		if owner != nil {
			call.Name = suite.RetrieverPrefix + owner.name
		}
		switch {
		case !entry.Label.IsNull():
			err = entry.Label.Errorf("only the calls of a task with a table take a label; remove it, and write out the values that later calls use")
		case entry.Passages.IsNull():
		case owner == nil:
			err = notARetriever(entry)
		default:
			call.Passages, err = owner.passageTexts(entry.Passages)
		}
		if err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

func notARetriever(call *callEntry) error {
	return call.Passages.Errorf("%s is not a retriever of this task, so it finds no passages; remove them", call.Name)
}

func (o *offer) readArguments(call *callEntry) (*pyjson.Object, error) {
	if i, ok := o.index[call.Name]; ok {
		return readArguments(call, o.SQL[i].Parameters)
	}
	if o.searched(call.Name) != nil {
		return readArguments(call, retrieverParameters)
	}
	if len(o.servers) == 0 {
		return nil, call.At.Errorf("the domain has no tool %q; %s", call.Name, o.hint(call.Name))
	}
	// Only the server knows its tools and their types.
	given, err := call.given()
	arguments := &pyjson.Object{}
	for _, f := range given {
		arguments.Set(f.Key, f.Value.Value())
	}
	return arguments, err
}

func (o *offer) hint(tool string) string {
	if name, ok := strings.CutPrefix(tool, suite.RetrieverPrefix); ok && o.domain.source.domains[name] != nil {
		return "to offer it, give " + name + " documents and list it under retrievers in domain.yaml"
	}
	if found, column := findTableTool(tool); found != nil && column == "" {
		return "it is a table tool, so give the task a table"
	}
	names := slices.Sorted(maps.Keys(o.index))
	for _, owner := range o.collections {
		names = append(names, suite.RetrieverPrefix+owner.name)
	}
	return nearest.Hint(tool, names)
}
