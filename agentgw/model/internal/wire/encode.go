package wire

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/memo"
)

// longText is the length from which a text is escaped only once. A tool's response is in
// each of an episode's later requests, and often in those of the other agents.
const longText = 4 << 10

var escaped = memo.New[string, []byte](32 << 20)

// encoder writes the bytes that [json.Marshal] would, with each long text as a shared piece.
type encoder struct {
	done [][]byte
	last []byte
	err  error
}

func (e *encoder) value(v any) {
	switch v := v.(type) {
	case Body:
		e.object(v)
	case map[string]any:
		e.object(v)
	case []map[string]any:
		list(e, v)
	case []any:
		list(e, v)
	case string:
		e.text(v)
	default:
		e.plain(v)
	}
}

func (e *encoder) plain(v any) {
	data, err := json.Marshal(v)
	if e.last = append(e.last, data...); err != nil {
		e.err = err
	}
}

func (e *encoder) text(s string) {
	switch {
	case len(s) >= longText:
		e.done, e.last = append(e.done, e.last, escaped.Value(s, func() ([]byte, int) {
			data, _ := json.Marshal(s) // a string always encodes
			return data, len(s) + len(data)
		})), nil
	case strings.ContainsFunc(s, mayBeEscaped):
		e.plain(s)
	default:
		e.last = append(append(append(e.last, '"'), s...), '"')
	}
}

func mayBeEscaped(r rune) bool {
	return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
}

func (e *encoder) object(fields map[string]any) {
	if len(fields) == 0 {
		e.plain(fields)
		return
	}
	names := slices.AppendSeq(make([]string, 0, 8), maps.Keys(fields))
	slices.Sort(names)
	before := byte('{')
	for _, name := range names {
		e.last, before = append(e.last, before), ','
		e.text(name)
		e.last = append(e.last, ':')
		e.value(fields[name])
	}
	e.last = append(e.last, '}')
}

func list[T any](e *encoder, items []T) {
	if len(items) == 0 {
		e.plain(items)
		return
	}
	before := byte('[')
	for _, item := range items {
		e.last, before = append(e.last, before), ','
		e.value(item)
	}
	e.last = append(e.last, ']')
}
