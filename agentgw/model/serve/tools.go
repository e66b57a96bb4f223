package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vakra-cluster/vakra/internal/memo"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// A request is mostly its tools, which an agent sends again and again. encoding/json would
// take milliseconds over them, so they are only cut apart, and each is read once.

const toolMemoBytes = 32 << 20

// toolFormat is how a format writes an entry of "tools".
type toolFormat struct {
	read   func(fields) (entry, error)
	parsed *memo.Memo[string, parsedEntry]
}

func newToolFormat(read func(fields) (entry, error)) *toolFormat {
	return &toolFormat{read, memo.New[string, parsedEntry](toolMemoBytes)}
}

// entry is the functions that an entry of "tools" stands for. It is shared, and must not be changed.
type entry struct {
	list []*vakrav1.Tool
	// origins has those that the agent does not know as plain functions.
	origins map[string]origin
	hosted  []string
}

type parsedEntry struct {
	entry
	err error
}

func (f *toolFormat) parse(raw []byte) (entry, error) {
	parsed := f.parsed.Value(string(raw), func() (parsedEntry, int) {
		var tool fields
		if json.Unmarshal(raw, &tool) != nil {
			return parsedEntry{err: fmt.Errorf("it has the wrong type: %.60s", raw)}, 2 * len(raw)
		}
		e, err := f.read(tool)
		return parsedEntry{e, err}, 2 * len(raw)
	})
	return parsed.entry, parsed.err
}

func function(tool fields, schema string) entry {
	return entry{list: []*vakrav1.Tool{{Name: tool.text("name"), Description: tool.text("description"), InputSchema: tool.text(schema)}}}
}

// optionalTools are those that coding agents offer unasked, and that no task needs. With
// a provider's search for tools left out, all tools are offered at once.
var optionalTools = regexp.MustCompile(`^(web_search|web_fetch|image_generation|tool_search)`)

// hostedTool is the entry of a tool that only its provider knows.
func hostedTool(kind string) (entry, error) {
	if name := optionalTools.FindString(kind); name != "" {
		return entry{hosted: []string{name}}, nil
	}
	return entry{}, fmt.Errorf("the type %.60q is not brokered, since only its provider knows such a tool; offer it as a function, and run it in the agent", kind)
}

// toolList is a request's "tools".
type toolList struct {
	format *toolFormat
	raw    []byte
	// echo is raw as a response repeats it.
	echo func() encoded
	entry
}

func (e *entry) add(more entry) {
	e.list, e.hosted = append(e.list, more.list...), append(e.hosted, more.hosted...)
	for name, from := range more.origins {
		if e.origins == nil {
			e.origins = map[string]origin{}
		}
		e.origins[name] = from
	}
}

// offer adds tools that a conversation brings. They replace those of the same name once
// [Call.settleTools] is called.
func (c *Call) offer(tools ...json.RawMessage) error {
	for i, raw := range tools {
		more, err := c.tools.format.parse(raw)
		if err != nil {
			return fmt.Errorf("tools[%d]: %w", i, err)
		}
		c.brought.add(more)
	}
	return nil
}

// settleTools leaves one tool of each name, but for those that were withdrawn.
func (c *Call) settleTools(withdrawn map[string]bool) {
	if len(c.brought.list)+len(withdrawn) == 0 {
		return
	}
	all, places := slices.Concat(c.Tools, c.brought.list), map[string]int{}
	c.Tools = nil
	for _, tool := range all {
		if at, known := places[tool.GetName()]; known {
			c.Tools[at] = tool
		} else if !withdrawn[tool.GetName()] {
			places[tool.GetName()], c.Tools = len(c.Tools), append(c.Tools, tool)
		}
	}
}

var errNotObject = errors.New("the body must be one JSON object, in UTF-8")

// scan is as lenient as encoding/json.
func scan(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// split returns a body's fields but for its tools, and those. It takes the tools of the
// episode's last request, if any, which most repeat.
func (f *toolFormat) split(body []byte, last *toolList) (fields, *toolList, error) {
	top, tools, decoder := fields{}, &toolList{format: f}, scan(body)
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil, nil, errNotObject
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil, nil, errNotObject
		}
		name, start := token.String(), int(decoder.InputOffset())
		start = len(body) - len(bytes.TrimLeft(body[start:], ": \t\r\n"))
		switch {
		case name == "tools" && (tools.raw != nil || top[name] != nil):
			return nil, nil, errors.New(`"tools" is given twice`)
		case name == "tools" && last != nil && last.format == f && len(last.raw) > 0 && bytes.HasPrefix(body[start:], last.raw):
			// A list ends itself, so the same bytes are the same value.
			top, _, err := f.split(slices.Concat(body[:start], []byte("null"), body[start+len(last.raw):]), nil)
			return top, last, err
		case name == "tools" && decoder.PeekKind() == '[':
			if err := tools.read(decoder); err != nil {
				return nil, nil, err
			}
			tools.raw = body[start:decoder.InputOffset()]
			tools.echo = sync.OnceValue(func() encoded { return Append(nil, json.RawMessage(tools.raw)) })
		default:
			if _, err := decoder.ReadValue(); err != nil {
				return nil, nil, errNotObject
			}
			top[name] = body[start:decoder.InputOffset()]
		}
	}
	_, unclosed := decoder.ReadToken()
	if _, more := decoder.ReadToken(); unclosed != nil || !errors.Is(more, io.EOF) || !utf8.Valid(body) {
		return nil, nil, errNotObject
	}
	return top, tools, top.take(Object{"tools": new([]struct{})}) // which is left only if it is no list
}

func (t *toolList) read(decoder *jsontext.Decoder) error {
	_, _ = decoder.ReadToken() // the caller has seen the bracket
	for i := 0; decoder.PeekKind() != ']'; i++ {
		raw, err := decoder.ReadValue()
		if err != nil {
			return errNotObject
		}
		more, err := t.format.parse(raw)
		if err != nil {
			return fmt.Errorf("tools[%d]: %w", i, err)
		}
		t.add(more)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return errNotObject
	}
	return nil
}
