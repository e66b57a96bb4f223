package yamlfile

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// jsonParser gives lines to the library's tokens.
type jsonParser struct {
	tokens *jsontext.Decoder
	text   string
	offset int64
	at     Pos // of offset
}

// parseJSON returns, as a list, the values that follow each other in text.
func parseJSON(name, text string) (*Node, error) {
	// keySet has the better message, and a lone surrogate becomes U+FFFD.
	tokens := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	p := &jsonParser{tokens: tokens, text: text, at: Pos{name, 1}}
	for list := (&Node{Pos: p.at, Kind: List}); ; {
		value, err := p.value()
		if errors.Is(err, io.EOF) {
			return list, nil
		} else if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, value)
	}
}

func (p *jsonParser) advance(offset int64) Pos {
	if offset > p.offset {
		p.at.Line += strings.Count(p.text[p.offset:offset], "\n")
		p.offset = offset
	}
	return p.at
}

// value returns nil at a closing bracket.
func (p *jsonParser) value() (*Node, error) {
	if p.tokens.StackDepth() > maxDepth {
		return nil, tooDeep(p.at)
	}
	token, err := p.tokens.ReadToken()
	if err != nil {
		return nil, p.explain(err)
	}
	n := &Node{Pos: p.advance(p.tokens.InputOffset())}
	switch token.Kind() {
	case ']', '}':
		return nil, nil
	case '[':
		return n, p.list(n)
	case '{':
		return n, p.object(n)
	}
	n.Text, n.Quoted = token.String(), token.Kind() == '"'
	return n, nil
}

func (p *jsonParser) list(n *Node) error {
	for n.Kind = List; ; {
		item, err := p.value()
		if item == nil || err != nil {
			return err
		}
		n.Items = append(n.Items, item)
	}
}

func (p *jsonParser) object(n *Node) error {
	n.Kind = Mapping
	for keys := (keySet{}); ; {
		key, err := p.value()
		if key == nil || err != nil {
			return err
		}
		if err := keys.add(key.Text, key.Pos); err != nil {
			return err
		}
		value, err := p.value()
		if err != nil {
			return err
		}
		n.Fields = append(n.Fields, Field{key.Pos, key.Text, value})
	}
}

func (p *jsonParser) explain(err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return p.advance(syntax.ByteOffset).Errorf("not valid JSON: the file is cut short, or lacks a closing bracket")
	}
	return p.advance(syntax.ByteOffset).Errorf("not valid JSON: %w; JSON has double quotes, and no comments or trailing commas", syntax.Err)
}
