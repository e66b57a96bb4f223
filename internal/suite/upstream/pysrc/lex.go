package pysrc

import (
	"strings"
	"unicode/utf8"
)

type kind uint8

const (
	endOfFile kind = iota
	newline
	indent
	dedent
	word // a name or a keyword
	number
	quoted
	symbol
)

type token struct {
	kind kind
	line int
	// text is the source of the token; for a string, what is between the quotes.
	text string
	// prefix holds a string's letters, such as f or rb, in lower case.
	prefix string
}

func (t token) String() string {
	switch t.kind {
	case endOfFile, newline, dedent:
		return "the end of the line"
	case indent:
		return "an indented line"
	case quoted:
		return "a string"
	}
	return "`" + t.text + "`"
}

type lexer struct {
	rest    string
	line    int
	indents []int // the widths of the open blocks
	opened  []int // the lines of the open brackets
	tokens  []token
}

// lex cuts source into tokens. Every logical line ends in a newline token, and
// every indent has its dedent.
func lex(source string) ([]token, *Error) {
	// Python reads every line ending as \n, inside strings too.
	source = strings.ReplaceAll(source, "\r\n", "\n")
	source = strings.ReplaceAll(source, "\r", "\n")
	l := &lexer{rest: source, line: 1, indents: []int{0}}
	for l.rest != "" {
		if err := l.logicalLine(); err != nil {
			return nil, err
		}
	}
	for range l.indents[1:] {
		l.emit(dedent, 0)
	}
	l.emit(endOfFile, 0)
	return l.tokens, nil
}

// emit takes the next n bytes as a token.
func (l *lexer) emit(k kind, n int) {
	l.tokens = append(l.tokens, token{kind: k, line: l.line, text: l.rest[:n]})
	l.rest = l.rest[n:]
}

func (l *lexer) logicalLine() *Error {
	width := l.skipSpace()
	if l.rest == "" || l.endLine() {
		return nil
	}
	if err := l.indentTo(width); err != nil {
		return err
	}
	for ; l.rest != ""; l.skipSpace() {
		switch {
		case strings.HasPrefix(l.rest, "\\\n"):
			l.rest = l.rest[1:]
			l.endLine()
		case l.rest[0] != '\n':
			if err := l.token(); err != nil {
				return err
			}
		case len(l.opened) > 0:
			l.endLine()
		default:
			l.emit(newline, 0)
			return nil
		}
	}
	if len(l.opened) > 0 {
		return errorAt(l.opened[len(l.opened)-1], "a bracket is never closed")
	}
	l.emit(newline, 0)
	return nil
}

// skipSpace passes blanks and a comment, and returns the width of the blanks.
func (l *lexer) skipSpace() (width int) {
	for ; l.rest != ""; l.rest = l.rest[1:] {
		switch l.rest[0] {
		case ' ':
			width++
		case '\t':
			width += 8 - width%8
		case '\f':
			width = 0
		case '#':
			comment, _, _ := strings.Cut(l.rest, "\n")
			l.rest = l.rest[len(comment):]
			return width
		default:
			return width
		}
	}
	return width
}

func (l *lexer) endLine() (found bool) {
	if l.rest, found = strings.CutPrefix(l.rest, "\n"); found {
		l.line++
	}
	return found
}

func (l *lexer) indentTo(width int) *Error {
	if width > l.indents[len(l.indents)-1] {
		l.indents = append(l.indents, width)
		l.emit(indent, 0)
	}
	for width < l.indents[len(l.indents)-1] {
		l.indents = l.indents[:len(l.indents)-1]
		l.emit(dedent, 0)
	}
	if width != l.indents[len(l.indents)-1] {
		return errorAt(l.line, "the indentation matches no outer block")
	}
	return nil
}

func (l *lexer) token() *Error {
	switch c := l.rest[0]; {
	case isQuote(c):
		return l.quoted("")
	case isDigit(c), c == '.' && len(l.rest) > 1 && isDigit(l.rest[1]):
		l.emit(number, numberLength(l.rest))
	case isLetter(c):
		n := wordLength(l.rest)
		if n < len(l.rest) && isQuote(l.rest[n]) && isStringPrefix(l.rest[:n]) {
			return l.quoted(strings.ToLower(l.rest[:n]))
		}
		l.emit(word, n)
	case c == '(' || c == '[' || c == '{':
		l.opened = append(l.opened, l.line)
		l.emit(symbol, 1)
	case c == ')' || c == ']' || c == '}':
		if len(l.opened) == 0 {
			return errorAt(l.line, "`%c` closes no bracket", c)
		}
		l.opened = l.opened[:len(l.opened)-1]
		l.emit(symbol, 1)
	default:
		l.emit(symbol, symbolLength(l.rest))
	}
	return nil
}

func (l *lexer) quoted(prefix string) *Error {
	text := l.rest[len(prefix):]
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text, triple) {
		quote = triple
	}
	text = text[len(quote):]
	for i := 0; i < len(text) && (text[i] != '\n' || len(quote) == 3); i++ {
		if text[i] == '\\' {
			i++ // even in a raw string, an escaped quote does not end it
		} else if text[i] == quote[0] && strings.HasPrefix(text[i:], quote) {
			l.tokens = append(l.tokens, token{kind: quoted, line: l.line, text: text[:i], prefix: prefix})
			l.line += strings.Count(text[:i], "\n")
			l.rest = text[i+len(quote):]
			return nil
		}
	}
	return errorAt(l.line, "a string is never closed")
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isLetter takes all that is not ASCII for a letter: outside strings and
// comments, valid Python has such text only in names.
func isLetter(c byte) bool {
	return c == '_' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= utf8.RuneSelf
}

func isStringPrefix(s string) bool {
	return len(s) <= 2 && strings.Trim(s, "rRbBfFuU") == ""
}

func wordLength(s string) (n int) {
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n])) {
		n++
	}
	return n
}

func numberLength(s string) (n int) {
	for n = 1; n < len(s); n++ {
		exponentSign := (s[n] == '+' || s[n] == '-') && (s[n-1] == 'e' || s[n-1] == 'E')
		if !isLetter(s[n]) && !isDigit(s[n]) && s[n] != '.' && !exponentSign {
			break
		}
	}
	return n
}

// symbolLength keeps together the operators whose first character alone would
// mean something else to the parser.
func symbolLength(s string) int {
	for _, long := range []string{"...", "->", "==", "**", "+=", "*=", ":="} {
		if strings.HasPrefix(s, long) {
			return len(long)
		}
	}
	return 1
}
