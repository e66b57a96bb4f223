// Package yamlfile reads the YAML and JSON files that people write by hand.
//
// It is strict, and every error starts with file:line. An unknown or repeated
// key, a value of the wrong kind and a second document are all refused.
//
// A scalar is its text until the reader says what it wants, so 007, no and
// 2024-01-05 reach a string as they were typed. Anchors, aliases and merge keys
// work, up to a bound on what they expand to.
//
// [Parse] and [Node.Decode] fill a struct. A caller with checks of its own keeps a
// [Pos] or a *[Node] in that struct, and so can point at the line too.
package yamlfile

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// Parse reads one document. The name is for errors, and one that ends in .json
// or .jsonl admits only JSON. A file with nothing in it gives a null node.
func Parse(name string, data []byte) (*Node, error) {
	text, err := Text(name, data)
	if err != nil {
		return nil, err
	}
	return parse(name, text)
}

// ParseList is [Parse] for a file that holds a list of mappings, which may then
// be JSON Lines too: one object after another, with no brackets around them.
func ParseList(name string, data []byte) (*Node, error) {
	text, err := Text(name, data)
	if err != nil {
		return nil, err
	}
	switch start := strings.TrimSpace(text); {
	case start == "" && namedJSON(name):
		return nil, fmt.Errorf("%s is empty; export it again, or write [] if it is to list nothing", name)
	case strings.HasPrefix(start, "{") && (namedJSON(name) || startsAsJSON(start)):
		return parseJSON(name, text)
	}
	return parse(name, text)
}

func namedJSON(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return ext == ".json" || ext == ".jsonl"
}

func startsAsJSON(text string) bool {
	return json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)) == nil
}

func parse(name, text string) (*Node, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return &Node{Pos: Pos{name, 1}}, nil
	case !namedJSON(name) && !json.Valid([]byte(text)): // the YAML parser refuses some JSON, such as escaped surrogate pairs
		return parseYAML(name, text)
	}
	values, err := parseJSON(name, text)
	if err != nil {
		return nil, err
	}
	if len(values.Items) > 1 {
		return nil, values.Items[1].Errorf("not valid JSON: a second value starts here; the file must hold one")
	}
	return values.Items[0], nil
}

// Pos is a place in a file.
type Pos struct {
	File string
	Line int // from 1
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Errorf is [fmt.Errorf] with the place in front.
func (p Pos) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}
