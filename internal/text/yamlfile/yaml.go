package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A node weighs its text and nodeWeight, and aliases may add maxAliased to a
// file's own weight: a million small values.
const (
	nodeWeight = 16
	maxAliased = 16 << 20
)

func parseYAML(name, text string) (*Node, error) {
	documents, err := readDocuments(text)
	switch {
	case err != nil:
		return nil, syntaxError(name, text)
	case len(documents) == 0:
		return &Node{Pos: Pos{name, 1}}, nil
	case len(documents) > 1:
		return nil, Pos{name, documents[1].Line}.Errorf(`a second YAML document starts here; the file must hold one, so remove the "---"`)
	}
	c := converter{file: name, anchors: map[*yaml.Node]anchored{}}
	return c.node(documents[0].Content[0], 0)
}

// readDocuments leaves out blank documents, such as a last "---" makes.
func readDocuments(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" {
			documents = append(documents, document)
		}
	}
}

// converter turns the library's tree into ours.
type converter struct {
	file    string
	anchors map[*yaml.Node]anchored // those whose end has been reached
	weight  int                     // of all nodes so far, were aliases written out
	aliased int                     // the part of weight that aliases add
	deepest int                     // the greatest depth within the current node
}

type anchored struct {
	node           *Node
	weight, height int
}

func (c *converter) pos(y *yaml.Node) Pos { return Pos{c.file, y.Line} }

func tooDeep(at Pos) error {
	return at.Errorf("values are nested more than %d deep; flatten them", maxDepth)
}

func (c *converter) node(y *yaml.Node, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, tooDeep(c.pos(y))
	}
	if y.Kind == yaml.AliasNode {
		return c.alias(y, depth)
	}
	if y.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(y.Tag, "!!") || y.Tag == "!!binary" {
		return nil, c.pos(y).Errorf("the YAML tag %s has no meaning here; put text that starts with ! in quotes", y.Tag)
	}
	weightBefore, deepestBefore := c.weight, c.deepest
	c.weight += nodeWeight + len(y.Value)
	c.deepest = depth

	n := &Node{Pos: c.pos(y)}
	var err error
	switch y.Kind {
	case yaml.SequenceNode:
		err = c.list(n, y, depth)
	case yaml.MappingNode:
		err = c.mapping(n, y, depth)
	default:
		err = scalar(n, y)
	}
	if y.Anchor != "" {
		c.anchors[y] = anchored{n, c.weight - weightBefore, c.deepest - depth}
	}
	c.deepest = max(c.deepest, deepestBefore)
	return n, err
}

func (c *converter) alias(y *yaml.Node, depth int) (*Node, error) {
	target, ok := c.anchors[y.Alias]
	if !ok {
		return nil, c.pos(y).Errorf("alias *%s is inside the value it names; move it out", y.Value)
	}
	c.weight += target.weight
	if c.aliased += target.weight; c.aliased > maxAliased {
		return nil, c.pos(y).Errorf("aliases expand to more than %d MB; repeat less through them", maxAliased>>20)
	}
	if c.deepest = max(c.deepest, depth+target.height); c.deepest > maxDepth {
		return nil, tooDeep(c.pos(y))
	}
	return target.node, nil
}

// numberSign is a comment that is more likely the rest of a sentence, as in
// "Who wrote book #3?".
var numberSign = regexp.MustCompile(`^#[0-9]`)

func scalar(n *Node, y *yaml.Node) error {
	n.Text = y.Value
	n.Quoted = y.Style != 0 && y.Tag == "!!str"
	if y.Style == 0 && numberSign.MatchString(y.LineComment) {
		return n.Errorf("YAML drops %.40q as a comment; put the whole value in quotes, or a space after the # if it is a comment", y.LineComment)
	}
	return nil
}

func (c *converter) list(n *Node, y *yaml.Node, depth int) error {
	n.Kind = List
	for _, child := range y.Content {
		item, err := c.node(child, depth+1)
		if err != nil {
			return err
		}
		n.Items = append(n.Items, item)
	}
	return nil
}

// mapping puts merged fields where their << stands. A mapping's own keys win
// over merged ones, and an earlier merge over a later.
func (c *converter) mapping(n *Node, y *yaml.Node, depth int) error {
	n.Kind = Mapping
	keys := keySet{}
	var merge *Node
	mergeAt := 0
	for i := 0; i+1 < len(y.Content); i += 2 {
		at := c.pos(y.Content[i])
		key, err := c.node(y.Content[i], depth+1)
		if err != nil {
			return err
		}
		if key.Kind != Scalar {
			return at.Errorf("a key is %s; put text that starts with { or [ in quotes", key.Describe())
		}
		if err := keys.add(key.Text, at); err != nil {
			return err
		}
		value, err := c.node(y.Content[i+1], depth+1)
		if err != nil {
			return err
		}
		if y.Content[i].Tag == "!!merge" {
			merge, mergeAt = value, len(n.Fields)
		} else {
			n.Fields = append(n.Fields, Field{at, key.Text, value})
		}
	}
	if merge == nil {
		return nil
	}
	merged, err := mergedFields(merge, keys)
	n.Fields = slices.Insert(n.Fields, mergeAt, merged...)
	return err
}

func mergedFields(merge *Node, taken keySet) ([]Field, error) {
	sources := []*Node{merge}
	if merge.Kind == List {
		sources = merge.Items
	}
	var fields []Field
	for _, source := range sources {
		if source.Kind != Mapping {
			return nil, source.Errorf("<< is given %s; want a mapping, as in <<: *name", source.Describe())
		}
		for _, f := range source.Fields {
			if _, ok := taken[f.Key]; !ok {
				taken[f.Key] = f.Line
				fields = append(fields, f)
			}
		}
	}
	return fields, nil
}
