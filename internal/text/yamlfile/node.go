package yamlfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/pyjson"
)

// Kind is the shape of a [Node].
type Kind int

// The kinds of node.
const (
	Scalar Kind = iota
	List
	Mapping
)

// maxDepth is far beyond any file written by hand, and keeps recursion shallow.
const maxDepth = 100

// Node is a value with its place in a file. Aliases and merge keys are already
// resolved, so nodes may be shared and must not be changed.
type Node struct {
	Pos
	Kind Kind
	// Text is a scalar as it was written, less its quotes and escapes.
	Text string
	// Quoted says that a scalar is text whatever it looks like.
	Quoted bool
	Items  []*Node // of a list
	Fields []Field // of a mapping, in order, each key once
}

// Field is one entry of a mapping. Its place is the key's.
type Field struct {
	Pos
	Key   string
	Value *Node
}

// Get returns the value of a mapping's key, or nil.
func (n *Node) Get(key string) *Node {
	for _, f := range n.Fields {
		if f.Key == key {
			return f.Value
		}
	}
	return nil
}

// IsNull reports whether the node is absent, left blank, ~ or null.
func (n *Node) IsNull() bool {
	if n == nil {
		return true
	}
	switch n.Text {
	case "", "~", "null", "Null", "NULL":
		return n.Kind == Scalar && !n.Quoted
	}
	return false
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)

// Value returns the node as a value of package pyjson, for places where any
// type may stand. A bare scalar is a number only if JSON would write it so, and
// a boolean only if it is true or false. All else is text: 007, 0x10, 1_000,
// 12:30, 2024-01-05, no.
func (n *Node) Value() any {
	switch {
	case n.IsNull():
		return nil
	case n.Kind == List:
		list := make([]any, len(n.Items))
		for i, item := range n.Items {
			list[i] = item.Value()
		}
		return list
	case n.Kind == Mapping:
		object := &pyjson.Object{}
		for _, f := range n.Fields {
			object.Set(f.Key, f.Value.Value())
		}
		return object
	case n.Quoted:
		return n.Text
	}
	switch n.Text {
	case "true", "True", "TRUE":
		return true
	case "false", "False", "FALSE":
		return false
	}
	if !jsonNumber.MatchString(n.Text) {
		return n.Text
	}
	if !strings.ContainsAny(n.Text, ".eE") {
		if whole, ok := pyjson.ParseInt(n.Text); ok {
			return whole
		}
	} else if f, err := strconv.ParseFloat(n.Text, 64); err == nil {
		return f
	}
	return n.Text // too large for a number, as the code 12e4567 is
}

// Describe says what the node is, for an error about its type.
func (n *Node) Describe() string {
	switch {
	case n.Kind == List:
		return "a list"
	case n.Kind == Mapping:
		return "a mapping"
	case n.IsNull() && n.Text == "":
		return "blank"
	case n.IsNull():
		return "null"
	}
	return fmt.Sprintf("%.60q", n.Text)
}

// keySet finds a mapping's repeated keys. It holds the line of each.
type keySet map[string]int

func (s keySet) add(key string, at Pos) error {
	if first, ok := s[key]; ok {
		return at.Errorf("key %q is already set on line %d; remove one, or start a new list item if it belongs to the next", key, first)
	}
	s[key] = at.Line
	return nil
}
