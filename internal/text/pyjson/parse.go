package pyjson

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxDepth = 500
	// maxDigits is Python's own limit, which keeps conversion time bounded.
	maxDigits = 4300
)

// SyntaxError says where a text stops being JSON.
type SyntaxError struct {
	Line, Column int
	Problem      string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Problem)
}

// Parse reads one value, as json.loads does. Strings in the result may share
// memory with text.
func Parse(text string) (any, error) {
	p := parser{text: text}
	v, err := p.value(0)
	if err != nil {
		return nil, err
	}
	if p.skipSpace(); p.at < len(text) {
		return nil, p.want("nothing after the value")
	}
	return v, nil
}

// ParseObject is nil for text that is not a JSON object. A nil object reads as an empty one.
func ParseObject(text string) *Object {
	v, _ := Parse(text)
	object, _ := v.(*Object)
	return object
}

type parser struct {
	text string
	at   int
	// open has the items so far of the lists that are being read. A list that grew by
	// itself would leave four times its size as garbage.
	open []any
}

func (p *parser) fail(problem string) error {
	before := p.text[:p.at]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &SyntaxError{strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, problem}
}

func (p *parser) want(what string) error {
	if p.at >= len(p.text) {
		return p.fail("the text ends; want " + what)
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.at:])
	return p.fail(fmt.Sprintf("found %q; want %s", r, what))
}

func (p *parser) skipSpace() {
	for p.at < len(p.text) && isBlank(p.text[p.at]) {
		p.at++
	}
}

func (p *parser) take(token string) bool {
	if strings.HasPrefix(p.text[p.at:], token) {
		p.at += len(token)
		return true
	}
	return false
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func (p *parser) value(depth int) (any, error) {
	if depth > maxDepth {
		return nil, p.fail("values are nested too deeply")
	}
	p.skipSpace()
	switch {
	case p.take(`"`):
		return p.string()
	case p.take("["):
		return p.list(depth)
	case p.take("{"):
		return p.object(depth)
	case p.take("null"):
		return nil, nil
	case p.take("true"):
		return true, nil
	case p.take("false"):
		return false, nil
	case p.take("NaN"):
		return math.NaN(), nil
	case p.take("Infinity"):
		return math.Inf(1), nil
	case p.take("-Infinity"):
		return math.Inf(-1), nil
	}
	return p.number()
}

// items calls item for each element up to the closing bracket.
func (p *parser) items(closing string, item func() error) error {
	if p.skipSpace(); p.take(closing) {
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		if p.skipSpace(); p.take(closing) {
			return nil
		}
		if !p.take(",") {
			return p.want("a comma or " + closing)
		}
	}
}

func (p *parser) list(depth int) (any, error) {
	from := len(p.open)
	err := p.items("]", func() error {
		v, err := p.value(depth + 1)
		if len(p.open) == cap(p.open) {
			p.open = slices.Grow(p.open, max(8, len(p.open)))
		}
		p.open = append(p.open, v)
		return err
	})
	list := make([]any, len(p.open)-from)
	copy(list, p.open[from:])
	p.open = p.open[:from]
	return list, err
}

func (p *parser) object(depth int) (any, error) {
	o := &Object{}
	err := p.items("}", func() error {
		if p.skipSpace(); !p.take(`"`) {
			return p.want("a key in double quotes")
		}
		key, err := p.string()
		if err != nil {
			return err
		}
		if p.skipSpace(); !p.take(":") {
			return p.want("a colon")
		}
		v, err := p.value(depth + 1)
		o.Set(key, v)
		return err
	})
	return o, err
}

func (p *parser) digits() bool {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	return p.at > start
}

func (p *parser) number() (any, error) {
	start := p.at
	p.take("-")
	if !p.take("0") && !p.digits() {
		return nil, p.want("a value")
	}
	whole := p.at
	if p.take(".") && !p.digits() {
		return nil, p.want("a digit")
	}
	if p.take("e") || p.take("E") {
		_ = p.take("+") || p.take("-")
		if !p.digits() {
			return nil, p.want("a digit")
		}
	}
	text := p.text[start:p.at]
	if p.at > whole {
		f, _ := strconv.ParseFloat(text, 64) // out of range gives ±Inf, as in Python
		return f, nil
	}
	n, ok := ParseInt(text)
	if !ok {
		return nil, p.fail("the integer has too many digits")
	}
	return n, nil
}

// ParseInt reads decimal digits, with an optional sign, as an int64 or a *big.Int.
func ParseInt(text string) (any, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	if len(strings.TrimLeft(text, "+-")) > maxDigits {
		return nil, false
	}
	return new(big.Int).SetString(text, 10)
}

// string reads on from just after the opening quote.
func (p *parser) string() (string, error) {
	var unescaped []byte
	for start := p.at; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '"':
			s := p.text[start:p.at]
			if p.at++; unescaped != nil {
				s = string(append(unescaped, s...))
			}
			return strings.ToValidUTF8(s, "\uFFFD"), nil
		case c == '\\':
			unescaped = append(unescaped, p.text[start:p.at]...)
			p.at++
			r, err := p.escape()
			if err != nil {
				return "", err
			}
			unescaped, start = utf8.AppendRune(unescaped, r), p.at
		case c < ' ':
			return "", p.want("a closing quote, or the character escaped")
		default:
			p.at++
		}
	}
	return "", p.want("a closing quote")
}

// escape reads on from just after a backslash.
func (p *parser) escape() (rune, error) {
	if p.at < len(p.text) {
		if i := strings.IndexByte(`"\/bfnrt`, p.text[p.at]); i >= 0 {
			p.at++
			return rune("\"\\/\b\f\n\r\t"[i]), nil
		}
	}
	r, ok := p.codeUnit("u")
	if !ok {
		return 0, p.want(`an escape such as \n or \u00e9`)
	}
	if mark := p.at; utf16.IsSurrogate(r) {
		low, _ := p.codeUnit(`\u`)
		if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
			p.at = mark
		}
	}
	return r, nil
}

func (p *parser) codeUnit(prefix string) (rune, bool) {
	rest, ok := strings.CutPrefix(p.text[p.at:], prefix)
	if !ok || len(rest) < 4 {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[:4], 16, 16)
	if err != nil {
		return 0, false
	}
	p.at += len(prefix) + 4
	return rune(n), true
}
