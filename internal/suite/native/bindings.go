package native

import (
	"errors"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// bindingEntry is written as its value alone, or as a mapping.
type bindingEntry struct {
	Value string `yaml:"value"`
	Split string `yaml:"split"`
	Type  string `yaml:"type"`
}

func (b *bindingEntry) UnmarshalNode(n *yamlfile.Node) error {
	if n.Kind == yamlfile.Scalar {
		b.Value = n.Text
		return nil
	}
	// Without quotes, {author} is a mapping with one key and no value.
	for _, mapping := range []*yamlfile.Node{n, n.Get("value")} {
		if mapping != nil && len(mapping.Fields) == 1 && mapping.Fields[0].Value.IsNull() {
			return mapping.Errorf(`YAML reads {%[1]s} as a mapping; write "{%[1]s}" in quotes`, mapping.Fields[0].Key)
		}
	}
	type fields bindingEntry // without this method
	if err := n.DecodeAs("the binding", (*fields)(b)); err != nil {
		return err
	}
	if n.Get("value").IsNull() {
		return n.Errorf(`the binding has no value; add one, as in value: "{ids}"`)
	}
	return nil
}

// bindings returns the values for a tool's ? marks: those listed, or else its
// parameters in order. Marks of the form :name need none.
func bindings(entries []bindingEntry, tool *suite.SQLTool) ([]suite.Binding, error) {
	var bind []suite.Binding
	for _, e := range entries {
		bind = append(bind, suite.Binding(e))
	}
	positional, named := hasMark(tool.SQL, "?"), hasMark(tool.SQL, ":")
	switch {
	case positional && named:
		return nil, errors.New("the statement has both :name and ? marks; use one kind")
	case named && len(bind) > 0:
		return nil, errors.New("bind gives values to ? marks, and the statement has :name marks; use ?, or remove bind")
	case hasMark(tool.SQL, "?...") && !slices.ContainsFunc(bind, func(b suite.Binding) bool { return b.Split != "" }):
		return nil, errors.New(`?... takes the items of a split value; add one, as in bind: [{value: "{ids}", split: ","}]`)
	case positional && len(bind) == 0:
		for _, p := range tool.Parameters {
			bind = append(bind, suite.Binding{Value: "{" + p.Name + "}"})
		}
	}
	return bind, nil
}
