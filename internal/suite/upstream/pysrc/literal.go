package pysrc

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// numberLiteral reads a decimal number, which may follow a minus sign.
func (p *parser) numberLiteral(sign string) Expr {
	t := p.peek()
	if t.kind != number {
		return p.unexpected()
	}
	p.advance()
	text := sign + strings.ReplaceAll(t.text, "_", "")
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Const{n}
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strings.ContainsAny(text, ".eE") {
		return Const{f}
	}
	return p.fail(t.line, "the number %s is not supported", t.text)
}

// stringLiteral reads a run of adjacent strings, which Python joins.
func (p *parser) stringLiteral() Expr {
	var parts FString
	formatted := false
	for p.peek().kind == quoted {
		t := p.peek()
		p.advance()
		switch {
		case strings.Contains(t.prefix, "b"):
			return p.fail(t.line, "bytes are not supported")
		case strings.Contains(t.prefix, "f"):
			formatted = true
			parts = append(parts, p.formatParts(t)...)
		default:
			parts = append(parts, Const{p.unescape(t, t.text)})
		}
	}
	if formatted {
		return parts
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.(Const).Value.(string))
	}
	return Const{text.String()}
}

// formatParts cuts an f-string at its fields. It does so before unescaping,
// because a brace written as an escape opens no field.
func (p *parser) formatParts(t token) (parts []Expr) {
	literal := func(text string) {
		if text != "" {
			parts = append(parts, Const{p.unescape(t, text)})
		}
	}
	rest := t.text
	for {
		i := strings.IndexAny(rest, "{}")
		if i < 0 {
			literal(rest)
			return parts
		}
		if i+1 < len(rest) && rest[i+1] == rest[i] {
			literal(rest[:i+1])
			rest = rest[i+2:]
			continue
		}
		field, after, closed := strings.Cut(rest[i+1:], "}")
		field = strings.TrimSpace(field)
		if rest[i] != '{' || !closed || field == "" || isDigit(field[0]) || wordLength(field) != len(field) {
			p.fail(t.line, "an f-string field must be a plain name")
			return nil
		}
		literal(rest[:i])
		parts = append(parts, Name(field))
		rest = after
	}
}

// unescape decodes text, which is all or part of the string t.
func (p *parser) unescape(t token, text string) string {
	if strings.Contains(t.prefix, "r") || !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		decoded, n, ok := escape(after)
		if !ok {
			p.fail(t.line, `the escape \%c is malformed or not supported`, after[0])
			return ""
		}
		out.WriteString(decoded)
		text = after[n:]
	}
}

var hexEscapeDigits = map[byte]int{'x': 2, 'u': 4, 'U': 8}

// escape decodes what follows a backslash, and says how many bytes that took.
func escape(s string) (decoded string, n int, ok bool) {
	if s == "" {
		return `\`, 0, true
	}
	if i := strings.IndexByte(`\'"abfnrtv`, s[0]); i >= 0 {
		return "\\'\"\a\b\f\n\r\t\v"[i : i+1], 1, true
	}
	if digits, isHex := hexEscapeDigits[s[0]]; isHex {
		if len(s) <= digits {
			return "", 0, false
		}
		code, err := strconv.ParseUint(s[1:1+digits], 16, 32)
		return string(rune(code)), 1 + digits, err == nil && code <= utf8.MaxRune
	}
	var code rune
	for ; n < min(3, len(s)) && s[n] >= '0' && s[n] <= '7'; n++ {
		code = code*8 + rune(s[n]-'0')
	}
	switch {
	case n > 0:
		return string(code), n, true
	case s[0] == '\n':
		return "", 1, true
	case s[0] == 'N': // needs Unicode's table of names
		return "", 0, false
	}
	// Python keeps the backslash of an escape it does not know, and SQL such as
	// LIKE '\%' relies on that.
	return `\`, 0, true
}
