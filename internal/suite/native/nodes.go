package native

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// mapping takes keys and values in turn, and leaves out the empty values.
func mapping(pairs ...any) *yaml.Node {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for i := 0; i < len(pairs); i += 2 {
		if value := pairs[i+1]; value != nil && value != "" && value != (*yaml.Node)(nil) {
			n.Content = append(n.Content, node(pairs[i]), node(value))
		}
	}
	return n
}

// list returns nil for no items.
func list[T any](items []T) *yaml.Node {
	if len(items) == 0 {
		return nil
	}
	n := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		n.Content = append(n.Content, node(item))
	}
	return n
}

func inline(n *yaml.Node) *yaml.Node {
	if n != nil {
		n.Style = yaml.FlowStyle
	}
	return n
}

// literal writes JSON on one line.
func literal(json string) *yaml.Node {
	value, _ := pyjson.Parse(json) // what is not JSON fails the reading back
	n := node(value)
	if n.Kind != yaml.ScalarNode {
		inline(n)
	}
	return n
}

// typedInOldYAML matches what a YAML 1.1 reader, such as PyYAML, may not take for text.
var typedInOldYAML = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|=|<<|[-+.\d][-+.:_\w ]*)$`)

func node(value any) *yaml.Node {
	switch value := value.(type) {
	case *yaml.Node:
		return value
	case int:
		return node(int64(value))
	case string:
		// The tag has the encoder quote what YAML takes for another type. The loader has
		// rules of its own for numbers, and turns a line end that is not escaped into \n.
		n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
		if bare := (&yamlfile.Node{Text: value}); bare.Value() != value || strings.ContainsAny(value, "\r\n\u0085\u2028\u2029") || typedInOldYAML.MatchString(value) {
			n.Style = yaml.DoubleQuotedStyle
		}
		return n
	case []any:
		if len(value) == 0 {
			return &yaml.Node{Kind: yaml.SequenceNode}
		}
		return list(value)
	case *pyjson.Object:
		n := &yaml.Node{Kind: yaml.MappingNode}
		for key, item := range value.All() {
			n.Content = append(n.Content, node(key), node(item))
		}
		return n
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: pyjson.Dumps(value)}
}
