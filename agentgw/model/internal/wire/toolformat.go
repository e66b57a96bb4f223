package wire

import (
	"encoding/json"
	"slices"
	"sync"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// toolBytes holds all of VAKRA's tools twice. Beyond it, a format forgets them all.
const toolBytes = 32 << 20

// ToolFormat is how a wire format writes a tool. Each tool is encoded once.
type ToolFormat struct {
	form func(*vakrav1.Tool) any

	mu      sync.RWMutex
	encoded map[toolKey]encodedTool
	bytes   int
}

// toolKey has only the lengths of the long texts. Hashing those would read every request's
// tools, while comparing them mostly finds the same address.
type toolKey struct {
	name                string
	description, schema int
}

type encodedTool struct {
	description, schema string
	item                []byte
}

func keyOf(tool *vakrav1.Tool) toolKey {
	return toolKey{tool.GetName(), len(tool.GetDescription()), len(tool.GetInputSchema())}
}

// NewToolFormat takes the function that gives a tool its JSON form.
func NewToolFormat(form func(*vakrav1.Tool) any) *ToolFormat {
	return &ToolFormat{form: form, encoded: map[toolKey]encodedTool{}}
}

// recall fills in the items of the tools that it has.
func (f *ToolFormat) recall(items [][]byte, tools []*vakrav1.Tool) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	for i, tool := range tools {
		if known := f.encoded[keyOf(tool)]; known.description == tool.GetDescription() && known.schema == tool.GetInputSchema() {
			items[i] = known.item
		}
	}
}

func (f *ToolFormat) keep(tool *vakrav1.Tool, item []byte) {
	const entryBytes = 256
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.bytes > toolBytes {
		f.encoded, f.bytes = map[toolKey]encodedTool{}, 0
	}
	f.encoded[keyOf(tool)] = encodedTool{tool.GetDescription(), tool.GetInputSchema(), item}
	f.bytes += entryBytes + 2*len(item) // with the tool's own texts
}

// Tools is a list of tools in a format, as the value of a body's "tools".
type Tools struct {
	Format *ToolFormat
	List   []*vakrav1.Tool
	// Last, if set, follows the list.
	Last any
}

// appendTo adds the list as the last field of a body that still lacks its closing brace.
func (t Tools) appendTo(body [][]byte) (_ [][]byte, err error) {
	payload := append(slices.Grow(body, len(t.List)+3), []byte(`,"tools":[`))
	first := len(payload)
	payload = append(payload, make([][]byte, len(t.List))...)
	items := payload[first:]
	t.Format.recall(items, t.List)
	for i, tool := range t.List {
		if items[i] != nil {
			continue
		}
		if items[i], err = listItem(t.Format.form(tool)); err != nil {
			return nil, err
		}
		t.Format.keep(tool, items[i])
	}
	if t.Last != nil {
		last, err := listItem(t.Last)
		if err != nil {
			return nil, err
		}
		payload = append(payload, last)
	}
	payload[first] = payload[first][1:] // it has no comma
	return append(payload, []byte("]}")), nil
}

func listItem(value any) ([]byte, error) {
	data, err := json.Marshal(value)
	return slices.Concat([]byte(","), data), err
}
