package yamlfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

func parseJSON(name, text string) (*Node, error) {
	// Offsets in a token stream's errors are unreliable, so syntax is checked first.
	if err := checkJSON(Pos{name, 1}, text); err != nil {
		return nil, err
	}
	return newJSONParser(name, text).value(0)
}

// checkJSON finds the line at which a text that starts at start stops being one JSON value.
func checkJSON(start Pos, text string) error {
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return nil
	}
	start.Line += strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
	switch problem := syntax.Error(); {
	case strings.Contains(problem, "unexpected end"):
		return start.Errorf("not valid JSON: %w; the file is cut short, or lacks a closing bracket", syntax)
	case strings.Contains(problem, "max depth"):
		return tooDeep(start)
	}
	return start.Errorf("not valid JSON: %w; JSON has double quotes, and no comments or trailing commas", syntax)
}

func startsAsJSON(text string) bool {
	return json.NewDecoder(strings.NewReader(text)).Decode(new(json.RawMessage)) == nil
}

func parseJSONLines(name, text string) (*Node, error) {
	values, count := json.NewDecoder(strings.NewReader(text)), 0
	for ; ; count++ {
		from := values.InputOffset()
		if err := values.Decode(new(json.RawMessage)); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			at := Pos{name, 1 + strings.Count(text[:from], "\n")}
			return nil, cmp.Or(checkJSON(at, text[from:]), at.Errorf("not valid JSON: %w", err))
		}
	}
	p, list := newJSONParser(name, text), &Node{Pos: Pos{name, 1}, Kind: List}
	for range count {
		item, err := p.value(1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	return list, nil
}

func newJSONParser(name, text string) *jsonParser {
	p := &jsonParser{tokens: json.NewDecoder(strings.NewReader(text)), text: text, at: Pos{name, 1}}
	p.tokens.UseNumber()
	return p
}

// jsonParser gives lines to the tokens of a text that is known to be valid.
type jsonParser struct {
	tokens *json.Decoder
	text   string
	at     Pos // of the last token
}

func (p *jsonParser) next() (json.Token, error) {
	from := p.tokens.InputOffset()
	token, err := p.tokens.Token()
	if err != nil {
		return nil, p.at.Errorf("not valid JSON: %w", err)
	}
	p.at.Line += strings.Count(p.text[from:p.tokens.InputOffset()], "\n")
	return token, nil
}

func (p *jsonParser) value(depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, tooDeep(p.at)
	}
	token, err := p.next()
	if err != nil {
		return nil, err
	}
	n := &Node{Pos: p.at}
	switch token := token.(type) {
	case json.Delim:
		if token == '[' {
			return n, p.list(n, depth)
		}
		return n, p.object(n, depth)
	case string:
		n.Text, n.Quoted = token, true
	case nil:
		n.Text = "null"
	default:
		n.Text = fmt.Sprint(token)
	}
	return n, nil
}

func (p *jsonParser) list(n *Node, depth int) error {
	n.Kind = List
	for p.more() {
		item, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		n.Items = append(n.Items, item)
	}
	_, err := p.next()
	return err
}

func (p *jsonParser) object(n *Node, depth int) error {
	n.Kind = Mapping
	keys := keySet{}
	for p.more() {
		key, err := p.value(depth)
		if err != nil {
			return err
		}
		if err := keys.add(key.Text, key.Pos); err != nil {
			return err
		}
		value, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		n.Fields = append(n.Fields, Field{key.Pos, key.Text, value})
	}
	_, err := p.next()
	return err
}

// more counts the lines that the decoder skips in looking for another element.
func (p *jsonParser) more() bool {
	from := p.tokens.InputOffset()
	more := p.tokens.More()
	p.at.Line += strings.Count(p.text[from:p.tokens.InputOffset()], "\n")
	return more
}
