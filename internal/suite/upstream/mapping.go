package upstream

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/text/pyjson"
	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// mapping is the file of capability-1 universes: for each domain in lower case,
// a function that gives its universes in the file's order. They must not be changed.
type mapping map[string]func() ([]suite.Universe, error)

// readMapping takes a missing file as an empty one.
func readMapping(path string) (mapping, error) {
	text, err := yamlfile.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the checkout: %w", err)
	}
	return openMapping(path, text)
}

// openMapping puts off the YAML parser, which is slow, until a domain is asked
// for, and then gives it only that domain's entries.
func openMapping(path, text string) (mapping, error) {
	whole := sync.OnceValues(func() (map[string][]suite.Universe, error) {
		all, err := parseMapping(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; %s", path, err, checkoutFix)
		}
		return all, nil
	})
	m := mapping{}
	parts, ok := entriesByDomain(text)
	if !ok {
		all, err := whole()
		for domain, universes := range all {
			m[domain] = func() ([]suite.Universe, error) { return universes, nil }
		}
		return m, err
	}
	for domain, entries := range parts {
		m[domain] = sync.OnceValues(func() ([]suite.Universe, error) {
			all, err := parseMapping(strings.Join(entries, ""))
			if err != nil {
				// The whole file has the right line numbers, and any anchor that the part lacks.
				all, err = whole()
			}
			return all[domain], err
		})
	}
	return m, nil
}

func (m mapping) domains() []string { return slices.Collect(maps.Keys(m)) }

// entriesByDomain cuts up a file laid out as upstream's generator writes it:
// each entry starts at the margin and has a line "  domain: name". It reports
// false for any other layout.
func entriesByDomain(text string) (map[string][]string, bool) {
	parts := map[string][]string{}
	start, end, domain := 0, 0, ""
	for line := range strings.Lines(text) {
		if end > start && !strings.ContainsAny(line[:1], " #\r\n") {
			parts[domain] = append(parts[domain], text[start:end])
			start, domain = end, ""
		}
		if name, ok := strings.CutPrefix(line, "  domain: "); ok {
			domain = strings.ToLower(strings.TrimSpace(name))
		}
		end += len(line)
	}
	parts[domain] = append(parts[domain], text[start:])
	for domain := range parts {
		if domain == "" || strings.Trim(domain, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
			return nil, false
		}
	}
	return parts, true
}

func parseMapping(text string) (map[string][]suite.Universe, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: want a universe under each task's uuid", root.Line)
	}
	all, lines, values := map[string][]suite.Universe{}, map[string]int{}, yamlValues{}
	for pair := range slices.Chunk(root.Content, 2) {
		id, line := pair[0].Value, pair[0].Line
		if earlier, repeated := lines[id]; repeated {
			return nil, fmt.Errorf("lines %d and %d both define universe %s", earlier, line, id)
		}
		lines[id] = line
		domain, universe, err := mappingEntry(values.of(pair[1]))
		if err != nil {
			return nil, fmt.Errorf("line %d: universe %.80s: %w", line, id, err)
		}
		universe.ID = id
		all[domain] = append(all[domain], universe)
	}
	return all, nil
}

func mappingEntry(v any) (domain string, universe suite.Universe, err error) {
	entry, _ := v.(*pyjson.Object)
	if domain, _ = entry.Value("domain").(string); !isPlainName(domain) {
		return "", universe, errors.New(`want the name of a database in "domain"`)
	}
	if universe, err = universeOf(entry.Value("init_args")); err != nil {
		return "", universe, err
	}
	switch entry.Value("server_type") {
	case "selection":
		universe.Selection = true
	case "slot_filling", nil:
	default:
		return "", universe, errors.New(`"server_type" must be slot_filling or selection`)
	}
	return strings.ToLower(domain), universe, nil
}

// yamlValues turns YAML into ordered JSON values, with every scalar as text. It
// remembers what anchors stand for, so that aliases cost nothing and cannot loop.
type yamlValues map[*yaml.Node]any

func (anchors yamlValues) of(node *yaml.Node) (v any) {
	switch {
	case node.Kind == yaml.AliasNode:
		return anchors[node.Alias]
	case node.Kind == yaml.MappingNode:
		object := pyjson.NewObject()
		for pair := range slices.Chunk(node.Content, 2) {
			object.Set(pair[0].Value, anchors.of(pair[1]))
		}
		v = object
	case node.Kind == yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = anchors.of(item)
		}
		v = list
	case node.Tag != "!!null":
		v = node.Value
	}
	if node.Anchor != "" {
		anchors[node] = v
	}
	return v
}
